#include "cli/vflow/report/totals.h"

#include <string.h>
#include <sys/param.h>

static void note_failure(vf_run_totals *tally, const vf_listed_job *job)
{
    for (int i = 0; job && i < VF_NAMED_FAILURES; i++) {
        const vf_listed_job *other = tally->failures[i];
        if (!other || job < other) {
            tally->failures[i] = job;
            job = other;
        }
    }
}

static void add_report(vf_job_report *sum, const vf_job_report *report)
{
    sum->frames += report->frames;
    sum->pairs += report->pairs;
    sum->seconds += report->seconds;
    for (vf_step step = VF_STEP_READ; step < VF_STEPS; step++)
        sum->busy[step] += report->busy[step];
    sum->batch = MAX(sum->batch, report->batch);
    sum->device_bytes = MAX(sum->device_bytes, report->device_bytes);
    sum->host_bytes = MAX(sum->host_bytes, report->host_bytes);
}

void vf_run_totals_add(vf_run_totals *tally, const vf_listed_job *job, vf_job_end fate,
                       const vf_job_result *result)
{
    tally->fates[fate]++;
    if (fate == VF_ENDED_FAILED)
        note_failure(tally, job);
    if (fate == VF_ENDED_SKIPPED)
        return;
    add_report(&tally->report, &result->report);
    tally->decoding.by_nvdec += result->decoding.by_nvdec;
    tally->decoding.in_parallel += result->decoding.in_parallel;
    for (vf_destination to = 0; to < VF_DESTINATIONS; to++) {
        tally->written[to].files += result->written[to].files;
        tally->written[to].bytes += result->written[to].bytes;
    }
    tally->finds.detections += result->finds.detections;
    tally->finds.tracks += result->finds.tracks;
    tally->finds.events += result->finds.events;
    tally->finds.rejected += result->finds.rejected;
    if (result->backend) {
        tally->device_kind = result->backend->kind;
        memcpy(tally->device_name, result->backend->name, sizeof tally->device_name);
    }
}

void vf_run_totals_abort(vf_run_totals *tally, const char *input, vf_status status,
                         const vf_error *err)
{
    if (status == VF_OK || tally->status != VF_OK)
        return;
    tally->status = status;
    tally->err = *err;
    tally->input = input;
}

size_t vf_run_totals_ended(const vf_run_totals *tally)
{
    size_t ended = 0;
    for (vf_job_end fate = VF_ENDED_DONE; fate < VF_JOB_ENDS; fate++)
        ended += tally->fates[fate];
    return ended;
}
