/* The life of a program. */
#include "exit.h"
#include "heap/heap.h"
#include "machine.h"
#include "options.h"
#include "platform/platform.h"

void clean_start(void);

static void run(void)
{
    clean_open_heap();
    clean_enter(0, 0, (Word)clean_start);
    clean_exit(SUCCESS);
}

int main(int count, char **arguments)
{
    clean_platform_check_processor();
    if (!IS_BOARD)
        clean_read_options(count, arguments);
    clean_platform_run(run);
}

#ifdef __linux__
__attribute__((destructor)) static void report_time(void)
{
    if (!has_flag(FLAG_REPORT_TIME))
        return;
    Word total = clean_platform_milliseconds(), collecting = clean_collector_milliseconds;
    clean_report("Execution: %u ms  Garbage collection: %u ms  Total: %u ms\n", total - collecting, collecting, total);
}
#endif
