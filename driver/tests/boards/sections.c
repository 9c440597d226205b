/* Data and code in sections of their own. `prepare` writes to them, and `survivors` counts what is still right. */
#include <errno.h>

#define IN(name) __attribute__((section(name)))

enum { WORDS = 16, MARK = 42 };

IN(".noinit") volatile int kept[WORDS];
IN(".dma_buffers") volatile int buffer[WORDS];
IN(".ccmram") volatile int initialised = MARK;
IN("odd$name") volatile int oddly_named = MARK;
_Thread_local volatile int local = MARK;

IN("commands") __attribute__((used)) static int first_command = 1;
IN("commands") __attribute__((used)) static int second_command = 1;
extern int __start_commands[], __stop_commands[];

IN(".version") const char version[] = "nothing refers to this";

IN(".ramfunc") __attribute__((noipa)) int runs_from_ram(void)
{
    unsigned pc;
    __asm__("mov %0, pc" : "=r"(pc));
    return pc >= 0x20000000;
}

int prepare(void)
{
    for (int i = 0; i < WORDS; i++)
        kept[i] = buffer[i] = MARK;
    errno = MARK;
    return 0;
}

int survivors(void)
{
    int count = (initialised == MARK) + (oddly_named == MARK) + (local == MARK) + (errno == MARK) + runs_from_ram();
    for (int i = 0; i < WORDS; i++)
        count += (kept[i] == MARK) + (buffer[i] == MARK);
    for (int *command = __start_commands; command != __stop_commands; command++)
        count += *command;
    return count;
}
