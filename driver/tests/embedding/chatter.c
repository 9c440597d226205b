/* One thread writes lines while Clean does. */
#include "liblifetimes.h"

#include <pthread.h>
#include <stdio.h>

enum { LINES = 100000 };

/* For the library's other functions. */
void host_callback(void) {}
void next_ticket(void) {}
void build_inside(void) {}

static void *chatter(void *nothing)
{
    for (int line = 0; line < LINES; line++)
        fputs("from the host\n", stdout);
    return nothing;
}

int main(void)
{
    pthread_t thread;
    return pthread_create(&thread, NULL, chatter, NULL) || say(LINES) != LINES || pthread_join(thread, NULL);
}
