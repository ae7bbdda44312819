#include "io/output/output.h"

#include <stdlib.h>

#include "io/output/folder/space.h"
#include "io/output/json.h"
#include "io/output/records/shared.h"
#include "io/output/sinks/chronicle.h"
#include "io/output/sinks/sinks.h"

struct vf_output {
    vf_sink record_sink; /* first, since its commit is given its address */
    vf_output_job job;
    vf_records *records;
    uint32_t csv_crc32;
    /* Of each destination. Those that name one directory have the same folder. */
    vf_outlet outlets[VF_DESTINATIONS];
    vf_file_sink files[VF_MAX_SINKS];
    int file_count;
    vf_chronicle *chronicle; /* with motion */
};

static vf_status commit_record(vf_sink *sink, const vf_result *result, void *work, vf_error *err)
{
    (void)work;
    vf_output *output = (vf_output *)sink;
    return vf_records_frame(output->records, &output->job, result, &output->csv_crc32, err);
}

unsigned vf_output_products(const vf_output_settings *output, const vf_settings *settings)
{
    const vf_choices choices = vf_choose_kinds(output);
    unsigned products = VF_PRODUCT_NUMBERS;
    for (int i = 0; i < choices.count; i++)
        products |= vf_choice_products(choices.items[i], output, settings);
    return products;
}

/* NULL if the destination has no folder, or has that of an earlier one. */
static vf_folder *own_folder(const vf_output *output, vf_destination to)
{
    for (vf_destination earlier = 0; earlier < to; earlier++)
        if (output->outlets[earlier].folder == output->outlets[to].folder)
            return NULL;
    return output->outlets[to].folder;
}

static vf_status open_folder(vf_output *output, vf_destination to, vf_error *err)
{
    const vf_output_job *job = &output->job;
    vf_folder **folder = &output->outlets[to].folder;
    const vf_path path = vf_path_in(job->output->to[to], job->listed->folder);
    for (vf_destination earlier = 0; earlier < to; earlier++) {
        vf_folder *other = output->outlets[earlier].folder;
        if (other && vf_same_file(vf_folder_directory(other)->path, path.text))
            *folder = other;
    }
    if (!*folder)
        VF_TRY(vf_folder_open(job, to, &output->records->inputs, folder, err));
    vf_folder_serve(*folder, to);
    return VF_OK;
}

static vf_status open_outlet(vf_output *output, vf_destination to, vf_error *err)
{
    vf_outlet *outlet = &output->outlets[to];
    const vf_route route = vf_route_of(output->job.output, to);
    outlet->records = output->records;
    if (route == VF_ROUTE_VIDEO)
        return vf_lone_open(&output->job, to, &output->records->inputs, &outlet->lone, err);
    return route == VF_ROUTE_FOLDERS ? open_folder(output, to, err) : VF_OK;
}

static vf_status check_folders(const vf_output *output, vf_error *err)
{
    vf_site sites[VF_DESTINATIONS] = { 0 };
    for (vf_destination to = 0; to < VF_DESTINATIONS; to++) {
        if (own_folder(output, to))
            VF_TRY(vf_folder_check(own_folder(output, to), &sites[to].freed, err));
        if (output->outlets[to].folder)
            sites[to].directory = vf_folder_directory(output->outlets[to].folder);
    }
    return vf_space_check(&output->job, sites, err);
}

static vf_status prepare(vf_output *output, vf_error *err)
{
    const vf_output_job *job = &output->job;
    for (vf_destination to = 0; to < VF_DESTINATIONS; to++)
        VF_TRY(open_outlet(output, to, err));
    const vf_choices choices = vf_choose_kinds(job->output);
    for (const vf_choice *c = choices.items; c < choices.items + choices.count; c++)
        if (vf_kind_shows_frames(c->kind))
            vf_file_sink_init(&output->files[output->file_count++], job, *c,
                              output->outlets[c->kind->to]);
    if (job->settings->motion.enabled) {
        output->chronicle = vf_chronicle_open(job, output->outlets[VF_TO_MOTION]);
        if (!output->chronicle)
            return vf_fail_memory(err);
    }
    VF_TRY(check_folders(output, err));
    return vf_records_start(output->records, job, err);
}

/* Outlets close from the last to the first, since one may lie in a directory that an earlier one
 * made, and would remove if it were empty. */
static vf_status close_outlet(vf_output *output, vf_destination to, const vf_job_outcome *outcome,
                              vf_written *written, vf_error *err)
{
    *written = (vf_written){ 0 };
    if (output->outlets[to].lone)
        return vf_lone_close(output->outlets[to].lone, outcome, written, err);
    vf_folder *folder = own_folder(output, to);
    return folder ? vf_folder_close(folder, outcome, written, err) : VF_OK;
}

vf_status vf_output_open(const vf_output_job *job, vf_records *records, vf_output **output,
                         vf_error *err)
{
    vf_output *o = calloc(1, sizeof *o);
    if (!o)
        return vf_fail_memory(err);
    o->record_sink.products = VF_PRODUCT_NUMBERS;
    o->record_sink.commit = commit_record;
    o->job = *job;
    o->records = records;
    const vf_status status = prepare(o, err);
    if (status == VF_OK) {
        *output = o;
        return VF_OK;
    }
    for (vf_destination to = VF_DESTINATIONS; to-- > 0;)
        close_outlet(o, to, NULL, &(vf_written){ 0 }, err);
    vf_chronicle_close(o->chronicle);
    free(o);
    return status;
}

int vf_output_sinks(vf_output *output, vf_sink **sinks)
{
    int count = 0;
    for (int i = 0; i < output->file_count; i++)
        if (!vf_file_sink_is_done(&output->files[i]))
            sinks[count++] = &output->files[i].sink;
    if (output->chronicle)
        sinks[count++] = vf_chronicle_sink(output->chronicle);
    /* Last, so that whoever reads a frame's record finds its files. */
    if (vf_records_wanted(output->records))
        sinks[count++] = &output->record_sink;
    return count;
}

bool vf_output_has_frame(const vf_output *output, int64_t number)
{
    const vf_settings *settings = output->job.settings;
    if (vf_records_wanted(output->records) || settings->detect.track || settings->motion.enabled)
        return false;
    for (int i = 0; i < output->file_count; i++)
        if (!vf_file_sink_has_frame(&output->files[i], number))
            return false;
    return true;
}

void vf_output_source_ends(vf_output *output, int64_t frames)
{
    vf_output_job *job = &output->job;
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

vf_status vf_output_close(vf_output *output, const vf_job_outcome *outcome,
                          vf_written written[VF_DESTINATIONS], vf_error *err)
{
    closing c = { .outcome = *outcome };
    if (output->job.output->csv && vf_job_is_finished(outcome->status))
        c.outcome.csv_crc32 = &output->csv_crc32;
    for (int i = 0; i < output->file_count; i++)
        note(&c, vf_file_sink_finish(&output->files[i], &c.latest));
    if (output->chronicle)
        note(&c, vf_chronicle_finish(output->chronicle, &c.latest));
    vf_chronicle_close(output->chronicle);
    for (vf_destination to = VF_DESTINATIONS; to-- > 0;)
        note(&c, close_outlet(output, to, &c.outcome, &written[to], &c.latest));
    note(&c, vf_records_end(output->records, output->job.listed->name, &c.outcome, &c.latest));
    free(output);
    if (c.status != VF_OK)
        *err = c.first;
    return c.status;
}
