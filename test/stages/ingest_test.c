#include "core/frame/ingest.h"
#include "test/oracle/frame.h"
#include "test/stages/harness.h"
#include "test/stages/pictures.h"

/* Rounding to a byte, after weights that are themselves rounded. */
static const double rounding = 0.5 + 0.04;

static vf_range random_range(int kind)
{
    const int top = (1 << test_depth_of(kind)) - 1, low = harness_between(-top / 4, top / 2);
    return (vf_range){ low, harness_between(0, 3) ? harness_between(low + 1, top) : low + 1 };
}

static void ingest_into(vf_backend *be, const vf_picture *picture, const vf_geometry *geometry,
                        vf_range range, int planes, vf_byte_planes out, int frame)
{
    vf_ingest ingest;
    /* SDR pictures that are not resized use none of the planned memory. */
    vf_ingest_plan(&ingest, geometry, &(vf_framing){ 0 }, planes, &(vf_arena){ 0 });
    vf_ingest_start(&ingest, be);
    vf_picture with_range = *picture;
    with_range.range = range;
    vf_ingest_picture(&ingest, be, &with_range, out, frame);
}

/* Small pictures, since there are so many kinds. Each is made in colour, and in grey alone. */
static void try_every_kind(vf_backend *be, vf_size size, bool with_range)
{
    enum { PLANES = TEST_PICTURE_KINDS * VF_COLOUR_PLANES };
    vf_geometry geometry = { .size = { vf_min(size.width, 21), vf_min(size.height, 3) } };
    const vf_byte_planes grey = harness_byte_planes(geometry.size, TEST_PICTURE_KINDS);
    const vf_byte_planes colour = harness_byte_planes(geometry.size, PLANES);
    oracle_image want[PLANES];
    harness_begin();
    for (int kind = 0; kind < TEST_PICTURE_KINDS; kind++) {
        const vf_size displayed = test_size_around(geometry.size, &geometry.crop);
        const vf_range range = with_range ? random_range(kind) : (vf_range){ 0 };
        test_picture source = test_random_picture(kind, displayed);
        ingest_into(be, &source.picture, &geometry, range, 1, grey, kind);
        ingest_into(be, &source.picture, &geometry, range, VF_COLOUR_PLANES, colour, kind);
        for (int plane = 0; plane < VF_COLOUR_PLANES; plane++)
            want[kind * VF_COLOUR_PLANES + plane] =
                oracle_ingest(&source.picture, geometry.crop, range, plane);
        test_picture_free(&source);
    }
    harness_finish();
    for (int plane = 0; plane < PLANES; plane++)
        expect_byte_plane(colour, plane, want[plane], rounding);
    for (int kind = 0; kind < TEST_PICTURE_KINDS; kind++)
        expect_byte_plane(grey, kind, harness_byte_image(colour, kind * VF_COLOUR_PLANES), 0);
}

EXACT_STAGE_TEST(planes_are_rgb_and_its_luma)
{
    try_every_kind(be, size, false);
}

EXACT_STAGE_TEST(an_input_range_sets_black_and_white)
{
    try_every_kind(be, size, true);
}

static void ingest_resized(vf_backend *be, const vf_picture *picture, const vf_geometry *geometry,
                           bool bilinear, int planes, vf_byte_planes out, int frame)
{
    vf_ingest ingest;
    const char *planned = vf_arena_device(harness_arena(), 0);
    vf_ingest_plan(&ingest, geometry, &(vf_framing){ .bilinear = bilinear }, planes,
                   harness_arena());
    const char *planned_end = vf_arena_device(harness_arena(), 0);
    HARNESS_RUN(vf_ingest_start(&ingest, be), vf_ingest_picture(&ingest, be, picture, out, frame));
    harness_result(planned, (size_t)(planned_end - planned));
}

static void try_resizing(vf_backend *be, vf_size from, vf_size to, bool bilinear)
{
    vf_geometry geometry = { .size = to };
    const vf_size displayed = test_size_around(from, &geometry.crop);
    test_picture source =
        test_random_picture(harness_between(0, TEST_PICTURE_KINDS - 1), displayed);
    const int planes = harness_between(0, 2) ? 1 : VF_COLOUR_PLANES;

    const vf_byte_planes out = harness_byte_planes(to, 2 * planes);
    ingest_resized(be, &source.picture, &geometry, bilinear, planes, out, 1);
    for (int plane = 0; plane < planes; plane++) {
        const oracle_image cropped =
            oracle_ingest(&source.picture, geometry.crop, (vf_range){ 0 }, plane);
        expect_byte_plane(out, planes + plane, oracle_triangle_resize(cropped, to, !bilinear),
                          2 * rounding + (bilinear ? 0.4 : 0));
    }
    test_picture_free(&source);
}

EXACT_STAGE_TEST(resizing_down)
{
    try_resizing(be, size, harness_size_within(size), false);
}

EXACT_STAGE_TEST(resizing_up)
{
    try_resizing(be, harness_size_within(size), size, false);
}

/* One side grows as the other shrinks, at times a hundredfold. */
EXACT_STAGE_TEST(resizing_to_another_shape)
{
    try_resizing(be, size, (vf_size){ size.height, size.width }, false);
}

EXACT_STAGE_TEST(resizing_without_antialiasing)
{
    try_resizing(be, size, (vf_size){ size.height, size.width }, true);
}

/* The sums are those of OpenCV 4.6's resize(). */
EXACT_STAGE_TEST(bilinear_rounds_as_opencv_does)
{
    (void)size;
    enum { W = 67, H = 45 };
    static const struct {
        vf_size to;
        double sum;
    } cases[] = { { { 31, 20 }, 8707205 }, { { 150, 101 }, 240250952 }, { { 9, 77 }, 10515374 } };
    uint8_t samples[W * H];
    for (int y = 0; y < H; y++)
        for (int x = 0; x < W; x++)
            samples[y * W + x] = (uint8_t)(x * x + 3 * y * y + 5 * x * y);
    const vf_picture picture = {
        .size = { W, H }, .channels = { { samples, W, 1 } }, .depth = 8, .full_range = true
    };
    const int which = harness_between(0, COUNT(cases) - 1);
    const vf_size to = cases[which].to;
    const vf_byte_planes out = harness_byte_planes(to, 1);
    ingest_resized(be, &picture, &(vf_geometry){ { 0, 0, W, H }, to }, true, 1, out, 0);
    const oracle_image source =
        oracle_ingest(&picture, (vf_rect){ 0, 0, W, H }, (vf_range){ 0 }, 0);
    expect_byte_plane(out, 0, oracle_triangle_resize(source, to, false), 1);
    const oracle_image got = harness_byte_image(out, 0);
    double sum = 0;
    EACH_PIXEL (to, x, y)
        sum += AT(got, x, y) * ((y * to.width + x) % 251 + 1);
    ck_assert_double_eq(sum, cases[which].sum);
}

TEST_CASE(ingest)
{
    ON_EVERY_BACKEND(tests, planes_are_rgb_and_its_luma, an_input_range_sets_black_and_white,
                     resizing_down, resizing_up, resizing_to_another_shape,
                     resizing_without_antialiasing, bilinear_rounds_as_opencv_does);
}
