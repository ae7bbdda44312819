#include "core/nn/plan.h"

#include "test/support/random.h"
#include "test/support/suite.h"

enum { STEPS = 200, UNIT = 256 };

static vf_nn_plan plan;
static const vf_arena arena = { .host_is_device = true };

START_TEST(a_chain_takes_turns_at_two_places)
{
    vf_nn_pass pass = vf_nn_trace(&plan, 3, &arena);
    int previous = 0;
    for (int i = 0; i < STEPS; i++) {
        const int next = vf_nn_new_buffer(&pass, UNIT).number;
        ck_assert(!VF_NN_STEP(&pass, previous, next));
        previous = next;
    }
    ck_assert_uint_eq(vf_nn_place(&plan), 2 * 3 * UNIT);
}
END_TEST

/* Each step fills a new buffer with its number, and checks that two earlier ones still hold
 * theirs. */
static void random_network(vf_nn_pass *pass, uint64_t seed)
{
    test_random random = { seed };
    vf_nn_buffer buffers[STEPS];
    int units[STEPS];
    for (int i = 0; i < STEPS; i++) {
        units[i] = test_between(&random, 1, 20);
        buffers[i] = vf_nn_new_buffer(pass, (size_t)units[i] * UNIT);
        const int read[] = { test_between(&random, vf_max(i - 3, 0), i),
                             test_between(&random, vf_max(i - 30, 0), i) };
        if (!VF_NN_STEP(pass, buffers[i].number, buffers[read[0]].number, buffers[read[1]].number))
            continue;
        for (int u = 0; u < units[i]; u++)
            ((unsigned char *)buffers[i].data)[u * UNIT] = (unsigned char)i;
        for (int r = 0; r < 2; r++)
            for (int u = 0; u < units[read[r]]; u++)
                if (((unsigned char *)buffers[read[r]].data)[u * UNIT] != read[r])
                    ck_abort_msg("step %d finds buffer %d overwritten", i, read[r]);
    }
}

START_TEST(live_buffers_never_overlap)
{
    static char memory[STEPS * 20 * UNIT / 5];
    vf_nn_pass pass = vf_nn_trace(&plan, 1, &arena);
    random_network(&pass, (uint64_t)_i);
    ck_assert_uint_le(vf_nn_place(&plan), sizeof memory);
    pass = vf_nn_begin(&plan, memory, NULL, 1);
    random_network(&pass, (uint64_t)_i);
}
END_TEST

TEST_CASE(nn_plan)
{
    tcase_add_test(tests, a_chain_takes_turns_at_two_places);
    tcase_add_loop_test(tests, live_buffers_never_overlap, 0, 10);
}
