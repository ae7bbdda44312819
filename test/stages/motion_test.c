/* The stages of core/motion/stages.h. */
#include <math.h>

#include "test/oracle/motion.h"
#include "test/stages/rig.h"

static double uniform(double low, double high)
{
    return test_uniform(&rig_random, low, high);
}

/* Of either sign, and as often tiny as large. */
static double deviation(double most)
{
    const double scale = uniform(0, 1);
    return most * scale * scale * uniform(-1, 1);
}

static float *float_at(vf_planes planes, int plane, int x, int y)
{
    return rig_host(vf_row(planes, plane, y) + x);
}

static uint8_t *byte_at(vf_byte_planes planes, int plane, int x, int y)
{
    return rig_host(vf_byte_row(planes, plane, y) + x);
}

static vf_byte_planes bytes_between(vf_size size, int low, int high, int factor)
{
    const vf_byte_planes planes = rig_byte_planes(size, 1);
    EACH_PIXEL (size, x, y)
        *byte_at(planes, 0, x, y) = (uint8_t)(factor * rig_between(low, high));
    return planes;
}

static vf_camera *device_camera(vf_camera camera)
{
    vf_camera *device = rig_memory(sizeof camera);
    *(vf_camera *)rig_host(device) = camera;
    return device;
}

/* Where the oracle is in doubt, which must be rare, back ends need only agree with each other. */
static oracle_image settled(oracle_image want, oracle_image got)
{
    size_t doubts = 0;
    EACH_PIXEL (want.size, x, y)
        if (isnan(AT(want, x, y))) {
            AT(want, x, y) = AT(got, x, y);
            doubts++;
        }
    ck_assert_uint_le(doubts, 1 + vf_area(want.size) / 50);
    return want;
}

static void expect_settled_bytes(vf_byte_planes got, int plane, oracle_image want, double tolerance)
{
    expect_byte_plane(got, plane, settled(want, rig_byte_image(got, plane)), tolerance);
}

static void try_condense(vf_backend *be, vf_byte_planes frame, int span)
{
    const vf_size grid = { vf_divide_up(frame.width, span), vf_divide_up(frame.height, span) };
    const vf_planes seen = rig_planes(grid, VF_COMPONENTS);
    RIG_RUN(be->motion->condense(be, &(vf_condense){ frame, span, seen }));
    const oracle_image rgb[] = { rig_byte_image(frame, VF_RED), rig_byte_image(frame, VF_GREEN),
                                 rig_byte_image(frame, VF_BLUE) };
    for (int i = 0; i < VF_COMPONENTS; i++)
        expect_plane(seen, i, oracle_condense(rgb, span, i), 1e-4);
}

/* The sizes give every span from 1 to 7. */
EXACT_STAGE_TEST(condense)
{
    try_condense(be, rig_random_byte_planes(size, VF_COLOUR_PLANES),
                 1 + (size.width + 2 * size.height) % 7);
}

EXACT_STAGE_TEST(condense_the_widest_cells_of_white)
{
    const vf_byte_planes frame = rig_byte_planes(size, VF_COLOUR_PLANES);
    for (int plane = VF_RED; plane <= VF_BLUE; plane++)
        EACH_PIXEL (size, x, y)
            *byte_at(frame, plane, x, y) = 255;
    try_condense(be, frame, 255);
}

/* What a camera does to the usual picture. */
typedef struct {
    int x, y;
    double moved; /* the share of the cells, from the top down, that shift */
    double gain;
    int noise;
} jolt;

/* Fills in one component of both. Its levels are whole, so that no rounding comes into the choice
 * of the camera. */
static void film_jolt(vf_planes model, vf_planes seen, int component, jolt j)
{
    const int low = component != VF_Y ? -20 : j.gain > 2 ? 0 : 100;
    EACH_PIXEL (model, x, y)
        *float_at(model, VF_USUAL + component, x, y) = (float)rig_between(low, low + 40);
    const oracle_image usual = rig_image(model, VF_USUAL + component);
    EACH_PIXEL (seen, x, y) {
        const bool moved = y * seen.width + x < j.moved * (double)vf_area(usual.size);
        const double old = oracle_pixel(usual, x - moved * j.x, y - moved * j.y, oracle_mirror);
        const double lit = round(oracle_relit(old, component, j.gain));
        *float_at(seen, component, x, y) =
            (float)oracle_relit(lit + rig_between(-j.noise, j.noise), component, 1);
    }
}

static vf_camera try_steady(vf_backend *be, vf_size size, jolt j)
{
    const vf_planes model = rig_planes(size, VF_MODEL_PLANES);
    const vf_planes seen = rig_planes(size, VF_COMPONENTS);
    oracle_image picture[VF_COMPONENTS], usual[VF_COMPONENTS];
    for (int i = 0; i < VF_COMPONENTS; i++) {
        film_jolt(model, seen, i, j);
        picture[i] = rig_image(seen, i);
        usual[i] = rig_image(model, VF_USUAL + i);
    }
    const vf_camera before = { 3, -2, 1.5F, (float)deviation(128) };
    const vf_steady s = { .seen = seen,
                          .model = model,
                          .fading = 0.75F,
                          .camera = device_camera(before),
                          .copy = rig_memory(sizeof before),
                          .now = rig_planes(size, VF_COMPONENTS),
                          .detail = rig_byte_planes(size, 1),
                          .costs = rig_memory(sizeof *s.costs) };
    RIG_RUN(be->motion->steady(be, &s));
    rig_result(s.detail.data, s.detail.stride);
    rig_result(s.costs, sizeof *s.costs);

    const vf_camera want = oracle_camera(picture, usual, 0.75 * before.swing);
    const vf_camera *got = rig_result(s.camera, sizeof *got);
    ck_assert_mem_eq(got, rig_result(s.copy, sizeof *got), sizeof *got);
    expect_near("shift", 0, 0, 0, got->x, want.x, 0);
    expect_near("shift", 1, 0, 0, got->y, want.y, 0);
    expect_near("gain", 0, 0, 0, got->gain, want.gain, 0);
    expect_near("swing", 0, 0, 0, got->swing, want.swing, 1e-3);
    for (int i = 0; i < VF_COMPONENTS; i++)
        expect_plane(s.now, i, oracle_steadied(picture[i], usual[i], i, want), 1e-4);
    return *got;
}

/* From beyond the least gain to beyond the most. */
EXACT_STAGE_TEST(steady_in_new_light)
{
    static const double gains[] = { 0.1, 0.7, 1, 1.3, 5 };
    const double gain = gains[(size.width + size.height) % COUNT(gains)];
    try_steady(be, size, (jolt){ .x = 2, .y = 1, .moved = 1, .gain = gain, .noise = 3 });
}

/* With this much noise, about a third of the points are still alike. */
EXACT_STAGE_TEST(steady_in_a_new_scene)
{
    try_steady(be, size, (jolt){ .gain = 1, .noise = rig_between(11, 19) });
}

/* From the smallest grid that may shake. */
static vf_size shakeable(vf_size size)
{
    return (vf_size){ 4 * VF_SHAKE + (size.width - 1) % 23, 4 * VF_SHAKE + (size.height - 1) % 11 };
}

EXACT_STAGE_TEST(steady_at_the_farthest_shifts)
{
    const jolt j = { size.width % 2 ? -VF_SHAKE : VF_SHAKE - 1,
                     size.height % 2 ? -VF_SHAKE : VF_SHAKE - 1, 1, uniform(0.7, 1.5), 2 };
    const vf_camera camera = try_steady(be, shakeable(size), j);
    ck_assert(camera.x == j.x && camera.y == j.y);
    ck_assert_double_eq_tol(camera.gain, j.gain, 0.01);
}

/* Near half, where the zones' votes decide. */
EXACT_STAGE_TEST(steady_when_a_part_shifts)
{
    const int x = rig_between(-VF_SHAKE, VF_SHAKE - 1);
    try_steady(be, shakeable(size), (jolt){ x, 1, uniform(0.48, 0.58), 1, 1 });
}

static void try_gather(vf_backend *be, vf_size size, vf_gathering gathering)
{
    /* A ramp under the noise keeps the extremes of wide squares apart. */
    const vf_byte_planes in = rig_byte_planes(size, 1), out = rig_byte_planes(size, 1);
    EACH_PIXEL (size, x, y)
        *byte_at(in, 0, x, y) = (uint8_t)((x + 2 * y) % 200 + rig_between(0, 56));
    const int radius = VF_MAX_RADIUS - (size.width + size.height + 4) % (VF_MAX_RADIUS + 1);
    RIG_RUN(be->motion->gather(be, &(vf_gather){ in, out, radius, gathering }));
    expect_byte_plane(out, 0, oracle_gather(rig_byte_image(in, 0), radius, gathering), 0);
}

EXACT_STAGE_TEST(gather_means)
{
    try_gather(be, size, VF_MEAN);
}

EXACT_STAGE_TEST(gather_the_largest)
{
    try_gather(be, size, VF_LARGEST);
}

EXACT_STAGE_TEST(gather_the_smallest)
{
    try_gather(be, size, VF_SMALLEST);
}

static void put_colour_near(vf_planes planes, int first, int x, int y, const double *colour)
{
    *float_at(planes, first + VF_Y, x, y) =
        (float)oracle_limit(colour[VF_Y] + deviation(120), 0, 255);
    for (int i = VF_CB; i <= VF_CR; i++)
        *float_at(planes, first + i, x, y) = (float)(colour[i] + deviation(25));
}

/* Some modes are not in use yet. */
static void put_cell(vf_planes model, int x, int y, const double *colour)
{
    for (int mode = 0; mode < VF_USUAL; mode += VF_MODE_PLANES) {
        put_colour_near(model, mode, x, y, colour);
        *float_at(model, mode + VF_MODE_VARIANCE, x, y) = (float)fabs(deviation(200));
        *float_at(model, mode + VF_MODE_WEIGHT, x, y) = (float)fmax(uniform(-0.1, 0.4), 0);
    }
    for (int i = 0; i < VF_COMPONENTS; i++)
        *float_at(model, VF_USUAL + i, x, y) = (float)colour[i];
    *float_at(model, VF_USUAL + VF_MODE_VARIANCE, x, y) = (float)fabs(deviation(200));
    *float_at(model, VF_TEXTURE_NOISE, x, y) = (float)fabs(deviation(50));
    *float_at(model, VF_RESTLESSNESS, x, y) = (float)uniform(0, 0.04);
    *float_at(model, VF_HABIT, x, y) = (float)uniform(0, 0.01);
    put_colour_near(model, VF_ANCHOR, x, y, colour);
    *float_at(model, VF_STILL_TIME, x, y) = (float)fmin(uniform(0, 6), 4);
}

/* A textured ground, under stripes of shade, of light and of other things. */
static vf_scene random_scene(vf_size size, oracle_scene *copy)
{
    static const double lights[] = { 1, 0.65, 1.3, 0.4, 1.7 };
    static const float swings[] = { 0, -3, 20, 9, -35 };
    const float swing = swings[(size.width + 2 * size.height) % COUNT(swings)];
    copy->camera = (vf_camera){ size.width % 3 == 2, -(size.height % 3 == 2),
                                (float)uniform(0.9, 1.1), swing };
    const vf_scene scene = { rig_planes(size, VF_COMPONENTS), rig_planes(size, VF_MODEL_PLANES),
                             device_camera(copy->camera) };
    EACH_PIXEL (size, x, y) {
        const double usual[] = { 90 + deviation(80), deviation(120), deviation(120) };
        const int stripe = (x + y) / 8 % (COUNT(lights) + 1);
        put_cell(scene.model, x, y, usual);
        put_colour_near(scene.now, 0, x, y, usual);
        for (int i = 0; i < VF_COMPONENTS && stripe < COUNT(lights); i++)
            *float_at(scene.now, i, x, y) =
                (float)fmin(usual[i] * lights[stripe] + deviation(4), 255);
    }
    for (int i = 0; i < VF_COMPONENTS; i++)
        copy->now[i] = rig_image(scene.now, i);
    for (int i = 0; i < VF_MODEL_PLANES; i++)
        copy->model[i] = rig_image(scene.model, i);
    return scene;
}

/* The model has many planes, and nothing is gained from more rows of them. */
static vf_size lower(vf_size size)
{
    return size.width > 100 ? (vf_size){ size.width, vf_min(size.height, 17) } : size;
}

EXACT_STAGE_TEST(judge)
{
    size = lower(size);
    oracle_scene scene;
    vf_judge s = { .scene = random_scene(size, &scene) };
    s.deviations = (float)uniform(2, 4.2);
    s.youth = (float)fabs(deviation(100));
    s.verdict = rig_random_byte_planes(size, VF_VERDICT_PLANES);
    s.misfit = rig_planes(size, 1);
    const oracle_verdict want = oracle_judge(&scene, &s, rig_byte_image(s.verdict, VF_EVIDENCE));
    RIG_RUN(be->motion->judge(be, &s));
    for (int i = 0; i < VF_VERDICT_PLANES; i++)
        expect_settled_bytes(s.verdict, i, want.planes[i], 0.51);
    expect_plane(s.misfit, 0, want.misfit, 1e-2);
}

EXACT_STAGE_TEST(outline)
{
    size = lower(size);
    vf_outline s = { .model = rig_planes(size, VF_MODEL_PLANES) };
    EACH_PIXEL (size, x, y)
        *float_at(s.model, VF_RESTLESSNESS, x, y) = (float)uniform(0, 0.04);
    s.near = bytes_between(size, 100, 160, 1);
    s.wide = bytes_between(size, 100, 180, 1);
    s.out = rig_byte_planes(size, 1);
    s.bias = (float)uniform(-0.2, 0.3);
    RIG_RUN(be->motion->outline(be, &s));
    expect_settled_bytes(s.out, 0,
                         oracle_outline(rig_image(s.model, VF_RESTLESSNESS),
                                        rig_byte_image(s.near, 0), rig_byte_image(s.wide, 0),
                                        s.bias),
                         0);
}

static double model_tolerance(int plane)
{
    const bool is_weight = plane < VF_USUAL && plane % VF_MODE_PLANES == VF_MODE_WEIGHT;
    return is_weight || plane == VF_RESTLESSNESS || plane == VF_HABIT ? 3e-7 : 1e-3;
}

static void try_learn(vf_backend *be, vf_learn s, const oracle_scene *scene)
{
    const vf_size size = vf_size_of(s.scene.now);
    s.mask = bytes_between(size, 0, 1, 255);
    s.differs = bytes_between(size, 0, 1, 255);
    s.flicker = bytes_between(size, 0, 12, 1);
    s.misfit = rig_random_planes(size, 1, 0, 100);
    s.seconds = (float)uniform(0.02, 1);
    s.drift_rate = (float)uniform(0, 0.25);
    s.flicker_rate = (float)uniform(0, 0.25);
    s.cells = rig_memory(vf_area(size));
    RIG_RUN(be->motion->learn(be, &s));
    const oracle_lesson lesson = { rig_byte_image(s.mask, 0), rig_byte_image(s.flicker, 0),
                                   rig_byte_image(s.differs, 0), rig_image(s.misfit, 0) };
    expect_settled_bytes((vf_byte_planes){ s.cells, size.width, size.height, size.width, 0 }, 0,
                         oracle_learn(scene, &s, &lesson), 0);
    for (int i = 0; i < VF_MODEL_PLANES; i++)
        expect_plane(s.scene.model, i, settled(scene->model[i], rig_image(s.scene.model, i)),
                     model_tolerance(i));
}

EXACT_STAGE_TEST(learn)
{
    oracle_scene scene;
    const float rate = (float)uniform(0.001, 0.25);
    try_learn(
        be, (vf_learn){ random_scene(lower(size), &scene), .rate = rate, .masked_rate = rate / 7 },
        &scene);
}

EXACT_STAGE_TEST(learn_from_nothing)
{
    oracle_scene scene;
    const vf_learn s = { random_scene(lower(size), &scene), .rate = 1, .masked_rate = 1 };
    for (int i = 0; i < VF_MODEL_PLANES; i++)
        EACH_PIXEL (s.scene.model, x, y)
            AT(scene.model[i], x, y) = *float_at(s.scene.model, i, x, y) = 0;
    try_learn(be, s, &scene);
}

static void learn_many_times(vf_backend *be, const vf_learn *s)
{
    for (int i = 0; i < 70; i++)
        be->motion->learn(be, s);
}

/* Gains need not cancel out: a lamp may brighten slowly and go out at once, again and again. */
EXACT_STAGE_TEST(learn_in_ever_more_light)
{
    size = (vf_size){ vf_min(size.width, 3), 1 };
    oracle_scene scene;
    vf_learn s = { random_scene(size, &scene), .rate = 0.1F, .masked_rate = 0.1F };
    s.scene.camera = device_camera((vf_camera){ .gain = 4 });
    s.mask = s.flicker = s.differs = bytes_between(size, 0, 1, 255);
    s.misfit = rig_random_planes(size, 1, 0, 100);
    s.cells = rig_memory(vf_area(size));
    RIG_RUN(learn_many_times(be, &s));
    rig_result(s.cells, vf_area(size));
    for (int i = 0; i < VF_MODEL_PLANES; i++)
        expect_plane(s.scene.model, i, oracle_new_image(size), 256);
}

TEST_CASE(motion)
{
    ON_EVERY_BACKEND(tests, condense, condense_the_widest_cells_of_white, steady_in_new_light,
                     steady_in_a_new_scene, steady_at_the_farthest_shifts,
                     steady_when_a_part_shifts, gather_means, gather_the_largest,
                     gather_the_smallest, judge, outline, learn, learn_from_nothing,
                     learn_in_ever_more_light);
}
