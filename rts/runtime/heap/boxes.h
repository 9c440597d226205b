/* The static boxes with which the collectors replace those in the heap. */
#pragma once

/* The Ints from 0 up that have one. */
#define SMALL_INTEGERS 33
#define BOX_SHIFT 3
