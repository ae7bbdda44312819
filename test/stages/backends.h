/* The back ends under test: each of the CPU's instruction sets, and the first CUDA GPU.
 *
 * VFLOW_DEVICE=cpu or cuda keeps to one kind, and with cuda a missing GPU is a failure. With
 * CK_FORK=no each back end is opened only once, which on a GPU saves most of the time. */
#ifndef VF_TEST_STAGES_BACKENDS_H
#define VF_TEST_STAGES_BACKENDS_H

#include "core/cpu/cpu.h"
#include "test/support/suite.h"

/* Adds each test once for each back end, or counts it as skipped. Its _i is for test_backend(). */
#define ON_EVERY_BACKEND(tests, ...)                                                               \
    test_add_on_backends(tests, true, (const TTest *[]){ __VA_ARGS__, NULL })
/* For stages that the CPU does not have. */
#define ON_THE_CARD(tests, ...)                                                                    \
    test_add_on_backends(tests, false, (const TTest *[]){ __VA_ARGS__, NULL })
void test_add_on_backends(TCase *tests, bool cpu_too, const TTest *const *list);

/* Back ends and their pool stay open. Those of the CPU go by their vf_isa. */
vf_backend *test_backend(int which);
vf_pool *test_pool(void);

#endif
