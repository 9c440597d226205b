/* The size of the Clean stack on Linux, for a program and a library alike. */
#pragma once

enum {
    KB = 1 << 10,
    MB = 1 << 20,
    DEFAULT_STACK = 128 * MB,
    LARGEST_STACK = 2000 * MB,
    /* The addresses below the stack, at which any access faults. */
    GUARD = 128 * KB,
};
