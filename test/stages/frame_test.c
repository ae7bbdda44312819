#include <float.h>

#include "core/frame/pyramid.h"
#include "test/oracle/frame.h"
#include "test/stages/harness.h"
#include "test/stages/pictures.h"

enum { FRAMES = 2, PLANES = 4 };

/* Mostly positive, and at times as heavy as the stage allows. */
static void weigh_at_random(vf_convert *stage, int channel)
{
    const int top = (1 << stage->picture.depth) - 1, heaviest = (212 << VF_WEIGHT_BITS) / top;
    stage->scales[channel].low = harness_between(0, top / 8);
    stage->scales[channel].high = top - harness_between(0, top / 8);
    stage->scales[channel].zero = harness_between(0, top / 4);
    for (int plane = 0; plane < stage->planes; plane++)
        stage->weights[plane][channel] =
            harness_between(0, 5) ? harness_between(-heaviest / 4, heaviest) : 0;
}

typedef struct {
    vf_byte_planes out;
    int planes;
    bool upright;
    oracle_image want[VF_COLOUR_PLANES];
} conversion;

static void convert_a_picture(vf_backend *be, int kind, conversion *c)
{
    vf_convert stage = { .planes = c->planes, .out = c->out };
    const vf_size displayed =
        test_size_around((vf_size){ c->out.width, c->out.height }, &stage.crop);
    test_picture source = test_random_picture(kind, displayed);
    while (c->upright &&
           (source.picture.orientation.transpose || source.picture.orientation.flip_x)) {
        test_picture_free(&source);
        source = test_random_picture(kind, displayed);
    }
    stage.picture = source.picture;
    stage.channels = source.picture.model == VF_MODEL_GREY || harness_between(0, 3) == 0 ? 1 : 3;
    for (int channel = 0; channel < 3; channel++)
        weigh_at_random(&stage, channel);

    for (int plane = 0; plane < c->planes; plane++)
        c->want[plane] = oracle_convert(&stage, plane);
    be->frame->convert(be, &stage);
    test_picture_free(&source);
}

static void expect_conversions(const conversion *all, int count)
{
    for (int i = 0; i < count; i++)
        for (int plane = 0; plane < all[i].planes; plane++)
            expect_byte_plane(all[i].out, plane, all[i].want[plane], 0);
}

/* Each layout once, without a wait in between. */
STAGE_TEST(convert)
{
    conversion all[TEST_LAYOUTS] = { 0 };
    for (int i = 0; i < TEST_LAYOUTS; i++) {
        all[i].planes = harness_between(0, 3) ? 1 : VF_COLOUR_PLANES;
        all[i].out = harness_byte_planes(size, all[i].planes);
    }
    harness_begin();
    for (int i = 0; i < TEST_LAYOUTS; i++) {
        const int depth = harness_between(0, 1) ? harness_between(1, TEST_DEPTHS - 1) : 0;
        convert_a_picture(be, depth * TEST_LAYOUTS + i, &all[i]);
    }
    harness_finish();
    expect_conversions(all, TEST_LAYOUTS);
}

/* Upright 4:2:0 and 4:2:2 in bytes have ways of their own. */
STAGE_TEST(convert_ordinary_video)
{
    enum { YUV_420 = 2, PICTURES = 4 };
    conversion all[PICTURES];
    for (int i = 0; i < PICTURES; i++) {
        all[i] = (conversion){ .planes = i ? VF_COLOUR_PLANES : 1, .upright = true };
        const int width = i < PICTURES - 1 ? size.width : 2 * size.width; /* even, as most are */
        all[i].out = harness_byte_planes((vf_size){ width, size.height }, all[i].planes);
    }
    harness_begin();
    for (int i = 0; i < PICTURES; i++)
        convert_a_picture(be, YUV_420 + i % 2, &all[i]);
    harness_finish();
    expect_conversions(all, PICTURES);
}

static vf_filter on_host(vf_filter filter)
{
    return (vf_filter){ harness_host(filter.first), harness_host(filter.weights), filter.taps };
}

static vf_filter random_filter(int from, int to)
{
    const int taps = harness_between(1, vf_min(from, 7));
    const int *table = harness_memory((size_t)to * sizeof(int));
    const vf_filter filter = { table, harness_memory((size_t)(to * taps) * sizeof(uint16_t)),
                               taps };
    int *first = harness_host(filter.first);
    uint16_t *weight = harness_host(filter.weights);
    for (int i = 0; i < to; i++) {
        first[i] = harness_between(0, from - taps);
        for (int tap = 1, left = 1 << VF_FILTER_BITS; tap <= taps; tap++, left -= *weight++)
            *weight = (uint16_t)(tap == taps ? left : harness_between(0, left));
    }
    return filter;
}

STAGE_TEST(resize)
{
    const vf_size from = harness_size_within((vf_size){ 2 * size.width, 2 * size.height });
    vf_resize stage = { .in = harness_random_byte_planes(from, 2), .planes = 2 };
    stage.out = harness_byte_planes(size, stage.planes);
    stage.x = random_filter(from.width, size.width);
    stage.y = random_filter(from.height, size.height);
    HARNESS_RUN(be->frame->resize(be, &stage));
    for (int plane = 0; plane < stage.planes; plane++) {
        const oracle_image in = harness_byte_image(stage.in, plane);
        expect_byte_plane(stage.out, plane,
                          oracle_resize(in, size, on_host(stage.x), on_host(stage.y)), 0);
    }
}

STAGE_TEST(interleave)
{
    const vf_byte_planes in = harness_random_byte_planes(size, VF_COLOUR_PLANES);
    uint8_t *out = harness_memory(3 * vf_area(size));
    HARNESS_RUN(be->frame->interleave(be, &(vf_interleave){ in, out }));
    const uint8_t *got = harness_result(out, 3 * vf_area(size));
    for (int colour = 0; colour < 3; colour++) {
        const oracle_image want = harness_byte_image(in, VF_RED + colour);
        EACH_PIXEL (size, x, y)
            expect_near("colour", colour, x, y, got[3 * (y * size.width + x) + colour],
                        AT(want, x, y), 0);
    }
}

/* A float holds each mean exactly. */
STAGE_TEST(shrink)
{
    enum { LEVELS = 8 };
    const vf_frames frames = harness_random_frames(FRAMES, PLANES);
    const vf_byte_planes in = harness_random_byte_planes(size, PLANES);
    vf_planes out[LEVELS];
    for (int level = 0; level < LEVELS; level++)
        out[level] = harness_planes(vf_level_size(size, level), PLANES);
    harness_begin();
    for (int level = 0; level < LEVELS; level++)
        be->frame->shrink(be, &(vf_shrink){ frames, in, level, out[level] });
    harness_finish();
    for (int level = 0; level < LEVELS; level++)
        for (int i = 0; i < FRAMES; i++) {
            const int plane = harness_index(frames.at, i);
            expect_plane(out[level], plane, oracle_shrink(harness_byte_image(in, plane), level), 0);
        }
}

EXACT_STAGE_TEST(halve)
{
    const vf_frames frames = harness_random_frames(FRAMES, PLANES);
    const vf_planes in = harness_random_planes(size, PLANES, 0, 255);
    const vf_planes out = harness_planes(vf_level_size(size, 1), PLANES);
    HARNESS_RUN(be->frame->halve(be, &(vf_halve){ frames, in, out }));
    for (int i = 0; i < FRAMES; i++) {
        const int plane = harness_index(frames.at, i);
        expect_plane(out, plane, oracle_shrink(harness_image(in, plane), 1), 2 * 255 * FLT_EPSILON);
    }
}

TEST_CASE(frame)
{
    ON_EVERY_BACKEND(tests, convert, convert_ordinary_video, resize, interleave, shrink, halve);
}
