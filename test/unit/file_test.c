#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/file.h"
#include "test/support/files.h"
#include "test/support/random.h"
#include "test/support/suite.h"

static bytes sent;
static vf_file file;

static void *send_and_close(void *unused)
{
    vf_file_write(&file, sent.data, sent.size);
    vf_file_close(&file);
    return unused;
}

/* Whoever starts vflow may leave its standard output so. */
START_TEST(a_pipe_that_does_not_block_gets_every_byte)
{
    enum { PIPE_BYTES = 4096, SIZE = 256 * PIPE_BYTES };
    test_random random = { 1 };
    sent = (bytes){ keep(malloc(SIZE)), SIZE };
    for (size_t i = 0; i < sent.size; i++)
        sent.data[i] = (char)test_between(&random, 0, 127);
    int ends[2];
    ck_assert(pipe(ends) == 0 && fcntl(ends[1], F_SETFL, O_NONBLOCK) == 0 &&
              fcntl(ends[1], F_SETPIPE_SZ, PIPE_BYTES) > 0);
    file = (vf_file){ .fd = ends[1] };

    pthread_t sender;
    ck_assert_int_eq(pthread_create(&sender, NULL, send_and_close, NULL), 0);
    const bytes received = read_all(ends[0]);
    pthread_join(sender, NULL);
    ck_assert_int_eq(file.error, 0);
    ck_assert(same_bytes(received, sent));
}
END_TEST

TEST_CASE(file)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_test(tests, a_pipe_that_does_not_block_gets_every_byte);
}
