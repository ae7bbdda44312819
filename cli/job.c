#include "cli/job.h"

#include <stdio.h>

#include "cli/report/console.h"
#include "cli/report/watcher.h"
#include "core/frame/areas.h"
#include "io/input/input.h"
#include "io/name.h"
#include "io/output/remainder.h"
#include "io/units.h"

/* A job under way, and what it has opened so far. */
typedef struct {
    const vf_command *command;
    const vf_config *config;
    const vf_job_order *order;
    const vf_listed_job *listed;
    vf_job_result *result;

    json_t *origin;
    vf_fingerprint fingerprint;
    vf_source *source;
    vf_geometry geometry;
    vf_backend *backend;
    vf_share share;
    json_t *described;
    vf_output_job output_job;
    vf_output *output;
    vf_remainder remainder;
} job_state;

static void warn(void *notices, const char *file, const char *message)
{
    vf_notices_add(notices, "%s: warning: %s", vf_input_label(file), message);
}

static vf_status open_input(job_state *job, vf_error *err)
{
    const vf_settings *settings = &job->config->settings;
    const vf_input_request request = {
        .names = job->listed->inputs,
        .count = job->listed->input_count,
        .title = job->listed->name,
        .selection = settings->selection,
        .range = settings->framing.input_range,
        .frame_each = vf_config_frames_are_independent(job->config) ? &settings->framing : NULL,
        .timeout = vf_config_timeout(job->config, job->listed->inputs[0]),
        .interrupt = job->command->interrupt,
        .admit = vf_claim_seats,
        .gate = job->order->claim,
        .warn = warn,
        .context = job->order->notices,
        .clips = job->config->output.formats[VF_TO_MOTION] & VF_MOTION_CLIPS,
        .clips_before = settings->motion.before,
        .clips_after = settings->motion.after,
    };
    job->fingerprint = vf_origin_fingerprint(job->listed);
    job->origin = vf_origin_describe(job->listed);
    if (!job->origin)
        return vf_fail_memory(err);
    VF_TRY(vf_input_open(&request, &job->source, err));
    return vf_geometry_of(&settings->framing, job->source->size, &job->geometry, err);
}

/* A region in which no change can ever be seen is a mistake, whatever is ignored. */
static vf_status check_regions(const job_state *job, vf_error *err)
{
    vf_settings watched = job->config->settings;
    if (!watched.diff.enabled && !watched.motion.enabled)
        return VF_OK;
    watched.ignored.count = 0;
    const vf_rect crop = job->geometry.crop;
    for (int i = 0; i < watched.regions.count; i++)
        if (vf_area_is_empty(1 + i, &watched, &job->geometry))
            return vf_fail(err, VF_ERR_INPUT,
                           "region '%s' lies outside the %dx%d %s, or has no area",
                           watched.regions.items[i].name, crop.width, crop.height,
                           watched.framing.crop.width ? "crop" : "frame");
    return VF_OK;
}

/* Their numbers are all 0, which would pass for stillness. */
static void warn_of_empty_areas(const job_state *job)
{
    const vf_settings *settings = &job->config->settings;
    const char *input = vf_input_label(job->listed->name);
    if (vf_area_is_empty(0, settings, &job->geometry))
        vf_notices_add(job->order->notices, "%s: warning: --ignore leaves no pixel to measure",
                       input);
    for (int i = 0; i < settings->regions.count; i++)
        if (vf_area_is_empty(1 + i, settings, &job->geometry))
            vf_notices_add(job->order->notices, "%s: warning: region '%s' has no pixel to measure",
                           input, settings->regions.items[i].name);
}

static vf_status open_backend(job_state *job, vf_error *err)
{
    vf_claim *claim = job->order->claim;
    const char *fallback;
    VF_TRY(vf_lanes_settle(claim->lanes, &fallback, err));
    VF_TRY(vf_claim_lane(claim, job->source->size, &job->backend, &job->share, err));
    job->result->backend = job->backend;
    if (fallback && !job->config->quiet)
        vf_notices_add(job->order->notices, VF_FALLBACK_FORMAT, fallback);
    return VF_OK;
}

static vf_status open_output(job_state *job, vf_error *err)
{
    job->described = vf_config_describe(job->config, job->geometry.size);
    if (!job->described)
        return vf_fail_memory(err);
    job->output_job = (vf_output_job){
        .listed = job->listed,
        .origin = job->origin,
        .fingerprint = job->fingerprint,
        .source = job->source,
        .size = job->geometry.size,
        .device = job->backend->kind,
        .settings = &job->config->settings,
        .output = &job->config->output,
        .described = job->described,
        .events = &job->result->finds.events,
        .warn = warn,
        .context = job->order->notices,
    };
    return vf_output_open(&job->output_job, job->command->records, &job->output, err);
}

static void announce(const job_state *job)
{
    const vf_size source = job->source->size, analysed = job->geometry.size;
    vf_notices_release(job->order->notices);
    vf_say("%s: %dx%d at %g frames a second, analysed at %dx%d on %s (%s) with %s",
           vf_input_label(job->listed->name), source.width, source.height, job->source->fps,
           analysed.width, analysed.height, job->backend->kind, job->backend->name,
           vf_count_text(vf_share_cpus(job->share, job->config->threads), "thread").text);
}

static vf_status run_pipeline(job_state *job, vf_error *err)
{
    vf_watcher watcher =
        vf_watcher_begin(job->config, job->source, job->order, &job->result->finds);
    vf_sink *sinks[VF_MAX_SINKS];
    int sink_count = vf_output_sinks(job->output, sinks);
    sinks[sink_count++] = &watcher.sink;

    job->remainder = vf_remainder_of(job->source, job->output, job->command->interrupt,
                                     &job->order->progress->passed);
    const vf_job work = {
        .settings = &job->config->settings,
        .geometry = job->geometry,
        .source = &job->remainder.source,
        .sinks = sinks,
        .sink_count = sink_count,
        .share = job->share,
        .interrupt = job->command->interrupt,
    };
    return vf_run(&work, job->backend, job->command->pool, &job->result->report, err);
}

static vf_status refuse_too_few(const vf_settings *settings, int64_t frames, const char *damage,
                                vf_error *err)
{
    return vf_fail(err, VF_ERR_INPUT, "%s needs at least %d frames, but got only %d%s%s",
                   settings->flow.enabled ? "flow" : "a difference", settings->step + 1,
                   (int)frames, damage ? ": " : "", damage ? damage : "");
}

static bool has_results(const job_state *job)
{
    const vf_job_report *report = &job->result->report;
    return job->remainder.passed > 0 ||
           (job->config->output.needs_pair ? report->pairs : report->frames) > 0;
}

/* Bad input is damage if anything came of it, and a failure if not. */
static vf_status judge_input(job_state *job, vf_status status, vf_error *err)
{
    const char *damage = vf_input_damage(job->source);
    if (status == VF_OK && !has_results(job))
        return refuse_too_few(&job->config->settings, job->result->report.frames, damage, err);

    if (status == VF_OK && damage)
        snprintf(err->message, sizeof err->message, "%s", damage);
    else if (status == VF_ERR_INPUT && has_results(job))
        warn(job->order->notices, job->listed->name, err->message);
    else
        return status;
    job->result->damaged = true;
    return VF_OK;
}

static vf_status attempt(job_state *job, vf_error *err)
{
    const vf_settings *settings = &job->config->settings;
    const int most_frames = settings->selection.frames;
    if (job->config->output.needs_pair && most_frames && most_frames <= settings->step)
        return refuse_too_few(settings, most_frames, NULL, err);

    if (job->listed->error)
        return vf_fail(err, VF_ERR_INPUT, "%s", job->listed->error);

    VF_TRY(open_input(job, err));
    VF_TRY(check_regions(job, err));
    warn_of_empty_areas(job);
    VF_TRY(open_backend(job, err));
    VF_TRY(open_output(job, err));
    if (job->config->verbose)
        announce(job);
    return judge_input(job, run_pipeline(job, err), err);
}

/* What looks like damage after a signal may be no more than a read that it cut short. */
static vf_job_status status_of(const job_state *job)
{
    const vf_job_result *result = job->result;
    if (result->damaged)
        return *job->command->interrupt ? VF_JOB_INTERRUPTED : VF_JOB_PARTIAL;
    if (result->status == VF_ERR_INTERRUPTED && has_results(job))
        return VF_JOB_INTERRUPTED;
    return result->status == VF_OK ? VF_JOB_OK : VF_JOB_FAILED;
}

static vf_status record_outcome(job_state *job, vf_error *err)
{
    const vf_job_status status = status_of(job);
    const vf_job_outcome outcome = {
        .status = status,
        .frames = job->remainder.passed + job->result->report.frames,
        .error = status == VF_JOB_OK ? NULL : job->result->err.message,
    };
    if (job->output)
        return vf_output_close(job->output, &outcome, job->result->written, err);
    return vf_records_fail(job->command->records, job->listed->name, outcome.error, err);
}

void vf_job_run(const vf_command *command, const vf_job_order *order, vf_job_result *result)
{
    *result = (vf_job_result){ 0 };
    if (command->finished[order->listed - command->listing->jobs]) {
        result->skipped = true;
        result->status = vf_records_skip(command->records, order->listed->name, &result->err);
        return;
    }
    job_state job = {
        .command = command,
        .config = command->config,
        .order = order,
        .listed = order->listed,
        .result = result,
    };
    result->status = attempt(&job, &result->err);

    vf_error err;
    const vf_status recorded = record_outcome(&job, &err);
    if (recorded != VF_OK && (result->status == VF_OK || err.lasting)) {
        result->status = recorded;
        result->err = err;
    }
    json_decref(job.described);
    json_decref(job.origin);
    vf_input_close(job.source);
}
