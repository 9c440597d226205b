/* The runtime's flags. They come first on the command line, and the program gets what follows them. */
#include "options.h"
#include "exit.h"
#include "platform/tuning.h"

#include <string.h>

#define DEFAULT __attribute__((weak))

/* A size of 0 leaves the choice to the platform. */
DEFAULT Word clean_heap_size = 0;
DEFAULT Word clean_ab_stack_size = 0;
DEFAULT Word clean_flags = 0;
DEFAULT Word clean_heap_size_multiple = 6 * MULTIPLE_UNIT;
DEFAULT Word clean_initial_heap_size = IS_BOARD ? 5 << 20 : 256 << 10; /* half of a Raspberry Pi 2's L2 cache */

int global_argc;
char **global_argv;

static const struct {
    char name[sizeof "-gcstress"];
    bool on;
    Word flag;
} SWITCHES[] = {
    {"-b", true, FLAG_BASIC_ONLY},
    {"-sc", false, FLAG_BASIC_ONLY},
    {"-t", true, FLAG_REPORT_TIME},
    {"-nt", false, FLAG_REPORT_TIME},
    {"-gc", true, FLAG_REPORT_HEAP},
    {"-ngc", false, FLAG_REPORT_HEAP},
    {"-st", true, FLAG_REPORT_STACK},
    {"-nst", false, FLAG_REPORT_STACK},
    {"-gcm", true, FLAG_COMPACT},
    {"-gcc", false, FLAG_COMPACT},
    {"-nr", true, FLAG_NO_RESULT},
    {"-gcstress", true, FLAG_STRESS},
    {"-gcalways", true, FLAG_STRESS | FLAG_ALWAYS},
};

static const struct {
    char name[sizeof "-gci"];
    uint16_t unit;
    Word *value;
} AMOUNTS[] = {
    {"-h", 1, &clean_heap_size},
    {"-s", 1, &clean_ab_stack_size},
    {"-gci", 1, &clean_initial_heap_size},
    {"-gcf", MULTIPLE_UNIT, &clean_heap_size_multiple},
};

#define COUNT(array) (sizeof(array) / sizeof *(array))

static Word suffix_factor(char suffix)
{
    enum { LOWER_CASE = 'a' - 'A' };
    suffix |= LOWER_CASE;
    return suffix == 'k' ? 1 << 10 : suffix == 'm' ? 1 << 20 : suffix == 'g' ? 1 << 30 : 0;
}

/* Gives 0 for anything but a number that fits a word. */
static Word parse_amount(const char *text, Word unit)
{
    uint64_t amount = 0;
    for (; *text >= '0' && *text <= '9' && amount <= UINT32_MAX; text++)
        amount = amount * 10 + (Word)(*text - '0') * unit;
    if (*text && amount <= UINT32_MAX)
        amount *= text[1] ? 0 : suffix_factor(*text);
    return amount <= UINT32_MAX ? amount : 0;
}

/* Gives how many words of the command line the flag takes, or 0 if it is none of the runtime's. */
static int read_flag(const char *name, const char *next)
{
    for (Word i = 0; i < COUNT(SWITCHES); i++)
        if (!strcmp(name, SWITCHES[i].name)) {
            clean_flags = SWITCHES[i].on ? clean_flags | SWITCHES[i].flag : clean_flags & ~SWITCHES[i].flag;
            return 1;
        }
    for (Word i = 0; i < COUNT(AMOUNTS); i++)
        if (!strcmp(name, AMOUNTS[i].name)) {
            *AMOUNTS[i].value = parse_amount(next, AMOUNTS[i].unit);
            if (!*AMOUNTS[i].value)
                clean_fail("%s needs a number above 0 and below 4g, such as 8 or 64m, not '%s'", name, next);
            return 2;
        }
    return 0;
}

void clean_read_options(int count, char **arguments)
{
    while (count > 1 && !(clean_flags & FLAG_FIXED_OPTIONS)) {
        int taken = read_flag(arguments[1], count > 2 ? arguments[2] : "");
        if (!taken)
            break;
        arguments[taken] = arguments[0];
        arguments += taken;
        count -= taken;
    }
    global_argc = count;
    global_argv = arguments;
}
