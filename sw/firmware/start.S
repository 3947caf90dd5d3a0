/* The loader's a0 to a3 pass on to firmware_main, and its result to power_off. */
  .globl _start
_start:
  la sp, stack_top
  call firmware_main
  tail power_off
