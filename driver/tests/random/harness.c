/* What comes between the programs of a batch. Each program's output ends with `|`, its peak live data and its peak
 * stack in bytes, and a new line. A board measures neither. */
#include <stdio.h>

/* The runtime's list of evaluated CAFs, which would keep the data of earlier programs alive. */
extern void *clean_caf_list;

#ifdef __linux__
#include <sys/time.h>

enum {
    /* Of processor time. Only a program that hangs takes this long. */
    MOST_SECONDS = 3,
    /* Room for the frames of this file. */
    MARGIN_WORDS = 16,
    /* No frame leaves so many words in a row untouched. */
    LONGEST_GAP_WORDS = 1024,
};

unsigned clean_take_peak_live(void);
void clean_check_graph(void);

/* Brings in the checks of -gcstress, which a build at -Os leaves out. */
void (*volatile heap_check)(void);

static void start_measuring(void)
{
    heap_check = clean_check_graph;
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = MOST_SECONDS}, NULL);
}

static unsigned take_peak_live(void) { return clean_take_peak_live(); }

/* A stack starts out as zeros. This finds how far it has been written to, and clears it again. Unlike the collector, it
 * also sees a recursion that does not allocate. */
static __attribute__((noinline)) unsigned take_peak_stack(void)
{
    volatile unsigned *top = (unsigned *)__builtin_frame_address(0) - MARGIN_WORDS, *deepest = top;
    for (volatile unsigned *word = top; word > deepest - LONGEST_GAP_WORDS; word--) {
        if (*word)
            deepest = word;
        *word = 0;
    }
    return (top - deepest) * sizeof *top;
}
#else
static void start_measuring(void) {}
static unsigned take_peak_live(void) { return 0; }
static unsigned take_peak_stack(void) { return 0; }
#endif

/* Gives the number of the program to run, or a negative one at the end. */
int begin_program(void)
{
    clean_caf_list = NULL;
    start_measuring();
    return getchar();
}

void end_program(void)
{
    unsigned stack = take_peak_stack();
    printf("|%u %u\n", take_peak_live(), stack);
    fflush(stdout);
}
