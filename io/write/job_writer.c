#include "io/write/job_writer.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "core/analyses/events/events.h"
#include "core/analyses/shots/shots.h"
#include "core/analyses/track/track.h"
#include "io/store/json.h"
#include "io/write/events.h"
#include "io/write/sinks.h"
#include "io/write/space.h"

struct vf_job_writer {
    vf_sink count_sink, record_sink, summary_sink;
    vf_result summary; /* the numbers of the whole job */
    vf_write_job job;
    vf_records *records;
    uint32_t csv_crc32;
    vf_clipping clipping;
    /* Of each destination. Those that name one directory have the same folder. */
    vf_folder *folders[VF_MAX_ANALYSES];
    vf_file_sink files[VF_MAX_SINKS];
    int file_count;
    vf_event_writer *events;
    vf_counts counts; /* of a live source, so far */
};

static vf_job_plan *plan_of(const vf_job_writer *self)
{
    return &self->records->plans[self->job.listed - self->records->listing->jobs];
}

static vf_status store_counts(vf_sink *sink, const vf_result *result, vf_error *err)
{
    vf_job_writer *self = (vf_job_writer *)((char *)sink - offsetof(vf_job_writer, count_sink));
    vf_counts *counts = &self->counts;
    counts->events += (int64_t)vf_value_of(result, &vf_events_output).count;
    counts->rejected += (int64_t)vf_value_of(result, &vf_rejected_output).count;
    counts->shots += (int64_t)vf_value_of(result, &vf_shots_output).count;
    counts->tracks += (int64_t)vf_value_of(result, &vf_new_tracks_output).count;
    const bool has_frames = counts->runs > self->job.earlier.runs && !self->job.is_too_short;
    for (vf_destination to = 0; to < VF_MAX_ANALYSES && has_frames; to++)
        if (self->folders[to])
            VF_TRY(vf_folder_reserve_numbers(self->folders[to], *counts, err));
    return VF_OK;
}

static vf_status commit_counts(vf_sink *sink, const vf_result *result, void *work, vf_error *err)
{
    (void)work;
    vf_job_writer *self = (vf_job_writer *)((char *)sink - offsetof(vf_job_writer, count_sink));
    self->counts.frames = result->stamp.number + 1;
    self->counts.runs = self->job.earlier.runs + 1;
    return store_counts(sink, result, err);
}

static vf_status commit_record(vf_sink *sink, const vf_result *result, void *work, vf_error *err)
{
    (void)work;
    vf_job_writer *self = (vf_job_writer *)((char *)sink - offsetof(vf_job_writer, record_sink));
    return vf_records_frame(self->records, &self->job, result, &self->csv_crc32, err);
}

static vf_status ignore_frame(vf_sink *sink, const vf_result *result, void *work, vf_error *err)
{
    (void)sink, (void)result, (void)work, (void)err;
    return VF_OK;
}

static vf_status keep_summary(vf_sink *sink, const vf_result *last, vf_error *err)
{
    vf_job_writer *self = (vf_job_writer *)((char *)sink - offsetof(vf_job_writer, summary_sink));
    for (const vf_value *v = last->values; v < last->values + last->value_count; v++)
        if (vf_is_in_summary(v->output))
            VF_TRY(vf_result_add(&self->summary, v->output, v->data, v->count, err));
    return VF_OK;
}

vf_inputs vf_job_writer_inputs(const vf_settings *settings)
{
    const vf_file_specs wanted = vf_wanted_files(settings);
    vf_inputs inputs = { .count = 0 };
    vf_lines_connect(settings, &inputs);
    for (const vf_file_spec *const *spec = wanted.items; *spec; spec++)
        vf_spec_connect(*spec, &inputs);
    return inputs;
}

/* NULL if the destination has no folder, or has that of an earlier one. */
static vf_folder *own_folder(const vf_job_writer *self, vf_destination to)
{
    for (vf_destination earlier = 0; earlier < to; earlier++)
        if (self->folders[earlier] == self->folders[to])
            return NULL;
    return self->folders[to];
}

static vf_status check_video(const char *path, const vf_records *records, vf_error *err)
{
    const char *const tables[] = { records->json.rows.real_path, records->csv.rows.real_path,
                                   records->summary.rows.real_path };
    for (int i = 0; i < 3; i++)
        if (tables[i] && vf_same_file(path, tables[i]))
            return vf_fail(err, VF_ERR_USAGE, "%s: cannot hold both a video and records", path);
    return VF_OK;
}

static vf_status find_folder(vf_job_writer *self, vf_destination to,
                             const vf_store_request *request, vf_error *err)
{
    const vf_write_job *job = &self->job;
    const char *top = job->settings->analyses[to].destination;
    const vf_path path = vf_path_in(top, job->listed->folder);
    const bool is_file = vf_route_of(job->settings, to) == VF_ROUTE_VIDEO;
    if (is_file)
        VF_TRY(check_video(top, self->records, err));
    for (vf_destination earlier = 0; earlier < to && !is_file; earlier++) {
        vf_folder *other = self->folders[earlier];
        if (other && vf_same_file(vf_folder_directory(other)->path, path.text))
            self->folders[to] = other;
    }
    if (self->folders[to])
        return VF_OK;
    vf_location location;
    vf_location_init(&location, path.text, is_file);
    return vf_folder_open(&location, self->records->listing->is_batch ? strlen(top) : 0, job->input,
                          request, &self->folders[to], err);
}

static vf_status open_folder(vf_job_writer *self, vf_destination to, vf_error *err)
{
    vf_write_job *job = &self->job;
    const vf_route route = vf_route_of(job->settings, to);
    if (route != VF_ROUTE_FOLDERS && route != VF_ROUTE_VIDEO)
        return VF_OK;
    vf_store_request request = vf_records_request(self->records, to);
    request.settings.values = job->recorded;
    request.resume |= plan_of(self)->counts.runs > 0; /* --overwrite is for the first connection */
    request.resume &= !job->joined;
    VF_TRY(find_folder(self, to, &request, err));
    json_t *record = vf_records_completion(self->records, job);
    const vf_analysis *analysis = job->settings->analyses[to].analysis;
    if (analysis->describe_files) {
        json_t *about = analysis->describe_files(job->settings, job->source, job->size);
        record = vf_json_unless(json_object_set_new(record, analysis->name, about), record);
    }
    VF_TRY(vf_folder_add_output(self->folders[to], analysis->name, record, &request, err));
    job->earlier = vf_counts_max(job->earlier, vf_folder_counts(self->folders[to]));
    return VF_OK;
}

static vf_status check_folders(const vf_job_writer *self, vf_error *err)
{
    vf_output_space spaces[VF_MAX_ANALYSES] = { 0 };
    for (vf_destination to = 0; to < VF_MAX_ANALYSES; to++) {
        if (own_folder(self, to))
            VF_TRY(vf_folder_check(own_folder(self, to), vf_input_files_hold,
                                   &self->records->inputs, &spaces[to].freed, err));
        if (vf_route_of(self->job.settings, to) == VF_ROUTE_FOLDERS)
            spaces[to].directory = vf_folder_directory(self->folders[to]);
    }
    return vf_space_check(&self->job, spaces, err);
}

static vf_status add_files(vf_job_writer *self, vf_error *err)
{
    const vf_file_specs wanted = vf_wanted_files(self->job.settings);
    for (const vf_file_spec *const *spec = wanted.items; *spec; spec++) {
        const bool is_of_events = (*spec)->set->output->rate == VF_PER_EVENT;
        const vf_target target = { self->folders[(*spec)->to], self->records };
        VF_TRY(is_of_events ? vf_event_writer_add(self->events, *spec, target.folder, err)
                            : vf_file_sink_init(&self->files[self->file_count++], &self->job, *spec,
                                                target, err));
    }
    return VF_OK;
}

static vf_status prepare(vf_job_writer *self, vf_error *err)
{
    vf_write_job *job = &self->job;
    vf_records *records = self->records;
    job->clipping = &self->clipping;
    if (job->input->type == VF_INPUT_LIVE)
        job->earlier = plan_of(self)->counts;
    for (vf_destination to = 0; to < VF_MAX_ANALYSES; to++)
        VF_TRY(open_folder(self, to, err));
    self->counts = job->earlier;
    self->events = vf_event_writer_open(job, records);
    if (!self->events)
        return vf_fail_memory(err);
    VF_TRY(add_files(self, err));
    VF_TRY(check_folders(self, err));
    return job->joined ? VF_OK : vf_job_writer_start(self, err);
}

vf_status vf_job_writer_start(vf_job_writer *self, vf_error *err)
{
    return vf_records_start(self->records, &self->job, err);
}

vf_event_writer *vf_job_writer_events(const vf_job_writer *self)
{
    return self->events;
}

/* Folders close from the last to the first, since one may lie in a directory that an earlier one
 * made, and would remove if it were empty. */
static vf_status close_folder(vf_job_writer *self, vf_destination to, const vf_job_outcome *outcome,
                              vf_written *written, vf_error *err)
{
    *written = (vf_written){ 0 };
    vf_folder *folder = own_folder(self, to);
    return folder ? vf_folder_close(folder, outcome, written, err) : VF_OK;
}

vf_status vf_job_writer_open(const vf_write_job *job, vf_records *records, vf_job_writer **self,
                             vf_error *err)
{
    vf_job_writer *o = calloc(1, sizeof *o);
    if (!o)
        return vf_fail_memory(err);
    o->count_sink.commit = commit_counts;
    o->count_sink.finish = store_counts;
    vf_lines_connect(job->settings, &o->record_sink.inputs);
    o->record_sink.commit = commit_record;
    o->summary_sink = (vf_sink){ .commit = ignore_frame, .finish = keep_summary };
    o->job = *job;
    o->records = records;
    const vf_status status = prepare(o, err);
    if (status == VF_OK) {
        *self = o;
        return VF_OK;
    }
    vf_event_writer_close(o->events);
    for (vf_destination to = VF_MAX_ANALYSES; to-- > 0;)
        close_folder(o, to, NULL, &(vf_written){ 0 }, err);
    free(o);
    return status;
}

vf_counts vf_job_writer_earlier(const vf_job_writer *self)
{
    return self->job.earlier;
}

int vf_job_writer_sinks(vf_job_writer *self, vf_sink **sinks)
{
    int count = 0;
    /* First, so that no number is used before it is counted. */
    if (self->job.input->type == VF_INPUT_LIVE)
        sinks[count++] = &self->count_sink;
    /* Before the files, whose failure would lose the events that have just ended. */
    sinks[count++] = vf_event_writer_sink(self->events);
    for (int i = 0; i < self->file_count; i++)
        if (!vf_file_sink_is_done(&self->files[i]))
            sinks[count++] = &self->files[i].sink;
    if (self->job.output->summary)
        sinks[count++] = &self->summary_sink;
    /* Last, so that whoever reads a frame's record finds its files. */
    if (vf_records_wanted(self->records))
        sinks[count++] = &self->record_sink;
    return count;
}

bool vf_job_writer_has_frame(const vf_job_writer *self, int64_t number)
{
    const vf_settings *settings = self->job.settings;
    if (vf_records_wanted(self->records) || vf_runs_any(settings, vf_has_history))
        return false;
    for (int i = 0; i < self->file_count; i++)
        if (!vf_file_sink_has_frame(&self->files[i], number))
            return false;
    return true;
}

void vf_job_writer_source_ends(vf_job_writer *self, int64_t frames)
{
    vf_write_job *job = &self->job;
    if (job->output->needs_pair && frames <= job->settings->step)
        job->is_too_short = true;
}

/* Closing goes on after a failure, which the later steps record as the job's outcome. */
static void note(vf_failures *f, vf_job_outcome *outcome, vf_status status)
{
    vf_note(f, status);
    if (f->status != VF_OK && outcome->status != VF_JOB_FAILED)
        *outcome = (vf_job_outcome){ VF_JOB_FAILED, outcome->frames, .error = f->first->message };
}

static void warn_of_clipping(const vf_write_job *job)
{
    vf_error warning;
    if (job->warn && vf_clipping_warning(job->clipping, job->output->bound, &warning))
        job->warn(job->context, job->listed->name, warning.message);
}

static json_t *details_of(const vf_write_job *job)
{
    if (!job->joined)
        return json_pack("{sf}", "seconds", vf_as_written(job->source->covered_seconds));
    return json_pack("{sf so}", "seconds", vf_as_written(job->continuation->seconds), "joined",
                     vf_continuation_json(job->continuation, vf_event_areas(job->settings)));
}

vf_status vf_job_writer_close(vf_job_writer *self, const vf_job_outcome *outcome,
                              vf_written written[VF_MAX_ANALYSES], vf_error *err)
{
    vf_job_outcome end = *outcome;
    vf_failures f = { .first = err };
    warn_of_clipping(&self->job);
    plan_of(self)->counts = self->counts;
    json_t *details = end.details = details_of(&self->job);
    if (!details)
        note(&f, &end, vf_fail_memory(vf_next_error(&f)));
    if (self->job.output->csv && vf_job_is_finished(outcome->status))
        end.csv_crc32 = &self->csv_crc32;
    for (int i = 0; i < self->file_count; i++)
        note(&f, &end, vf_file_sink_finish(&self->files[i], vf_next_error(&f)));
    vf_event_writer_close(self->events);
    for (vf_destination to = VF_MAX_ANALYSES; to-- > 0;)
        note(&f, &end, close_folder(self, to, &end, &written[to], vf_next_error(&f)));
    note(&f, &end,
         vf_records_summary(self->records, self->job.listed, &self->job, &self->summary, &end,
                            vf_next_error(&f)));
    vf_result_free(&self->summary);
    json_decref(details);
    note(&f, &end, vf_records_end(self->records, self->job.listed->name, &end, vf_next_error(&f)));
    free(self);
    return f.status;
}
