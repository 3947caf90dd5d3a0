/* Classifies the images of inputs.bin a batch at a time, asleep while the accelerator works. */
#include <stddef.h>

#include "runtime.h"
#include "scdcnn/driver/driver.h"

static volatile uint32_t interrupts;
static volatile int timed_out;

__attribute__((interrupt("machine"), aligned(4))) static void on_interrupt(void) {
  uint32_t cause;
  CSR_READ(mcause, cause);
  if (cause == (RISCV_CAUSE_INTERRUPT | RISCV_TIMER_INTERRUPT)) {
    timer_interrupt_at(NEVER);
    timed_out = 1;
  } else {
    /* The line stays high until the driver has read the status, so it is masked until then. */
    REGISTER(BOARD_INTERRUPTS + INTERRUPTS_ENABLE) = 0;
    ++interrupts;
  }
}

static uint32_t read_register(void* base, uint32_t offset) {
  return REGISTER((uint8_t*)base + offset);
}

static void write_register(void* base, uint32_t offset, uint32_t value) {
  REGISTER((uint8_t*)base + offset) = value;
}

static void await_interrupt(void* base) {
  REGISTER(BOARD_INTERRUPTS + INTERRUPTS_ENABLE) = 1U << INTERRUPT_ACCELERATOR;
  /* The handler may run only after wfi, or an interrupt just before it would be slept through. */
  WAIT_FOR_INTERRUPT();
  CSR_SET(mstatus, RISCV_STATUS_MIE);
  CSR_CLEAR(mstatus, RISCV_STATUS_MIE);
  if (timed_out) write_register(base, SCDCNN_REG_CONTROL, SCDCNN_CONTROL_RESET);
}

static const struct scdcnn_device device = {(void*)BOARD_ACCELERATOR, read_register, write_register,
                                            await_interrupt};

static enum scdcnn_error run_job(const struct scdcnn_job* job, uint32_t watchdog_cycles) {
  timer_interrupt_at(watchdog_cycles != 0 ? timer_now() + watchdog_cycles : NEVER);
  const enum scdcnn_error error = scdcnn_start(&device, job);
  return error ? error : scdcnn_wait(&device);
}

static void print_counters(uint32_t images) {
  print_number("job of ", images);
  print_number(": ", scdcnn_cycles(&device));
  print_number(" cycles, ", scdcnn_counter(&device, SCDCNN_REG_STALL_CYCLES_LO));
  print_number(" stalled, ", scdcnn_counter(&device, SCDCNN_REG_BYTES_READ_LO));
  print_number(" bytes read, ", scdcnn_counter(&device, SCDCNN_REG_BYTES_WRITTEN_LO));
  print_number(" written, ", scdcnn_counter(&device, SCDCNN_REG_ENERGY_LO));
  print(" pJ\n");
}

static int fail(enum scdcnn_error error) {
  print("error: ");
  print(timed_out ? "the watchdog reset a job that took too long" : scdcnn_error_text(error));
  print("\n");
  return 1;
}

int firmware_main(const struct scdcnn_image_header* program,
                  const struct scdcnn_inputs_header* inputs, uint8_t* free_memory,
                  uint32_t watchdog_cycles) {
  CSR_WRITE(mtvec, on_interrupt);
  CSR_WRITE(mie, 1U << RISCV_TIMER_INTERRUPT | 1U << RISCV_EXTERNAL_INTERRUPT);
  scdcnn_reset(&device);
  enum scdcnn_error error = scdcnn_check(&device, program);
  if (error) return fail(error);

  const struct scdcnn_tensor output = program->output;
  const size_t output_bytes = (size_t)scdcnn_tensor_bytes(&output);
  const uint32_t* order = (const uint32_t*)(inputs + 1);
  struct scdcnn_job job = {
      .program = (uintptr_t)program,
      .input = (uintptr_t)(order + inputs->order_entries),
      .output = (uintptr_t)free_memory,
      .work = (uintptr_t)free_memory + ((program->batch * output_bytes + 4095) & ~4095U)};
  if (inputs->order_entries == 0) order = NULL;

  for (; job.first_image < inputs->images; job.first_image += job.images) {
    const uint32_t left = inputs->images - job.first_image;
    job.images = left < program->batch ? left : program->batch;
    error = run_job(&job, watchdog_cycles);
    if (error) return fail(error);
    for (uint32_t image = 0; image < job.images; ++image) {
      print_number("image ", job.first_image + image);
      print_number(": class ", scdcnn_predict(&output, free_memory + image * output_bytes, order));
      print("\n");
    }
    print_counters(job.images);
    job.input += job.images * scdcnn_tensor_bytes(&program->input);
  }
  print_number("done: ", inputs->images);
  print_number(" images, ", interrupts);
  print_number(" interrupts, ", timer_now());
  print(" cycles\n");
  return 0;
}
