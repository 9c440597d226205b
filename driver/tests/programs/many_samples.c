/* Makes the time profiler take thousands of samples a second, by a clock that also runs during system calls. */
#include <signal.h>
#include <stdlib.h>
#include <time.h>

enum { PERIOD_NANOSECONDS = 300 * 1000 };

static __attribute__((constructor)) void start_timer(void)
{
    struct timespec period = {.tv_nsec = PERIOD_NANOSECONDS};
    timer_t timer;
    signal(SIGPROF, SIG_IGN); /* until the profiler starts */
    if (timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGPROF}, &timer)
        || timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL))
        abort();
}
