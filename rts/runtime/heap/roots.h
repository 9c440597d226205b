/* The slots from which a collection starts. */
#pragma once

#include "platform/platform.h"

/* Takes the addresses of some slots. */
typedef void RootVisitor(Node **slots, Node **end);

/* Visits each slot of the stack, the CAFs and the held nodes that points into `range`, once. Gives the stack's size. */
Word clean_visit_roots(Range range, RootVisitor *visit);

/* Lets go of what C holds, and leaves the listed CAFs to be computed again. */
void clean_forget_roots(void);
