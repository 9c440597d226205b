/* Finalizers: nodes that name a C function to call once they are unreachable. Their list does not keep them alive.
 * Only programs that mention the list link their code. */
#pragma once

#include "space.h"

/* A collection that has got to all that is live. */
typedef struct {
    bool (*has_node)(Node node);
    bool (*has_unboxed_block)(Word *block);
    Node (*keep)(Node *slot); /* makes the slot a root, and gives the place where its node's fields now are */
} Collection;

/* Runs and unlinks the finalizers that were not reached, and keeps the others. */
OPTIONAL void clean_sweep_finalizers(const Collection *collection);

/* Visits the links of the list. */
OPTIONAL void clean_visit_finalizers(SlotVisitor *visit);

/* Empties the list, and runs nothing. */
OPTIONAL void clean_forget_finalizers(void);
