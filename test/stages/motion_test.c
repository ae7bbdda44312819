/* The stages of core/analyses/motion/stages.h that prepare the grid: downsample, stabilise and
 * box_filter.
 */
#include <math.h>

#include "test/oracle/motion.h"
#include "test/stages/harness.h"

static double uniform(double low, double high)
{
    return test_uniform(&harness_random, low, high);
}

static float *float_at(vf_planes planes, int plane, int x, int y)
{
    return harness_host(vf_row(planes, plane, y) + x);
}

static uint8_t *byte_at(vf_byte_planes planes, int plane, int x, int y)
{
    return harness_host(vf_byte_row(planes, plane, y) + x);
}

static void try_downsample(vf_backend *be, vf_byte_planes frame, int span)
{
    const vf_size grid = { vf_divide_up(frame.width, span), vf_divide_up(frame.height, span) };
    const vf_planes seen = harness_planes(grid, VF_COMPONENTS);
    HARNESS_RUN(be->motion->downsample(be, &(vf_downsample){ frame, span, seen }));
    const oracle_image rgb[] = { harness_byte_image(frame, VF_RED),
                                 harness_byte_image(frame, VF_GREEN),
                                 harness_byte_image(frame, VF_BLUE) };
    for (int i = 0; i < VF_COMPONENTS; i++)
        expect_plane(seen, i, oracle_downsample(rgb, span, i), 1e-4);
}

/* The sizes give every span from 1 to 7. */
EXACT_STAGE_TEST(downsample)
{
    try_downsample(be, harness_random_byte_planes(size, VF_COLOUR_PLANES),
                   1 + (size.width + 2 * size.height) % 7);
}

EXACT_STAGE_TEST(downsample_the_widest_cells_of_white)
{
    const vf_byte_planes frame = harness_byte_planes(size, VF_COLOUR_PLANES);
    for (int plane = VF_RED; plane <= VF_BLUE; plane++)
        EACH_PIXEL (size, x, y)
            *byte_at(frame, plane, x, y) = 255;
    try_downsample(be, frame, 255);
}

/* What a camera does to the usual picture. */
typedef struct {
    int x, y;
    double moved; /* the share of the cells, from the top down, that shift */
    double gain;
    bool is_new; /* it shows something else */
    bool was_grey, is_grey;
    double covered; /* the share of the cells, from the left, behind a red thing */
    float swing;    /* before */
} jolt;

static void film_jolt(vf_planes model, vf_planes seen, int component, jolt j)
{
    static const float red[] = { 80, -40, 110 };
    const bool is_luma = component == VF_Y;
    const double low = is_luma ? 40 : 4, high = is_luma ? 160 : 10;
    EACH_PIXEL (model, x, y)
        *float_at(model, VF_USUAL + component, x, y) = (float)uniform(low, high);
    const oracle_image scene = harness_image(model, VF_USUAL + component);
    EACH_PIXEL (seen, x, y) {
        const bool moved = y * seen.width + x < j.moved * (double)vf_area(scene.size);
        const double value =
            j.is_new ? uniform(is_luma ? 0 : -60, is_luma ? 160 : 60)
                     : oracle_pixel(scene, x - moved * j.x, y - moved * j.y, oracle_mirror);
        *float_at(seen, component, x, y) = x + 1 <= j.covered * seen.width ? red[component]
                                           : j.is_grey && !is_luma
                                               ? 0
                                               : (float)(j.gain * value + uniform(-0.3, 0.3));
        if (j.was_grey && !is_luma)
            *float_at(model, VF_USUAL + component, x, y) = 0;
    }
}

/* What is in sight is moved back, and the rest is about as usual in the new light. */
static void expect_moved_back(const vf_stabilise *s, int component, vf_camera camera)
{
    const oracle_image want = harness_image(s->now, component);
    EACH_PIXEL (want.size, x, y) {
        const int u = x + camera.x, v = y + camera.y;
        if (u >= 0 && u < want.size.width && v >= 0 && v < want.size.height)
            AT(want, x, y) = *float_at(s->seen, component, u, v);
        else
            expect_near("out of sight", component, x, y, AT(want, x, y),
                        camera.gain * *float_at(s->model, VF_USUAL + component, x, y), 5);
    }
    expect_plane(s->now, component, want, 0);
}

static vf_camera camera_after(vf_backend *be, vf_size size, jolt j)
{
    const vf_stabilise s = { .seen = harness_planes(size, VF_COMPONENTS),
                             .model = harness_planes(size, VF_MODEL_PLANES),
                             .fading = 0.75F,
                             .camera = harness_memory(sizeof(vf_camera)),
                             .copy = harness_memory(sizeof(vf_camera)),
                             .now = harness_planes(size, VF_COMPONENTS),
                             .detail = harness_byte_planes(size, 1),
                             .costs = harness_memory(sizeof *s.costs) };
    *(vf_camera *)harness_host(s.camera) = (vf_camera){ 3, -2, 1.5F, j.swing };
    for (int i = 0; i < VF_COMPONENTS; i++)
        film_jolt(s.model, s.seen, i, j);
    HARNESS_RUN(be->motion->stabilise(be, &s));
    harness_result(s.detail.data, s.detail.stride);
    harness_result(s.costs, sizeof *s.costs);

    const vf_camera *got = harness_result(s.camera, sizeof *got);
    ck_assert_mem_eq(got, harness_result(s.copy, sizeof *got), sizeof *got);
    harness_digest(got->gain);
    harness_digest(got->swing);
    for (int i = 0; i < VF_COMPONENTS; i++)
        expect_moved_back(&s, i, *got);
    return *got;
}

EXACT_STAGE_TEST(stabilise_lets_the_swing_fade_when_nothing_changes)
{
    const vf_camera camera = camera_after(be, size, (jolt){ .gain = 1, .swing = -40 });
    ck_assert(camera.x == 0 && camera.y == 0);
    ck_assert_double_eq_tol(camera.gain, 1, 0.01);
    ck_assert_double_eq_tol(camera.swing, -30, 1);
}

/* The swing is about the change in the mean level, which lies between 40 and 160. */
EXACT_STAGE_TEST(stabilise_finds_the_gain_of_new_light)
{
    const double gain = size.width % 2 ? uniform(0.5, 0.8) : uniform(1.2, 1.5);
    const vf_camera camera = camera_after(be, size, (jolt){ .gain = gain });
    ck_assert_double_eq_tol(camera.gain, gain, 0.1);
    ck_assert_double_eq_tol(camera.swing / (gain - 1), 100, 70);
}

/* From the smallest grid that may shake. */
static vf_size shakeable(vf_size size)
{
    return (vf_size){ 4 * VF_SHAKE + (size.width - 1) % 23, 4 * VF_SHAKE + (size.height - 1) % 11 };
}

EXACT_STAGE_TEST(stabilise_finds_the_farthest_shifts)
{
    const jolt j = { .x = size.width % 2 ? -VF_SHAKE : VF_SHAKE - 1,
                     .y = size.height % 2 ? -VF_SHAKE : VF_SHAKE - 1,
                     .moved = 1,
                     .gain = uniform(0.7, 1.5) };
    const vf_camera camera = camera_after(be, shakeable(size), j);
    ck_assert(camera.x == j.x && camera.y == j.y);
    ck_assert_double_eq_tol(camera.gain, j.gain, 0.05);
}

EXACT_STAGE_TEST(stabilise_follows_most_of_the_picture)
{
    const bool most = size.width % 2;
    const jolt j = {
        .x = harness_between(-VF_SHAKE, VF_SHAKE - 1), .y = 1, .moved = most ? 0.65 : 0.4, .gain = 1
    };
    const vf_camera camera = camera_after(be, shakeable(size), j);
    ck_assert(camera.x == most * j.x && camera.y == most * j.y);
}

EXACT_STAGE_TEST(stabilise_takes_another_view_or_night_vision_for_a_new_scene)
{
    const int change = (size.width + size.height) % 3;
    const jolt j = {
        .gain = 1, .is_new = change == 0, .is_grey = change == 1, .was_grey = change == 2
    };
    ck_assert_float_eq(camera_after(be, shakeable(size), j).swing, VF_NEW_SCENE);
}

EXACT_STAGE_TEST(stabilise_takes_no_large_thing_for_the_camera)
{
    const bool is_grey = size.width % 2;
    const jolt j = { .gain = 1, .was_grey = is_grey, .is_grey = is_grey, .covered = 0.4 };
    const vf_camera camera = camera_after(be, shakeable(size), j);
    ck_assert(camera.x == 0 && camera.y == 0);
    ck_assert_double_eq_tol(camera.swing, 0, 2);
}

static void try_box_filter(vf_backend *be, vf_size size, vf_box_filter_op op)
{
    /* A ramp under the noise keeps the extremes of wide squares apart. */
    const vf_byte_planes in = harness_byte_planes(size, 1), out = harness_byte_planes(size, 1);
    EACH_PIXEL (size, x, y)
        *byte_at(in, 0, x, y) = (uint8_t)((x + 2 * y) % 200 + harness_between(0, 56));
    const int radius = VF_MAX_RADIUS - (size.width + size.height + 4) % (VF_MAX_RADIUS + 1);
    HARNESS_RUN(be->motion->box_filter(be, &(vf_box_filter){ in, out, radius, op }));
    expect_byte_plane(out, 0, oracle_box_filter(harness_byte_image(in, 0), radius, op), 0);
}

EXACT_STAGE_TEST(box_filter_means)
{
    try_box_filter(be, size, VF_MEAN);
}

EXACT_STAGE_TEST(box_filter_the_largest)
{
    try_box_filter(be, size, VF_LARGEST);
}

EXACT_STAGE_TEST(box_filter_the_smallest)
{
    try_box_filter(be, size, VF_SMALLEST);
}

TEST_CASE(motion)
{
    ON_EVERY_BACKEND(tests, downsample, downsample_the_widest_cells_of_white,
                     stabilise_lets_the_swing_fade_when_nothing_changes,
                     stabilise_finds_the_gain_of_new_light, stabilise_finds_the_farthest_shifts,
                     stabilise_follows_most_of_the_picture,
                     stabilise_takes_another_view_or_night_vision_for_a_new_scene,
                     stabilise_takes_no_large_thing_for_the_camera, box_filter_means,
                     box_filter_the_largest, box_filter_the_smallest);
}
