#include "cli/vflow/report/totals.h"

#include <string.h>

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

void vf_run_totals_add(vf_run_totals *totals, const vf_listed_job *job, vf_job_end end,
                       const vf_job_result *result)
{
    totals->ends[end]++;
    if (end == VF_ENDED_FAILED)
        note_failure(totals, job);
    if (end == VF_ENDED_SKIPPED)
        return;
    vf_job_result_add_to(result, &totals->report, &totals->decoding, totals->written,
                         totals->counts);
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
