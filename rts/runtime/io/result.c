/* What becomes of the Start rule's value. */
#include "graph.h"
#include "options.h"
#include "print.h"

INLINE void finish(Word *elements, RealPrinter *real_printer)
{
    if (has_flag(FLAG_NO_RESULT))
        clean_normalise_graph(elements);
    else
        clean_print_graph_with(elements, real_printer);
}

void clean_finish_graph(Word *elements) { finish(elements, clean_print_any_real); }
void clean_finish_graph_without_reals(Word *elements) { finish(elements, NULL); }

/* A program that is known to give an Int or a World needs no more than this. */
void clean_finish_int(int number)
{
    if (has_flag(FLAG_NO_RESULT))
        return;
    clean_print_int(number);
    if (!has_flag(FLAG_BASIC_ONLY))
        clean_print_char('\n');
}
