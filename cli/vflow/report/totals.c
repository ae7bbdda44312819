#include "cli/vflow/report/totals.h"

#include <string.h>
#include <sys/param.h>

static void note_failure(vf_run_totals *totals, const vf_listed_job *job)
{
    for (int i = 0; job && i < VF_NAMED_FAILURES; i++) {
        const vf_listed_job *other = totals->failures[i];
        if (!other || job < other) {
            totals->failures[i] = job;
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

static void add_counts(vf_written *written, int64_t *counts, vf_decoding *decoding,
                       const vf_job_result *result)
{
    decoding->by_nvdec += result->decoding.by_nvdec;
    decoding->in_parallel += result->decoding.in_parallel;
    for (vf_destination to = 0; to < VF_MAX_ANALYSES; to++) {
        written[to].files += result->written[to].files;
        written[to].bytes += result->written[to].bytes;
    }
    for (int i = 0; i < VF_MAX_OUTPUTS; i++)
        counts[i] += result->counts[i];
}

void vf_job_result_add(vf_job_result *sum, const vf_job_result *later)
{
    const vf_job_result earlier = *sum;
    *sum = *later;
    add_report(&sum->report, &earlier.report);
    add_counts(sum->written, sum->counts, &sum->decoding, &earlier);
    if (!sum->backend)
        sum->backend = earlier.backend;
}

void vf_run_totals_add(vf_run_totals *totals, const vf_listed_job *job, vf_job_end end,
                       const vf_job_result *result)
{
    totals->ends[end]++;
    if (end == VF_ENDED_FAILED)
        note_failure(totals, job);
    if (end == VF_ENDED_SKIPPED)
        return;
    add_report(&totals->report, &result->report);
    add_counts(totals->written, totals->counts, &totals->decoding, result);
    if (result->backend) {
        totals->device_type = result->backend->type;
        memcpy(totals->device_name, result->backend->name, sizeof totals->device_name);
    }
}

void vf_run_totals_abort(vf_run_totals *totals, const char *input, vf_status status,
                         const vf_error *err)
{
    if (status == VF_OK || totals->status != VF_OK)
        return;
    totals->status = status;
    totals->err = *err;
    totals->input = input;
}

size_t vf_run_totals_ended(const vf_run_totals *totals)
{
    size_t ended = 0;
    for (vf_job_end end = VF_ENDED_DONE; end < VF_JOB_ENDS; end++)
        ended += totals->ends[end];
    return ended;
}
