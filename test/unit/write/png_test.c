#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "io/formats/png.h"
#include "test/support/random.h"
#include "test/support/suite.h"

enum { WIDTH = 600, MOST_BYTES = 2048, STACK = 2 << 20, STEP = 1 << 16, ADDRESSES = 1 << 14 };

static uint8_t pixels[WIDTH];
static vf_file file;

static void *encode(void *unused)
{
    file.offset = 0;
    vf_png_write(&file, &(vf_png){ { WIDTH, 1 }, 1, 8, pixels, NULL });
    return unused;
}

static void encode_on(char *stack, uint8_t bytes[MOST_BYTES])
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, STACK);
    ck_assert_int_eq(pthread_create(&thread, &attributes, encode, NULL), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    memset(bytes, 0, MOST_BYTES);
    ck_assert_int_gt(pread(file.fd, bytes, (size_t)file.offset, 0), 0);
}

/* The picture repeats its start, which the deflater must find wherever its own state lies. */
START_TEST(bytes_do_not_depend_on_the_stack_address)
{
    test_random random = { 1 };
    for (int x = 0; x < WIDTH; x++)
        pixels[x] = (uint8_t)test_between(&random, 0, 15);
    memcpy(pixels + 100, pixels + 1, 40);
    file = (vf_file){ .fd = memfd_create("png", 0), .positioned = true };

    const size_t bytes = STACK + (size_t)STEP * ADDRESSES;
    char *stacks = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ck_assert(stacks != MAP_FAILED);
    uint8_t first[MOST_BYTES], later[MOST_BYTES];
    encode_on(stacks, first);
    for (size_t i = 1; i < ADDRESSES; i++) {
        madvise(stacks + (i - 1) * STEP, STEP, MADV_DONTNEED);
        encode_on(stacks + i * STEP, later);
        if (memcmp(first, later, MOST_BYTES) != 0)
            ck_abort_msg("other bytes on stack %zu", i);
    }
    munmap(stacks, bytes);
    vf_file_close(&file);
}
END_TEST

TEST_CASE(png)
{
#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
    (void)tests, (void)bytes_do_not_depend_on_the_stack_address;
    test_skip(1, "a sanitizer takes minutes over so many threads");
#else
    tcase_add_test(tests, bytes_do_not_depend_on_the_stack_address);
#endif
}
