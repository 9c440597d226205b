/* Prints or normalises a deep graph. The arguments are the number of a shape, and the depth. */
#include "test.h"

void clean_finish_graph(Word *elements);

static Node graph;

static Word lazy(Node node) { return (Word)MAKE(CODE(Forward), (Word)node, 0); }

/* In the order of the test's table. */
static Node wrap(Word shape, Word inner)
{
    const Word nil = (Word)NIL;
    switch (shape) {
    case 0:
        return MAKE(HOLDING(Pass5, 2), inner, nil);
    case 1:
        return MAKE(HOLDING(Pass5, 2), nil, inner);
    case 2:
        return MAKE(HOLDING(_Tuple, 3), nil, (Word)MAKE(inner, nil));
    case 3:
        return MAKE(CONS_HEADER, inner, nil);
    case 4:
        return MAKE(HOLDING(Record12, 0), inner, (Word)MAKE(1, 2));
    case 5:
        return MAKE(HOLDING(Record11, 0), inner, 'c');
    case 6:
        return MAKE(CORE(ARRAY), 2, 0, inner, nil);
    default:
        return MAKE(CORE(ARRAY), 2, HOLDING(Record11, 0), inner, 'x', nil, 'y');
    }
}

void run_test(void)
{
    static Held held;
    hold(&held, &graph, 1);
    reserve(5);
    graph = (Node)lazy(MAKE(CORE(INT), 70));
    for (int depth = atoi(global_argv[2]); depth--;) {
        reserve(7);
        graph = wrap(atoi(global_argv[1]), (Word)graph);
    }
    let_go(&held);
    clean_finish_graph(graph + ELEMENTS);
}
