/* One flat piece that has no absolute address in it, and relies on no memory being zero. */
ENTRY(image_start)

PHDRS { all PT_LOAD FLAGS(5); }

SECTIONS {
    . = 0;
    .text : { *(.text.start) *(.text .text.* .rodata .rodata.*) } :all
    .data : { *(.data .data.*) } :all
    .bss (NOLOAD) : { *(.bss .bss.* COMMON) . = ALIGN(16) + 4096; stack_top = .; } :all
    /DISCARD/ : { *(.comment .note.* .eh_frame) }
}

ASSERT(SIZEOF(.data) == 0, "initialised data may hold addresses, and is not reset by a restart")
ASSERT(stack_top <= 64K, "the image must fit in a cell of 64 KiB")
