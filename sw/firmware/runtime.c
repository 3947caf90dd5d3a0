#include "runtime.h"

#include <stddef.h>

void print(const char* text) {
  while (*text) REGISTER(BOARD_UART + UART_TRANSMIT) = (uint8_t)*text++;
}

void print_number(const char* text, uint64_t number) {
  char digits[21];
  char* first = &digits[20];
  *first = '\0';
  do {
    *--first = (char)('0' + number % 10);
    number /= 10;
  } while (number != 0);
  print(text);
  print(first);
}

uint64_t timer_now(void) {
  /* The low word may carry between the two reads. */
  for (;;) {
    const uint32_t high = REGISTER(BOARD_TIMER + TIMER_NOW_HI);
    const uint32_t low = REGISTER(BOARD_TIMER + TIMER_NOW_LO);
    if (high == REGISTER(BOARD_TIMER + TIMER_NOW_HI)) return (uint64_t)high << 32 | low;
  }
}

void timer_interrupt_at(uint64_t cycle) {
  /* A half-written value must not lie in the past. */
  REGISTER(BOARD_TIMER + TIMER_COMPARE_HI) = UINT32_MAX;
  REGISTER(BOARD_TIMER + TIMER_COMPARE_LO) = (uint32_t)cycle;
  REGISTER(BOARD_TIMER + TIMER_COMPARE_HI) = (uint32_t)(cycle >> 32);
}

void power_off(int status) {
  REGISTER(BOARD_POWER + POWER_OFF) = (uint32_t)status;
  for (;;) WAIT_FOR_INTERRUPT();
}

/* GCC calls these two for structures, even in freestanding code. */
void* memset(void* to, int value, size_t bytes) {
  for (volatile uint8_t* byte = to; bytes != 0; --bytes) *byte++ = (uint8_t)value;
  return to;
}

void* memcpy(void* to, const void* from, size_t bytes) {
  const uint8_t* source = from;
  for (volatile uint8_t* byte = to; bytes != 0; --bytes) *byte++ = *source++;
  return to;
}
