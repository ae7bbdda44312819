#include "test/stages/flow_job.h"

#include <string.h>

#include "core/graph/pipeline.h"
#include "test/support/settings.h"
#include "test/support/source.h"

typedef struct {
    test_source film;
    vf_status (*read_film)(vf_source *source, vf_frame *frame, vf_error *err);
    const oracle_image *frames;
} projector;

/* Paints over the film's frames. */
static vf_status project(vf_source *source, vf_frame *frame, vf_error *err)
{
    const projector *p = (projector *)source;
    const int number = p->film.read;
    const vf_status status = p->read_film(source, frame, err);
    uint8_t *pixel = frame->owner;
    if (pixel)
        EACH_PIXEL (source->size, x, y)
            *pixel++ = (uint8_t)AT(p->frames[number], x, y);
    return status;
}

typedef struct {
    vf_sink sink;
    vf_size size;
    job_fields fields;
} keeper;

static bool asks_for(job_manner how, int direction)
{
    return how.directions >> direction & 1;
}

static vf_status keep(vf_sink *sink, const vf_result *result, void *work, vf_error *err)
{
    (void)work;
    (void)err;
    keeper *kept = (keeper *)sink;
    for (int d = 0; result->has_pair && d < VF_DIRECTIONS; d++)
        if (vf_inputs_read(&sink->inputs, &vf_field_outputs[d]))
            kept->fields.at[result->index][d] =
                oracle_flow_from(vf_data_of(result, &vf_field_outputs[d]), kept->size);
    return VF_OK;
}

job_fields flow_of(const flow_job *job, job_manner how)
{
    const vf_size size = job->frames[0].size;
    vf_settings settings = new_settings();
    settings.step = 1;
    *VF_SETTINGS_OF(&settings, flow) = job->settings;
    keeper kept = { .sink.commit = keep, .size = size };
    for (int d = 0; d < VF_DIRECTIONS; d++)
        if (asks_for(how, d))
            vf_inputs_add(&kept.sink.inputs, &vf_field_outputs[d], VF_ON_HOST);
    projector p = { .frames = job->frames };
    test_source_init(&p.film, size, how.pairs + 1);
    p.read_film = p.film.source.read;
    p.film.source.read = project;
    vf_job run = { .settings = &settings,
                   .source = &p.film.source,
                   .sinks = (vf_sink *[]){ &kept.sink },
                   .sink_count = 1,
                   .share = { .host = 1, .device = 1 } };
    vf_error err;
    ck_assert_int_eq(vf_geometry_of(&settings.framing, size, &run.geometry, &err), VF_OK);

    const size_t usual = how.be->batch_pixels;
    how.be->batch_pixels = (size_t)how.batch * vf_area(size);
    vf_job_report report = { 0 };
    const vf_status status = vf_run(&run, how.be, how.pool, &report, &err);
    how.be->batch_pixels = usual;
    ck_assert_msg(status == VF_OK, "%s: %s", how.be->name, err.message);
    ck_assert_int_eq(report.pairs, how.pairs);
    ck_assert_int_eq(report.batch, how.batch);
    return kept.fields;
}

job_fields reference_flow_of(const flow_job *job, int pairs)
{
    job_manner how = { .pairs = pairs, .batch = JOB_PAIRS + 1, .directions = BOTH_WAYS };
    vf_error err;
    ck_assert_int_eq(vf_pool_open(1, &how.pool, &err), VF_OK);
    ck_assert_int_eq(vf_cpu_open(how.pool, VF_ISA_BASELINE, &how.be, &err), VF_OK);
    const job_fields fields = flow_of(job, how);
    how.be->ops->close(how.be);
    vf_pool_close(how.pool);
    return fields;
}

static bool same_bits(oracle_image a, oracle_image b)
{
    ck_assert(a.values && b.values);
    return memcmp((void *)a.values, (void *)b.values, vf_area(a.size) * sizeof *a.values) == 0;
}

bool same_field(oracle_flow a, oracle_flow b)
{
    return same_bits(a.u, b.u) && same_bits(a.v, b.v);
}

void expect_reference_bits(const flow_job *job, job_manner how)
{
    const vf_size size = job->frames[0].size;
    const job_fields got = flow_of(job, how), want = reference_flow_of(job, how.pairs);
    for (int pair = 0; pair < how.pairs; pair++)
        for (int d = 0; d < VF_DIRECTIONS; d++)
            ck_assert_msg(!asks_for(how, d) || same_field(got.at[pair][d], want.at[pair][d]),
                          "%s, %dx%d: pair %d differs in direction %d", how.be->name, size.width,
                          size.height, pair, d);
}
