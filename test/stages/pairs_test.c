/* Pairs that follow one another and last some time, against those of --step. */
#include <isa-l/crc.h>

#include "core/analyses/camera/camera.h"
#include "core/analyses/flow/flow.h"
#include "core/graph/pipeline.h"
#include "test/stages/backends.h"
#include "test/support/settings.h"
#include "test/support/source.h"

enum { FRAMES = 9 };
static const vf_size size = { 24, 16 };

typedef struct {
    vf_sink sink;
    int frames[FRAMES];
    uint32_t fields[FRAMES];
    double moved[FRAMES];
} keeper;

static vf_status keep(vf_sink *sink, const vf_result *result, void *work, vf_error *err)
{
    (void)work, (void)err;
    keeper *kept = (keeper *)sink;
    const vf_value field = vf_value_of(result, &vf_field_outputs[VF_FORWARD]);
    const vf_pair_motion *motion = vf_data_of(result, &vf_pair_motion_output);
    ck_assert(result->has_pair == !!field.data && result->has_pair == !!motion);
    if (!motion)
        return VF_OK;
    kept->frames[result->index] = result->pair_frames;
    kept->fields[result->index] = crc32_gzip_refl(0, field.data, field.bytes);
    kept->moved[result->index] = motion->sums.flow;
    return VF_OK;
}

static keeper run(vf_backend *be, int step, double frames_a_pair, int batch)
{
    test_source film;
    test_source_init(&film, size, FRAMES);
    vf_settings settings = new_settings();
    settings.step = step;
    settings.pair_seconds = frames_a_pair / film.source.fps;
    keeper kept = { .sink.commit = keep };
    vf_inputs_add(&kept.sink.inputs, &vf_field_outputs[VF_FORWARD], VF_ON_HOST);
    vf_inputs_add(&kept.sink.inputs, &vf_pair_motion_output, VF_ON_HOST);
    vf_job job = { .settings = &settings,
                   .source = &film.source,
                   .sinks = (vf_sink *[]){ &kept.sink },
                   .sink_count = 1,
                   .share = { .host = 1, .device = 1 } };
    vf_error err;
    ck_assert_int_eq(vf_geometry_of(&settings.framing, size, &job.geometry, &err), VF_OK);
    const size_t usual = be->batch_pixels;
    be->batch_pixels = (size_t)batch * vf_area(size);
    const vf_status status = vf_run(&job, be, test_pool(), &(vf_job_report){ 0 }, &err);
    be->batch_pixels = usual;
    ck_assert_msg(status == VF_OK, "%s: %s", be->name, err.message);
    return kept;
}

START_TEST(a_pair_ends_by_time_or_step_or_with_the_video)
{
    static const int want[FRAMES] = { 3, 0, 0, 3, 0, 0, 2, 0, 0 };
    vf_backend *be = test_backend(_i);
    const keeper by_step[] = { [2] = run(be, 2, 0, FRAMES), [3] = run(be, 3, 0, FRAMES) };
    const keeper runs[] = { run(be, 5, 2.5, 1), run(be, 5, 2.5, FRAMES), run(be, 3, 10, 2) };
    for (const keeper *got = runs; got < runs + COUNT(runs); got++)
        for (int i = 0; i < FRAMES; i++) {
            ck_assert_int_eq(got->frames[i], want[i]);
            ck_assert_uint_eq(got->fields[i], by_step[want[i]].fields[i]);
            ck_assert_double_eq(got->moved[i], by_step[want[i]].moved[i]);
        }
}
END_TEST

TEST_CASE(pairs)
{
    ON_EVERY_BACKEND(tests, a_pair_ends_by_time_or_step_or_with_the_video);
}
