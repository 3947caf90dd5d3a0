/* Firmware that tries one behaviour of the board, which the watchdog argument selects. */
#include "runtime.h"

static volatile uint32_t ticks;

__attribute__((interrupt("machine"), aligned(4))) static void on_tick(void) {
  timer_interrupt_at(timer_now() + 1500);
  ++ticks;
}

static uint32_t churn(void) {
  uint32_t state = 1;
  for (uint32_t step = 0; step < 20000; ++step) {
    state = state * 1664525U + step / 7;
    __asm__ volatile("" : "+r"(state));
  }
  return state;
}

static void count_cycles(void) {
  uint32_t before;
  uint32_t after;
  __asm__ volatile("csrr %0, mcycle\n.rept 2500\nnop\n.endr\nrdcycle %1"
                   : "=&r"(before), "=r"(after));
  print_number("cycles ", after - before);
}

static void interrupt_work(void) {
  const uint32_t undisturbed = churn();
  CSR_WRITE(mtvec, on_tick);
  CSR_WRITE(mie, 1U << RISCV_TIMER_INTERRUPT);
  timer_interrupt_at(0);
  uint32_t pending;
  CSR_READ(mip, pending);
  print_number("mip ", pending);
  print_number(", masked ticks ", ticks);
  CSR_SET(mstatus, RISCV_STATUS_MIE);
  const uint32_t disturbed = churn();
  CSR_CLEAR(mstatus, RISCV_STATUS_MIE);
  print(disturbed == undisturbed && ticks > 10 ? ", same result" : ", wrong");
}

int firmware_main(const struct scdcnn_image_header* program,
                  const struct scdcnn_inputs_header* inputs, uint8_t* free_memory, uint32_t probe) {
  (void)program, (void)inputs, (void)free_memory;
  switch (probe) {
    case 1: count_cycles(); break;
    case 2: interrupt_work(); break;
    case 3: REGISTER(BOARD_ACCELERATOR) = 1; break;
    case 4: __asm__ volatile(".word 0"); break;
    case 5: WAIT_FOR_INTERRUPT(); break;
    case 6: REGISTER(BOARD_RAM + BOARD_RAM_BYTES) = 1; break;
    case 7: ((void (*)(void))free_memory)(); break;
    default:
      for (;;) continue;
  }
  return 42;
}
