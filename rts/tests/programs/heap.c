/* Long chains, deep stacks, finalizers and a nearly full heap. The argument is the length of the chains. */
#include "test.h"

static Node kept[2];
static Word length, finalized;

static Word live_bytes(void)
{
    clean_collect_for(0);
    return range_bytes(clean_heap.survivors);
}

static void lean_left(void)
{
    kept[0] = NIL;
    for (Word i = 0; i < length; i++) {
        reserve(5);
        kept[0] = MAKE(CONS_HEADER, (Word)kept[0], (Word)MAKE(CORE(INT), ~i));
    }
    CHECK(live_bytes() == length * 5 * WORD);
    for (Word i = length; i--; kept[0] = (Node)kept[0][FIELDS])
        CHECK(((Node)kept[0][FIELDS + 1])[FIELDS] == ~i);
}

static void resolve_selectors(void)
{
    reserve(length / 2 * 6 + 8);
    Word *block = MAKE(11, 12);
    kept[0] = MAKE(CODE(SelectReal), (Word)MAKE(HOLDING(Record03, 0), 10, (Word)block), 0);
    for (Word i = 0; i < length / 2; i++)
        kept[0] = MAKE(CODE(SelectSecond), (Word)MAKE(HOLDING(_Tuple, 2), (Word)NIL, (Word)kept[0]), 0);
    CHECK(live_bytes() == 3 * WORD && !memcmp(kept[0], (Word[]){CORE(REAL), 11, 12}, 3 * WORD));

    reserve(9);
    Node pair = allocate(3);
    kept[0] = MAKE(CODE(SelectFirst), (Word)pair, 0);
    memcpy(pair, (Word[]){HOLDING(_Tuple, 2), (Word)MAKE(CODE(SelectSecond), (Word)pair, 0), (Word)kept[0]}, 3 * WORD);
    CHECK(live_bytes() == 3 * WORD && kept[0][HEADER] == (Word)BLACK_HOLE_CODE);
}

/* As the pattern (((a, _), _), _) leaves them, and then one that selects from itself. */
static void resolve_nested_selectors(void)
{
    enum { NESTING = 20 };
    reserve(NESTING * 6 + 2);
    kept[0] = MAKE(CORE(INT), 1234);
    for (Word i = 0; i < NESTING; i++)
        kept[0] = MAKE(HOLDING(_Tuple, 2), (Word)kept[0], (Word)NIL);
    for (Word i = 0; i < NESTING; i++)
        kept[0] = MAKE(CODE(SelectFirst), (Word)kept[0], 0);
    CHECK(live_bytes() == 2 * WORD && kept[0][FIELDS] == 1234);

    reserve(9);
    Node pair = allocate(3);
    kept[0] = MAKE(CODE(SelectFirst), (Word)MAKE(CODE(SelectFirst), (Word)pair, 0), 0);
    memcpy(pair, (Word[]){HOLDING(_Tuple, 2), (Word)kept[0], (Word)NIL}, 3 * WORD);
    CHECK(live_bytes() == 3 * WORD && kept[0][HEADER] == CODE(SelectFirst) && (Node)kept[0][FIELDS] == kept[0]);
}

static void evaluate_a_chain(void)
{
    reserve(length * 3 + 8);
    kept[0] = MAKE(CODE(Forward), (Word)MAKE(CORE(INT), 1234), 0);
    kept[0] = kept[1] = MAKE(CODE(Forward), (Word)kept[0], 0);
    for (Word i = 0; i < length; i++)
        kept[0] = MAKE(i % 3 ? CODE(Forward) : CODE(Call), (Word)kept[0], 0);
    CHECK(evaluate(kept[0]) == kept[0] && kept[0][FIELDS] == 1234);
    CHECK(kept[1][HEADER] == (Word)e_system_nind && evaluate(kept[1])[FIELDS] == 1234);
    kept[0] = kept[1] = NULL;
}

static void walk_frames(void)
{
    reserve(5);
    Node result = (Node)CALL(CODE(descend), (Word)MAKE(CODE(Forward), (Word)MAKE(CORE(INT), 4321), 0), 1000);
    CHECK(result && result[HEADER] == CORE(INT) && result[FIELDS] == 4321);
}

static void collect_in_a_callback(void)
{
    extern const Word static_characters[][2];
    double call_back(double x, int, int, int, int, int fifth);
    reserve(5);
    kept[0] = MAKE(CONS_HEADER, (Word)MAKE(CORE(CHAR), 200), (Word)NIL);
    CHECK(call_back(0.5, 1, 2, 3, 4, 5) == 5.5 && contains(clean_heap.survivors, kept[0]));
    CHECK(!memcmp((Node)kept[0][FIELDS], static_characters[200], sizeof *static_characters));
    CHECK(static_characters[200][HEADER] == CORE(CHAR) && static_characters[200][FIELDS] == 200);
}

static void share_static_nodes(void)
{
    reserve(8);
    kept[0] = MAKE(CONS_HEADER, (Word)MAKE(CORE(INT), 32), (Word)MAKE(CORE(NIL), 0, 0));
    CHECK(live_bytes() == 3 * WORD && ((Node)kept[0][FIELDS])[FIELDS] == 32 && (Node)kept[0][FIELDS + 1] == NIL);
}

/* Strings are copied in two ways, by their length. The zeros at the start would tell that an array is boxed. */
static void keep_long_strings(void)
{
    enum { LONGEST = 300 };
    static const char BYTES[LONGEST] = {[WORD] = 1, [LONGEST - 50] = 2, 3, 4, 5, 6, 7, 8, 9};
    for (Word count = LONGEST - 50; count <= LONGEST; count++) {
        reserve(words_for(STRING_BYTES + count));
        kept[0] = kept[1] = make_string(BYTES, count);
        CHECK(live_bytes() == words_for(STRING_BYTES + count) * WORD && kept[0] == kept[1]);
        CHECK(kept[0][SIZE] == count && !memcmp(string_text(kept[0])->bytes, BYTES, count));
    }
}

static void finalize(Word amount) { finalized += amount; }

static void run_finalizers(void)
{
    extern Node clean_finalizer_list;
    reserve(4 * 5 + 3);
    Node made[4];
    for (Word i = 0; i < COUNT(made); i++)
        made[i] = clean_finalizer_list =
            MAKE(HOLDING(Record03, 0), (Word)clean_finalizer_list, (Word)MAKE((Word)finalize, 1 << i));
    kept[0] = made[0];
    kept[1] = MAKE(made[2][HEADER], made[2][FIELDS], made[2][BLOCK]);
    CHECK(live_bytes() && live_bytes() && finalized == 0xa);
    kept[0] = kept[1] = NULL;
    CHECK(!live_bytes() && finalized == 0xf);
}

void run_test(void)
{
    static Held held;
    hold(&held, kept, COUNT(kept));
    length = atoi(global_argv[1]);
    lean_left();
    resolve_selectors();
    resolve_nested_selectors();
    evaluate_a_chain();
    walk_frames();
    collect_in_a_callback();
    share_static_nodes();
    keep_long_strings();
    run_finalizers();
}
