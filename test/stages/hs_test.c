#include <float.h>

#include "core/analyses/flow/hs/stages.h"
#include "test/oracle/hs.h"
#include "test/stages/harness.h"

enum { FIELDS = 2, PLANES = 4 };

/* In the small sizes the flow reaches across several mirror images. */
STAGE_TEST(warp)
{
    const vf_pairs pairs = harness_random_pairs(FIELDS, PLANES);
    const vf_planes images = harness_random_planes(size, PLANES, 0, 255);
    const vf_flow flow = harness_random_flow(size, FIELDS, 12);
    const vf_planes out = harness_planes(size, FIELDS);
    HARNESS_RUN(be->hs->warp(be, &(vf_hs_warp){ pairs, images, flow, out }));
    for (int i = 0; i < FIELDS; i++) {
        const oracle_image second = harness_image(images, harness_index(pairs.second, i));
        expect_plane(out, i, oracle_hs_warp(second, harness_field(flow, i)),
                     harness_sampling_error(size, 255));
    }
}

STAGE_TEST(linearise)
{
    vf_hs_linearise stage = { .pairs = harness_random_pairs(FIELDS, PLANES) };
    stage.images = harness_random_planes(size, PLANES, 0, 255);
    stage.warped = harness_random_planes(size, FIELDS, 0, 255);
    stage.alpha = (float)test_uniform(&harness_random, 500, 20000);
    stage.out.x = harness_planes(size, FIELDS);
    stage.out.y = harness_planes(size, FIELDS);
    stage.out.t = harness_planes(size, FIELDS);
    HARNESS_RUN(be->hs->linearise(be, &stage));
    for (int i = 0; i < FIELDS; i++) {
        const oracle_image first = harness_image(stage.images, harness_index(stage.pairs.first, i));
        const oracle_hs_terms want =
            oracle_hs_linearise(first, harness_image(stage.warped, i), stage.alpha);
        expect_plane(stage.out.x, i, want.x, 16 * FLT_EPSILON);
        expect_plane(stage.out.y, i, want.y, 16 * FLT_EPSILON);
        expect_plane(stage.out.t, i, want.t, 64 * FLT_EPSILON);
    }
}

static void try_solving(vf_backend *be, vf_size size, int sweeps)
{
    harness_lay_out_alike();
    vf_hs_solve stage = { .count = FIELDS, .sweeps = sweeps };
    /* Gradients are shorter than 1, as linearise leaves them. */
    stage.terms.x = harness_random_planes(size, FIELDS, -0.7, 0.7);
    stage.terms.y = harness_random_planes(size, FIELDS, -0.7, 0.7);
    stage.terms.t = harness_random_planes(size, FIELDS, -2, 2);
    stage.scratch[0] = harness_flow(size, FIELDS);
    stage.scratch[1] = harness_flow(size, FIELDS);
    stage.flow = harness_random_flow(size, FIELDS, 4);

    oracle_flow want[FIELDS];
    for (int i = 0; i < FIELDS; i++) {
        const oracle_hs_terms terms = { harness_image(stage.terms.x, i),
                                        harness_image(stage.terms.y, i),
                                        harness_image(stage.terms.t, i) };
        want[i] = harness_field(stage.flow, i);
        oracle_hs_solve(terms, sweeps, want[i]);
    }
    HARNESS_RUN(be->hs->solve(be, &stage));
    for (int i = 0; i < FIELDS; i++)
        expect_field(stage.flow, i, want[i], 8.0 * FLT_EPSILON * (sweeps + 2));
    for (int i = 0; i < COUNT(stage.scratch); i++) {
        harness_scratch(stage.scratch[i].u, FIELDS);
        harness_scratch(stage.scratch[i].v, FIELDS);
    }
}

STAGE_TEST(solve_one_sweep)
{
    try_solving(be, size, 1);
}

STAGE_TEST(solve_a_few_sweeps)
{
    try_solving(be, size, harness_between(2, 17));
}

/* More than a back end fuses into one pass, and no multiple of that. */
STAGE_TEST(solve_many_sweeps)
{
    static const int primes[] = { 29, 37, 43, 53 };
    try_solving(be, size, primes[harness_between(0, COUNT(primes) - 1)]);
}

TEST_CASE(hs)
{
    ON_EVERY_BACKEND(tests, warp, linearise, solve_one_sweep, solve_a_few_sweeps,
                     solve_many_sweeps);
}
