/* Input that is refused because nothing right could come of it. */
#include <unistd.h>

#include "test/cli/clip.h"
#include "test/cli/program.h"

START_TEST(an_oversized_image_is_refused_unread)
{
    write_text("a.ppm", "P6 12000 12000 255\n");
    ck_assert_int_eq(truncate("a.ppm", 12000 * 12000 * 3 + 19), 0);
    const outcome run = vflow_refuses(1, "12000x12000 are too large",
                                      _i ? "a.ppm a.ppm --json -" : "a.ppm --json -");
    ck_assert_int_lt(run.peak_kb, 200000);
}
END_TEST

START_TEST(a_large_image_within_the_limits_is_read)
{
    write_text("a.pgm", "P5 6000 6000 255\n");
    ck_assert_int_eq(truncate("a.pgm", 6000 * 6000 + 17), 0);
    assert_contains(vflow("a.pgm --json -").out.data, "\"frames\":1");
}
END_TEST

START_TEST(an_input_range_above_every_sample_is_refused)
{
    write_clip("a.y4m", (texture_clip){ .frames = 2, .u = 1 });
    vflow_refuses(1, "8 bits", "a.y4m --measure flow --input-range 255:4095");
    vflow("a.y4m --measure flow --input-range 0:4095");
}
END_TEST

PROGRAM_CASE(limits)
{
    tcase_add_loop_test(tests, an_oversized_image_is_refused_unread, 0, 2);
    tcase_add_test(tests, a_large_image_within_the_limits_is_read);
    tcase_add_test(tests, an_input_range_above_every_sample_is_refused);
}
