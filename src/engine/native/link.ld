/* Native code is a run of bytes that starts with its function and can lie anywhere. */
SECTIONS {
    .text 0 : { KEEP(*(.entry)) *(.text*) *(.rodata*) }
    /DISCARD/ : { *(.data* .bss* .got* .eh_frame* .comment .note*) }
}
