#include "core/analyses/flow/net/architecture.h"
#include "core/analyses/flow/net/tables.h"
#include "test/oracle/net.h"
#include "test/stages/tensors.h"

enum { IMAGES = 2, RING = 3 };
static const vf_size MOST_CELLS = { 19, 11 };

static vf_size times(vf_size size, int factor)
{
    return (vf_size){ size.width * factor, size.height * factor };
}

/* The tables are the product's own, which it uploads during the run. */
static void claim(vf_mirror table, size_t bytes)
{
    harness_result(table.device, bytes);
}

STAGE_TEST(resize_frames)
{
    size = harness_cells(size, (vf_size){ 150, 40 });
    const vf_size to = harness_between(0, 3) ? harness_size_within(times(size, 2)) : size;
    const vf_size padded = { to.width + harness_between(0, 9), to.height + harness_between(0, 3) };
    vf_net_resize s = { .frames = harness_random_frames(IMAGES, RING).at, .count = IMAGES };
    s.in = harness_random_byte_planes(size, RING * VF_COLOUR_PLANES);
    vf_net_cubic x, y;
    s.x = vf_net_cubic_plan(&x, size.width, to.width, padded.width, harness_arena());
    s.y = vf_net_cubic_plan(&y, size.height, to.height, padded.height, harness_arena());
    s.scratch = harness_planes((vf_size){ size.width, padded.height }, 3 * IMAGES);
    s.out = harness_planes(padded, 3 * IMAGES);
    HARNESS_RUN(vf_net_cubic_upload(&x, be), vf_net_cubic_upload(&y, be), be->net->resize(be, &s));

    claim(x.first, (size_t)padded.width * sizeof(int));
    claim(y.first, (size_t)padded.height * sizeof(int));
    claim(x.weights, (size_t)(padded.width * s.x.taps) * sizeof(float));
    claim(y.weights, (size_t)(padded.height * s.y.taps) * sizeof(float));
    harness_scratch(s.scratch, 3 * IMAGES);
    for (int i = 0; i < IMAGES; i++) {
        const int red = harness_index(s.frames, i) * VF_COLOUR_PLANES + VF_RED;
        oracle_image want[3];
        for (int c = 0; c < 3; c++)
            want[c] = oracle_net_resize(harness_byte_image(s.in, red + c), to, padded);
        oracle_net_colours(want);
        for (int c = 0; c < 3; c++)
            expect_plane(s.out, 3 * i + c, want[c], 2e-6);
    }
}

/* Some frames are flat, so that only the least contrast keeps them finite. */
STAGE_TEST(prepare_input)
{
    const vf_size cells = harness_cells(size, (vf_size){ 37, 11 });
    size = times(cells, 2);
    const double low = (double[]){ 0, 0.97, 1 }[harness_between(0, 2)];
    vf_net_prepare s = { .frames = harness_random_frames(IMAGES, RING).at, .count = IMAGES };
    s.in = harness_random_planes(size, 3 * IMAGES, low, 1);
    s.scratch = harness_planes(size, 3 * IMAGES);
    s.input = harness_tensor(be, cells, VF_NET_INPUTS, IMAGES);
    s.smoothed = harness_planes(size, RING);
    HARNESS_RUN(be->net->prepare(be, &s));
    harness_scratch(s.scratch, 3 * IMAGES);
    for (int i = 0; i < IMAGES; i++) {
        oracle_image planes[3], smoothed;
        for (int c = 0; c < 3; c++)
            planes[c] = harness_image(s.in, 3 * i + c);
        expect_channels(be, s.input, i, 0, oracle_net_input(planes, &smoothed), 1e-4);
        expect_plane(s.smoothed, harness_index(s.frames, i), smoothed, 1e-4);
    }
}

/* Where two cells nearly tie, either may win. In a flat frame all tie but for the penalty. */
FUSED_STAGE_TEST(match_globally)
{
    const double reach = size.width == size.height ? 0 : 0.2;
    size = harness_cells(size, (vf_size){ 37, 6 });
    vf_net_match s = { .count = IMAGES };
    s.first = harness_random_tensor(be, size, VF_NET_MATCH_FEATURES, IMAGES, reach);
    s.second = harness_random_tensor(be, size, VF_NET_MATCH_FEATURES, IMAGES, reach);
    s.best = harness_planes(size, IMAGES);
    s.penalties = harness_memory(vf_net_penalty_bytes(size));
    vf_net_fill_penalties(size, harness_host(s.penalties));
    s.flow = harness_flow(size, IMAGES);
    const vf_net_match reverse = { s.second, s.first, IMAGES,
                                   .best = harness_planes(size, IMAGES) };
    HARNESS_RUN(be->net->match(be, &s), be->net->match(be, &reverse));

    for (int i = 0; i < IMAGES; i++) {
        const oracle_tensor first = harness_cells_of(be, s.first, i);
        const oracle_tensor second = harness_cells_of(be, s.second, i);
        expect_plane(s.best, i, oracle_net_highest(first, second, 0), 2e-6);
        expect_plane(reverse.best, i, oracle_net_highest(second, first, 0), 2e-6);
        const oracle_image highest = oracle_net_highest(first, second, 0.1);
        const oracle_flow got = harness_field(s.flow, i);
        expect_field(s.flow, i, got, 0);
        EACH_PIXEL (size, x, y) {
            const int u = (int)AT(got.u, x, y), v = (int)AT(got.v, x, y);
            const double score =
                oracle_net_dot(first, x, y, second, x + u, y + v) - 0.1 * log1p(hypot(u, v) / 4);
            expect_near("score", i, x, y, score, AT(highest, x, y), 4e-6);
        }
    }
}

/* Each level in turn. */
static int level_for(vf_size size)
{
    return (size.width + size.height) % VF_NET_LEVELS;
}

static vf_net_candidates new_candidates(vf_size size, int each)
{
    return (vf_net_candidates){ harness_memory(vf_area(size) * (size_t)each * IMAGES *
                                               sizeof(vf_vector)),
                                size.width, size.height, each };
}

/* Some reach far beyond the frame. */
static vf_net_candidates random_candidates(vf_size size, int each)
{
    const vf_net_candidates all = new_candidates(size, each);
    float *parts = harness_host(all.data);
    for (size_t i = 0; i < vf_area(size) * (size_t)each * IMAGES * 2; i++)
        parts[i] = harness_random_half(harness_between(0, 19) ? 3 : 40);
    return all;
}

/* Claims them. */
static oracle_tensor candidates_of(vf_net_candidates all, int image)
{
    const oracle_tensor out = oracle_new_tensor((vf_size){ all.width, all.height }, 2 * all.each);
    const int count = all.width * all.height * all.each;
    const float *parts =
        harness_result(all.data + image * count, (size_t)count * sizeof(vf_vector));
    for (int i = 0; i < 2 * count; i++)
        out.values[i] = parts[i];
    return out;
}

static int rounded_up(int channels)
{
    return vf_divide_up(channels, VF_NN_PACKET) * VF_NN_PACKET;
}

STAGE_TEST(propose)
{
    static const int wide[][2] = { { 1, 1 }, { 2, 2 }, { 4, 4 }, { 8, 8 }, { 2, 4 } };
    static const int narrow[][2] = { { 2, 2 }, { 1, 1 }, { 4, 4 } };
    const int index = level_for(size);
    const vf_net_level *level = &vf_net_levels[index];
    size = harness_cells(size, MOST_CELLS);
    vf_net_propose s = { .count = IMAGES, .near = level->near, .far = level->far };
    s.flow = harness_random_flow(size, IMAGES, 8);
    if (index == VF_NET_COARSE)
        s.matched = harness_random_flow(size, IMAGES, 8);
    s.candidates = new_candidates(size, level->candidates);
    s.channel = harness_between(0, 11);
    s.out = harness_tensor(be, size, rounded_up(s.channel + 2 * level->candidates), IMAGES);
    HARNESS_RUN(be->net->propose(be, &s));

    for (int i = 0; i < IMAGES; i++) {
        const oracle_flow matched = harness_field(index == VF_NET_COARSE ? s.matched : s.flow, i);
        const oracle_tensor want = oracle_net_candidates(
            harness_field(s.flow, i), index == VF_NET_COARSE ? &matched : NULL,
            index == VF_NET_FINE ? narrow : wide, index == VF_NET_FINE ? 3 : 5);
        const oracle_tensor got = candidates_of(s.candidates, i);
        ck_assert_int_eq(got.channels, want.channels);
        EACH_PIXEL (size, x, y)
            for (int c = 0; c < want.channels; c++)
                expect_near("candidate", c / 2, x, y, CELL(got, x, y)[c], CELL(want, x, y)[c],
                            2e-6);
        expect_channels(be, s.out, i, s.channel,
                        oracle_net_differences(want, s.out.channels - s.channel), 1e-5);
    }
}

STAGE_TEST(correlate)
{
    const vf_net_level *level = &vf_net_levels[level_for(size)];
    size = harness_cells(size, (vf_size){ 11, 7 });
    vf_net_correlate s = { .count = IMAGES, .octaves = level->octaves, .tested = level->tested };
    s.first = harness_random_tensor(be, size, level->features, IMAGES, 0.2);
    for (int k = 0; k < s.octaves; k++) {
        const vf_size pooled = { vf_max(size.width >> k, 1), vf_max(size.height >> k, 1) };
        s.second[k] = harness_random_tensor(be, pooled, level->features, IMAGES, 0.2);
        s.radii[k] = level->radii[k];
    }
    s.candidates = random_candidates(size, level->candidates);
    s.out = harness_tensor(be, size, rounded_up(vf_net_correlations(level)), IMAGES);
    HARNESS_RUN(be->net->correlate(be, &s));
    for (int i = 0; i < IMAGES; i++) {
        oracle_tensor second[VF_NET_MAX_OCTAVES];
        for (int k = 0; k < s.octaves; k++)
            second[k] = harness_cells_of(be, s.second[k], i);
        expect_channels(be, s.out, i, 0,
                        oracle_net_correlate(harness_cells_of(be, s.first, i), second, s.radii,
                                             s.octaves, candidates_of(s.candidates, i), s.tested),
                        1e-5);
    }
}

STAGE_TEST(match_cues)
{
    const vf_size coarse = harness_cells(size, MOST_CELLS);
    size = times(coarse, 1 + size.height % 2);
    vf_net_match_cues s = { .count = IMAGES, .channel = harness_between(0, 13) };
    s.flow = harness_random_flow(size, IMAGES, 3);
    s.matched = harness_random_flow(coarse, IMAGES, 3);
    s.best = harness_random_planes(coarse, IMAGES, -1, 1);
    s.best_reverse = harness_random_planes(coarse, IMAGES, -1, 1);
    s.out = harness_tensor(be, size, 16, IMAGES);
    HARNESS_RUN(be->net->match_cues(be, &s));
    for (int i = 0; i < IMAGES; i++)
        expect_channels(be, s.out, i, s.channel,
                        oracle_net_match_cues(harness_field(s.flow, i), harness_field(s.matched, i),
                                              harness_image(s.best, i),
                                              harness_image(s.best_reverse, i)),
                        harness_sampling_error(size, 6));
}

STAGE_TEST(alignment_cues)
{
    const double reach = size.width == size.height ? 0 : 2;
    size = harness_cells(size, MOST_CELLS);
    const vf_pairs pairs = harness_random_pairs(IMAGES, RING);
    vf_net_alignment_cues s = { pairs.first, pairs.second, IMAGES,
                                .channel = harness_between(0, 7) };
    s.images = harness_random_planes(times(size, VF_NET_CELL), RING, -reach, reach);
    s.flow = harness_random_flow(size, IMAGES, 2);
    s.out = harness_tensor(be, size, 16, IMAGES);
    HARNESS_RUN(be->net->alignment_cues(be, &s));
    for (int i = 0; i < IMAGES; i++)
        expect_channels(
            be, s.out, i, s.channel,
            oracle_net_alignment_cues(harness_image(s.images, harness_index(s.first, i)),
                                      harness_image(s.images, harness_index(s.second, i)),
                                      harness_field(s.flow, i)),
            2e-4);
}

/* Some logits are far too large to exponentiate. */
static double logit_reach(void)
{
    return harness_between(0, 2) ? 8 : 300;
}

STAGE_TEST(choose)
{
    const int each = vf_net_levels[level_for(size)].candidates;
    size = harness_cells(size, MOST_CELLS);
    vf_net_choose s = { .count = IMAGES };
    s.head = harness_random_tensor(be, size, rounded_up(each + 4), IMAGES, logit_reach());
    s.candidates = random_candidates(size, each);
    s.flow = harness_flow(size, IMAGES);
    HARNESS_RUN(be->net->choose(be, &s));
    for (int i = 0; i < IMAGES; i++)
        expect_field(
            s.flow, i,
            oracle_net_choose(harness_cells_of(be, s.head, i), candidates_of(s.candidates, i)),
            1e-4);
}

STAGE_TEST(upsample)
{
    size = harness_cells(size, MOST_CELLS);
    const vf_size whole = times(size, VF_NET_CELL);
    const vf_size to = harness_between(0, 1) ? harness_size_within(whole) : whole;
    vf_net_upsample s = { .count = IMAGES };
    s.head = harness_random_tensor(be, size, 10 * VF_NET_CELL_PIXELS, IMAGES, logit_reach());
    s.flow = harness_random_flow(size, IMAGES, 8);
    s.out = harness_flow(to, IMAGES);
    s.confidence = harness_planes(to, IMAGES);
    HARNESS_RUN(be->net->upsample(be, &s));
    for (int i = 0; i < IMAGES; i++) {
        oracle_image confidence;
        expect_field(s.out, i,
                     oracle_net_upsample(harness_cells_of(be, s.head, i), harness_field(s.flow, i),
                                         to, &confidence),
                     1e-4);
        expect_plane(s.confidence, i, confidence, 2e-6);
    }
}

/* Noise, with a dark bar along the top and the left, and a patch that changes. */
static void paint_still_scene(vf_planes images)
{
    const double noise = test_uniform(&harness_random, 0, 6);
    const vf_size bars = { harness_between(0, images.width / 3),
                           harness_between(0, images.height / 3) };
    for (int i = 0; i < RING; i++)
        EACH_PIXEL (images, x, y) {
            const bool changes = x > images.width * 3 / 4 && y > images.height / 2;
            const double grey = x < bars.width || y < bars.height ? 20 : changes ? 90 + 9 * i : 90;
            ((float *)harness_host(vf_row(images, i, y)))[x] =
                (float)(grey + test_uniform(&harness_random, -noise, noise));
        }
}

STAGE_TEST(keep_still)
{
    const vf_pairs pairs = harness_random_pairs(IMAGES, RING);
    const vf_size blocks = { vf_divide_up(size.width, 4), vf_divide_up(size.height, 4) };
    const vf_size own = { size.width + 1, 2 * size.height };
    vf_net_keep_still s = { pairs.first, pairs.second, IMAGES, .x = 1, .y = 0.5F };
    s.images = harness_planes(size, RING);
    paint_still_scene(s.images);
    s.scratch = harness_planes(blocks, VF_NET_STILL_PLANES * IMAGES);
    s.confidence = harness_random_planes(own, IMAGES, 0, 1);
    s.flow = harness_random_flow(own, IMAGES, 9);
    oracle_flow want[IMAGES];
    for (int i = 0; i < IMAGES; i++)
        want[i] = harness_field(s.flow, i);
    HARNESS_RUN(be->net->keep_still(be, &s));

    harness_scratch(s.scratch, VF_NET_STILL_PLANES * IMAGES);
    for (int i = 0; i < IMAGES; i++) {
        const oracle_image needed =
            oracle_net_needed(harness_image(s.images, harness_index(s.first, i)),
                              harness_image(s.images, harness_index(s.second, i)));
        const oracle_image confidence = harness_image(s.confidence, i);
        const oracle_image got = harness_image(s.flow.u, i);
        EACH_PIXEL (own, x, y) {
            const double least = oracle_pixel(needed, x / 4, y / 8, oracle_repeat);
            if (isnan(least) ? AT(got, x, y) == 0 : AT(confidence, x, y) < least)
                AT(want[i].u, x, y) = AT(want[i].v, x, y) = 0;
        }
        expect_field(s.flow, i, want[i], 0);
    }
}

TEST_CASE(net)
{
    ON_EVERY_BACKEND(tests, resize_frames, prepare_input, match_globally, propose, correlate,
                     match_cues, alignment_cues, choose, upsample, keep_still);
}
