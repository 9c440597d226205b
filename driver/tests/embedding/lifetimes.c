/* What lifetimes.icl keeps from one call to the next, and what it lets in meanwhile. */
#include "liblifetimes.h"

#include <stdio.h>
#include <string.h>

static char memory[24 * 1024];

void clean_failed(const char *message) { printf("(%.*s) ", (int)strcspn(message, ","), message); }

int host_callback(int n) { return n + hoard(n); }

int next_ticket(int unused)
{
    static int tickets;
    (void)unused;
    return ++tickets;
}

/* Its first word of text becomes a length. */
unsigned *build_inside(unsigned *string)
{
    string[1] = string[0] - sizeof *string;
    return string + 1;
}

/* Gives how many bytes of the old memory a start in another changes. */
static int move_out(void)
{
    enum { PATTERN = 0x55 };
    static char other[8 * 1024];
    memset(memory, PATTERN, sizeof memory);
    int changed = clean_init(other, sizeof other) || hoard(10) != 10;
    for (size_t i = 0; i < sizeof memory; i++)
        changed += memory[i] != PATTERN;
    return changed;
}

#ifdef __linux__
/* More often than there is address space for default heaps. */
enum { RESTARTS = 30, CELLS = 200000 };

static void files_and_restarts(void)
{
    printf("%d\n", logging(0));
    printf("%d\n", logging(5));
    for (int number = 11; number <= 13; number++) {
        FILE *file = fopen("setting", "w");
        fprintf(file, "%d\n", number);
        fclose(file);
        printf("%d\n", setting(0));
    }
    int total = 0;
    for (int turn = 0; turn < RESTARTS; turn++)
        if (!clean_init(memory, sizeof memory) && !clean_init(NULL, 0))
            total += hoard(CELLS) == CELLS;
    printf("%d\n", total);
}
#endif

int main(void)
{
    for (int turn = 0; turn < 2; turn++) {
        if (clean_init(memory, sizeof memory))
            return 1;
        printf("%d\n", ticket(0));
        clean_collect_now();
        printf("%d\n", ticket(10));
    }
    printf("%d\n", normalising(1));
    printf("%d\n", copied(4));
    printf("%d\n", inside(1004));
    printf("%d\n", inside(8004));
    printf("%d\n", move_out());
#ifdef __linux__
    files_and_restarts();
#endif
    return 0;
}
