#include "finalizers.h"

/* A finalizer's first field is the next one; this is its argument block. */
typedef struct {
    void (*function)(Word);
    Word argument;
} Action;

#define END_OF_LIST ((Node)(CORE(NIL) - TAG + STATIC_NODE))

Node clean_finalizer_list = END_OF_LIST;

/* The block decides, since a thunk that evaluates to a finalizer becomes a second node with the same block. */
void clean_sweep_finalizers(const Collection *collection)
{
    Node *link = &clean_finalizer_list;
    while (contains(clean_heap.whole, *link)) {
        Node finalizer = *link;
        if (collection->has_node(finalizer) || collection->has_unboxed_block((Word *)finalizer[BLOCK])) {
            link = (Node *)collection->keep(link) + FIELDS;
        } else {
            const Action *action = (const Action *)finalizer[BLOCK];
            *link = (Node)finalizer[FIELDS];
            action->function(action->argument);
        }
    }
}

void clean_visit_finalizers(SlotVisitor *visit)
{
    for (Node *link = &clean_finalizer_list; contains(clean_heap.whole, *link); link = (Node *)*link + FIELDS)
        visit(link);
}

void clean_forget_finalizers(void) { clean_finalizer_list = END_OF_LIST; }
