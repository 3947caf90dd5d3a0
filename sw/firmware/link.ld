/* RAM is BOARD_RAM of memory_map.h, which the loader checks. It also zeroes .bss. */
MEMORY { RAM : ORIGIN = 0x10000, LENGTH = 256K }
ENTRY(_start)
PHDRS { code PT_LOAD FLAGS(5); data PT_LOAD FLAGS(6); }

SECTIONS {
  .text : { *(.text .text.* .rodata .rodata.* .srodata .srodata.*) } > RAM :code
  /* A store to a page of code would make the simulator check its translations. */
  .data : ALIGN(4096) { *(.data .data.* .sdata .sdata.*) } > RAM :data
  .bss : { *(.sbss .sbss.* .bss .bss.* COMMON) } > RAM :data
  stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
