/* Whole jobs of the learned flow, with random weights. test/cli/net_test.c tries the real ones. */
#include "core/analyses/flow/net/architecture.h"
#include "test/stages/flow_job.h"
#include "test/support/random.h"

/* With a gain of 1, a layer's outputs are about as large as its inputs. */
static vf_net_weights *random_weights(double gain)
{
    static float values[6 << 20];
    static vf_net_weights weights;
    vf_net_architecture network;
    vf_net_describe(&network);
    test_random random = { 1 };
    float *next = values;
    for (int i = 0; i < network.count; i++) {
        const vf_nn_shape shape = network.layers[i].shape;
        const int each = shape.inputs * shape.kernel * shape.kernel;
        const double reach = gain * sqrt(3.0 / each);
        weights.layers[i] = (vf_nn_weights){ next + shape.outputs, next };
        ck_assert_int_le(next - values + shape.outputs * (each + 1), COUNT(values));
        for (int j = 0; j < shape.outputs * (each + 1); j++)
            *next++ = (float)test_uniform(&random, -reach, reach);
    }
    return &weights;
}

/* Noise that moves by a pixel. */
static flow_job job_of(vf_size size, double gain)
{
    flow_job job = { .settings = { .algo = VF_ALGO_NET,
                                   .preset = VF_PRESET_FAST,
                                   .model.weights = random_weights(gain) } };
    for (int i = 0; i <= JOB_PAIRS; i++) {
        job.frames[i] = oracle_new_image(size);
        EACH_PIXEL (size, x, y)
            AT(job.frames[i], x, y) = (unsigned)((x + i) * (x + i + 3 * y) + 7 * y * y) * 37 % 256;
    }
    return job;
}

static job_fields run(const flow_job *job, vf_backend *be, int pairs, int batch,
                      unsigned directions)
{
    return flow_of(job, (job_manner){ be, test_pool(), pairs, batch, directions });
}

/* The second batch of one pair is recorded, and its frames wrap round the ring. */
START_TEST(agrees_with_itself_and_the_reference)
{
    const flow_job job = job_of((vf_size){ 61, 35 }, 1);
    vf_backend *be = test_backend(_i);
    const job_fields singly = run(&job, be, 2, 1, FORWARD);
    const job_fields together = run(&job, be, 2, 3, FORWARD);
    const job_fields reference = reference_flow_of(&job, 2);
    for (int pair = 0; pair < 2; pair++) {
        const oracle_flow got = singly.at[pair][VF_FORWARD];
        ck_assert(same_field(got, together.at[pair][VF_FORWARD]));
        const oracle_image distances = oracle_distances(got, reference.at[pair][VF_FORWARD]);
        ck_assert_double_gt(oracle_share_within(distances, be->host_is_device ? 1e-4 : 0.01), 0.5);
    }
}
END_TEST

/* Large enough for stages to be shared out. */
START_TEST(threads_change_no_bit)
{
    const flow_job job = job_of((vf_size){ 320, 192 }, 1);
    job_manner alone = { .pairs = 1, .batch = 2, .directions = FORWARD };
    vf_error err;
    ck_assert_int_eq(vf_pool_open(1, &alone.pool, &err), VF_OK);
    ck_assert_int_eq(vf_cpu_open(alone.pool, vf_cpu_best_isa(), &alone.be, &err), VF_OK);
    const job_fields shared = run(&job, test_backend((int)vf_cpu_best_isa()), 1, 2, FORWARD);
    ck_assert(same_field(flow_of(&job, alone).at[0][VF_FORWARD], shared.at[0][VF_FORWARD]));
    alone.be->ops->close(alone.be);
    vf_pool_close(alone.pool);
}
END_TEST

START_TEST(stays_finite_with_huge_weights)
{
    const flow_job job = job_of((vf_size){ 1, 1 }, 1e5);
    const oracle_flow got = run(&job, test_backend(_i), 1, 2, FORWARD).at[0][VF_FORWARD];
    ck_assert(isfinite(AT(got.u, 0, 0)) && isfinite(AT(got.v, 0, 0)));
}
END_TEST

TEST_CASE(net_job)
{
    ON_EVERY_BACKEND(tests, agrees_with_itself_and_the_reference, stays_finite_with_huge_weights);
    tcase_add_test(tests, threads_change_no_bit);
}
