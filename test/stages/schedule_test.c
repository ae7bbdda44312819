/* Whole jobs, from a film in memory to results in memory. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/analyses/camera/camera.h"
#include "core/analyses/flow/flow.h"
#include "core/analyses/transitions/transitions.h"
#include "core/graph/pipeline.h"
#include "test/oracle/areas.h"
#include "test/oracle/field.h"
#include "test/oracle/film.h"
#include "test/oracle/hs.h"
#include "test/stages/backends.h"
#include "test/support/settings.h"

/* How far a field from a GPU may lie from the CPU's, in pixels. The documentation states these. */
static const double gpu_median_tolerance = 1e-4, gpu_mean_tolerance = 1e-3;

static const vf_flow_settings horn_schunck = {
    .algo = VF_ALGO_HS, .alpha = 0.02, .levels = 3, .warps = 2, .iterations = 19
};

/* Each preset of DIS, and then Horn-Schunck. */
enum { ALGORITHMS = VF_PRESET_BEST + 2 };

static vf_flow_settings algorithm(int index)
{
    const vf_flow_settings dis = { .algo = VF_ALGO_DIS, .preset = (vf_flow_preset)index };
    return index <= VF_PRESET_BEST ? dis : horn_schunck;
}

enum { MAX_PAIRS = 5, MAX_PIXELS = 140 * 134, COLOUR_SCALE = 3 };

typedef struct {
    float field[VF_DIRECTIONS][2 * MAX_PIXELS];
    uint8_t colour[VF_DIRECTIONS][3 * MAX_PIXELS], occlusion[MAX_PIXELS];
    vf_flow_numbers numbers[2]; /* of the whole frame and of the region */
    vf_camera_numbers camera;
    vf_motion_sums sums;
    bool cut;
} kept_pair;

typedef struct {
    vf_sink sink;
    vf_geometry geometry;
    vf_job_report report;
    kept_pair pairs[MAX_PAIRS];
} recording;

typedef struct {
    vf_settings settings;
    vf_size size;
    int frames;
} script;

static vf_status keep(vf_sink *sink, const vf_result *result, void *work, vf_error *err)
{
    (void)work;
    (void)err;
    if (!result->has_pair)
        return VF_OK;
    recording *made = (recording *)sink;
    const size_t pixels = vf_area(made->geometry.size);
    kept_pair *pair = &made->pairs[result->index];
    for (int d = 0; d < VF_DIRECTIONS; d++) {
        memcpy(pair->field[d], vf_data_of(result, &vf_field_outputs[d]),
               pixels * 2 * sizeof(float));
        memcpy(pair->colour[d], vf_data_of(result, &vf_colour_outputs[d]), pixels * 3);
    }
    memcpy(pair->occlusion, vf_data_of(result, &vf_occlusion_output), pixels);
    memcpy(pair->numbers, vf_data_of(result, &vf_flow_numbers_output), sizeof pair->numbers);
    const vf_pair_motion *motion = vf_data_of(result, &vf_pair_motion_output);
    pair->camera = motion->camera;
    pair->sums = motion->sums;
    pair->cut = *(const bool *)vf_data_of(result, &vf_cut_output);
    return VF_OK;
}

static script script_of(vf_flow_settings flow, vf_size size, int frames, int step)
{
    static const vf_point region[] = { { 3.2, 2.1 }, { 60.3, 9.4 }, { 17.6, 48.7 } };
    static const vf_point ignored[] = { { 10.1, -5 }, { 24.2, 20.3 }, { 5.3, 24.9 } };
    script s = { new_settings(), size, frames };
    s.settings.step = step;
    s.settings.regions = (vf_polygons){ { { "region", region, COUNT(region) } }, 1 };
    s.settings.ignored = (vf_polygons){ { { "ignored", ignored, COUNT(ignored) } }, 1 };
    flow.max_flow = COLOUR_SCALE;
    *VF_SETTINGS_OF(&s.settings, flow) = flow;
    return s;
}

/* The caller frees the recording. */
static recording *record(const script *s, vf_backend *be, vf_pool *pool)
{
    recording *made = calloc(1, sizeof *made);
    made->sink.commit = keep;
    const vf_output *const outputs[] = { &vf_field_outputs[VF_FORWARD],
                                         &vf_field_outputs[VF_BACKWARD],
                                         &vf_colour_outputs[VF_FORWARD],
                                         &vf_colour_outputs[VF_BACKWARD],
                                         &vf_occlusion_output,
                                         &vf_flow_numbers_output,
                                         &vf_cut_output,
                                         &vf_pair_motion_output,
                                         NULL };
    for (int i = 0; outputs[i]; i++)
        vf_inputs_add(&made->sink.inputs, outputs[i], VF_ON_HOST);
    vf_error err;
    ck_assert_int_eq(vf_geometry_of(&s->settings.framing, s->size, &made->geometry, &err), VF_OK);
    ck_assert_uint_le(vf_area(made->geometry.size), MAX_PIXELS);
    ck_assert_int_le(s->frames - s->settings.step, MAX_PAIRS);

    test_source film;
    test_source_init(&film, s->size, s->frames);
    const vf_job job = { .share = { .host = 1, .device = 1 },
                         .settings = &s->settings,
                         .geometry = made->geometry,
                         .source = &film.source,
                         .sinks = (vf_sink *[]){ &made->sink },
                         .sink_count = 1 };
    if (vf_run(&job, be, pool, &made->report, &err) != VF_OK)
        ck_abort_msg("%s: %s", be->name, err.message);
    ck_assert_int_eq(made->report.pairs, s->frames - s->settings.step);
    return made;
}

static oracle_flow field_of(const recording *made, int pair, int direction)
{
    return oracle_flow_from(made->pairs[pair].field[direction], made->geometry.size);
}

START_TEST(horn_schunck_matches_the_oracle)
{
    const script s = script_of(horn_schunck, (vf_size){ 75, 53 }, 3, 1);
    recording *made = record(&s, test_backend(_i), test_pool());
    for (int pair = 0; pair < made->report.pairs; pair++)
        for (int d = 0; d < VF_DIRECTIONS; d++) {
            const oracle_flow want =
                oracle_horn_schunck(oracle_film_frame(s.size, pair + d),
                                    oracle_film_frame(s.size, pair + 1 - d), &horn_schunck);
            ck_assert_double_lt(oracle_largest(oracle_distances(field_of(made, pair, d), want)),
                                1e-4);
        }
    free(made);
    oracle_free_images();
}
END_TEST

static void expect_colours(const uint8_t *colour, oracle_flow flow)
{
    int wrong = 0;
    EACH_PIXEL (flow.u.size, x, y)
        for (int c = 0; c < 3; c++) {
            const double want = oracle_colour(AT(flow.u, x, y), AT(flow.v, x, y), COLOUR_SCALE, c);
            wrong += !(fabs(*colour++ + 0.5 - want) <= ORACLE_COLOUR_TOLERANCE);
        }
    ck_assert_int_eq(wrong, 0);
}

static void expect_occlusion(const uint8_t *occlusion, oracle_image margin)
{
    int wrong = 0;
    EACH_PIXEL (margin.size, x, y) {
        const uint8_t want = AT(margin, x, y) > 0 ? 255 : 0;
        wrong += *occlusion++ != want && fabs(AT(margin, x, y)) > 1e-3;
    }
    ck_assert_int_eq(wrong, 0);
}

static void expect_numbers(vf_flow_numbers got, oracle_flow flow, const script *s,
                           const vf_geometry *geometry, int area)
{
    vf_flow_numbers sums = { 0 };
    int pixels = 0;
    EACH_PIXEL (geometry->size, x, y) {
        if (!oracle_in_area(&s->settings, geometry, area, x, y))
            continue;
        const double u = AT(flow.u, x, y), v = AT(flow.v, x, y), length = hypot(u, v);
        sums = (vf_flow_numbers){ sums.mean_u + u, sums.mean_v + v, sums.mean + length,
                                  fmax(sums.max, length), 0 };
        pixels++;
    }
    ck_assert_double_eq_tol(got.mean_u, sums.mean_u / pixels, 1e-5);
    ck_assert_double_eq_tol(got.mean_v, sums.mean_v / pixels, 1e-5);
    ck_assert_double_eq_tol(got.mean, sums.mean / pixels, 1e-5);
    ck_assert_double_eq_tol(got.max, sums.max, 1e-5);
}

START_TEST(outputs_follow_from_the_fields)
{
    script s = script_of(horn_schunck, (vf_size){ 90, 70 }, 3, 1);
    s.settings.framing = (vf_framing){ .crop = { 5, 2, 80, 66 }, .size = { 51, 45 } };
    recording *made = record(&s, test_backend(_i), test_pool());
    for (int i = 0; i < made->report.pairs; i++) {
        const kept_pair *pair = &made->pairs[i];
        const oracle_flow forward = field_of(made, i, VF_FORWARD);
        const oracle_flow backward = field_of(made, i, VF_BACKWARD);
        expect_colours(pair->colour[VF_FORWARD], forward);
        expect_colours(pair->colour[VF_BACKWARD], backward);
        expect_occlusion(pair->occlusion, oracle_occlusion(forward, backward));
        for (int area = 0; area < COUNT(pair->numbers); area++)
            expect_numbers(pair->numbers[area], forward, &s, &made->geometry, area);
        ck_assert(!pair->cut);
    }
    free(made);
    oracle_free_images();
}
END_TEST

static bool same_bits(const recording *a, const recording *b)
{
    return memcmp((const void *)a->pairs, (const void *)b->pairs, sizeof a->pairs) == 0;
}

static void expect_within_gpu_tolerance(const recording *got, const recording *want)
{
    for (int pair = 0; pair < want->report.pairs; pair++)
        for (int d = 0; d < VF_DIRECTIONS; d++) {
            const oracle_image distances =
                oracle_distances(field_of(got, pair, d), field_of(want, pair, d));
            ck_assert_double_gt(oracle_share_within(distances, gpu_median_tolerance), 0.5);
            ck_assert_double_le(oracle_mean(distances), gpu_mean_tolerance);
        }
    oracle_free_images();
}

static recording *record_on_baseline(const script *s, int threads)
{
    vf_pool *pool;
    vf_backend *be;
    vf_error err;
    ck_assert_int_eq(vf_pool_open(threads, &pool, &err), VF_OK);
    ck_assert_int_eq(vf_cpu_open(pool, VF_ISA_BASELINE, &be, &err), VF_OK);
    recording *made = record(s, be, pool);
    be->ops->close(be);
    vf_pool_close(pool);
    return made;
}

START_TEST(agrees_with_the_baseline_on_any_threads)
{
    static const int thread_counts[] = { 1, 7, 2 }; /* none is that of test_pool() */
    const int threads = thread_counts[_i % COUNT(thread_counts)];
    vf_backend *be = test_backend(_i);
    for (int a = 0; a < ALGORITHMS; a++) {
        const script s = script_of(algorithm(a), (vf_size){ 140, 134 }, 2, 1);
        recording *got = record(&s, be, test_pool());
        recording *want = record_on_baseline(&s, threads);
        if (strcmp(be->type, "cpu") == 0)
            ck_assert_msg(same_bits(got, want), "%s, algorithm %d: not as on %d threads", be->name,
                          a, threads);
        else
            expect_within_gpu_tolerance(got, want);
        free(want);
        free(got);
    }
}
END_TEST

static recording *record_in_batches(const script *s, vf_backend *be, int batch)
{
    const size_t usual = be->batch_pixels;
    be->batch_pixels = (size_t)batch * vf_area(s->size);
    recording *made = record(s, be, test_pool());
    be->batch_pixels = usual;
    ck_assert_int_eq(made->report.batch, batch);
    return made;
}

/* Small batches are played back from a recorded schedule, and the largest is never full. */
START_TEST(batch_size_changes_nothing)
{
    vf_backend *be = test_backend(_i);
    for (int a = 0; a < ALGORITHMS; a++) {
        const script s = script_of(algorithm(a), (vf_size){ 45, 34 }, MAX_PAIRS + 2, 2);
        recording *want = record_in_batches(&s, be, 16);
        for (int batch = 1; batch <= 2; batch++) {
            recording *got = record_in_batches(&s, be, batch);
            ck_assert_msg(same_bits(got, want), "%s, algorithm %d: batches of %d differ", be->name,
                          a, batch);
            free(got);
        }
        free(want);
    }
}
END_TEST

TEST_CASE(schedule)
{
    ON_EVERY_BACKEND(tests, horn_schunck_matches_the_oracle, outputs_follow_from_the_fields,
                     agrees_with_the_baseline_on_any_threads, batch_size_changes_nothing);
}
