#include "core/analyses/heatmap/drawing.h"

#include <stdlib.h>

#include "core/analyses/picture/picture.h"
#include "test/support/files.h"
#include "test/support/suite.h"
#include "test/unit/support/values.h"

enum { GROUND = 200, SPAN = 4, FRAMES = 20, BAND = 16 };

/* The picture fades in. Band i of columns moves in i * busy of the frames. */
static const uint8_t *mapped(vf_size size, int busy, const uint8_t *included)
{
    const vf_size grid = { vf_divide_up(size.width, SPAN), vf_divide_up(size.height, SPAN) };
    uint8_t *cells = keep(malloc(vf_area(grid))), *rgb = keep(malloc(3 * vf_area(size)));
    const vf_motion_mask mask = { cells, grid, SPAN, included };
    vf_result result = { .geometry = { { 0, 0, size.width, size.height }, size } };
    set_value(&result, &vf_picture_output, rgb, 1);
    set_value(&result, &vf_motion_mask_output, &mask, 1);
    vf_heat heat = { 0 };
    vf_error err;
    for (int frame = 0; frame < FRAMES; frame++) {
        memset(rgb, frame < FRAMES / 2 ? 0 : GROUND, 3 * vf_area(size));
        for (int i = 0; i < (int)vf_area(grid); i++)
            cells[i] = frame < i % grid.width * SPAN / BAND * busy ? 255 : 0;
        ck_assert_int_eq(vf_heat_add(&heat, &result, &err), VF_OK);
    }
    ck_assert_uint_eq(heat.counts[vf_area(grid) - 1],
                      (unsigned)vf_min((size.width - 1) / BAND * busy, FRAMES));
    ck_assert_int_eq(vf_draw_heatmap(&heat, &(vf_settings){ 0 }, rgb, &err), VF_OK);
    vf_heat_free(&heat);
    return rgb;
}

static const uint8_t dimmed[] = { GROUND / 2, GROUND / 2, GROUND / 2 };

static const uint8_t *in_band(const uint8_t *rgb, int band)
{
    return rgb + 3 * (ptrdiff_t)(band * BAND + BAND / 2);
}

static int luma(const uint8_t *pixel)
{
    return 299 * pixel[0] + 587 * pixel[1] + 114 * pixel[2];
}

START_TEST(more_motion_is_lighter)
{
    const uint8_t *rgb = mapped((vf_size){ (FRAMES + 1) * BAND - 1, 201 }, 1, NULL);
    ck_assert_mem_eq(in_band(rgb, 0), dimmed, 3);
    ck_assert_mem_ne(in_band(rgb, 1), dimmed, 3);
    for (int band = 1; band < FRAMES; band++)
        ck_assert_int_lt(luma(in_band(rgb, band)), luma(in_band(rgb, band + 1)));
}
END_TEST

START_TEST(what_is_ignored_has_no_heat_and_no_say_in_the_scale)
{
    enum { WIDTH = 4 * BAND };
    uint8_t included[WIDTH] = { 0 };
    memset(included, 1, WIDTH / 2);
    const uint8_t *rgb = mapped((vf_size){ WIDTH, 1 }, 1, included);
    ck_assert_mem_eq(in_band(rgb, 3), dimmed, 3);
    ck_assert_mem_eq(in_band(rgb, 1), in_band(mapped((vf_size){ WIDTH, 1 }, 1, NULL), 3), 3);
}
END_TEST

START_TEST(a_still_video_has_a_legend_only_if_there_is_room)
{
    const vf_size sizes[] = { { 1, 1 }, { 40, 30 }, { 320, 240 } }, size = sizes[_i];
    const uint8_t *rgb = mapped(size, 0, NULL);
    size_t plain = 0;
    while (plain < 3 * vf_area(size) && rgb[plain] == *dimmed)
        plain++;
    ck_assert_int_eq(plain<3 * vf_area(size), size.width> 100);
    ck_assert_uint_gt(plain, 2 * vf_area(size));
}
END_TEST

TEST_CASE(heatmap)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_test(tests, more_motion_is_lighter);
    tcase_add_test(tests, what_is_ignored_has_no_heat_and_no_say_in_the_scale);
    tcase_add_loop_test(tests, a_still_video_has_a_legend_only_if_there_is_room, 0, 3);
}
