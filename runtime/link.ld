/* One executable from the start-up address on. thread.h says what follows it in memory. */
ENTRY(_start)

PHDRS {
    code PT_LOAD;
    data PT_LOAD;
    tls PT_TLS;
}

SECTIONS {
    . = 0x80000000;
    .text : { KEEP(*(.init._start .init)) *(.text .text.*) } :code
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } :code

    /* LLVM's C API makes these, and not .init_array. Constructors run from the last to the first. */
    .ctors : ALIGN(8) {
        __ctors_start = .;
        KEEP(*(.ctors)) KEEP(*(SORT(.ctors.*)))
        __ctors_end = .;
        KEEP(*(.dtors)) KEEP(*(SORT(.dtors.*)))
        __dtors_end = .;
    } :data
    .init_array : {
        __init_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*))) KEEP(*(.init_array))
        __init_array_end = .;
    } :data
    .fini_array : {
        __fini_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*))) KEEP(*(.fini_array))
        __fini_array_end = .;
        KEEP(*(.fini_array_onexit))
        __exit_runners_end = .;
    } :data
    .data : { *(.data .data.* .sdata .sdata.* .got .got.*) } :data

    /* GNU ld would align an empty .tdata, and then put .tbss before it. */
    __thread_alignment = MAX(64, MAX(ALIGNOF(.tdata), ALIGNOF(.tbss)));
    . = ALIGN(__thread_alignment);
    .tdata : ALIGN(64) {
        __tdata_start = .;
        *(.tdata .tdata.*)
        . = ALIGN(4);
        __tdata_end = .;
    } :data :tls
    .tbss : { *(.tbss .tbss.* .tcommon) . = ALIGN(4); } :tls
    __tls_size = ADDR(.tbss) + SIZEOF(.tbss) - ADDR(.tdata);

    .bss : ALIGN(4) {
        __bss_start = .;
        *(.sbss .sbss.* .bss .bss.* COMMON)
        . = ALIGN(4);
        _end = .;
    } :data

    /* A thread's record takes 64 bytes below its variables. */
    __thread_stride = ALIGN(__tls_size + 64, __thread_alignment);
    __first_thread = ALIGN(_end + 64, __thread_alignment);

    ASSERT(!DEFINED(__vx_has_no_main) || SIZEOF(.ctors) + SIZEOF(.init_array) == 0,
           "a program of kernels cannot have constructors, since no thread is there to run them")

    /DISCARD/ : { *(.eh_frame .eh_frame_hdr .note .note.*) }
}
