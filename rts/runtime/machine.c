#include "machine.h"

Machine clean_machine;
Held *clean_held;
