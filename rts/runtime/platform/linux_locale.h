/* The text of a Real is the same whatever locale C has chosen. These two bracket a call that would heed it. */
#pragma once

#include "node.h"

#include <locale.h>

/* Gives the thread's locale so far. */
INLINE locale_t use_plain_locale(void) { return uselocale(newlocale(LC_ALL_MASK, "C", 0)); }

INLINE void restore_locale(locale_t earlier) { freelocale(uselocale(earlier)); }
