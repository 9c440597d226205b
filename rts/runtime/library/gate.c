/* Every way from the host into Clean, and back after a failure. This file stands in for main.c and exit.c.
 *
 * One thread at a time has Clean. It may enter again only while Clean waits for it in a `ccall` with a G, since only
 * then is clean_machine valid. A failure gives up its innermost call at once, and each outer one when the C in between
 * returns, so no frame of the host's is skipped. Then the heap is emptied: thunks that were under evaluation have lost
 * their arguments. Only CAFs and open files live from one call to the next. The CAFs are then forgotten, and so nothing
 * can reach the files, which are closed.
 */
#include "gate.h"
#include "exit.h"
#include "heap/heap.h"
#include "host.h"
#include "interface.h"
#include "io/file.h"
#include "machine.h"
#include "text/format.h"

#include <string.h>

#pragma weak clean_failed

enum { MESSAGE_BYTES = 120, KB = 1 << 10, CANARY = 0x6e61656c };

static const char BUSY[] = "Clean is running already, for another task, or for the code that this call has interrupted";

/* See STACK_LIMIT. */
Word *clean_stack_limit;

/* Not 0 while Clean waits in a `ccall` with a G. clean_call_c sets it. */
Word clean_accepts_callback;

/* From a failure until its outermost call ends. clean_call_c tests it. */
bool clean_has_failed;

static Layout layout;
static bool is_open;

/* Of the call that runs. Its text lies on the caller's stack, so it outlasts the lock. */
typedef struct {
    bool has_failed;
    Word length;
    char text[MESSAGE_BYTES];
} Outcome;

static Outcome *outcome;

static void append(const char *bytes, Word count)
{
    for (; count && outcome->length < MESSAGE_BYTES - 1; count--)
        outcome->text[outcome->length++] = *bytes++;
}

static _Noreturn void abandon(void)
{
    outcome->text[outcome->length] = '\0';
    clean_has_failed = true;
    clean_abandon_call();
}

void clean_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    outcome->length = 0;
    clean_format(append, format, arguments);
    va_end(arguments);
    abandon();
}

void clean_note_text(const Text *text)
{
    outcome->length = 0;
    append(text->bytes, text->length - (text->length && text->bytes[text->length - 1] == '\n'));
}

/* Only `halt` comes here, which is how `abort` ends. */
void clean_exit(int status)
{
    (void)status;
    if (!outcome->length)
        clean_fail("the program has halted");
    abandon();
}

_Noreturn void clean_report_overflow(void)
{
    clean_fail("stack overflow at %uk; -s sets a larger stack",
               (Word)(layout.stack.end - layout.stack_limit) * WORD / KB);
}

void clean_require_stack(Word bytes)
{
    if ((int32_t)bytes > (char *)__builtin_frame_address(0) - (char *)clean_stack_limit)
        clean_report_overflow();
}

/* Leaves Clean's memory alone, which the host may have put to another use. */
static void forget(void)
{
    clean_accepts_callback = 0;
    clean_forget_heap();
    if (clean_close_all_files)
        clean_close_all_files();
}

static void reset(const void *nothing)
{
    (void)nothing;
    forget();
    clean_empty_heap();
}

/* Needs the lock. After a failure, Clean is as it was after clean_init. */
static void run(void (*action)(const void *), const void *argument, Outcome *result)
{
    outcome = result;
    *layout.stack.start = CANARY;
    clean_host_call(action, argument, layout.stack.end);
    result->has_failed = clean_has_failed;
    clean_has_failed = false;
    if (*layout.stack.start != CANARY) {
        static const char OVERRUN[] = "stack overflow in C or in an interrupt handler; -s sets a larger stack";
        result->has_failed = true;
        memcpy(result->text, OVERRUN, sizeof OVERRUN);
    }
    if (result->has_failed && is_open)
        clean_host_call(reset, NULL, layout.stack.end);
}

static void open_heap(const void *nothing)
{
    (void)nothing;
    clean_platform_check_processor();
    if (layout.heap.start)
        is_open = clean_open_heap_in(layout.heap);
    else if (!IS_BOARD)
        is_open = (clean_open_heap(), true);
}

/* Needs the lock. If it fails, Clean has no memory. */
static bool start(void *memory, size_t bytes, Outcome *result)
{
    bool has_default_heap = is_open && !layout.heap.start;
    if (!IS_BOARD && has_default_heap && !memory) {
        run(reset, NULL, result);
        return true;
    }
    if (is_open)
        forget();
    if (!IS_BOARD && has_default_heap)
        clean_platform_unreserve();
    is_open = false;
    if (clean_host_lay_out(&layout, memory, bytes)) {
        clean_stack_limit = layout.stack_limit;
        run(open_heap, NULL, result);
    }
    return is_open;
}

/* Leaves the text alone, which a call need not pay for. */
static Outcome *clear(Outcome *result)
{
    result->has_failed = false;
    result->length = 0;
    return result;
}

int clean_init(void *memory, size_t bytes)
{
    Outcome result;
    if (!clean_host_lock())
        return FAILURE;
    bool has_started = start(memory, bytes, clear(&result));
    clean_host_unlock();
    return has_started ? SUCCESS : FAILURE;
}

static void tell_host(const char *message)
{
    if (!clean_failed)
        clean_host_give_up(message);
    clean_failed(message);
}

/* As `pass`, for C that Clean waits for. */
static bool pass_again(void (*action)(const void *), const void *argument)
{
    if (!clean_has_failed)
        clean_call_on_stack(action, argument, NULL);
    bool has_failed = clean_has_failed;
    if (has_failed)
        tell_host(outcome->text);
    __atomic_store_n(&clean_accepts_callback, 1, __ATOMIC_RELEASE);
    return !has_failed;
}

/* Gives false after a failure, of which the host has then heard. */
static bool pass(void (*action)(const void *), const void *argument)
{
    bool is_nested = clean_host_has_lock() && contains(layout.stack, __builtin_frame_address(0));
    if (is_nested && __atomic_exchange_n(&clean_accepts_callback, 0, __ATOMIC_ACQUIRE))
        return pass_again(action, argument);
    if (!clean_host_lock()) {
        tell_host(BUSY);
        return false;
    }
    Outcome result;
    clear(&result);
    bool may_start = !IS_BOARD && !layout.heap.start;
    bool has_memory = is_open || (may_start && start(NULL, 0, &result));
    if (has_memory)
        run(action, argument, &result);
    clean_host_unlock();
    if (result.has_failed || !has_memory)
        tell_host(result.has_failed ? result.text : "Clean has no memory; call clean_init first");
    return has_memory && !result.has_failed;
}

/* In stack.S. */
void clean_collect_only(void);

static void collect(const void *nothing)
{
    (void)nothing;
    clean_enter(0, 0, (Word)clean_collect_only);
}

void clean_collect_now(void) { pass(collect, NULL); }

typedef struct {
    Word *core, *reals;
    Word code;
} Call;

static void enter(const void *argument)
{
    const Call *call = argument;
    clean_enter((Word)call->core, (Word)call->reals, call->code);
    clean_host_end_call();
}

/* clean_callback calls this in the place of clean_enter. C's result comes from the start of `core` or `reals`. */
void clean_pass_gate(Word *core, Word *reals, Word code)
{
    if (pass(enter, &(Call){core, reals, code}))
        return;
    core[0] = core[1] = 0;
#ifdef __ARM_PCS_VFP
    reals[0] = reals[1] = 0;
#endif
}

/* See KEEP_STRING. */
const Text *clean_keep_string(const Text *text)
{
    Word bytes = sizeof *text + text->length;
    return memcpy(clean_host_keep(&layout, bytes), text, bytes);
}

/* See KEEP_ARRAY. */
const char *clean_keep_array(const char *elements, Word element_bytes)
{
    enum { BEFORE = ARRAY_ELEMENTS - ARRAY_SIZE };
    Word bytes = BEFORE + *(const Word *)(elements - BEFORE) * element_bytes;
    return (char *)memcpy(clean_host_keep(&layout, bytes), elements - BEFORE, bytes) + BEFORE;
}
