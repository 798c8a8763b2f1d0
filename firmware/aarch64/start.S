/* The image's first bytes. It is entered at EL1 with the MMU off, at any multiple of 2 MiB. */
    .section .text.start, "ax"
    .global image_start
image_start:
    msr daifset, #0xf
    adrp x0, stack_top
    add x0, x0, :lo12:stack_top
    mov sp, x0
    adr x0, image_start
    b image_main

    .section .note.GNU-stack, "", %progbits
