#include "io/write/job_writer.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "io/write/events.h"
#include "io/write/sinks.h"
#include "io/write/space.h"
#include "io/write/writers.h"

struct vf_job_writer {
    vf_sink count_sink, record_sink;
    vf_write_job job;
    vf_records *records;
    uint32_t csv_crc32;
    vf_clipping clipping;
    /* Of each destination. Those that name one directory have the same folder. */
    vf_folder *folders[VF_DESTINATIONS];
    vf_file_sink files[VF_MAX_SINKS];
    int file_count;
    vf_event_writer *events; /* with motion */
};

static vf_status commit_counts(vf_sink *sink, const vf_result *result, void *work, vf_error *err)
{
    (void)work;
    const vf_job_writer *output =
        (vf_job_writer *)((char *)sink - offsetof(vf_job_writer, count_sink));
    vf_counts counts = output->job.earlier;
    counts.frames = result->stamp.number + 1;
    counts.runs++;
    for (size_t i = 0; i < result->detect.count; i++)
        counts.tracks = MAX(counts.tracks, result->detect.items[i].track);
    for (vf_destination to = 0; to < VF_DESTINATIONS && !output->job.is_futile; to++)
        if (output->folders[to])
            VF_TRY(vf_folder_reserve_numbers(output->folders[to], counts, err));
    return VF_OK;
}

static vf_status commit_record(vf_sink *sink, const vf_result *result, void *work, vf_error *err)
{
    (void)work;
    vf_job_writer *output = (vf_job_writer *)((char *)sink - offsetof(vf_job_writer, record_sink));
    return vf_records_frame(output->records, &output->job, result, &output->csv_crc32, err);
}

unsigned vf_output_products(const vf_write_settings *output, const vf_settings *settings)
{
    const vf_choices choices = vf_choose_kinds(output);
    unsigned products = VF_PRODUCT_NUMBERS;
    for (int i = 0; i < choices.count; i++)
        products |= vf_choice_products(choices.items[i], output, settings);
    return products;
}

/* NULL if the destination has no folder, or has that of an earlier one. */
static vf_folder *own_folder(const vf_job_writer *output, vf_destination to)
{
    for (vf_destination earlier = 0; earlier < to; earlier++)
        if (output->folders[earlier] == output->folders[to])
            return NULL;
    return output->folders[to];
}

static vf_status check_video(const char *path, const vf_records *records, vf_error *err)
{
    const char *const tables[] = { records->json.rows.real_path, records->csv.rows.real_path };
    for (int i = 0; i < 2; i++)
        if (tables[i] && vf_same_file(path, tables[i]))
            return vf_fail(err, VF_ERR_USAGE, "%s: cannot hold both a video and records", path);
    return VF_OK;
}

static vf_status find_folder(vf_job_writer *output, vf_destination to,
                             const vf_store_request *request, vf_error *err)
{
    const vf_write_job *job = &output->job;
    const char *top = job->output->to[to];
    const vf_path path = vf_path_in(top, job->listed->folder);
    const bool is_file = vf_route_of(job->output, to) == VF_ROUTE_VIDEO;
    if (is_file)
        VF_TRY(check_video(top, output->records, err));
    for (vf_destination earlier = 0; earlier < to && !is_file; earlier++) {
        vf_folder *other = output->folders[earlier];
        if (other && vf_same_file(vf_folder_directory(other)->path, path.text))
            output->folders[to] = other;
    }
    if (output->folders[to])
        return VF_OK;
    vf_location location;
    vf_location_init(&location, path.text, is_file);
    return vf_folder_open(&location, output->records->listing->is_batch ? strlen(top) : 0,
                          job->input, request, &output->folders[to], err);
}

static vf_status open_folder(vf_job_writer *output, vf_destination to, vf_error *err)
{
    vf_write_job *job = &output->job;
    const vf_route route = vf_route_of(job->output, to);
    if (route != VF_ROUTE_FOLDERS && route != VF_ROUTE_VIDEO)
        return VF_OK;
    vf_store_request request = vf_records_request(output->records, to);
    request.settings.values = job->described;
    VF_TRY(find_folder(output, to, &request, err));
    json_t *record = vf_records_completion(output->records, job);
    if (to == VF_TO_TENSOR)
        record =
            vf_json_unless(json_object_set_new(record, "tensor", vf_describe_tensor(job)), record);
    VF_TRY(
        vf_folder_add_output(output->folders[to], vf_destinations[to].name, record, &request, err));
    job->earlier = vf_counts_max(job->earlier, vf_folder_counts(output->folders[to]));
    return VF_OK;
}

static vf_status check_folders(const vf_job_writer *output, vf_error *err)
{
    vf_site sites[VF_DESTINATIONS] = { 0 };
    for (vf_destination to = 0; to < VF_DESTINATIONS; to++) {
        if (own_folder(output, to))
            VF_TRY(vf_folder_check(own_folder(output, to), vf_input_files_hold,
                                   &output->records->inputs, &sites[to].freed, err));
        if (vf_route_of(output->job.output, to) == VF_ROUTE_FOLDERS)
            sites[to].directory = vf_folder_directory(output->folders[to]);
    }
    return vf_space_check(&output->job, sites, err);
}

static vf_status prepare(vf_job_writer *output, vf_error *err)
{
    vf_write_job *job = &output->job;
    vf_records *records = output->records;
    job->clipping = &output->clipping;
    if (job->input->type == VF_INPUT_LIVE)
        job->earlier = records->plans[job->listed - records->listing->jobs].counts;
    for (vf_destination to = 0; to < VF_DESTINATIONS; to++)
        VF_TRY(open_folder(output, to, err));
    const vf_choices choices = vf_choose_kinds(job->output);
    for (const vf_choice *c = choices.items; c < choices.items + choices.count; c++)
        if (vf_kind_shows_frames(c->kind))
            VF_TRY(vf_file_sink_init(&output->files[output->file_count++], job, *c,
                                     (vf_target){ output->folders[c->kind->to], records }, err));
    if (job->settings->motion.enabled)
        VF_TRY(vf_event_writer_open(job, (vf_target){ output->folders[VF_TO_MOTION], records },
                                    &output->events, err));
    VF_TRY(check_folders(output, err));
    return vf_records_start(records, job, err);
}

/* Folders close from the last to the first, since one may lie in a directory that an earlier one
 * made, and would remove if it were empty. */
static vf_status close_folder(vf_job_writer *output, vf_destination to,
                              const vf_job_outcome *outcome, vf_written *written, vf_error *err)
{
    *written = (vf_written){ 0 };
    vf_folder *folder = own_folder(output, to);
    return folder ? vf_folder_close(folder, outcome, written, err) : VF_OK;
}

vf_status vf_job_writer_open(const vf_write_job *job, vf_records *records, vf_job_writer **output,
                             vf_error *err)
{
    vf_job_writer *o = calloc(1, sizeof *o);
    if (!o)
        return vf_fail_memory(err);
    o->count_sink.commit = commit_counts;
    o->record_sink.products = VF_PRODUCT_NUMBERS;
    o->record_sink.commit = commit_record;
    o->job = *job;
    o->records = records;
    const vf_status status = prepare(o, err);
    if (status == VF_OK) {
        *output = o;
        return VF_OK;
    }
    vf_event_writer_close(o->events);
    for (vf_destination to = VF_DESTINATIONS; to-- > 0;)
        close_folder(o, to, NULL, &(vf_written){ 0 }, err);
    free(o);
    return status;
}

vf_counts vf_job_writer_earlier(const vf_job_writer *output)
{
    return output->job.earlier;
}

int vf_job_writer_sinks(vf_job_writer *output, vf_sink **sinks)
{
    int count = 0;
    /* First, so that no number is used before it is counted. */
    if (output->job.input->type == VF_INPUT_LIVE)
        sinks[count++] = &output->count_sink;
    for (int i = 0; i < output->file_count; i++)
        if (!vf_file_sink_is_done(&output->files[i]))
            sinks[count++] = &output->files[i].sink;
    if (output->events)
        sinks[count++] = vf_event_writer_sink(output->events);
    /* Last, so that whoever reads a frame's record finds its files. */
    if (vf_records_wanted(output->records))
        sinks[count++] = &output->record_sink;
    return count;
}

bool vf_job_writer_has_frame(const vf_job_writer *output, int64_t number)
{
    const vf_settings *settings = output->job.settings;
    if (vf_records_wanted(output->records) || settings->detect.track || settings->motion.enabled)
        return false;
    for (int i = 0; i < output->file_count; i++)
        if (!vf_file_sink_has_frame(&output->files[i], number))
            return false;
    return true;
}

void vf_job_writer_source_ends(vf_job_writer *output, int64_t frames)
{
    vf_write_job *job = &output->job;
    if (job->output->needs_pair && frames <= job->settings->step)
        job->is_futile = true;
}

/* Closing goes on after a failure. The first is kept, and the steps after it record it. */
typedef struct {
    vf_job_outcome outcome;
    vf_status status;
    vf_error first, latest;
} closing;

static void note(closing *c, vf_status status)
{
    if (status == VF_OK || c->status != VF_OK)
        return;
    c->status = status;
    c->first = c->latest;
    if (c->outcome.status != VF_JOB_FAILED)
        c->outcome = (vf_job_outcome){ VF_JOB_FAILED, c->outcome.frames, c->first.message, NULL };
}

static void warn_of_clipping(const vf_write_job *job)
{
    vf_error warning;
    if (job->warn && vf_clipping_warning(job->clipping, job->output->bound, &warning))
        job->warn(job->context, job->listed->name, warning.message);
}

vf_status vf_job_writer_close(vf_job_writer *output, const vf_job_outcome *outcome,
                              vf_written written[VF_DESTINATIONS], vf_error *err)
{
    closing c = { .outcome = *outcome };
    warn_of_clipping(&output->job);
    if (output->job.output->csv && vf_job_is_finished(outcome->status))
        c.outcome.csv_crc32 = &output->csv_crc32;
    for (int i = 0; i < output->file_count; i++)
        note(&c, vf_file_sink_finish(&output->files[i], &c.latest));
    if (output->events)
        note(&c, vf_event_writer_finish(output->events, &c.latest));
    vf_event_writer_close(output->events);
    for (vf_destination to = VF_DESTINATIONS; to-- > 0;)
        note(&c, close_folder(output, to, &c.outcome, &written[to], &c.latest));
    note(&c, vf_records_end(output->records, output->job.listed->name, &c.outcome, &c.latest));
    free(output);
    if (c.status != VF_OK)
        *err = c.first;
    return c.status;
}
