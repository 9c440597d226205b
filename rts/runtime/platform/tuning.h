/* What the runtime trades for its size, for C and assembly alike. */
#pragma once

/* A board has no command line, and no room for a second collector. The cache and the batch trade memory for speed. */
#ifdef __linux__
#define IS_BOARD 0
#define FRAME_CACHE_SITES 512
#define ROOT_BATCH 64
#else
#define IS_BOARD 1
#define FRAME_CACHE_SITES 16
#define ROOT_BATCH 8
#endif

#ifdef LIBRARY
#define IS_LIBRARY 1
#else
#define IS_LIBRARY 0
#endif

/* Whether to have quicker ways beside those that would do. */
#define FAVOURS_SPEED (!IS_BOARD)
