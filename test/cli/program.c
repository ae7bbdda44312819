#include "test/cli/program.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static char *program;

/* Before any test leaves the directory that a relative path starts from. */
__attribute__((constructor)) static void find_program(void)
{
    const char *name = getenv("VFLOW");
    program = name ? realpath(name, NULL) : NULL;
}

const char *vflow_path(void)
{
    return program;
}

const char *denseflow_path(void)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s-denseflow", program ? program : "vflow");
    return path;
}

const char *device_under_test(void)
{
    const char *device = getenv("VFLOW_DEVICE");
    return device ? device : "cpu";
}

static size_t next_file_limit;

void limit_next_files(size_t size)
{
    next_file_limit = size;
}

typedef pid_t starter(const char *arguments);

/* The command is the shell's, with vflow's path in $0. */
static pid_t start(const char *command, const char *arguments)
{
    ck_assert_msg(program, "set VFLOW to the path of the program to test");
    const char *script = text_of("exec %s </dev/null >.stdout 2>.stderr %s", command, arguments);
    const pid_t process = fork();
    if (process == 0) {
        if (next_file_limit)
            setrlimit(RLIMIT_FSIZE, &(struct rlimit){ next_file_limit, next_file_limit });
        execl("/bin/sh", "sh", "-c", script, program, (char *)NULL);
        _exit(127);
    }
    next_file_limit = 0;
    ck_assert_int_gt(process, 0);
    return process;
}

static pid_t start_denseflow(const char *arguments)
{
    return start(text_of("\"$0-denseflow\" --device=%s", device_under_test()), arguments);
}

pid_t start_vflow(const char *arguments)
{
    return start(text_of("\"$0\" --device %s", device_under_test()), arguments);
}

#define EMULATED "/test/vflow-emulated"

bool has_emulated_vflow(void)
{
    char path[PATH_MAX] = "";
    if (program)
        snprintf(path, sizeof path, "%.*s" EMULATED, (int)(strrchr(program, '/') - program),
                 program);
    return exists(path);
}

pid_t start_emulated(const char *variables, const char *arguments)
{
    return start(text_of("env %s \"${0%%/*}" EMULATED "\" --device cuda", variables), arguments);
}

pid_t start_trainer(const char *arguments)
{
    return start("\"${0%/*}/vflow-train\"", arguments);
}

static pid_t start_field(const char *arguments)
{
    return start("\"${0%/*}/vflow-field\"", arguments);
}

outcome finish_vflow(pid_t process)
{
    int status;
    struct rusage usage;
    ck_assert_int_eq(wait4(process, &status, 0, &usage), process);
    return (outcome){
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
        .out = read_file(".stdout"),
        .err = read_file(".stderr").data,
        .peak_kb = usage.ru_maxrss,
    };
}

static outcome exits(starter *begin, int status, const char *arguments)
{
    const outcome run = finish_vflow(begin(arguments));
    ck_assert_msg(run.status == status, "%s: status %d, not %d: %.1000s", arguments, run.status,
                  status, run.err);
    return run;
}

outcome denseflow_exits(int status, const char *arguments)
{
    return exits(start_denseflow, status, arguments);
}

outcome vflow_exits(int status, const char *arguments)
{
    return exits(start_vflow, status, arguments);
}

outcome trainer_exits(int status, const char *arguments)
{
    return exits(start_trainer, status, arguments);
}

outcome field_exits(int status, const char *arguments)
{
    return exits(start_field, status, arguments);
}

outcome vflow(const char *arguments)
{
    const outcome run = vflow_exits(0, arguments);
    ck_assert_msg(!*run.err, "vflow %s said: %.1000s", arguments, run.err);
    return run;
}

outcome vflow_refuses(int status, const char *words, const char *arguments)
{
    const outcome run = vflow_exits(status, arguments);
    ck_assert_msg(count_lines(run.err) == 1, "vflow %s said: %.1000s", arguments, run.err);
    assert_contains(run.err, words);
    return run;
}

int open_terminal(void)
{
    const int screen = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    ck_assert(screen >= 0 && grantpt(screen) == 0 && unlockpt(screen) == 0);
    return screen;
}

static outcome on_terminal(starter *begin, const char *arguments)
{
    const int screen = open_terminal();
    const pid_t process = begin(text_of(">%s 2>&1 %s", ptsname(screen), arguments));
    const bytes shown = read_all(screen);
    outcome run = finish_vflow(process);
    run.err = shown.data;
    return run;
}

outcome vflow_on_terminal(const char *arguments)
{
    return on_terminal(start_vflow, arguments);
}

outcome trainer_on_terminal(const char *arguments)
{
    return on_terminal(start_trainer, arguments);
}
