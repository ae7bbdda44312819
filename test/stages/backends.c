#include "test/stages/backends.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cuda/cuda.h"

enum { CUDA = VF_ISA_AVX512 + 1, BACKENDS, THREADS = 3 };

/* A child asks, since a process that has started CUDA cannot hand it on to the tests it forks. */
static bool gpu_opens(void)
{
    const pid_t child = fork();
    if (child == 0) {
        vf_backend *be;
        vf_error err;
        _exit(vf_cuda_open(0, &be, &err) != VF_OK);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child || !WIFEXITED(status))
        abort();
    return WEXITSTATUS(status) == 0;
}

static bool has_gpu(void)
{
    static int answer = -1;
    if (answer < 0)
        answer = gpu_opens();
    return answer;
}

static bool kept_to(const char *kind)
{
    const char *device = getenv("VFLOW_DEVICE");
    return device && strcmp(device, kind) == 0;
}

/* NULL if it is there. */
static const char *why_absent(int which)
{
    if (which == CUDA)
        return kept_to("cuda") || has_gpu() ? NULL : "there is no usable CUDA GPU";
    return which <= (int)vf_cpu_best_isa() ? NULL : "this processor lacks an instruction set";
}

void test_add_on_backends(TCase *tests, bool cpu_too, const TTest *const *list)
{
    for (int which = cpu_too ? 0 : CUDA; which < BACKENDS; which++) {
        if (kept_to(which == CUDA ? "cpu" : "cuda"))
            continue;
        const char *absent = why_absent(which);
        int count = 0;
        for (; list[count]; count++)
            if (!absent)
                tcase_add_loop_test(tests, list[count], which, which + 1);
        if (absent)
            test_skip(count, absent);
    }
}

vf_pool *test_pool(void)
{
    static vf_pool *pool;
    vf_error err;
    if (!pool && vf_pool_open(THREADS, &pool, &err) != VF_OK)
        ck_abort_msg("%s", err.message);
    return pool;
}

vf_backend *test_backend(int which)
{
    static vf_backend *opened[BACKENDS];
    vf_backend **be = &opened[which];
    if (!*be) {
        vf_error err;
        const vf_status status = which == CUDA ? vf_cuda_open(0, be, &err)
                                               : vf_cpu_open(test_pool(), (vf_isa)which, be, &err);
        ck_assert_msg(status == VF_OK, "%s", err.message);
    }
    return *be;
}
