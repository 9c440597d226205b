/* Joins a library's parts into sections that every linker script has a place for. The frame index gets its bounds here,
 * so that it asks nothing of the final link. */
SECTIONS {
    .text.clean 0 : { *(.text .text.*) }
    .rodata.clean 0 : { *(.rodata .rodata.*) }
    .rodata.clean_index 0 : {
        __start_clean_frames = .;
        *(clean_frames)
        __stop_clean_frames = .;
    }
    .data.clean 0 : { *(.data .data.*) }
    .bss.clean 0 : { *(.bss .bss.* COMMON) }
}
