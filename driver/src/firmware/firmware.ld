/* The linker script of a program for a board. script.rs fills in each name that starts with a dollar sign. */
ENTRY(_start)
$symbols

/* The module Board brings the first, if the program queues interrupts. */
clean_default_interrupt = DEFINED(clean_queue_interrupt) ? clean_queue_interrupt : clean_unhandled;

/* More than there is, so that the driver can say how much is missing. */
MEMORY {
    flash : ORIGIN = clean_flash_start, LENGTH = clean_linker_memory
    ram : ORIGIN = clean_stack_end, LENGTH = clean_linker_memory
}

SECTIONS {
    .vectors : {
        $vectors
    } > flash

    .text : {
        KEEP(*(.init .init.*))
        *(.text .text.* .gnu.linkonce.t.*)
        KEEP(*(.fini .fini.*))
        *(.rodata .rodata.* .gnu.linkonce.r.* .data.rel.ro .data.rel.ro.* .got .got.*)
        $flash_sections

        . = ALIGN(4);
        clean_processor_steps = .;
        $processor_steps
        clean_board_steps = .;
        $board_steps
        clean_steps_end = .;

        clean_constructors_start = .;
        KEEP(*(.preinit_array))
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) SORT_BY_INIT_PRIORITY(.ctors.*)))
        KEEP(*(.init_array .ctors))
        clean_constructors_end = .;

        __fini_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*) SORT_BY_INIT_PRIORITY(.dtors.*)))
        KEEP(*(.fini_array .dtors))
        __fini_array_end = .;
    } > flash

    $frame_index : { *($frame_index) } > flash

    /DISCARD/ : { *(.note .note.* .eh_frame .eh_frame.* .ARM.extab* .ARM.exidx*) }

    /* First, so that it stays in its place when the program changes. */
    .noinit (NOLOAD) : {
        $kept_sections
        *(.noinit .noinit.*)
    } > ram

    .bss (NOLOAD) : {
        *(.bss .bss.* .gnu.linkonce.b.* COMMON)
        $zeroed_sections
    } > ram

    /* It takes whatever else is writable, so that no section can land in a heap. */
    .data : ALIGN_WITH_INPUT {
        *(.data .data.*)
        $copied_sections
        INPUT_SECTION_FLAGS(SHF_ALLOC & SHF_WRITE & !SHF_TLS) *(*)
    } > ram AT > flash

    /* There is one thread, whose variables are copied with the rest. */
    .tdata : ALIGN_WITH_INPUT {
        *(.tdata .tdata.* .tbss .tbss.* .tcommon)
    } > ram AT > flash

    __bss_start = ADDR(.bss);
    __bss_size = SIZEOF(.bss);
    __data_start = ADDR(.data);
    __data_source = LOADADDR(.data);
    __tls_base = ADDR(.tdata);
    __data_size = __tls_base + SIZEOF(.tdata) - __data_start;
    __arm32_tls_tcb_offset = MAX(8, ALIGNOF(.tdata));

    clean_heap_start = ALIGN(__data_start + __data_size, 8);
    clean_heap_end = clean_heap_start + (($heap_bytes) & ~7);
    __heap_start = clean_heap_end;
    __heap_end = clean_ram_end;
}

ASSERT(SIZEOF(.tdata) == 0 || LOADADDR(.tdata) - __data_source == __tls_base - __data_start,
       "the thread-local data is not aligned in flash as it is in RAM")
