/* The size that bench/sweep asks for, and how many calls make it long enough to time. */
#include "harness.h"
#include <stdlib.h>

static inline int asked_size(void) { return atoi(getenv("SIZE")); }

static inline int calls_for(double work) { return 1 + (int)(4e7 / (work + 30)); }
