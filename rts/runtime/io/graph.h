/* Whole graphs. A ccall passes a node as it would an array: by the address of the elements. These may collect. */
#pragma once

#include "print.h"

void clean_normalise_graph(Word *elements);
void clean_print_graph(Word *elements);

/* The printer may be null if the program has no Reals. */
void clean_print_graph_with(Word *elements, RealPrinter *real_printer);
