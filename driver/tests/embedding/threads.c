/* Threads and a timer's signal all call Clean at once. Each call is right, or reported. */
#include "libexports.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

enum { THREADS = 3, WANTED_REFUSALS = 20, LEAST_CALLS = 300 };

static char memory[16 * 1024];
static _Atomic int refusals;
static _Thread_local volatile int was_refused;

void clean_failed(const char *message)
{
    (void)message;
    was_refused = 1;
    refusals++;
}

int host_callback(int n) { return total(n); }

static void on_alarm(int number)
{
    (void)number;
    was_refused = 0;
    int result = total(70);
    if (result != (was_refused ? 0 : 210))
        abort();
}

static void *work(void *nothing)
{
    for (int calls = 0; calls < LEAST_CALLS || refusals < WANTED_REFUSALS; calls++)
        if (total(700) != 2100 || around(70) != 265)
            abort();
    /* A handler's call would count as this thread's next. */
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &alarm, NULL);
    for (unsigned long calls = 0; calls < LEAST_CALLS; calls++) {
        unsigned long text[] = {sizeof calls, calls + pthread_self()};
        const unsigned long *result = (const unsigned long *)twice((CleanString)text);
        usleep(100);
        if (result[0] != 2 * text[0] || result[1] != text[1] || result[2] != text[1])
            abort();
        total(700);
    }
    return nothing;
}

int main(void)
{
    if (clean_init(memory, sizeof memory))
        return 1;
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    work(NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    puts("right");
}
