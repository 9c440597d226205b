/* Saving happens in signal handlers too, so it takes no memory and no lock. No file is open while the program runs. */
#define _GNU_SOURCE
#include "recorder.h"
#include "exit.h"
#include "options.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define PATH_VARIABLE "CLEAN_THUMB_PROFILE"
#define MAGIC "CleanPrf"

enum { BUILD_ID_BYTES = 20 };

static struct {
    char magic[sizeof MAGIC - 1];
    Word version, kind;
    uint8_t build_id[BUILD_ID_BYTES];
    Word own_milliseconds, system_milliseconds, words;
} head = {.magic = MAGIC, .version = FORMAT_VERSION};

/* Both are absolute, as the program may change its folder. */
static char path[PATH_MAX], draft_path[PATH_MAX];

/* A child that is forked inherits the handlers, but must not save. */
static pid_t profiled_process;

static struct sigaction stack_overflow_check;

static const int FATAL_SIGNALS[] = {SIGHUP, SIGINT,  SIGQUIT, SIGILL,  SIGTRAP, SIGABRT, SIGBUS,
                                    SIGFPE, SIGUSR1, SIGSEGV, SIGUSR2, SIGALRM, SIGTERM, SIGXCPU};

static bool write_all(int file, const void *bytes, size_t count)
{
    for (ssize_t written; count; bytes = (const char *)bytes + written, count -= written)
        if ((written = write(file, bytes, count)) <= 0)
            return false;
    return true;
}

static Word milliseconds(struct timeval time) { return time.tv_sec * 1000u + time.tv_usec / 1000; }

static bool write_profile(int file)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    head.own_milliseconds = milliseconds(usage.ru_utime);
    head.system_milliseconds = milliseconds(usage.ru_stime);
    head.words = 0;
    for (const Part *part = clean_profiler.first; part; part = part->next)
        head.words += part->count;
    bool is_written = write_all(file, &head, sizeof head);
    for (const Part *part = clean_profiler.first; part && is_written; part = part->next)
        is_written = write_all(file, part->words, part->count * WORD);
    return is_written;
}

static int create_draft(void) { return open(draft_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE); }

/* The file appears whole or not at all. */
static bool replace_file(void)
{
    int file = create_draft();
    if (file < 0)
        return false;
    bool is_written = write_profile(file);
    if (!close(file) && is_written && !rename(draft_path, path))
        return true;
    int cause = errno;
    unlink(draft_path);
    errno = cause;
    return false;
}

static void save(void)
{
    if (getpid() != profiled_process)
        return;
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    if (!replace_file()) {
        const char *message[] = {"cannot write the profile to ", path, ": ", strerror(errno), "\n", NULL};
        for (const char **piece = message; *piece; piece++)
            write_all(STDERR_FILENO, *piece, strlen(*piece));
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
}

/* The handler is reset by then, so the signal ends the program once this returns. */
static void on_fatal_signal(int number, siginfo_t *info, void *context)
{
    if (number == SIGSEGV)
        stack_overflow_check.sa_sigaction(number, info, context);
    save();
    raise(number);
}

static void save_at_the_end(void)
{
    struct sigaction action = {.sa_sigaction = on_fatal_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND};
    sigaction(SIGSEGV, NULL, &stack_overflow_check);
    for (Word i = 0; i < sizeof FATAL_SIGNALS / sizeof *FATAL_SIGNALS; i++) {
        struct sigaction inherited;
        sigaction(FATAL_SIGNALS[i], NULL, &inherited);
        if (inherited.sa_handler != SIG_IGN)
            sigaction(FATAL_SIGNALS[i], &action, NULL);
    }
    atexit(save);
}

/* Fails now rather than after the run, if there is no place for the file. */
static void choose_path(void)
{
    const char *given = getenv(PATH_VARIABLE);
    bool is_given = given && *given;
    const char *name = is_given ? given : program_invocation_short_name;
    char folder[PATH_MAX] = "";
    if (*name != '/' && !getcwd(folder, sizeof folder))
        clean_fail("cannot find the current folder, for the profile: %s", strerror(errno));
    if (snprintf(path, PATH_MAX, "%s%s%s%s", folder, *folder ? "/" : "", name, is_given ? "" : ".profile") >= PATH_MAX
        || snprintf(draft_path, PATH_MAX, "%s.%d", path, profiled_process) >= PATH_MAX)
        clean_fail("the profile's path is too long; " PATH_VARIABLE " names another");
    struct stat existing;
    if (!lstat(path, &existing) && !S_ISREG(existing.st_mode))
        clean_fail("the profile cannot replace %s, which is no ordinary file; " PATH_VARIABLE " names another", path);
    int draft = create_draft();
    if (draft < 0)
        clean_fail("cannot write the profile to %s: %s; " PATH_VARIABLE " names another file", path, strerror(errno));
    close(draft);
    unlink(draft_path);
    /* A profiled program that this one starts has a file of its own. */
    unsetenv(PATH_VARIABLE);
}

static void find_build_id(void)
{
    const Elf32_Phdr *segment = (const Elf32_Phdr *)getauxval(AT_PHDR), *end = segment + getauxval(AT_PHNUM);
    for (; segment < end; segment++)
        for (Word at = segment->p_vaddr; segment->p_type == PT_NOTE && at < segment->p_vaddr + segment->p_filesz;) {
            const Elf32_Nhdr *note = (const Elf32_Nhdr *)at;
            Word contents = (Word)(note + 1) + words_for(note->n_namesz) * WORD;
            if (note->n_type == NT_GNU_BUILD_ID && note->n_descsz == BUILD_ID_BYTES)
                memcpy(head.build_id, (const void *)contents, BUILD_ID_BYTES);
            at = contents + words_for(note->n_descsz) * WORD;
        }
}

_Noreturn void __real_clean_switch_stack(void (*program)(void), Word *top);

/* The linker puts this in the way of the runtime, which has by then read its flags and set up its stacks. */
_Noreturn void __wrap_clean_switch_stack(void (*program)(void), Word *top)
{
    profiled_process = getpid();
    head.kind = clean_profiler.kind;
    find_build_id();
    choose_path();
    save_at_the_end();
    clean_profiler.start((Range){top - clean_ab_stack_size / WORD, top});
    __real_clean_switch_stack(program, top);
}
