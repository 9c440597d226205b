/* Does what its argument names, for tests that look at the output and the exit status. */
#include "io/file.h"
#include "test.h"

void clean_finish_graph(Word *elements);
void file_write_char(int character, Handle file);
void file_write_int(int number, Handle file);
Handle clean_open_file(const Text *name, Word mode, int is_shared);
int clean_reopen_file(Handle file, Word mode);
const Text *clean_read_line(Handle file);
int clean_read_int(Handle file, int *number);

#define BOX(number) (Word) MAKE(CORE(INT), number)

static void print_sample(void)
{
    reserve(100);
    Word list =
        (Word)MAKE(CONS_HEADER, BOX(-1), (Word)MAKE(CODE(Forward), (Word)MAKE(CONS_HEADER, BOX(2), (Word)NIL), 0));
    Word unboxed = (Word)MAKE(HOLDING(IntCell, 0), (Word)MAKE(HOLDING(IntCell, 0), (Word)NIL, 4), 3);
    Word record = (Word)MAKE(HOLDING(Record32, 0), list, (Word)MAKE(unboxed, (Word)make_string("hi", 2), 5, 6));
    Word array = (Word)MAKE(CORE(ARRAY), 2, HOLDING(Record11, 0), (Word)NIL, 'x', BOX(7), 'y');
    Word pair = (Word)MAKE(HOLDING(Record12, 0), (Word)MAKE(HOLDING(Pass2, 1), BOX(8)), (Word)MAKE(9, 10));
    clean_finish_graph(MAKE(HOLDING(_Tuple, 3), record, (Word)MAKE((Word)MAKE(HOLDING(ARRAY_BOX, 1), array), pair))
                       + ELEMENTS);
}

static void use_file(void)
{
    reserve(10);
    const Text *name = string_text(make_string("sample", strlen("sample")));
    Handle file = clean_open_file(name, WRITE_TEXT, false);
    file_write_int(-42, file);
    for (int i = 0; i < 100000; i++)
        file_write_char(i == 90000 ? '\n' : '.', file);
    int number;
    CHECK(clean_reopen_file(file, READ_TEXT) && clean_read_int(file, &number) && number == -42);
    CHECK(clean_read_line(file)->length == 90001 && clean_read_line(file)->length == 9999);
    clean_open_file(name, READ_TEXT, false);
}

static void churn(void)
{
    for (int i = 0; i < 20; i++) {
        memset(clean_heap.area.start, 1, range_bytes(clean_heap.area));
        clean_collect_for(0);
    }
    Word touched = range_bytes(clean_heap.area);
    CHECK(touched > 200 << 10 && touched < 300 << 10 && clean_machine.heap == clean_heap.area.start);
}

static bool has_moved(Node *slot, Word code, Word first, Word second)
{
    Node before = *slot;
    CALL(code, first, second);
    return *slot != before && (*slot)[FIELDS] == 1000;
}

static void collect_always(void)
{
    Node box = MAKE(CORE(INT), 1000);
    Held held;
    hold(&held, &box, 1);
    for (int round = 0; round < 4; round++) {
        CHECK(has_moved(&box, CODE(check_heap), 0, 0) && has_moved(&box, CODE(check_heap), 0, 0));
        CHECK(has_moved(&box, CODE(ItoAC), 5, 0) && has_moved(&box, CODE(clean_string_unfilled), 0, 0));
        CHECK(has_moved(&box, CODE(clean_add_argument_0), HOLDING(Pass2, 0) - TAG + STATIC_NODE, (Word)NIL));
    }
    CHECK(clean_take_peak_live() == 2 * WORD && !clean_take_peak_live());
    clean_take_peak_stack();
    CALL(CODE(descend), (Word)NIL, 0);
    Word shallow = clean_take_peak_stack();
    CALL(CODE(descend), (Word)NIL, 15);
    CHECK(clean_take_peak_stack() == shallow + 15 * 3 * WORD && !clean_take_peak_stack());
    let_go(&held);
}

void run_test(void)
{
    const char *action = global_argv[1];
    fputs("C", stdout);
    file_write_char('>', CONSOLE);
    if (!strcmp(action, "print"))
        print_sample();
    if (!strcmp(action, "file"))
        use_file();
    if (!strcmp(action, "churn"))
        churn();
    if (!strcmp(action, "always"))
        collect_always();
    if (!strcmp(action, "unopened"))
        file_write_char('x', NOT_OPEN);
    if (!strcmp(action, "array"))
        CALL(CODE(clean_array_unfilled), atoi(global_argv[2]), CORE(INT), WORD);
    if (!strcmp(action, "index"))
        CALL(CODE(updateAC), (Word)make_string("", 0), 0, 'x');
    if (!strcmp(action, "dive"))
        CALL(CODE(descend), (Word)NIL, atoi(global_argv[2]));
    if (!strcmp(action, "cycle"))
        evaluate(memcpy(allocate(0), (Word[]){CODE(Forward), (Word)allocate(0), 0}, THUNK_WORDS * WORD));
    if (!strcmp(action, "halt"))
        CALL(CODE(clean_halt), 0);
    if (!strcmp(action, "dangle")) {
        Held held;
        hold(&held, &(Node){clean_machine.heap}, 1);
        clean_collect_for(0);
    }
    while (!strcmp(action, "flood"))
        file_write_char('y', CONSOLE);
}
