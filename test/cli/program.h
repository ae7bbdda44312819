/* Runs the program that $VFLOW names, on the device that $VFLOW_DEVICE names (cpu without). Its
 * arguments go through the shell, so they may hold quotes and redirections. */
#ifndef VF_TEST_CLI_PROGRAM_H
#define VF_TEST_CLI_PROGRAM_H

#include <sys/types.h>

#include "test/support/files.h"
#include "test/support/suite.h"

/* Like TEST_CASE, for tests that each run in an empty folder of their own. */
#define PROGRAM_CASE(name)                                                                         \
    static void add_program_tests(TCase *tests);                                                   \
    TEST_CASE(name)                                                                                \
    {                                                                                              \
        tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);                            \
        add_program_tests(tests);                                                                  \
    }                                                                                              \
    static void add_program_tests(TCase *tests)

#define assert_contains(text, part)                                                                \
    ck_assert_msg(strstr(text, part), "no '%s' in: %.1000s", part, text)

typedef struct {
    int status; /* negative: killed by that signal */
    bytes out;
    const char *err;
    long peak_kb;
} outcome;

const char *device_under_test(void);
const char *vflow_path(void);

/* The next program cannot write files beyond this size. A limit on the test's own process would
 * also cut the file in which Check reports a failure. */
void limit_next_files(size_t size);

/* Standard input is empty and the outputs are captured, unless the arguments redirect them. */
pid_t start_vflow(const char *arguments);
outcome finish_vflow(pid_t process);

/* Runs to the end, and asserts the exit status. */
outcome vflow_exits(int status, const char *arguments);
/* Asserts success with nothing on standard error. */
outcome vflow(const char *arguments);
/* Asserts the status, and exactly one line on standard error that holds the given words. */
outcome vflow_refuses(int status, const char *words, const char *arguments);

/* The end of a new terminal from which its screen is read. ptsname() names the other. */
int open_terminal(void);
/* Runs with standard output and error on a terminal, and gives all that it showed as err. */
outcome vflow_on_terminal(const char *arguments);

/* The same for vflow-denseflow, which lies beside vflow. */
const char *denseflow_path(void);
outcome denseflow_exits(int status, const char *arguments);

/* The same for vflow-train, which lies beside vflow. */
pid_t start_trainer(const char *arguments);
outcome trainer_exits(int status, const char *arguments);
outcome trainer_on_terminal(const char *arguments);

/* vflow on the emulated GPU, which `make test` leaves in test/ beside it. It runs with the
 * variables given as NAME=VALUE. */
bool has_emulated_vflow(void);
pid_t start_emulated(const char *variables, const char *arguments);

/* And for vflow-field. */
outcome field_exits(int status, const char *arguments);

#endif
