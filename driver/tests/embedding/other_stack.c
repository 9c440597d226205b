/* Calls exports.icl from a signal handler while Clean waits for C, first on Clean's stack and then on another. */
#include "libexports.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

static volatile int handled;

void clean_failed(const char *message) { printf("(%.*s) ", (int)strcspn(message, ","), message); }

static void handle(int number)
{
    (void)number;
    handled = total(7000);
}

int host_callback(int n) { return raise(SIGUSR1) + n; }

int main(void)
{
    static char stack[64 * 1024];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    for (int turn = 0; turn < 2; turn++) {
        sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle, .sa_flags = turn ? SA_ONSTACK : 0}, NULL);
        int result = around(1);
        printf("%d %d\n", handled, result);
    }
    return 0;
}
