/* What firmware needs of the board: registers, the console, the timer and the power switch. */
#ifndef SCDCNN_FIRMWARE_RUNTIME_H
#define SCDCNN_FIRMWARE_RUNTIME_H

#include <stdint.h>

#include "scdcnn/driver/inputs.h"
#include "scdcnn/riscv/memory_map.h"

#define REGISTER(address) (*(volatile uint32_t*)(address))
#define CSR_READ(name, variable) __asm__ volatile("csrr %0, " #name : "=r"(variable))
#define CSR_WRITE(name, value) __asm__ volatile("csrw " #name ", %0" : : "r"(value) : "memory")
#define CSR_SET(name, bits) __asm__ volatile("csrs " #name ", %0" : : "r"(bits) : "memory")
#define CSR_CLEAR(name, bits) __asm__ volatile("csrc " #name ", %0" : : "r"(bits) : "memory")
#define WAIT_FOR_INTERRUPT() __asm__ volatile("wfi" : : : "memory")

#define NEVER UINT64_MAX

/* Each firmware defines it, and returns its exit status. A watchdog of 0 means none. */
int firmware_main(const struct scdcnn_image_header* program,
                  const struct scdcnn_inputs_header* inputs, uint8_t* free_memory,
                  uint32_t watchdog_cycles);

void print(const char* text);
/* Prints the text and then the number. */
void print_number(const char* text, uint64_t number);

uint64_t timer_now(void);
void timer_interrupt_at(uint64_t cycle);

_Noreturn void power_off(int status);

#endif
