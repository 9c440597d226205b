/* Evaluates a graph to normal form, from left to right. What is done can be collected.
 *
 * The stack has the nodes that wait. A null stands on top of an array whose later elements wait, and the stack of
 * words has the first index of those.
 */
#include "graph.h"
#include "heap/walk.h"

static void open_element(Walk *walk, Word index)
{
    Word pointers = element_pointer_count(walk->node[ELEMENT_DESCRIPTOR]);
    if (!pointers || index == walk->node[SIZE])
        return;
    if (index + 1 < walk->node[SIZE]) {
        push_word(walk, index + 1);
        clean_push_node(walk);
        *clean_push(walk, NODES) = 0;
    }
    clean_push_fields(walk, index, 0, pointers, pointers);
}

/* Evaluates the node at hand, its first field, that one's first, and so on. */
static void descend(Walk *walk)
{
    for (;; walk->node = (Node)walk->node[FIELDS]) {
        walk->node = evaluate(walk->node);
        Word header = walk->node[HEADER], pointers = pointer_count(header);
        if (header == CORE(ARRAY))
            open_element(walk, 0);
        if (!pointers)
            return;
        clean_push_fields(walk, NO_INDEX, 1, pointers, pointers);
    }
}

void clean_normalise_graph(Word *elements)
{
    Walk walk;
    clean_start_walk(&walk, elements - ELEMENTS);
    descend(&walk);
    while (walk.depths[NODES]) {
        walk.node = (Node)clean_pop(&walk, NODES);
        if (walk.node) {
            descend(&walk);
        } else {
            walk.node = (Node)clean_pop(&walk, NODES);
            open_element(&walk, clean_pop(&walk, WORDS));
        }
    }
    end_walk(&walk);
}
