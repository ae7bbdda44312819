/* Dense Inverse Search where the frames give it nothing to follow. */
#include <math.h>
#include <stdio.h>

#include "test/cli/clip.h"
#include "test/cli/program.h"
#include "test/cli/results.h"
#include "test/support/random.h"
#include "test/support/scenes.h"

enum { WALL_WIDTH = 320, WALL_HEIGHT = 240 };

static const char *const presets[] = { "fast", "balanced", "best" };

/* The light at a place, whose coordinates run from -1 to 1. */
typedef double shade(double x, double y);

static double flat(double x, double y)
{
    (void)x;
    (void)y;
    return 0;
}

static double ramp(double x, double y)
{
    (void)x;
    return 70 * y;
}

static double vignette(double x, double y)
{
    return 60 - 55 * (x * x + y * y);
}

/* The noise is uniform from darkest to brightest, and the light is added to it. */
static void write_wall(const char *path, shade *light, int darkest, int brightest,
                       test_random random)
{
    FILE *out = fopen(path, "w");
    ck_assert_ptr_nonnull(out);
    fprintf(out, "P5 %d %d 255\n", WALL_WIDTH, WALL_HEIGHT);
    for (int y = 0; y < WALL_HEIGHT; y++)
        for (int x = 0; x < WALL_WIDTH; x++) {
            const double lit = light(2.0 * x / WALL_WIDTH - 1, 2.0 * y / WALL_HEIGHT - 1);
            fputc((int)lround(lit) + test_between(&random, darkest, brightest), out);
        }
    ck_assert_int_eq(fclose(out), 0);
}

START_TEST(noise_on_a_wall_is_no_motion)
{
    write_wall("a.pgm", flat, 123, 133, (test_random){ 1 });
    write_wall("b.pgm", flat, 123, 133, (test_random){ 2 });
    vflow(text_of("a.pgm b.pgm --flow out --preset %s", presets[_i]));
    assert_pan(read_flo("out/flow_000000.flo"), 0, 0, 0.2);
}
END_TEST

/* The noise has a standard deviation of 4.3. */
START_TEST(noise_on_a_gradient_is_no_motion)
{
    shade *const lights[] = { ramp, vignette };
    for (int k = 0; k < COUNT(lights); k++) {
        write_wall("a.pgm", lights[k], 123, 137, (test_random){ 1 });
        write_wall("b.pgm", lights[k], 123, 137, (test_random){ 2 });
        vflow(text_of("a.pgm b.pgm --flow out%d --preset %s", k, presets[_i]));
        assert_pan(read_flo(text_of("out%d/flow_000000.flo", k)), 0, 0, 0.2);
    }
}
END_TEST

START_TEST(a_slow_pan_is_motion)
{
    write_clip("slow.y4m", (texture_clip){ .frames = 2, .u = 0.2, .v = -0.1 });
    vflow(text_of("slow.y4m --flow out --preset %s", presets[_i]));
    assert_pan(read_flo("out/flow_000000.flo"), 0.2, -0.1, 0.08);
}
END_TEST

START_TEST(a_flash_on_a_wall_is_no_motion)
{
    write_wall("a.pgm", flat, 50, 50, (test_random){ 1 });
    write_wall("b.pgm", flat, 200, 200, (test_random){ 2 });
    vflow(text_of("a.pgm b.pgm --flow out --preset %s", presets[_i]));
    assert_pan(read_flo("out/flow_000000.flo"), 0, 0, 0.01);
}
END_TEST

START_TEST(motion_is_neither_invented_nor_erased)
{
    const flow_scene *scene = &flow_scenes[_i];
    ck_assert(write_scene(scene, 0, "a.pgm") && write_scene(scene, 1, "b.pgm"));
    vflow("a.pgm b.pgm --flow out --flow-format flo");
    const scene_errors errors = score_scene(scene, read_flo("out/flow_000000.flo").values);
    ck_assert_msg(errors.still <= scene->limits.still && errors.moving <= scene->limits.moving,
                  "%s: errors of %g in the still part and %g in the moving one", scene->name,
                  errors.still, errors.moving);
}
END_TEST

PROGRAM_CASE(dis)
{
    tcase_add_loop_test(tests, motion_is_neither_invented_nor_erased, 0, SCENE_COUNT);
    tcase_add_loop_test(tests, noise_on_a_wall_is_no_motion, 0, COUNT(presets));
    tcase_add_loop_test(tests, noise_on_a_gradient_is_no_motion, 0, COUNT(presets));
    tcase_add_loop_test(tests, a_slow_pan_is_motion, 0, COUNT(presets));
    tcase_add_loop_test(tests, a_flash_on_a_wall_is_no_motion, 0, COUNT(presets));
}
