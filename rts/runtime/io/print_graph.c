/* Evaluates a graph as far as it prints it, which is as upstream does.
 *
 * A node's fields are pushed, and each is dropped as its turn comes, so what is done can be collected. Above them
 * stands a *task*: a word that says how to go on. Together they take no more room than the node did, give or take a
 * word, and a list or any other structure that leans right takes none.
 *
 * The functions that give a truth tell whether they have left a node at hand to be printed.
 */
#include "graph.h"
#include "heap/walk.h"
#include "options.h"
#include "print.h"
#include "write.h"

#include <string.h>

/* A task is one of these, plus TASKS times a count. */
typedef enum {
    CLOSE,         /* so many brackets */
    ARGUMENTS,     /* so many of a constructor or function */
    MEMBERS,       /* so many of a tuple */
    LIST_TAIL,     /* is on the stack of nodes */
    NEXT_ELEMENT,  /* of the array on the stack of nodes; its index is under the task */
    RECORD_FIELDS, /* these three have the rest of a type string under them */
    ELEMENT_FIELDS,
    CELL_FIELDS,
    TASKS
} Task;

static RealPrinter *print_real;

static bool shows_syntax(void) { return !has_flag(FLAG_BASIC_ONLY); }

/* Takes 0 for nothing. */
static void syntax(char character)
{
    if (character && shows_syntax())
        clean_print_char(character);
}

static void print_name(Word descriptor)
{
    if (shows_syntax())
        clean_print_descriptor(descriptor);
}

static bool is_tuple(Word descriptor) { return descriptor - CORE(TUPLE) <= AT(uint16_t, CORE(TUPLE), MISSING); }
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

static void push_task(Walk *walk, Task task, Word count) { push_word(walk, task + TASKS * count); }

/* Brackets that close together share a task. */
static void close_later(Walk *walk)
{
    Word below = walk->depths[WORDS] ? clean_pop(walk, WORDS) : CLOSE;
    if (below % TASKS != CLOSE || below + TASKS < below) {
        push_word(walk, below);
        below = CLOSE;
    }
    push_word(walk, below + TASKS);
}

static bool take_node(Walk *walk)
{
    walk->node = (Node)clean_pop(walk, NODES);
    return true;
}

static bool next_argument(Walk *walk, Task task, Word count, char separator)
{
    syntax(separator);
    take_node(walk);
    if (count > 1)
        push_task(walk, task, count - 1);
    else
        close_later(walk);
    return true;
}

static void print_unboxed(Walk *walk, char letter)
{
    Word words[REAL_WORDS];
    for (Word i = 0; i < letter_words(letter); i++)
        words[i] = clean_pop(walk, WORDS);
    clean_print_basic(letter, words, shows_syntax(), print_real);
}

/* Prints a record's fields by the rest of its type string, up to the next node. A list cell's tail stays. */
static bool next_fields(Walk *walk, Task task, const char *type, char separator)
{
    for (char letter; (letter = *type++);) {
        if (letter == 'd' || letter == 'l' || letter == 'R')
            continue;
        if (task == CELL_FIELDS && !*type)
            return false;
        if (letter == ',') {
            separator = ',';
            continue;
        }
        bool closes = letter == ')' || letter == '}';
        syntax(closes ? ')' : separator);
        separator = letter == '(' ? 0 : ' ';
        if (letter == 'a') {
            take_node(walk);
            if (*type) {
                push_word(walk, (Word)type);
                push_task(walk, task, 0);
            } else if (task == RECORD_FIELDS) {
                close_later(walk);
            }
            return true;
        }
        if (letter == '(' || letter == '{')
            syntax('(');
        else if (!closes)
            print_unboxed(walk, letter);
        if (letter == '{')
            clean_print_descriptor(nested_record(type));
    }
    syntax(task == RECORD_FIELDS ? ')' : 0);
    return false;
}

static bool open_record(Walk *walk, int index, Word descriptor, Task task, char separator)
{
    clean_push_fields(walk, index, 0, field_count(descriptor), pointer_count(descriptor));
    return next_fields(walk, task, type_of(descriptor), separator);
}

/* A cell with an unboxed record is named [#Record]. */
static bool open_cell(Walk *walk, char opening)
{
    Word descriptor = walk->node[HEADER];
    syntax(opening);
    push_task(walk, LIST_TAIL, 0);
    if (descriptor == CONS_HEADER) {
        clean_push_fields(walk, NO_INDEX, 1, INLINE_FIELDS, INLINE_FIELDS);
        walk->node = (Node)walk->node[FIELDS];
        return true;
    }
    bool holds_record = type_of(descriptor)[1] == 'R';
    if (holds_record && shows_syntax()) {
        const Text *name = clean_descriptor_name(descriptor);
        clean_put_bytes(name->bytes + strlen("[#"), name->length - strlen("[#]"), STANDARD_OUTPUT);
    }
    return open_record(walk, NO_INDEX, descriptor, CELL_FIELDS, holds_record ? ' ' : 0);
}

static bool next_cell(Walk *walk)
{
    walk->node = evaluate(walk->node);
    if (is_list(walk->node[HEADER]))
        return open_cell(walk, ',');
    syntax(']');
    return false;
}

/* Goes on with the array at hand. */
static bool next_element(Walk *walk, Word index)
{
    Word descriptor = walk->node[ELEMENT_DESCRIPTOR];
    for (; index < walk->node[SIZE]; index++) {
        syntax(index ? ',' : 0);
        char letter = descriptor ? clean_basic_type(descriptor) : 0;
        if (!letter)
            break;
        const Word *value = clean_field(walk->node, index, 0);
        clean_print_basic(letter, letter == 'b' ? &(Word){*(const uint8_t *)value} : value, shows_syntax(), print_real);
    }
    if (index == walk->node[SIZE]) {
        syntax('}');
        return false;
    }
    clean_push_node(walk);
    push_word(walk, index + 1);
    push_task(walk, NEXT_ELEMENT, 0);
    if (!descriptor) {
        walk->node = (Node)walk->node[ELEMENTS + index];
        return true;
    }
    clean_print_descriptor(descriptor);
    return open_record(walk, index, descriptor, ELEMENT_FIELDS, ' ');
}

static void print_atom(Node node)
{
    Word header = node[HEADER];
    if (header == CORE(STRING)) {
        syntax('"');
        clean_print_text(string_text(node));
        syntax('"');
    } else if (header == CORE(NIL) || header == (Word)UNIT_LABEL + TAG) {
        syntax(header == CORE(NIL) ? '[' : '(');
        syntax(header == CORE(NIL) ? ']' : ')');
    } else if (clean_basic_type(header)) {
        clean_print_basic(clean_basic_type(header), node + FIELDS, shows_syntax(), print_real);
    } else {
        print_name(header);
    }
}

static bool open_node(Walk *walk)
{
    walk->node = evaluate(walk->node);
    if (walk->node[HEADER] == CORE(BOXED_ARRAY) + ARITY_STRIDE)
        walk->node = (Node)walk->node[FIELDS];
    Word header = walk->node[HEADER], count = AT(uint16_t, header, ARITY);
    if (header == CORE(ARRAY)) {
        syntax('{');
        return next_element(walk, 0);
    }
    if (!count) {
        print_atom(walk->node);
        return false;
    }
    if (is_list(header))
        return open_cell(walk, '[');
    syntax('(');
    bool is_nameless = is_tuple(header);
    if (!is_nameless)
        print_name(header);
    if (is_record(header))
        return open_record(walk, NO_INDEX, header, RECORD_FIELDS, ' ');
    clean_push_fields(walk, NO_INDEX, 0, count, count);
    return next_argument(walk, is_nameless ? MEMBERS : ARGUMENTS, count, is_nameless ? 0 : ' ');
}

static bool resume(Walk *walk)
{
    Word word = clean_pop(walk, WORDS), task = word % TASKS, count = word / TASKS;
    switch (task) {
    case CLOSE:
        while (count--)
            syntax(')');
        return false;
    case ARGUMENTS:
    case MEMBERS:
        return next_argument(walk, task, count, task == MEMBERS ? ',' : ' ');
    case LIST_TAIL:
        return take_node(walk) && next_cell(walk);
    case NEXT_ELEMENT:
        return take_node(walk) && next_element(walk, clean_pop(walk, WORDS));
    default:
        return next_fields(walk, task, (const char *)clean_pop(walk, WORDS), ' ');
    }
}

void clean_print_graph_with(Word *elements, RealPrinter *real_printer)
{
    print_real = real_printer;
    Walk walk;
    clean_start_walk(&walk, elements - ELEMENTS);
    for (bool has_node = true; has_node || walk.depths[WORDS];)
        has_node = has_node ? open_node(&walk) : resume(&walk);
    end_walk(&walk);
    syntax('\n');
}

void clean_print_graph(Word *elements) { clean_print_graph_with(elements, clean_print_any_real); }
