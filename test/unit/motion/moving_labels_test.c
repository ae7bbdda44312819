#include "core/analyses/events/labels.h"

#include "core/analyses/detect/detect.h"
#include "core/analyses/motion/motion.h"
#include "test/support/settings.h"
#include "test/support/suite.h"
#include "test/unit/support/values.h"

enum { SIDE = 100, SPAN = 10, CELLS = SIDE / SPAN };

static const vf_models models = { .items = { { .label = "car" }, { .label = "person" } },
                                  .count = 2 };

/* The left half of the frame moves. It is the source from (1000, 0), halved. */
static const struct {
    vf_box box;
    double region_top; /* in the source; 0 for no region */
    bool ignored, seen;
} cases[] = {
    { { 10, 10, 20, 60 }, .seen = true },
    { { 60, 10, 20, 60 }, .seen = false },
    { { 49, 10, 20, 60 }, .seen = false },
    { { 44, 10, 20, 60 }, .seen = true },
    { { 0, 99, 1, 1 }, .seen = true },
    { { 10, 10, 20, 60 }, .ignored = true, .seen = false },
    { { 10, 10, 20, 60 }, .region_top = 125, .seen = true },
    { { 10, 10, 20, 60 }, .region_top = 139, .seen = false },
};

START_TEST(a_fair_part_of_the_box_must_move_in_the_area)
{
    static const uint8_t nothing[SIDE * SIDE];
    uint8_t cells[CELLS * CELLS];
    for (int i = 0; i < COUNT(cells); i++)
        cells[i] = i % CELLS < CELLS / 2 ? 255 : 0;
    const double top = cases[_i].region_top;
    const vf_point points[] = { { 1000, top }, { 1200, top }, { 1200, 200 }, { 1000, 200 } };
    vf_settings settings = new_settings();
    settings.regions = (vf_polygons){ { { "step", points, COUNT(points) } }, top > 0 };
    VF_SETTINGS_OF(&settings, detect)->models = models;
    const vf_detection person = { cases[_i].box, .model = 1, .label = "person" };
    const vf_motion_mask mask = {
        cells, { CELLS, CELLS }, SPAN, cases[_i].ignored ? nothing : NULL
    };
    vf_result result = { .geometry = { { 1000, 0, 2 * SIDE, 2 * SIDE }, { SIDE, SIDE } } };
    set_value(&result, &vf_detections_output, &person, 1);
    set_value(&result, &vf_motion_mask_output, &mask, 1);
    ck_assert_uint_eq(vf_labels_moving(&result, &settings, 0).words[0],
                      cases[_i].seen ? 1 << 1 : 0);
}
END_TEST

TEST_CASE(moving_labels)
{
    tcase_add_loop_test(tests, a_fair_part_of_the_box_must_move_in_the_area, 0, COUNT(cases));
}
