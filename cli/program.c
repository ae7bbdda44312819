#include "cli/program.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "cli/console.h"
#include "core/clock.h"

/* Fills closed standard descriptors with one that can be neither read nor written. Otherwise the
 * first file to be opened would take a stream's number, and get its output. */
static void reserve_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/", O_PATH | O_CLOEXEC);
}

static double began;

double vf_program_seconds(void)
{
    return vf_now() - began;
}

void vf_program_begin(const char *name)
{
    began = vf_now();
    reserve_closed_streams();
    setlocale(LC_CTYPE, "");          /* to know what a terminal can print */
    setvbuf(stderr, NULL, _IOLBF, 0); /* lines stay whole in a log that processes share */
    vf_console_name(name);
    vf_exit_on_signals(true);
    /* A closed pipe and a file size limit become errors of write(). */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

int vf_flush_stdout(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return VF_EXIT_DONE;
    if (errno == EPIPE)
        return VF_EXIT_SIGNAL + SIGPIPE;
    vf_say("standard output: %s", strerror(errno));
    return VF_EXIT_FAILED;
}

int vf_print_to_stdout(void (*print)(FILE *out))
{
    print(stdout);
    return vf_flush_stdout();
}

int vf_say_failure(const char *input, vf_status status, const vf_error *err)
{
    if (status == VF_ERR_CLOSED_PIPE)
        return VF_EXIT_SIGNAL + SIGPIPE;
    if (status == VF_ERR_USAGE || status == VF_ERR_OUTPUT || !input)
        vf_say("%s", err->message);
    else
        vf_say("%s: %s", input, err->message);
    return status == VF_ERR_USAGE ? VF_EXIT_USAGE : VF_EXIT_FAILED;
}
