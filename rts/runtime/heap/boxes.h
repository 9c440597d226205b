/* The static boxes with which the collectors replace those in the heap. */
#pragma once

#define BOX_SHIFT 3
