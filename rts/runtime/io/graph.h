/* Whole graphs. A ccall passes a node as it would an array: by the address of the elements. These may collect. */
#pragma once

#include "node.h"

void clean_normalise_graph(Word *elements);
void clean_print_graph(Word *elements);
