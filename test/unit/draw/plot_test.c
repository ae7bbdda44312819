#include "core/analyses/events/plot.h"

#include <stdlib.h>

#include "core/analyses/events/axis.h"
#include "test/support/files.h"
#include "test/support/random.h"
#include "test/support/suite.h"
#include "test/unit/support/values.h"

static const vf_settings whole = { 0 };

static void add(vf_history *history, double time, double share)
{
    vf_motion_numbers areas[1 + VF_MAX_REGIONS];
    for (int i = 0; i < COUNT(areas); i++)
        areas[i] = (vf_motion_numbers){ .share = share };
    vf_result result = { .stamp.time = time };
    set_value(&result, &vf_motion_numbers_output, areas, COUNT(areas));
    vf_history_add(history, &result);
}

/* Closes the history. */
static const uint8_t *plotted(vf_history *history, const char *title)
{
    uint8_t *rgb = keep(malloc((size_t)3 * VF_PLOT_WIDTH * VF_PLOT_HEIGHT));
    vf_error err;
    ck_assert_int_eq(vf_draw_plot(history, title, rgb, &err), VF_OK);
    vf_history_close(history);
    return rgb;
}

/* How far along a row the middle of its blue or its amber pixels lies; 0 if it has none. */
static double place_in_row(const uint8_t *rgb, int y, bool blue)
{
    double sum = 0, count = 0;
    for (int x = 0; x < VF_PLOT_WIDTH; x++) {
        const uint8_t *pixel = rgb + 3 * (ptrdiff_t)(y * VF_PLOT_WIDTH + x);
        if ((pixel[2] - pixel[0]) * (blue ? 1 : -1) > 40)
            sum += x, count++;
    }
    return count > 0 ? sum / count / VF_PLOT_WIDTH : 0;
}

START_TEST(bins_keep_the_peaks_of_their_frames)
{
    enum { FRAMES = 5000 };
    static double times[FRAMES], shares[FRAMES];
    static vf_history_bin want[VF_HISTORY_BINS];
    memset(want, 0, sizeof want);
    test_random random = { (uint64_t)_i };
    vf_history *history = vf_history_open(&whole);
    for (int i = 0; i < FRAMES; i++) {
        times[i] = (i ? times[i - 1] : 100) + test_between(&random, 0, 3) * pow(10, _i - 4);
        add(history, times[i], shares[i] = test_uniform(&random, 0, 1));
        if (i == 20)
            vf_history_mark(history, &(vf_event){ .start = times[10], .end = times[20] });
    }
    int bin = 0;
    for (int i = 0; i < FRAMES; i++) {
        bin = (int)((times[i] - times[0]) / history->bin_seconds);
        want[bin].peak = fmaxf(want[bin].peak, (float)shares[i]);
        want[bin].has_frame = true;
        want[bin].in_event |= i >= 10 && i <= 20;
    }
    ck_assert_int_ge(bin, VF_HISTORY_BINS / 2);
    for (int i = 0; i < VF_HISTORY_BINS; i++) {
        const vf_history_bin got = history->bins[0][i];
        if (got.peak != want[i].peak || got.has_frame != want[i].has_frame ||
            (got.has_frame && got.in_event != want[i].in_event))
            ck_abort_msg("bin %d is wrong", i);
    }
    vf_history_close(history);
}
END_TEST

START_TEST(one_frame_in_twelve_hours_shows_in_its_place)
{
    enum { SECONDS = 12 * 3600, MOMENT = SECONDS * 3 / 4 };
    vf_history *history = vf_history_open(&whole);
    for (int i = 0; i < SECONDS; i++)
        add(history, i, i == MOMENT ? 0.001 : 0);
    vf_history_mark(history, &(vf_event){ .start = MOMENT / 3.0, .end = MOMENT / 3.0 });
    const uint8_t *rgb = plotted(history, "night.mp4");
    ck_assert_double_eq_tol(place_in_row(rgb, VF_PLOT_HEIGHT / 4, true), 0.74, 0.02);
    ck_assert_double_eq_tol(place_in_row(rgb, VF_PLOT_HEIGHT / 4, false), 0.28, 0.02);
}
END_TEST

START_TEST(few_still_frames_give_a_flat_line)
{
    vf_settings settings = { .regions.count = _i % 2 * VF_MAX_REGIONS };
    for (int i = 0; i < VF_MAX_REGIONS; i++)
        settings.regions.items[i].name = "a name that is far too long for any legend";
    vf_history *history = vf_history_open(&settings);
    for (int i = 0; i <= _i; i++)
        add(history, i / 25.0, 0);
    const uint8_t *rgb = plotted(history, "");
    int rows = 0;
    for (int y = VF_PLOT_HEIGHT / 2; y < VF_PLOT_HEIGHT; y++)
        rows += place_in_row(rgb, y, true) > 0;
    ck_assert(rows > 0 && rows < 10);
}
END_TEST

START_TEST(axes_have_a_few_distinct_ticks_within_their_ends)
{
    test_random random = { 3 };
    for (int trial = 0; trial < 1000; trial++) {
        const double span = pow(10, test_uniform(&random, -4, 8));
        const double start = trial % 4 == 1 ? test_uniform(&random, 0, 1e4) : 0;
        const vf_plot_axis axis =
            trial % 2 ? vf_axis_of_time(start, start + span) : vf_axis_up_to(span);
        const int ticks = vf_axis_ticks(&axis);
        ck_assert(ticks >= 3 && ticks <= 13 && axis.high >= start + 0.99999 * span);
        const double first = vf_axis_tick(&axis, 0), last = vf_axis_tick(&axis, ticks - 1);
        ck_assert(first >= start - span * 1e-5 && last <= axis.high + span * 1e-5);
        ck_assert(strcmp(vf_axis_phrase(&axis, first).text,
                         vf_axis_phrase(&axis, vf_axis_tick(&axis, 1)).text) != 0);
    }
}
END_TEST

static const struct {
    double start, end;
    const char *second_tick;
} spans[] = { { 0, 0.08, "0.01" },   { 0, 0, "0.1" },         { 0, 79.4, "10" },
              { 0, 150, "0:00:15" }, { 0, 43200, "1:00:00" }, { 3599.4, 3604, "1:00:00.0" } };

START_TEST(times_read_as_seconds_or_as_a_clock)
{
    const vf_plot_axis axis = vf_axis_of_time(spans[_i].start, spans[_i].end);
    const vf_phrase phrase = vf_axis_phrase(&axis, vf_axis_tick(&axis, 1));
    ck_assert_str_eq(phrase.text, spans[_i].second_tick);
}
END_TEST

START_TEST(clocks_carry_when_they_round)
{
    const vf_phrase phrase = vf_clock_phrase(3599.96, 1);
    ck_assert_str_eq(phrase.text, "1:00:00.0");
}
END_TEST

START_TEST(long_text_keeps_its_end)
{
    char text[1024] = "";
    for (size_t i = 0; i < 300; i++)
        memcpy(text + 2 * i, "é", sizeof "é");
    memcpy(text + 600, ".mp4", sizeof ".mp4");
    vf_font *font = vf_font_open(15);
    for (int width = 100; width < 10000; width *= 5) {
        const vf_phrase phrase = vf_fitted_phrase(font, text, width);
        ck_assert_mem_eq(phrase.text, "…é", strlen("…é"));
        ck_assert_ptr_nonnull(strstr(phrase.text, ".mp4"));
        ck_assert_int_le(vf_font_measure(font, phrase.text).width, width);
    }
    const vf_phrase fits = vf_fitted_phrase(font, "a.mp4", 100);
    ck_assert_str_eq(fits.text, "a.mp4");
    vf_font_close(font);
}
END_TEST

TEST_CASE(plot)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_loop_test(tests, bins_keep_the_peaks_of_their_frames, 0, 7);
    tcase_add_test(tests, one_frame_in_twelve_hours_shows_in_its_place);
    tcase_add_loop_test(tests, few_still_frames_give_a_flat_line, 0, 4);
    tcase_add_test(tests, axes_have_a_few_distinct_ticks_within_their_ends);
    tcase_add_loop_test(tests, times_read_as_seconds_or_as_a_clock, 0, COUNT(spans));
    tcase_add_test(tests, clocks_carry_when_they_round);
    tcase_add_test(tests, long_text_keeps_its_end);
}
