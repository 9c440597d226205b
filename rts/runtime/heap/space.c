#include "space.h"

Heap clean_heap;
