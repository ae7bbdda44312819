/* Whole jobs of motion, on a film of a bright square that comes, crosses a still ground and stops.
 */
#include <stdlib.h>
#include <string.h>

#include "core/analyses/detect/detect.h"
#include "core/analyses/flow/flow.h"
#include "core/analyses/motion/motion.h"
#include "core/graph/pipeline.h"
#include "test/oracle/areas.h"
#include "test/oracle/detect.h"
#include "test/oracle/image.h"
#include "test/stages/backends.h"
#include "test/support/settings.h"
#include "test/support/source.h"

/* Frames. At this rate the model has warmed up when the square comes. */
enum { FPS = 20, COMES = 22, STOPS = 24, FRAMES = 26 };
/* A film that loops shows the last LAP frames up to STOPS again and again. */
enum { LAP = 10, MOST_FRAMES = 6 * LAP };
enum { REGIONS = 3, MOST_PIXELS = 1 << 15, MOST_DETECTIONS = 200 };
/* Cells by which smoothing may move the edge of a mask. */
enum { SLACK = 2 };

typedef struct {
    vf_motion_numbers numbers[1 + REGIONS];
    size_t box_count;
    vf_rect box;
    uint8_t mask[MOST_PIXELS];
} frame_motion;

typedef struct {
    vf_sink sink;
    vf_geometry geometry;
    int span;
    frame_motion frames[MOST_FRAMES];
    struct {
        bool skipped;
        size_t count;
        vf_detection items[MOST_DETECTIONS];
    } searches[MOST_FRAMES];
} findings;

typedef struct {
    vf_backend *be;
    vf_settings settings;
    vf_size size;
    int frames, batch, fps;
    vf_inputs inputs; /* of the sink, beside motion */
    int shake;        /* in pixels, in every other frame with the square */
    bool loops;
} trial;

static int looped(int frame)
{
    return STOPS + 1 - LAP + frame % LAP;
}

static int shift_of(const trial *t, int frame)
{
    return frame >= COMES && frame % 2 ? t->shake : 0;
}

static vf_rect square_in(const trial *t, int frame)
{
    const int side = t->size.height / 3, steps = vf_min(frame, STOPS) - COMES;
    const int shift = shift_of(t, frame);
    return (vf_rect){ side / 2 + steps * side / 3 + shift, side - shift, frame < COMES ? 0 : side,
                      side };
}

static bool holds(vf_rect rect, int margin, int x, int y)
{
    return rect.width && x >= rect.x - margin && x < rect.x + rect.width + margin &&
           y >= rect.y - margin && y < rect.y + rect.height + margin;
}

typedef struct {
    test_source film;
    vf_status (*read_film)(vf_source *source, vf_frame *frame, vf_error *err);
    const trial *trial;
} camera;

static vf_status read_scene(vf_source *source, vf_frame *frame, vf_error *err)
{
    const camera *c = (camera *)source;
    const int number = c->trial->loops ? looped(c->film.read) : c->film.read;
    const int shift = shift_of(c->trial, number);
    const vf_rect square = square_in(c->trial, number);
    const vf_status status = c->read_film(source, frame, err);
    uint8_t *pixel = frame->owner;
    if (!pixel)
        return status;
    EACH_PIXEL (source->size, x, y) {
        const uint32_t grain = (uint32_t)((y + shift) * 1009 + x - shift) * 2654435761U;
        *pixel++ = (uint8_t)(holds(square, 0, x, y) ? 230 : 50 + (grain * grain >> 28));
    }
    return status;
}

static vf_status keep(vf_sink *sink, const vf_result *result, void *work, vf_error *err)
{
    (void)work, (void)err;
    findings *found = (findings *)sink;
    const vf_motion_mask *mask = vf_data_of(result, &vf_motion_mask_output);
    const vf_value numbers = vf_value_of(result, &vf_motion_numbers_output),
                   boxes = vf_value_of(result, &vf_motion_boxes_output),
                   detections = vf_value_of(result, &vf_detections_output);
    const vf_size size = result->geometry.size;
    frame_motion *seen = &found->frames[result->index];
    found->span = mask->span;
    for (size_t area = 0; area < numbers.count; area++) {
        const vf_motion_numbers *own = vf_struct_at(numbers, area);
        seen->numbers[area].share = own->share;
        seen->numbers[area].has_motion = own->has_motion;
    }
    seen->box_count = boxes.count;
    if (boxes.count)
        seen->box = *(const vf_rect *)boxes.data;
    for (int y = 0; y < size.height; y++)
        vf_motion_mask_row(mask, size.width, y, seen->mask + (ptrdiff_t)y * size.width);

    ck_assert_uint_le(detections.count, MOST_DETECTIONS);
    found->searches[result->index].skipped = !detections.data;
    found->searches[result->index].count = detections.count;
    if (detections.data)
        memcpy(found->searches[result->index].items, detections.data, detections.bytes);
    return VF_OK;
}

static trial trial_of(int backend, vf_size size)
{
    trial t = { test_backend(backend), new_settings(), size,
                .frames = FRAMES,      .batch = 5,     .fps = FPS };
    VF_SETTINGS_OF(&t.settings, motion)->sensitivity = 0.5;
    return t;
}

static void run(const trial *t, findings *found)
{
    ck_assert_uint_le(vf_area(t->size), MOST_PIXELS);
    memset(found, 0, sizeof *found);
    found->sink = (vf_sink){ t->inputs, .commit = keep };
    for (const vf_output *const *o = vf_motion_analysis.outputs; *o; o++)
        vf_inputs_add(&found->sink.inputs, *o, VF_ON_HOST);
    camera c = { .trial = t };
    test_source_init(&c.film, t->size, t->frames);
    c.read_film = c.film.source.read;
    c.film.source.read = read_scene;
    c.film.source.fps = c.film.source.selected_fps = t->fps;
    vf_error err;
    ck_assert_int_eq(vf_geometry_of(&t->settings.framing, t->size, &found->geometry, &err), VF_OK);
    const vf_job job = { .settings = &t->settings,
                         .geometry = found->geometry,
                         .source = &c.film.source,
                         .sinks = (vf_sink *[]){ &found->sink },
                         .sink_count = 1,
                         .share = { .host = 1, .device = 1 } };

    const size_t usual = t->be->batch_pixels;
    t->be->batch_pixels = (size_t)t->batch * vf_area(t->size);
    vf_job_report report = { 0 };
    const vf_status status = vf_run(&job, t->be, test_pool(), &report, &err);
    t->be->batch_pixels = usual;
    ck_assert_msg(status == VF_OK, "%s: %s", t->be->name, err.message);
    ck_assert_int_eq(report.frames, t->frames);
}

static findings got, want;

/* The mask is the included part of the square, and the shares are exactly those of the mask. */
static void expect_mask(const trial *t, int frame)
{
    const frame_motion *seen = &got.frames[frame];
    const vf_rect square = square_in(t, frame);
    EACH_PIXEL (t->size, x, y) {
        const bool included = oracle_in_area(&t->settings, &got.geometry, 0, x, y);
        if (seen->mask[y * t->size.width + x] ? !included || !holds(square, SLACK * got.span, x, y)
                                              : included && holds(square, -SLACK * got.span, x, y))
            ck_abort_msg("%s: frame %d is wrong at (%d, %d)", t->be->name, frame, x, y);
    }
}

static void expect_share(const trial *t, int frame, int area)
{
    const frame_motion *seen = &got.frames[frame];
    double all = 0, moving = 0;
    EACH_PIXEL (t->size, x, y)
        if (oracle_in_area(&t->settings, &got.geometry, area, x, y)) {
            all++;
            moving += seen->mask[y * t->size.width + x] > 0;
        }
    ck_assert_double_eq(seen->numbers[area].share, all > 0 ? moving / all : 0);
}

static bool moves_in(int frame)
{
    return frame >= COMES && frame <= STOPS;
}

static void expect_square(const trial *t)
{
    run(t, &got);
    for (int frame = 0; frame < FRAMES; frame++) {
        const frame_motion *seen = &got.frames[frame];
        const vf_rect square = square_in(t, frame), box = seen->box;
        expect_mask(t, frame);
        expect_share(t, frame, 0);
        ck_assert_msg(seen->numbers->has_motion == moves_in(frame), "frame %d", frame);
        ck_assert_uint_eq(seen->box_count, frame >= COMES);
        if (!seen->box_count)
            continue;
        ck_assert_int_le(vf_max(abs(box.x - square.x), abs(box.y - square.y)), SLACK);
        ck_assert_int_le(abs(box.x + box.width - square.x - square.width), SLACK);
        ck_assert_int_le(abs(box.y + box.height - square.y - square.height), SLACK);
    }
}

START_TEST(a_square_has_motion_while_it_moves_and_stays_in_the_mask_when_it_stops)
{
    const trial t = trial_of(_i, (vf_size){ 53, 48 });
    expect_square(&t);
}
END_TEST

START_TEST(at_a_low_rate_its_own_edges_do_not_hide_a_small_square)
{
    trial t = trial_of(_i, (vf_size){ 53, 30 });
    t.fps = 2;
    run(&t, &got);
    for (int frame = COMES; frame <= STOPS; frame++)
        ck_assert_msg(got.frames[frame].numbers->has_motion, "frame %d", frame);
}
END_TEST

START_TEST(at_a_low_rate_a_busy_path_does_not_pass_for_a_tree)
{
    trial t = trial_of(_i, (vf_size){ 30, 30 });
    t.fps = 2;
    t.frames = MOST_FRAMES;
    t.loops = true;
    run(&t, &got);
    for (int frame = 0; frame < t.frames; frame++)
        ck_assert_msg(got.frames[frame].numbers->has_motion == moves_in(looped(frame)), "frame %d",
                      frame);
}
END_TEST

START_TEST(a_shaking_camera_moves_only_the_mask)
{
    trial t = trial_of(_i, (vf_size){ 70, 64 });
    t.shake = 5;
    expect_square(&t);
}
END_TEST

static void expect_same_motion(const trial *t)
{
    run(t, &got);
    for (int frame = 0; frame < FRAMES; frame++)
        ck_assert_msg(!memcmp((const char *)&got.frames[frame], (const char *)&want.frames[frame],
                              sizeof(frame_motion)),
                      "frame %d differs in batches of %d", frame, t->batch);
}

START_TEST(motion_is_the_same_whatever_the_batch_and_the_lag)
{
    const vf_size size = { 31, 40 };
    const trial baseline = trial_of(VF_ISA_BASELINE, size);
    run(&baseline, &want);
    ck_assert(want.frames[STOPS].numbers->has_motion);
    trial t = trial_of(_i, size);
    for (t.batch = 1; t.batch < 2 * FRAMES; t.batch += FRAMES)
        expect_same_motion(&t);
    *VF_SETTINGS_OF(&t.settings, flow) = (vf_flow_settings){ VF_ALGO_HS, .alpha = 0.1, 1, 1, 1 };
    vf_inputs_add(&t.inputs, &vf_field_outputs[VF_FORWARD], VF_ON_HOST);
    t.batch = 2;
    t.settings.step = 5;
    expect_same_motion(&t);
}
END_TEST

/* Their edges cut through cells, as do the frame's. */
START_TEST(regions_and_ignored_parts_count_by_the_pixel)
{
    static const vf_point path[] = { { 0, 0 }, { 255, 0 }, { 255, 51 }, { 0, 61 } };
    static const vf_point far[] = { { 131, 99 }, { 255, 99 }, { 255, 125 } };
    static const vf_point post[] = { { 51, 0 }, { 55, 0 }, { 55, 53 }, { 51, 53 } };
    trial t = trial_of(_i, (vf_size){ 255, 125 });
    VF_SETTINGS_OF(&t.settings, motion)->sensitivity = 0;
    t.settings.regions =
        (vf_polygons){ { { "path", path, 4 }, { "far", far, 3 }, { "hidden", post, 4 } }, REGIONS };
    t.settings.ignored = (vf_polygons){ { { NULL, post, 4 } }, 1 };
    run(&t, &got);
    ck_assert_int_eq(got.span, 2);
    expect_mask(&t, STOPS - 1);
    for (int area = 0; area <= REGIONS; area++) {
        expect_share(&t, STOPS - 1, area);
        for (int frame = 0; frame < FRAMES; frame++)
            ck_assert_msg(got.frames[frame].numbers[area].has_motion ==
                              (area < 2 && moves_in(frame)),
                          "area %d in frame %d", area, frame);
    }
}
END_TEST

START_TEST(frames_of_any_shape_can_be_still)
{
    static const vf_size sizes[] = { { 1, 1 }, { 1, 100 }, { 100, 2 }, { VF_MAX_SIDE, 1 } };
    for (int i = 0; i < COUNT(sizes); i++) {
        trial t = trial_of(_i, sizes[i]);
        t.frames = sizes[i].width == VF_MAX_SIDE ? 2 : 4;
        run(&t, &got);
        for (int frame = 0; frame < t.frames; frame++)
            ck_assert(!got.frames[frame].box_count && got.frames[frame].numbers->share == 0);
    }
}
END_TEST

static void expect_searches(const trial *t, bool ever)
{
    run(t, &got);
    for (int frame = 0; frame < FRAMES; frame++) {
        const bool searched = ever && moves_in(frame);
        ck_assert(got.searches[frame].skipped == !searched && !want.searches[frame].skipped);
        ck_assert_uint_gt(want.searches[frame].count, 0);
        ck_assert_uint_eq(got.searches[frame].count, searched ? want.searches[frame].count : 0);
        for (size_t i = 0; i < got.searches[frame].count; i++)
            ck_assert(same_detection(got.searches[frame].items[i], want.searches[frame].items[i]));
    }
}

START_TEST(only_frames_with_motion_are_searched_and_those_in_full)
{
    static const vf_point corner[] = { { 10, 48 }, { 40, 42 }, { 40, 48 } };
    float weights[4 * 4 * 4];
    for (int i = 0; i < COUNT(weights); i++)
        weights[i] = sinf((float)i);
    const vf_model model = {
        .hog = { { 32, 32 }, { 16, 16 }, { 16, 16 }, { 8, 8 }, 4, .sigma = 4, .clip = 0.2F },
        .object = { 0, 0, 32, 32 },
        .min_height = 32,
        .weights = weights
    };
    trial t = trial_of(_i, (vf_size){ 40, 48 });
    enable(&t.settings, &vf_detect_analysis);
    vf_detect_settings *detect = VF_SETTINGS_OF(&t.settings, detect);
    *detect = (vf_detect_settings){
        { .items = { model }, .count = 1 }, .threshold = -1000, .scale_step = 2, .nms = 1
    };
    run(&t, &want);
    detect->gate = &vf_motion_gate_output;
    expect_searches(&t, true);
    t.settings.regions = (vf_polygons){ { { "corner", corner, 3 } }, 1 };
    expect_searches(&t, false);
}
END_TEST

TEST_CASE(motion_job)
{
    ON_EVERY_BACKEND(tests, a_square_has_motion_while_it_moves_and_stays_in_the_mask_when_it_stops,
                     a_shaking_camera_moves_only_the_mask,
                     at_a_low_rate_its_own_edges_do_not_hide_a_small_square,
                     at_a_low_rate_a_busy_path_does_not_pass_for_a_tree,
                     motion_is_the_same_whatever_the_batch_and_the_lag,
                     regions_and_ignored_parts_count_by_the_pixel, frames_of_any_shape_can_be_still,
                     only_frames_with_motion_are_searched_and_those_in_full);
}
