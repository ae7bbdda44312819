#include "test/unit/write/rig.h"

#include <check.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "core/analyses/transitions/transitions.h"
#include "io/write/files.h"
#include "test/support/settings.h"
#include "test/unit/support/values.h"

void *rig_alloc(size_t size)
{
    return keep(calloc(1, size));
}

void rig_enter(void)
{
    enter_scratch();
    write_text("in.mp4", "video");
}

static void on_png_complaint(png_structp png, png_const_charp message)
{
    (void)png;
    ck_abort_msg("libpng: %s", message);
}

uint8_t *rig_read_png(const char *path, vf_size size, int channels, int depth)
{
    FILE *file = fopen(path, "r");
    ck_assert_msg(file, "%s is missing", path);
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, on_png_complaint, on_png_complaint);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_read_png(png, info, PNG_TRANSFORM_IDENTITY, NULL);
    ck_assert_int_eq(png_get_image_width(png, info), size.width);
    ck_assert_int_eq(png_get_image_height(png, info), size.height);
    ck_assert_int_eq(png_get_channels(png, info), channels);
    ck_assert_int_eq(png_get_bit_depth(png, info), depth);
    const size_t pitch = png_get_rowbytes(png, info);
    uint8_t *pixels = rig_alloc(pitch * (size_t)size.height);
    for (int y = 0; y < size.height; y++)
        memcpy(pixels + (size_t)y * pitch, png_get_rows(png, info)[y], pitch);
    png_destroy_read_struct(&png, &info, NULL);
    fclose(file);
    return pixels;
}

vf_analysis_settings *rig_flow(rig *r)
{
    return vf_analysis_in(&r->settings, &vf_flow_analysis);
}

vf_destination rig_destination(rig *r)
{
    return (vf_destination)(rig_flow(r) - r->settings.analyses);
}

void rig_set_formats(rig *r, const char *list)
{
    rig_flow(r)->format_names = vf_format_names(rig_destination(r));
    rig_flow(r)->formats = vf_formats_called(rig_destination(r), list);
}

rig rig_job(void)
{
    rig r = {
        .input = "in.mp4",
        .device = "cpu",
        .settings = new_settings(),
        .source = { .fps = 10, .selected_fps = 10 },
        .wanted = { .needs_pair = true, .bound = 20 },
    };
    r.settings.selection.every = r.settings.step = 1;
    enable(&r.settings, &vf_flow_analysis);
    rig_flow(&r)->destination = "out";
    rig_set_formats(&r, "flo");
    return r;
}

float rig_value(int64_t index, vf_direction direction, int i)
{
    return (float)(index % 100 + 50 * (int)direction + i);
}

static void offer(vf_result *result, const vf_inputs *inputs, const vf_output *output,
                  const void *data, size_t count)
{
    if (vf_inputs_read(inputs, output))
        set_value(result, output, data, count);
}

/* It holds only the outputs that are asked for, so a sink that reads another finds nothing. */
static vf_result *make_result(const rig *r, int64_t index, bool has_pair)
{
    static const vf_flow_numbers areas[] = { { -0.25, -1e-9, 1.0 / 3, 7.9, 6.5 },
                                             { 1, 2, 3, 4, 3.5 } };
    static const bool cut = false;
    vf_inputs inputs = { .count = 0 };
    for (int s = 0; has_pair && s < r->sink_count; s++)
        vf_inputs_merge(&inputs, &r->sinks[s]->inputs);

    vf_result *result = rig_alloc(sizeof *result);
    const int64_t number = r->first_number + index * r->settings.selection.every;
    *result = (vf_result){
        .stamp = { .input = r->input, .number = number, .time = (double)number / r->source.fps },
        .geometry.size = { RIG_WIDTH, RIG_HEIGHT },
        .index = index,
        .has_pair = has_pair
    };
    for (vf_direction d = VF_FORWARD; d < VF_DIRECTIONS; d++) {
        float *field = rig_alloc(sizeof *field * RIG_PIXELS * 3);
        uint8_t *levels = rig_alloc((size_t)RIG_PIXELS * 3);
        for (int i = 0; i < RIG_PIXELS * 3; i++) {
            field[i] = rig_value(index, d, i);
            levels[i] = (uint8_t)field[i];
        }
        offer(result, &inputs, &vf_field_outputs[d], field, 1);
        offer(result, &inputs, &vf_colour_outputs[d], levels, 1);
        if (d == VF_FORWARD)
            offer(result, &inputs, &vf_occlusion_output, levels, 1);
    }
    offer(result, &inputs, &vf_flow_numbers_output, areas, r->settings.regions.count ? 2 : 1);
    offer(result, &inputs, &vf_pair_seconds_output, &result->pair_seconds, 1);
    offer(result, &inputs, &vf_cut_output, &cut, 1);
    return result;
}

static void release(rig *r)
{
    json_decref(r->recorded.values);
    json_decref(r->recorded.given);
    vf_identity_free(&r->identity);
}

vf_status rig_open(rig *r)
{
    r->frames = 0;
    r->listed = (vf_listed_job){ r->input, &r->input, 1, .folder = "" };
    r->listing = (vf_listing){ .jobs = &r->listed, .count = 1 };
    json_t *keys = json_pack("[s]", "algo");
    r->recorded =
        (vf_recorded_settings){ json_pack("{ss}", "algo", "dis"), keys, .of_records = keys };
    r->recorded.of_destination[rig_destination(r)] = keys;
    ck_assert_int_eq(vf_identity_read(&r->identity, r->input, &r->input, 1, &r->err), VF_OK);
    vf_status status = vf_records_open(&r->settings, &r->wanted, &r->recorded, &r->listing, NULL,
                                       &r->records, &r->err);
    if (status != VF_OK) {
        release(r);
        return status;
    }
    const vf_write_job job = { .listed = &r->listed,
                               .input = &r->identity,
                               .source = &r->source,
                               .size = { RIG_WIDTH, RIG_HEIGHT },
                               .device = r->device,
                               .settings = &r->settings,
                               .output = &r->wanted,
                               .recorded = r->recorded.values };
    ck_assert_int_eq(vf_plan_jobs(r->records, &r->err), VF_OK);
    status = vf_job_writer_open(&job, r->records, &r->output, &r->err);
    if (status == VF_OK) {
        r->sink_count = vf_job_writer_sinks(r->output, r->sinks);
        return VF_OK;
    }
    vf_error err;
    const vf_job_outcome failure = { .status = VF_JOB_FAILED, .error = r->err.message };
    ck_assert_int_eq(vf_records_end(r->records, r->input, &failure, &err), VF_OK);
    ck_assert_int_eq(vf_records_close(r->records, true, &err), VF_OK);
    release(r);
    return status;
}

static vf_status feed(rig *r, int encoded, int committed, bool has_pair)
{
    struct {
        vf_result *result;
        void *work[VF_MAX_SINKS];
    } *frames = rig_alloc(sizeof *frames * (size_t)encoded);
    vf_status status = VF_OK;
    for (int i = encoded - 1; i >= 0; i--) {
        frames[i].result = make_result(r, r->frames + i, has_pair);
        for (int s = 0; s < r->sink_count && status == VF_OK; s++)
            if (r->sinks[s]->encode)
                status =
                    r->sinks[s]->encode(r->sinks[s], frames[i].result, &frames[i].work[s], &r->err);
    }
    for (int i = 0; i < encoded; i++) {
        for (int s = 0; s < r->sink_count; s++) {
            vf_sink *sink = r->sinks[s];
            if (status == VF_OK && i < committed)
                status = sink->commit(sink, frames[i].result, frames[i].work[s], &r->err);
            else if (frames[i].work[s])
                sink->discard(sink, frames[i].work[s]);
        }
        r->frames += status == VF_OK && i < committed;
    }
    return status;
}

vf_status rig_feed(rig *r, int encoded, int committed)
{
    return feed(r, encoded, committed, true);
}

vf_status rig_close(rig *r, vf_job_status status)
{
    const vf_job_outcome outcome = { status, r->frames,
                                     .error = status == VF_JOB_OK ? NULL : "why" };
    vf_written written[VF_MAX_ANALYSES];
    const vf_status closed = vf_job_writer_close(r->output, &outcome, written, &r->err);
    r->written = written[rig_destination(r)];
    ck_assert_int_eq(vf_records_close(r->records, true, &r->err), VF_OK);
    release(r);
    return closed;
}

vf_status rig_run(rig *r, int pairs)
{
    VF_TRY(rig_open(r));
    vf_status status = feed(r, pairs, pairs, true);
    if (status == VF_OK)
        status = feed(r, 1, 1, false);
    const vf_status closed = rig_close(r, status == VF_OK && pairs > 0 ? VF_JOB_OK : VF_JOB_FAILED);
    return status != VF_OK ? status : closed;
}
