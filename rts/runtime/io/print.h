/* Printing to standard output. */
#pragma once

#include "node.h"

/* See abi::runtime::c. */
void clean_print_text(const Text *text);
void clean_print_int(int number);
void clean_print_char(int character);
void clean_print_real(double number);
void clean_print_descriptor(Word descriptor);
void clean_print_symbol(Node node, int obeys_basic_only);

/* Takes the letter of a Real or a Real32. It is a parameter, so that a program without Reals need not link it. */
typedef void RealPrinter(char type, const Word *value);
RealPrinter clean_print_any_real;

/* Prints a value of one of the basic types, by its letter in a record's type string. */
void clean_print_basic(char type, const Word *value, bool quotes, RealPrinter *print_real);

/* The letter of a box's type, or 0 for other descriptors. */
char clean_basic_type(Word descriptor);
