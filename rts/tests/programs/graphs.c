/* Builds random graphs of every kind of node, and compares them with a model after each collection. */
#include "test.h"

enum { OBJECTS = 300, ROOTS = 24, MOST_WORDS = 24, ROUNDS = 300 };
enum { STATIC = -1 };

/* Words from `first` on are rows of `stride` fields, the first `pointers` of which are numbers of objects. */
typedef struct {
    Word words[MOST_WORDS], count, first, stride, pointers;
    int block_owner; /* the object whose argument block this one uses */
    int stands_for;  /* what a selector or indirection may be replaced by */
    Node found;
    Word *found_block;
} Model;

static Model models[OBJECTS];
static Node nodes[OBJECTS];
static int next_object, root_objects[ROOTS];

static struct {
    Word link, pointers;
    Node fields[ROOTS / 2];
} caf = {.pointers = ROOTS / 2};

static bool is_pointer(const Model *model, Word index)
{
    return index >= model->first && (index - model->first) % model->stride < model->pointers;
}

static void shape(Model *model, Word header, Word pointers, Word unboxed)
{
    *model = (Model){.words = {header},
                     .count = 1 + pointers + unboxed,
                     .first = 1,
                     .stride = MOST_WORDS,
                     .pointers = pointers,
                     .block_owner = model - models,
                     .stands_for = model - models};
}

static void shape_array(Model *model, Word element)
{
    Word size = below(5), bytes = clean_element_bytes(element), pointers = element ? pointer_count(element) : 1;
    shape(model, CORE(ARRAY), pointers, 0);
    model->words[SIZE] = size;
    model->words[ELEMENT_DESCRIPTOR] = element;
    model->first = ELEMENTS;
    model->stride = words_for(bytes);
    model->count = ELEMENTS + words_for(size * bytes);
}

/* An unboxed word that looks like the address of a node, of its copy, or of a slot in a chain. */
static Word misleading_word(void)
{
    Word third = (clean_heap.whole.end - clean_heap.whole.start) / 3;
    return (Word)(clean_heap.whole.start + below(3) * third + below(200)) + (below(2) ? below(WORD) : 0);
}

#define THUNK(pointers, unboxed) {CODE(Thunk##pointers##unboxed), pointers, unboxed}
#define RECORD(pointers, unboxed) {HOLDING(Record##pointers##unboxed, 0), pointers, unboxed}

static void invent(Model *model)
{
    const Word kinds[][3] = {
        THUNK(0, 0),
        THUNK(0, 1),
        THUNK(0, 3),
        THUNK(1, 0),
        THUNK(1, 1),
        THUNK(1, 3),
        THUNK(2, 0),
        THUNK(2, 1),
        THUNK(3, 0),
        THUNK(5, 3),
        RECORD(0, 1),
        RECORD(0, 2),
        RECORD(1, 0),
        RECORD(1, 1),
        RECORD(2, 0),
        RECORD(0, 3),
        RECORD(1, 2),
        RECORD(3, 2),
        {CONS_HEADER, 2, 0},
        {HOLDING(_Tuple, 1), 1, 0},
        {HOLDING(_Tuple, 2), 2, 0},
        {HOLDING(_Tuple, 3), 3, 0},
        {HOLDING(_Tuple, 9), 9, 0},
        {CORE(INT), 0, 1},
        {CORE(BOOL), 0, 1},
        {CORE(REAL), 0, 2},
    };
    const Word elements[] = {0,
                             CORE(INT),
                             CORE(BOOL),
                             CORE(REAL),
                             HOLDING(Record32, 0),
                             HOLDING(Record03, 0),
                             HOLDING(Record20, 0),
                             HOLDING(Record11, 0)};
    Word choice = below(COUNT(kinds) + COUNT(elements) + 1);
    if (choice < COUNT(kinds)) {
        shape(model, kinds[choice][0], kinds[choice][1], kinds[choice][2]);
    } else if (choice < COUNT(kinds) + COUNT(elements)) {
        shape_array(model, elements[choice - COUNT(kinds)]);
    } else {
        Word length = below(50);
        shape(model, CORE(STRING), 0, words_for(length));
        model->words[SIZE] = length;
        model->first++;
        model->count++;
    }
    for (Word i = model->first; i < model->count; i++)
        model->words[i] = is_pointer(model, i) ? (below(2) ? below(OBJECTS) : (Word)STATIC) : misleading_word();
}

/* Makes the object a second node with the same block, a selector or an indirection, where `other` allows. */
static void relate(Model *model, int other)
{
    const Word selectors[] = {CODE(SelectFirst), CODE(SelectSecond), CODE(SelectThird)};
    Word header = models[other].words[HEADER], index = below(COUNT(selectors));
    if (has_block(header) && below(2)) {
        *model = models[other];
        model->stands_for = model - models;
    } else if (is_evaluated(header) && !is_record(header) && field_count(header) > index) {
        shape(model, selectors[index], 1, 0);
        model->words[FIELDS] = other;
        model->stands_for = models[other].words[FIELDS + index];
    } else {
        shape(model, (Word)e_system_nind, 1, 0);
        model->stands_for = model->words[FIELDS] = other;
    }
    if (model->stands_for >= model - models && model->words[HEADER] != header)
        invent(model); /* cycles of selectors are tested apart */
}

static Word *word_of(Node node, Word index) { return index ? clean_field(node, NO_INDEX, index - FIELDS) : node; }

static void build(void)
{
    for (next_object = 0; next_object < OBJECTS; next_object++) {
        Model *model = &models[next_object];
        next_object && !below(4) ? relate(model, below(next_object)) : invent(model);
        bool is_split = has_block(model->words[HEADER]);
        Node node = nodes[next_object] = allocate(is_split || model->count < THUNK_WORDS ? THUNK_WORDS : model->count);
        node[HEADER] = model->words[HEADER];
        node[FIELDS] = node[BLOCK] = (Word)(node + 1);
        if (is_split)
            node[BLOCK] =
                model->block_owner == next_object ? (Word)allocate(model->count - 2) : nodes[model->block_owner][BLOCK];
    }
    for (Model *model = models; model < models + OBJECTS; model++)
        for (Word i = 0; i < model->count; i++) {
            Word word = model->words[i];
            *word_of(nodes[model - models], i) =
                !is_pointer(model, i) ? word : (Word)((int)word == STATIC ? NIL : nodes[word]);
        }
}

static void compare(int object, Node node)
{
    if (object == STATIC)
        return CHECK(node == NIL);
    Model *model = &models[object];
    if (model->stands_for != object && (node[HEADER] != model->words[HEADER] || node[HEADER] == (Word)e_system_nind))
        return compare(model->stands_for, node);
    if (model->found)
        return CHECK(model->found == node || model->stands_for != object);
    model->found = node;
    CHECK(contains(clean_heap.survivors, node) && node[HEADER] == model->words[HEADER]);
    if (has_block(node[HEADER])) {
        Word **block = &models[model->block_owner].found_block;
        CHECK(!*block || *block == (Word *)node[BLOCK]);
        *block = (Word *)node[BLOCK];
    }
    if (model->stands_for != object)
        return;
    for (Word i = FIELDS; i < model->count; i++)
        is_pointer(model, i) ? compare(model->words[i], (Node)*word_of(node, i))
                             : CHECK(*word_of(node, i) == model->words[i]);
}

void run_test(void)
{
    extern Word clean_caf_list;
    static Node slots[ROOTS / 2];
    static Held held;
    hold(&held, slots, COUNT(slots));
    clean_caf_list = (Word)&caf.pointers;
    for (int round = 0; round < ROUNDS; round++) {
        reserve(OBJECTS * (MOST_WORDS + THUNK_WORDS));
        build();
        for (int i = 0; i < ROOTS; i++)
            (i % 2 ? slots : caf.fields)[i / 2] = nodes[root_objects[i] = below(OBJECTS)];
        for (int collections = 1 + below(3); collections--;) {
            clean_collect_for(0);
            for (Model *model = models; model < models + OBJECTS; model++)
                model->found = model->found_block = NULL;
            for (int i = 0; i < ROOTS; i++)
                compare(root_objects[i], (i % 2 ? slots : caf.fields)[i / 2]);
        }
    }
}
