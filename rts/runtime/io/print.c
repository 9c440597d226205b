/* The print instructions, and the texts of basic values. */
#include "print.h"
#include "library/gate.h"
#include "options.h"
#include "write.h"

#include <string.h>

void clean_print_text(const Text *text)
{
#ifdef LIBRARY
    clean_note_text(text);
#endif
    clean_put_bytes(text->bytes, text->length, STANDARD_OUTPUT);
}

void clean_print_int(int number) { clean_put_int(number, STANDARD_OUTPUT); }
void clean_print_char(int character) { clean_put_char(character, STANDARD_OUTPUT); }
void clean_print_real(double number) { clean_print_text(clean_real_text(number)); }
void clean_print_descriptor(Word descriptor) { clean_print_text(clean_descriptor_name(descriptor)); }

void clean_print_syntax(const Text *text)
{
    if (!has_flag(FLAG_BASIC_ONLY))
        clean_print_text(text);
}

#define PRINT_LITERAL(literal) clean_put_bytes(literal, sizeof literal - 1, STANDARD_OUTPUT)

void clean_print_any_real(char type, const Word *value)
{
    typedef double __attribute__((aligned(WORD))) Real;
    clean_print_real(type == 's' ? *(const float *)value : *(const Real *)value);
}

void clean_print_basic(char type, const Word *value, bool quotes, RealPrinter *print_real)
{
    switch (type) {
    case 'i':
        clean_print_int(*value);
        break;
    case 'c':
        clean_put_bytes((char[]){'\'', *value, '\''} + !quotes, quotes ? sizeof "'c'" - 1 : 1, STANDARD_OUTPUT);
        break;
    case 'b':
        *value ? PRINT_LITERAL("True") : PRINT_LITERAL("False");
        break;
    case 's':
    case 'r':
        print_real(type, value);
        break;
    default:
        PRINT_LITERAL("File");
    }
}

char clean_basic_type(Word descriptor)
{
    switch (descriptor - CONS_HEADER) {
    case CORE_INT:
    case CORE_INT32:
        return 'i';
    case CORE_CHAR:
        return 'c';
    case CORE_BOOL:
        return 'b';
    case CORE_REAL:
        return 'r';
    case CORE_REAL32:
        return 's';
    default:
        return 0;
    }
}

void clean_print_symbol(Node node, int obeys_basic_only)
{
    bool shows_syntax = !(obeys_basic_only && has_flag(FLAG_BASIC_ONLY));
    char type = clean_basic_type(node[HEADER]);
    if (type)
        clean_print_basic(type, node + FIELDS, shows_syntax, clean_print_any_real);
    else if (shows_syntax)
        clean_print_descriptor(node[HEADER]);
}

/* Libraries report with these two. */
void ew_print_string(const char *string) { clean_put_bytes(string, strlen(string), STANDARD_ERRORS); }
void ew_print_int(int number) { clean_put_int(number, STANDARD_ERRORS); }
