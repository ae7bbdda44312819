#include "io/write/resume.h"

#include <stdlib.h>

#include "io/ffmpeg/demuxer.h"
#include "io/store/location.h"

static vf_status read_destination_state(vf_records *records, size_t job, vf_destination to,
                                        const vf_identity *input, vf_resume_state *state,
                                        vf_error *err)
{
    const vf_route route = vf_route_of(records->settings, to);
    if (route != VF_ROUTE_FOLDERS && route != VF_ROUTE_VIDEO)
        return VF_OK;
    const vf_path path =
        vf_path_in(records->settings->analyses[to].destination, records->listing->jobs[job].folder);
    const vf_store_request request = vf_records_request(records, to);
    vf_location location;
    vf_location_init(&location, path.text, route == VF_ROUTE_VIDEO);
    json_t *record;
    vf_status status =
        vf_location_check_resume(&location, records->settings->analyses[to].analysis->name, input,
                                 &request, state, &record, err);
    if (status == VF_OK)
        status = vf_index_add_manifest_record(records->csv.index, job, record, err);
    if (state->finished && record)
        records->plans[job].joined = vf_continuation_of(record);
    json_decref(record);
    return status;
}

static vf_status read_job_state(vf_records *records, size_t job, const vf_identity *input,
                                vf_resume_state *state, vf_error *err)
{
    for (vf_destination to = 0; to < VF_MAX_ANALYSES; to++)
        VF_TRY(read_destination_state(records, job, to, input, state, err));
    if (records->json.rows.real_path)
        VF_TRY(vf_index_check_resume(records->json.index, job, state, err));
    if (records->csv.rows.real_path)
        VF_TRY(vf_index_check_resume(records->csv.index, job, state, err));
    if (records->summary.rows.real_path)
        VF_TRY(vf_index_check_resume(records->summary.index, job, state, err));
    state->finished &= state->streamed || !*records->streamed.text;
    return VF_OK;
}

static vf_status find_finished(vf_records *records, size_t job, const vf_identity *input,
                               vf_error *err)
{
    if (!records->output->resume || records->listing->jobs[job].error)
        return VF_OK;
    vf_resume_state state = { .finished = true };
    const vf_status status = read_job_state(records, job, input, &state, err);
    records->plans[job].is_finished = records->plans[job].was_finished = state.finished;
    records->plans[job].damage = state.damage;
    return status;
}

/* A file that cannot be opened is tried by every run, and changes nothing for those around it. */
static bool will_be_read(const vf_listed_job *job, const vf_job_plan *plan)
{
    if (plan->is_finished || plan->joined.is_known)
        return !plan->is_finished;
    vf_demuxer demuxer = { 0 };
    const vf_stop never = { 0 };
    const bool opens = vf_demuxer_open(&demuxer, job->name, &never, &(vf_error){ 0 }) == VF_OK;
    vf_demuxer_close(&demuxer);
    return opens;
}

static bool is_joined_on(const vf_listed_job *jobs, const vf_job_plan *plans, size_t i)
{
    return jobs[i].follows && vf_is_bridged(vf_gap_before(&plans[i - 1].joined, true, &jobs[i]));
}

/* A file that has come late, or has changed, fills a gap at which events ended and began. */
static void reopen_around(const vf_listed_job *jobs, vf_job_plan *plans, size_t late)
{
    plans[late + 1].is_finished = false;
    double between = 0;
    for (size_t i = late; is_joined_on(jobs, plans, i); i--) {
        vf_job_plan *before = &plans[i - 1];
        bool reaches = i == late;
        for (int area = 0; area < VF_MAX_REGIONS; area++)
            reaches |= before->joined.reach[area] > between;
        if (!reaches)
            break;
        before->is_finished = false;
        between += before->joined.seconds;
    }
}

/* A joined file is done again if it was cut short and the next is to be done, or if an event
 * reaches into it from one that is to be done. Without a folder, nothing records that it was not.
 */
static void reopen_joined(const vf_listed_job *jobs, vf_job_plan *plans, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (jobs[i].follows && plans[i].is_finished && !plans[i - 1].joined.is_known &&
            will_be_read(&jobs[i - 1], &plans[i - 1]))
            reopen_around(jobs, plans, i - 1);
    for (size_t i = 1; i < count; i++)
        if (jobs[i].follows && !plans[i - 1].is_finished &&
            (plans[i].joined.is_entered || !plans[i].joined.is_known))
            plans[i].is_finished = false;
    for (size_t i = count; i-- > 1;) {
        vf_job_plan *before = &plans[i - 1];
        if (jobs[i].follows && !plans[i].is_finished && before->is_finished &&
            (!before->joined.is_known ||
             (before->joined.is_cut_short && is_joined_on(jobs, plans, i) &&
              will_be_read(&jobs[i], &plans[i]))))
            before->is_finished = false;
    }
}

/* An event of a file that has since been deleted keeps its row, so the files that it reaches into
 * must not tell of it again. */
static void keep_entered(const vf_listed_job *jobs, vf_job_plan *plans, size_t count)
{
    bool is_orphan = false;
    for (size_t i = 0; i < count; i++) {
        const bool lacks_file =
            !jobs[i].follows || (plans[i - 1].joined.is_known && !is_joined_on(jobs, plans, i));
        is_orphan = plans[i].joined.is_entered && (is_orphan || lacks_file);
        plans[i].is_finished |= is_orphan && plans[i].was_finished;
    }
}

static vf_status plan(vf_records *records, size_t job, vf_error *err)
{
    vf_job_plan *plan = &records->plans[job];
    if (plan->is_finished) {
        vf_records_merge(records, &records->listing->jobs[job]);
        return VF_OK;
    }
    VF_TRY(vf_index_expect(records->json.index, job, &plan->counts, err));
    /* A summary's rows have no numbers for a live source to go on from. */
    VF_TRY(vf_index_expect(records->summary.index, job, &(vf_counts){ 0 }, err));
    return vf_index_expect(records->csv.index, job, &plan->counts, err);
}

static vf_status plan_all(vf_records *records, vf_identity *inputs, vf_error *err)
{
    const vf_listing *listing = records->listing;
    for (size_t i = 0; i < listing->count; i++) {
        const vf_listed_job *job = &listing->jobs[i];
        VF_TRY(vf_identity_read(&inputs[i], job->name, job->inputs, job->input_count, err));
    }
    VF_TRY(vf_table_read(&records->json, &(vf_table){ 0 }, inputs, listing->count, err));
    VF_TRY(vf_table_read(&records->csv, &records->json, inputs, listing->count, err));
    VF_TRY(vf_table_read(&records->summary, &(vf_table){ 0 }, inputs, listing->count, err));
    for (size_t i = 0; i < listing->count; i++)
        VF_TRY(find_finished(records, i, &inputs[i], err));
    reopen_joined(listing->jobs, records->plans, listing->count);
    keep_entered(listing->jobs, records->plans, listing->count);
    for (size_t i = 0; i < listing->count; i++)
        VF_TRY(plan(records, i, err));
    vf_table_choose_header(&records->csv);
    return VF_OK;
}

vf_status vf_plan_jobs(vf_records *records, vf_error *err)
{
    if (!records->output->resume && !records->json.index && !records->csv.index &&
        !records->summary.index)
        return VF_OK;
    vf_identity *inputs = calloc(records->listing->count + 1, sizeof *inputs);
    if (!inputs)
        return vf_fail_memory(err);
    const vf_status status = plan_all(records, inputs, err);
    for (size_t i = 0; i < records->listing->count; i++)
        vf_identity_free(&inputs[i]);
    free(inputs);
    return status;
}
