#include "core/draw/canvas.h"

#include <math.h>
#include <string.h>

#include "core/draw/font.h"
#include "test/support/random.h"
#include "test/support/suite.h"

enum { WIDTH = 61, HEIGHT = 37, GROUND = 40 };

static uint8_t pixels[HEIGHT][WIDTH][3];
static const vf_canvas canvas = { (uint8_t *)pixels, { WIDTH, HEIGHT } };
static const vf_colour paint = { 255, 0, 130, 200 };

static void wipe(void)
{
    memset(pixels, GROUND, sizeof pixels);
}

static void assert_covered(int x, int y, double coverage)
{
    const int levels[] = { paint.r, paint.g, paint.b };
    for (int c = 0; c < 3; c++) {
        const double want = GROUND + (levels[c] - GROUND) * coverage * paint.opacity / 255;
        if (!(fabs(pixels[y][x][c] - want) < 1))
            ck_abort_msg("(%d,%d) is %d, not %g", x, y, pixels[y][x][c], want);
    }
}

static bool holds(vf_rect rect, int inset, int x, int y)
{
    return x >= rect.x + inset && x < rect.x + rect.width - inset && y >= rect.y + inset &&
           y < rect.y + rect.height - inset;
}

START_TEST(opaque_paint_hides_any_level_and_clear_paint_none)
{
    int wrong = 0;
    for (int i = 0; i < 256 * 256; i++) {
        const uint8_t under = (uint8_t)i, over = (uint8_t)(i >> 8);
        pixels[0][0][0] = under;
        vf_canvas_fill(canvas, (vf_rect){ 0, 0, 1, 1 }, (vf_colour){ .r = over, .opacity = 0 });
        wrong += pixels[0][0][0] != under;
        vf_canvas_fill(canvas, (vf_rect){ 0, 0, 1, 1 }, (vf_colour){ .r = over, .opacity = 255 });
        wrong += pixels[0][0][0] != over;
    }
    ck_assert_int_eq(wrong, 0);
}
END_TEST

START_TEST(a_border_paints_each_of_its_pixels_once)
{
    test_random random = { 1 };
    for (int trial = 0; trial < 200; trial++) {
        int n[4];
        for (int i = 0; i < 4; i++)
            n[i] = test_between(&random, i < 2 ? -30 : 0, 65);
        const vf_rect rect = { n[0], n[1], n[2], n[3] };
        const int width = test_between(&random, 1, 8);
        wipe();
        vf_canvas_border(canvas, rect, width, paint);
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++)
                assert_covered(x, y, holds(rect, 0, x, y) && !holds(rect, width, x, y));
    }
}
END_TEST

static double distance_to(vf_point a, vf_point b, double x, double y)
{
    const double dx = b.x - a.x, dy = b.y - a.y;
    if ((x - a.x) * dx + (y - a.y) * dy <= 0)
        return hypot(x - a.x, y - a.y);
    if ((x - b.x) * dx + (y - b.y) * dy >= 0)
        return hypot(x - b.x, y - b.y);
    return fabs((x - a.x) * dy - (y - a.y) * dx) / hypot(dx, dy);
}

START_TEST(a_line_fades_with_the_distance_from_it)
{
    test_random random = { 2 };
    for (int trial = 0; trial < 200; trial++) {
        double n[4];
        for (int i = 0; i < 4; i++)
            n[i] = test_uniform(&random, -20, 70);
        /* Also upright, level and of no length. */
        const vf_point a = { n[0], n[1] }, b = { n[trial % 3 ? 2 : 0], n[trial % 4 ? 3 : 1] };
        const double width = test_uniform(&random, 1, 7);
        wipe();
        vf_canvas_line(canvas, a, b, width, paint);
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++) {
                const double inside = width / 2 - distance_to(a, b, x + 0.5, y + 0.5);
                assert_covered(x, y, fmin(fmax(inside + 0.5, 0), 1));
            }
    }
}
END_TEST

START_TEST(text_fills_what_is_measured_wherever_it_lies)
{
    vf_font *font = vf_font_open(14);
    ck_assert_ptr_nonnull(font);
    const char *text = "Hé猫g";
    const vf_size size = vf_font_measure(font, text);
    wipe();
    vf_font_draw(font, canvas, 9, 9, text, paint);
    int inked = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            if (!holds((vf_rect){ 9, 9, size.width, size.height }, 0, x, y))
                assert_covered(x, y, 0);
            inked += pixels[y][x][0] != GROUND;
        }
    ck_assert_int_gt(inked, size.width * size.height / 5);

    uint8_t whole[HEIGHT][WIDTH][3];
    memcpy(whole, pixels, sizeof whole);
    wipe();
    vf_font_draw(font, canvas, -11, -6, text, paint);
    for (int y = 0; y < HEIGHT - 15; y++)
        ck_assert_mem_eq(pixels[y], whole[y + 15][20], 3 * (WIDTH - 20));
    ck_assert(vf_font_close(font));
}
END_TEST

START_TEST(text_is_measured_by_characters)
{
    vf_font *font = vf_font_open(20);
    ck_assert_ptr_nonnull(font);
    const int e = vf_font_measure(font, "e").width, i = vf_font_measure(font, "i").width;
    ck_assert_int_gt(e, i);
    /* é and i share a place in the cache. */
    ck_assert_int_eq(vf_font_measure(font, "éié").width, 2 * e + i);
    ck_assert_int_eq(vf_font_measure(font, "e\xffii").width, e);
    char endless[2 * VF_MAX_CHARACTERS] = { 0 };
    memset(endless, 'e', sizeof endless - 1);
    ck_assert_int_eq(vf_font_measure(font, endless).width, VF_MAX_CHARACTERS * e);
    ck_assert(vf_font_close(font));
}
END_TEST

TEST_CASE(canvas)
{
    tcase_add_test(tests, opaque_paint_hides_any_level_and_clear_paint_none);
    tcase_add_test(tests, a_border_paints_each_of_its_pixels_once);
    tcase_add_test(tests, a_line_fades_with_the_distance_from_it);
    tcase_add_test(tests, text_fills_what_is_measured_wherever_it_lies);
    tcase_add_test(tests, text_is_measured_by_characters);
}
