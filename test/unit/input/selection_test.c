#include <math.h>

#include "io/input/common/selection.h"
#include "io/input/video/timeline.h"
#include "test/support/random.h"
#include "test/support/suite.h"

static const struct {
    vf_selection selection;
    double fps;
    const char *taken; /* of 12 frames */
} CHOICES[] = {
    { { .every = 1, .start = 0.4 }, 25, "..........xx" },
    { { .every = 1, .start = 0.067 }, 30, "..xxxxxxxxxx" },
    { { .every = 1, .end = 0.1 }, 30, "xxx........." },
    { { .every = 1, .fps = 10 }, 30, "x..x..x..x.." },
    { { .every = 1, .fps = 10 }, 25, "x..x.x..x.x." },
    { { .every = 1, .fps = 30 }, 30, "xxxxxxxxxxxx" },
    { { .every = 1, .fps = 100 }, 25, "xxxxxxxxxxxx" },
    { { .every = 1, .fps = 10, .start = 0.04 }, 25, ".x..x.x..x.x" },
    { { .every = 4, .start = 0.04 }, 25, ".x...x...x.." },
    { { .every = 2, .frames = 3 }, 25, "x.x.x......." },
    { { .every = 1, .start = 0.002, .end = 0.004 }, 1000, "..xx........" },
};

START_TEST(takes_the_frames_that_a_person_means)
{
    for (int rounded = 0; rounded < 2; rounded++) {
        vf_selector selector = vf_selector_for(&CHOICES[_i].selection, CHOICES[_i].fps);
        char taken[13] = { 0 };
        for (int n = 0; n < 12; n++) {
            const double time = n / CHOICES[_i].fps;
            taken[n] = vf_selector_takes(&selector, rounded ? round(time * 1000) / 1000 : time)
                           ? 'x'
                           : '.';
        }
        ck_assert_str_eq(taken, CHOICES[_i].taken);
    }
}
END_TEST

START_TEST(the_estimate_is_exact_for_even_frames)
{
    test_random random = { 1 };
    for (int trial = 0; trial < 500; trial++) {
        const double fps = test_between(&random, 5, 60);
        const int frames = test_between(&random, 1, 200);
        const vf_selection selection = { .start = test_uniform(&random, 0, 2),
                                         .end = trial % 3 ? test_uniform(&random, 2, 6) : 0,
                                         .every = trial % 2 ? test_between(&random, 1, 5) : 1,
                                         .fps = trial % 2 ? 0 : test_uniform(&random, 1, 70),
                                         .frames = trial % 5 ? 0 : test_between(&random, 1, 20) };
        vf_selector selector = vf_selector_for(&selection, fps);
        int taken = 0;
        for (int n = 0; n < frames; n++)
            taken += vf_selector_takes(&selector, n / fps);
        ck_assert_int_eq(vf_selector_estimate(&selector, frames, frames / fps), taken);
    }
}
END_TEST

static const struct {
    double timestamps[6], times[6];
} CLOCKS[] = {
    { { 50000, 50001, 50003, 50003, 50009, 50010 }, { 0, 1, 3, 3, 9, 10 } }, /* late and uneven */
    { { NAN, NAN, 7, 9, NAN, 11 }, { 0, 1, 2, 4, 5, 6 } },                   /* missing */
    { { 5, 6, 7, 5, 6, 8 }, { 0, 1, 2, 3, 4, 6 } },                          /* two joined */
    { { 10, 11, 2, 13, 14, 15 }, { 0, 1, 2, 3, 4, 5 } },                     /* one stray */
};

START_TEST(times_start_at_zero_and_never_go_back)
{
    vf_timeline timeline = { .fps = 1 };
    for (int n = 0; n < 6; n++)
        ck_assert_double_eq(vf_timeline_place(&timeline, n, CLOCKS[_i].timestamps[n]),
                            CLOCKS[_i].times[n]);
}
END_TEST

TEST_CASE(input_selection)
{
    tcase_add_loop_test(tests, takes_the_frames_that_a_person_means, 0,
                        sizeof CHOICES / sizeof *CHOICES);
    tcase_add_test(tests, the_estimate_is_exact_for_even_frames);
    tcase_add_loop_test(tests, times_start_at_zero_and_never_go_back, 0,
                        sizeof CLOCKS / sizeof *CLOCKS);
}
