/* Compares the string, array and apply routines with plain C. */
#include "test.h"

#include <limits.h>

enum { LONGEST = 70, ROUNDS = 4000 };

static Node kept[MOST_APPLIED + 1];

static void expect(Word string, const char *bytes, Word length)
{
    const Text *text = string_text((Node)string);
    CHECK(((Node)string)[HEADER] == CORE(STRING) && text->length == length && !memcmp(text->bytes, bytes, length));
    CHECK(clean_machine.heap == (Node)string + node_words((Node)string));
}

static void strings(void)
{
    char text[2 * LONGEST];
    int left = below(LONGEST), right = below(3) ? (int)below(LONGEST) : left;
    for (int i = 0; i < left + right; i++)
        text[i] = i >= left && left && below(40) ? text[i - left] : "a\x01\xff"[below(3)];
    reserve(2 * LONGEST);
    kept[0] = make_string(text, left);
    kept[1] = make_string(text + left, right);

    int order = memcmp(text, text + left, left < right ? left : right) ?: left - right;
    CHECK((int)CALL(CODE(cmpAC), (Word)kept[0], (Word)kept[1]) == (order > 0) - (order < 0));
    CHECK(CALL(CODE(eqAC), (Word)kept[0], (Word)kept[1]) == !order);
    expect(CALL(CODE(catAC), (Word)kept[0], (Word)kept[1]), text, left + right);
    expect(CALL(CODE(clean_string_from_c), (Word) & (struct {
                                               Word length;
                                               char bytes[8];
                                           }){right % 8, "seventh"}),
           "seventh", right % 8);

    expect(CALL(CODE(clean_string_from_c), (Word)string_text(kept[1])), text + left, right);

    const int indices[] = {INT_MIN, -1, 0, below(LONGEST), below(LONGEST), left - 1, left, INT_MAX};
    int from = indices[below(COUNT(indices))], upto = indices[below(COUNT(indices))];
    int start = from < 0 ? 0 : from, end = upto < left ? upto + 1 : left;
    expect(CALL(CODE(sliceAC), (Word)kept[0], from, upto), text + (start < end ? start : 0),
           start < end ? end - start : 0);
    if (left) {
        int index = below(left);
        text[index] = '!';
        expect(CALL(CODE(updateAC), (Word)kept[0], index, '!'), text, left);
    }
    expect(CALL(CODE(clean_string_of_words), left, 0x2e2e2e2e), memset(text, '.', left), left);

    const int numbers[] = {INT_MIN, INT_MAX, 0, rand() >> below(31), -rand() >> below(31)};
    int number = numbers[below(COUNT(numbers))];
    expect(CALL(CODE(ItoAC), number), text, sprintf(text, "%d", number));
}

static void arrays(void)
{
    Word size = below(LONGEST);
    Node array = (Node)CALL(CODE(clean_array_of_nodes), (Word)kept[0], size);
    CHECK(array[HEADER] == CORE(ARRAY) && array[SIZE] == size && !array[ELEMENT_DESCRIPTOR]);
    for (Word i = 0; i < size; i++)
        CHECK(array[ELEMENTS + i] == (Word)kept[0]);

    array = (Node)CALL(CODE(clean_array_of_words), size, CORE(BOOL), 1, 0x01010101);
    CHECK(clean_machine.heap == array + ELEMENTS + words_for(size) && !memchr(array + ELEMENTS, 0, size));

    Word from_c[] = {size % 4, 0, 7, 8, 9};
    array = (Node)CALL(CODE(clean_array_from_c), (Word)&from_c[2], CORE(INT), WORD);
    CHECK(array[SIZE] == size % 4 && !memcmp(array + ELEMENTS, &from_c[2], size % 4 * WORD));
    array = (Node)CALL(CODE(clean_array_from_c), (Word)(array + ELEMENTS), CORE(INT), WORD);
    CHECK(array[SIZE] == size % 4 && array[ELEMENT_DESCRIPTOR] == CORE(INT));
    CHECK(!memcmp(array + ELEMENTS, &from_c[2], size % 4 * WORD));
}

static Node bare(Word descriptor) { return (Node)(descriptor - TAG + STATIC_NODE); }

/* Applies kept[0] to the first `count` of the others. */
static void apply(Word count)
{
    const Word routines[] = {0,
                             AT(Word, kept[0][HEADER], APPLY_ENTRY),
                             CODE(clean_apply_2),
                             CODE(clean_apply_3),
                             CODE(clean_apply_4),
                             CODE(clean_apply_5),
                             CODE(clean_apply_6)};
    kept[0] = (Node)clean_enter((Word)kept, routines[count], CODE(spread_arguments));
}

/* A Collect function gives a list cell of its node with all arguments but the last, and that last one. A Pass function
 * gives its last argument, so that arguments are left over. */
static void applications(void)
{
    const Word passers[] = {HOLDING(Pass1, 0), HOLDING(Pass2, 0), HOLDING(Pass5, 0)};
    Word collector = below(2) ? HOLDING(Collect3, 0) : HOLDING(Collect9, 0), passer = passers[below(COUNT(passers))];
    int arity = AT(uint16_t, collector, MISSING) / ARITY_STRIDE;
    int next = below(2) ? -(AT(uint16_t, passer, MISSING) / ARITY_STRIDE) : 0;
    kept[0] = bare(next ? passer : collector);
    while (next < arity) {
        Word count = 1 + below(arity - next < MOST_APPLIED ? arity - next : MOST_APPLIED);
        reserve(2 * count);
        for (Word i = 1; i <= count; i++, next++)
            kept[i] = next == -1 ? bare(collector) : MAKE(CORE(INT), 100 + next);
        if (!below(4))
            clean_machine.heap = clean_machine.heap_limit;
        apply(count);
    }
    Node function = (Node)kept[0][FIELDS];
    CHECK(kept[0][HEADER] == CONS_HEADER && function[HEADER] == collector + ARITY_STRIDE * (arity - 1));
    for (int i = 0; i < arity; i++)
        CHECK(((Node)(i < arity - 1 ? *clean_field(function, NO_INDEX, i) : kept[0][FIELDS + 1]))[FIELDS] == 100u + i);
}

void run_test(void)
{
    static Held held;
    hold(&held, kept, COUNT(kept));
    for (int round = 0; round < ROUNDS; round++) {
        strings();
        arrays();
        applications();
    }
}
