/* Evaluates a graph to normal form, and prints it as upstream does.
 *
 * A node's fields are copied out and each is dropped as its turn comes, so what is done can be collected. The last
 * field is left to the caller's loop, so a list or any other structure that leans right takes constant stack.
 */
#include "machine.h"
#include "options.h"
#include "print.h"
#include "write.h"

#include <string.h>

static Node take(Word *slot)
{
    Node node = (Node)*slot;
    *slot = 0;
    return node;
}

static void unpack(Word *fields, Node node)
{
    const Word *rest = has_block(node[HEADER]) ? (Word *)node[BLOCK] : node + FIELDS + 1;
    for (Word i = field_count(node[HEADER]); i--;)
        fields[i] = i ? rest[i - 1] : node[FIELDS];
}

static Word *element(Node array, Word index)
{
    return (Word *)((Word)(array + ELEMENTS) + index * clean_element_bytes(array[ELEMENT_DESCRIPTOR]));
}

static void normalise(Node node);

static void normalise_array(Node array)
{
    Word descriptor = array[ELEMENT_DESCRIPTOR], pointers = element_pointer_count(descriptor);
    Held held;
    hold(&held, &array, 1);
    for (Word index = 0; pointers && index < array[SIZE]; index++)
        for (Word field = 0; field < pointers; field++)
            normalise((Node)element(array, index)[field]);
    let_go(&held);
}

static void normalise(Node node)
{
    while (node = evaluate(node), pointer_count(node[HEADER])) {
        Word fields[field_count(node[HEADER])], last = pointer_count(node[HEADER]) - 1;
        Held held;
        unpack(fields, node);
        hold(&held, (Node *)fields, last + 1);
        for (Word i = 0; i < last; i++)
            normalise(take(&fields[i]));
        let_go(&held);
        node = (Node)fields[last];
    }
    if (node[HEADER] == CORE(ARRAY))
        normalise_array(node);
}

static void print(Node node);

static bool shows_syntax(void) { return !has_flag(FLAG_BASIC_ONLY); }

/* Takes 0 for nothing. */
static void syntax(char character)
{
    if (character && shows_syntax())
        clean_print_char(character);
}

static bool is_tuple(Word descriptor) { return descriptor - ARITY_STRIDE * field_count(descriptor) == CORE(TUPLE); }
static const char *type_of(Word record) { return &AT(char, record, RECORD_TYPE); }

static bool is_list(Word descriptor)
{
    return descriptor == CONS_HEADER || (is_record(descriptor) && type_of(descriptor)[0] == 'l');
}

/* The labels of unboxed records follow the type string, the last record's first. */
static Word nested_record(const char *type_after_brace)
{
    Word later = 0;
    while (*type_after_brace)
        later += *type_after_brace++ == '{';
    return ((const Word *)(words_for((Word)type_after_brace + 1) * WORD))[later] + TAG;
}

/* Prints a record's fields by its type string, up to a final node. Gives the separator that is due, or -1 at the end.
 */
static int print_typed(Word *pointers, Word descriptor, char separator)
{
    const Word *unboxed = pointers + pointer_count(descriptor);
    for (const char *type = type_of(descriptor); *type; type++) {
        if (*type == 'd' || *type == 'l' || *type == 'R')
            continue;
        if (*type == 'a' && !type[1])
            return separator;
        if (*type == ',') {
            separator = ',';
            continue;
        }
        bool closes = *type == ')' || *type == '}';
        syntax(closes ? ')' : separator);
        separator = *type == '(' ? 0 : ' ';
        if (*type == '(' || *type == '{')
            syntax('(');
        else if (*type == 'a')
            print(take(pointers++));
        else if (!closes)
            unboxed += clean_print_basic(*type, unboxed, shows_syntax());
        if (*type == '{')
            clean_print_descriptor(nested_record(type + 1));
    }
    return -1;
}

/* Prints fields, the first after `separator`. If the last is a node, that is given back instead. */
static Node print_fields(Word *fields, Word descriptor, int separator)
{
    Word pointers = pointer_count(descriptor);
    Held held;
    hold(&held, (Node *)fields, pointers);
    if (is_record(descriptor))
        separator = print_typed(fields, descriptor, separator);
    else
        for (Word i = 0; i < pointers - 1; i++, separator = is_tuple(descriptor) ? ',' : ' ') {
            syntax(separator);
            print(take(&fields[i]));
        }
    let_go(&held);
    if (separator < 0)
        return NULL;
    if (!is_list(descriptor))
        syntax(separator);
    return (Node)fields[pointers - 1];
}

static Node print_arguments(Node node, char separator)
{
    Word fields[field_count(node[HEADER]) + 1];
    unpack(fields, node);
    return print_fields(fields, node[HEADER], separator);
}

/* A cell with an unboxed record is named [#Record]. */
static void print_list(Node cell)
{
    for (char opening = '['; is_list(cell[HEADER]); opening = ',') {
        bool holds_record = cell[HEADER] != CONS_HEADER && type_of(cell[HEADER])[1] == 'R';
        syntax(opening);
        if (holds_record && shows_syntax()) {
            const Text *name = clean_descriptor_name(cell[HEADER]);
            clean_put_bytes(name->bytes + strlen("[#"), name->length - strlen("[#]"), STANDARD_OUTPUT);
        }
        cell = evaluate(print_arguments(cell, holds_record ? ' ' : 0));
    }
    syntax(']');
}

static void print_element(const Word *value, Word descriptor)
{
    Node last = NULL;
    if (!descriptor) {
        last = (Node)*value;
    } else if (is_record(descriptor)) {
        Word fields[field_count(descriptor) + 1];
        memcpy(fields, value, field_count(descriptor) * WORD);
        clean_print_descriptor(descriptor);
        last = print_fields(fields, descriptor, ' ');
    } else {
        Word truth = *(const uint8_t *)value;
        clean_print_basic(clean_basic_type(descriptor), descriptor == CORE(BOOL) ? &truth : value, shows_syntax());
    }
    if (last)
        print(last);
}

static void print_array(Node array)
{
    Held held;
    hold(&held, &array, 1);
    syntax('{');
    for (Word index = 0; index < array[SIZE]; index++) {
        syntax(index ? ',' : 0);
        print_element(element(array, index), array[ELEMENT_DESCRIPTOR]);
    }
    syntax('}');
    let_go(&held);
}

static void print_atom(Node node)
{
    Word header = node[HEADER];
    if (header == CORE(ARRAY)) {
        print_array(node);
    } else if (header == CORE(STRING)) {
        syntax('"');
        clean_print_text(string_text(node));
        syntax('"');
    } else if (header == CORE(NIL) || header == (Word)UNIT_LABEL + TAG) {
        syntax(header == CORE(NIL) ? '[' : '(');
        syntax(header == CORE(NIL) ? ']' : ')');
    } else {
        clean_print_symbol(node, true);
    }
}

static void print(Node node)
{
    Word brackets = 0;
    for (; node; brackets++) {
        node = evaluate(node);
        if (node[HEADER] == CORE(BOXED_ARRAY) + ARITY_STRIDE)
            node = (Node)node[FIELDS];
        Word header = node[HEADER];
        if (!AT(uint16_t, header, ARITY) || is_list(header)) {
            is_list(header) ? print_list(node) : print_atom(node);
            break;
        }
        syntax('(');
        if (!is_tuple(header))
            clean_print_symbol(node, true);
        node = print_arguments(node, is_tuple(header) ? 0 : ' ');
    }
    while (brackets--)
        syntax(')');
}

/* A ccall passes a node as it would an array: by the address of the elements. */

void clean_normalise_graph(Word *elements) { normalise(elements - ELEMENTS); }

void clean_print_graph(Word *elements)
{
    print(elements - ELEMENTS);
    syntax('\n');
}

void clean_finish_graph(Word *elements)
{
    has_flag(FLAG_NO_RESULT) ? clean_normalise_graph(elements) : clean_print_graph(elements);
}
