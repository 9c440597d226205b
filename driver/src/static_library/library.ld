/* Joins a library's parts into sections that every linker script has a place for. The frame index, and the code and
 * constants that GraphCopy checks addresses against, get their bounds here, so that they ask nothing of the final link. */
SECTIONS {
    .text.clean 0 : {
        clean_code_start = .;
        *(.text .text.*)
        . = ALIGN(4);
        clean_code_end = .;
    }
    .rodata.clean 0 : {
        clean_constants_start = .;
        *(.rodata .rodata.*)
        . = ALIGN(4);
        clean_constants_end = .;
    }
    .rodata.clean_index 0 : {
        __start_clean_frames = .;
        *(clean_frames)
        __stop_clean_frames = .;
    }
    .data.clean 0 : { *(.data .data.*) }
    .bss.clean 0 : { *(.bss .bss.* COMMON) }
}
