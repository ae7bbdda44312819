#include <float.h>
#include <math.h>
#include <string.h>

#include "core/analyses/flow/tvl1/stages.h"
#include "test/oracle/film.h"
#include "test/oracle/tvl1.h"
#include "test/stages/harness.h"

enum { FIELDS = 2, PLANES = 4 };

static void try_rescaling(vf_backend *be, vf_tvl1_rescale stage)
{
    HARNESS_RUN(be->tvl1->rescale(be, &stage));
    for (int i = 0; i < stage.frames.count; i++) {
        const int plane = stage.frames.at ? harness_index(stage.frames.at, i) : i;
        expect_plane(stage.out, plane,
                     oracle_tvl1_rescale(harness_image(stage.in, plane), vf_size_of(stage.out),
                                         stage.x, stage.y, stage.gain),
                     harness_sampling_error(vf_size_of(stage.in), 255 * stage.gain));
    }
}

/* The last column and row lie beyond the image. */
EXACT_STAGE_TEST(rescale_some_frames_down)
{
    vf_tvl1_rescale stage = { harness_random_frames(FIELDS, PLANES), .x = 1.25F, .y = 1.25F,
                              .gain = 1 };
    stage.in = harness_random_planes(size, PLANES, 0, 255);
    stage.out =
        harness_planes((vf_size){ size.width * 4 / 5 + 2, size.height * 4 / 5 + 2 }, PLANES);
    try_rescaling(be, stage);
}

EXACT_STAGE_TEST(rescale_the_first_planes_up)
{
    const vf_size coarse = harness_size_within(size);
    vf_tvl1_rescale stage = { .frames.count = FIELDS,
                              .x = (float)coarse.width / (float)size.width,
                              .y = (float)coarse.height / (float)size.height,
                              .gain = 1.25F };
    stage.in = harness_random_planes(coarse, PLANES, -100, 100);
    stage.out = harness_planes(size, PLANES);
    try_rescaling(be, stage);
}

static size_t texel_bytes(vf_size size, int fields)
{
    return vf_area(vf_texels_size(size)) * (size_t)fields * sizeof(vf_texel);
}

EXACT_STAGE_TEST(differentiate)
{
    vf_tvl1_differentiate stage = { .pairs = harness_random_pairs(FIELDS, PLANES) };
    stage.images = harness_random_planes(size, PLANES, 0, 255);
    stage.out = harness_memory(texel_bytes(size, FIELDS));
    HARNESS_RUN(be->tvl1->differentiate(be, &stage));
    const vf_texel *texel = harness_result(stage.out, texel_bytes(size, FIELDS));
    for (int field = 0; field < FIELDS; field++) {
        const oracle_image image =
            harness_image(stage.images, harness_index(stage.pairs.second, field));
        const oracle_flow gradient = oracle_tvl1_gradient(image);
        EACH_PIXEL (vf_texels_size(size), i, j) {
            const int x = oracle_repeat(i - VF_TEXEL_MARGIN, size.width);
            const int y = oracle_repeat(j - VF_TEXEL_MARGIN, size.height);
            expect_near("value", field, i, j, texel->value, AT(image, x, y), 0);
            expect_near("x", field, i, j, texel->x, AT(gradient.u, x, y), 128 * FLT_EPSILON);
            expect_near("y", field, i, j, texel->y, AT(gradient.v, x, y), 128 * FLT_EPSILON);
            texel++;
        }
    }
}

static void put(vf_planes planes, int plane, oracle_image image)
{
    EACH_PIXEL (planes, x, y)
        *(float *)harness_host(vf_row(planes, plane, y) + x) = (float)AT(image, x, y);
}

/* In sixty-fourths, so that a float holds x + w exactly. */
static oracle_image random_component(vf_size size, double centre, double reach)
{
    const oracle_image image = oracle_new_image(size);
    EACH_PIXEL (size, x, y)
        AT(image, x, y) = round(64 * (centre + test_uniform(&harness_random, -reach, reach))) / 64;
    return image;
}

static oracle_flow random_flow(vf_size size, vf_point centre, double reach)
{
    const oracle_image u = random_component(size, centre.x, reach);
    return (oracle_flow){ u, random_component(size, centre.y, reach) };
}

static void add_memory(vf_tvl1_solve *s)
{
    const vf_size size = vf_size_of(s->images);
    const int fields = s->pairs.count;
    harness_lay_out_alike();
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < VF_TVL1_UNKNOWNS; i++)
            s->unknowns[side][i] = harness_planes(size, fields);
    for (int i = 0; i < VF_TVL1_TERMS; i++)
        s->terms[i] = harness_planes(size, fields);
    s->progress = harness_memory((size_t)fields * sizeof *s->progress);
    memset(harness_host(s->progress), 0, (size_t)fields * sizeof *s->progress);
}

static void claim_scratch(const vf_tvl1_solve *s)
{
    for (int side = 0; side < 2; side++)
        for (int i = side ? VF_U : VF_PU_X; i < VF_TVL1_UNKNOWNS; i++)
            harness_scratch(s->unknowns[side][i], s->pairs.count);
    for (int i = 0; i < VF_TVL1_TERMS; i++)
        harness_scratch(s->terms[i], s->pairs.count);
    harness_result(s->texels, texel_bytes(vf_size_of(s->images), s->pairs.count));
}

/* The stage comes with its pairs, images and limits. The oracle improves each pair's `start`. */
static void try_solving(vf_backend *be, vf_tvl1_solve s, const oracle_flow *start, double tolerance)
{
    const int fields = s.pairs.count;
    const vf_tvl1_differentiate texels = {
        s.pairs, s.images, harness_memory(texel_bytes(vf_size_of(s.images), fields))
    };
    s.texels = texels.out;
    add_memory(&s);
    const vf_flow flow = { s.unknowns[0][VF_U], s.unknowns[0][VF_V] };
    for (int i = 0; i < fields; i++) {
        put(flow.u, i, start[i].u);
        put(flow.v, i, start[i].v);
    }
    HARNESS_RUN(be->tvl1->differentiate(be, &texels), be->tvl1->solve(be, &s));
    claim_scratch(&s);

    const vf_tvl1_progress *progress =
        harness_result(s.progress, (size_t)fields * sizeof *progress);
    for (int i = 0; i < fields; i++) {
        const int made =
            oracle_tvl1_solve(harness_image(s.images, harness_index(s.pairs.first, i)),
                              harness_image(s.images, harness_index(s.pairs.second, i)), s.warps,
                              s.iterations, start[i]);
        expect_near("iterations of pair", i, 0, 0, progress[i].state.total, made, 0);
        expect_field(flow, i, start[i], tolerance);
    }
}

static void try_one_warp_of_noise(vf_backend *be, vf_size size, int iterations, double reach)
{
    vf_tvl1_solve stage = { harness_random_pairs(FIELDS, PLANES), .warps = 1,
                            .iterations = iterations };
    stage.images = harness_random_planes(size, PLANES, 0, 255);
    oracle_flow start[FIELDS];
    for (int i = 0; i < FIELDS; i++)
        start[i] = random_flow(size, (vf_point){ 0 }, reach);
    try_solving(be, stage, start, 8 * FLT_EPSILON * (reach + 16) * sqrt(iterations));
}

EXACT_STAGE_TEST(solve_one_iteration)
{
    try_one_warp_of_noise(be, size, 1, 6);
}

/* More than a back end fuses into one pass, with each remainder. */
EXACT_STAGE_TEST(solve_a_few_iterations)
{
    try_one_warp_of_noise(be, size, harness_between(2, 21), 6);
}

EXACT_STAGE_TEST(solve_from_far_outside)
{
    try_one_warp_of_noise(be, size, 3, 3000);
}

/* How far a flow may be off once floats have rounded x + w. */
static double drift(vf_size size)
{
    return harness_sampling_error(size, 32);
}

/* Frames of a film, as dim as the contrast says. The pairs are of each frame and the next. */
static vf_tvl1_solve filmed(vf_size size, int pairs, const int *frames, double contrast)
{
    const vf_frames order = harness_random_frames(pairs + 1, pairs + 1);
    const vf_tvl1_solve stage = { .pairs = { order.at, order.at + 1, pairs },
                                  .images = harness_planes(size, pairs + 1) };
    for (int i = 0; i <= pairs; i++) {
        const oracle_image frame = oracle_film_frame(size, frames[i]);
        EACH_PIXEL (size, x, y)
            AT(frame, x, y) *= contrast;
        put(stage.images, harness_index(order.at, i), frame);
    }
    return stage;
}

/* The duals last from one warp to the next, whichever side they are left in. */
EXACT_STAGE_TEST(solve_short_warps)
{
    vf_tvl1_solve stage = filmed(size, 1, (int[]){ 0, 1 }, 1);
    stage.warps = harness_between(2, 3);
    stage.iterations = harness_between(1, 3);
    const oracle_flow start = random_flow(size, (vf_point){ 0.5, 0.5 }, 0.5);
    try_solving(be, stage, &start, drift(size));
}

/* Faint pictures move the flow slowly, so a warp is measured several times. The still pair settles,
 * and the moving one mostly runs to the limit. */
EXACT_STAGE_TEST(solve_until_the_change_is_small)
{
    vf_tvl1_solve stage = filmed(size, 2, (int[]){ 0, 0, 1 }, 1.0 / 32);
    stage.warps = 2;
    stage.iterations = 13;
    oracle_flow start[2];
    start[0] = random_flow(size, (vf_point){ 0 }, 0.025);
    start[1] = random_flow(size, (vf_point){ 1, 0.625 }, 0);
    try_solving(be, stage, start, drift(size));
}

/* Each pair is a still ramp, whose flow starts two whole steps uphill. So the first measure is of a
 * step, from 1 to 13 times too large, and the warp ends at whichever iteration is measured next. */
EXACT_STAGE_TEST(solve_waits_as_long_as_the_change_was_large)
{
    enum { RAMPS = 3 };
    const int *order = harness_random_frames(RAMPS, RAMPS).at;
    vf_tvl1_solve stage = { { order, order, RAMPS }, .warps = 1, .iterations = 99 };
    stage.images = harness_planes(size, RAMPS);
    oracle_flow start[RAMPS];
    for (int i = 0; i < RAMPS; i++) {
        const double slope = test_uniform(&harness_random, 0.23, 0.8), steps = 2 * 0.15 * 0.3;
        const oracle_image ramp = oracle_new_image(size);
        start[i] = oracle_new_flow(size);
        EACH_PIXEL (size, x, y) {
            AT(ramp, x, y) = slope * (0.6 * x + 0.8 * y);
            AT(start[i].u, x, y) = steps * slope * 0.6;
            AT(start[i].v, x, y) = steps * slope * 0.8;
        }
        put(stage.images, harness_index(order, i), ramp);
    }
    try_solving(be, stage, start, drift(size));
}

TEST_CASE(tvl1)
{
    ON_EVERY_BACKEND(tests, rescale_some_frames_down, rescale_the_first_planes_up, differentiate,
                     solve_one_iteration, solve_a_few_iterations, solve_from_far_outside,
                     solve_short_warps, solve_until_the_change_is_small,
                     solve_waits_as_long_as_the_change_was_large);
}
