#include "io/store/completion.h"

#include <libavutil/common.h>
#include <string.h>
#include <sys/param.h>

#include "io/store/json.h"
#include "io/text.h"

const char *vf_job_status_name(vf_job_status status)
{
    static const char *const names[] = {
        [VF_JOB_OK] = "ok",
        [VF_JOB_PARTIAL] = "partial",
        [VF_JOB_INTERRUPTED] = "interrupted",
        [VF_JOB_FAILED] = "failed",
        [VF_JOB_RUNNING] = "running",
        [VF_JOB_SKIPPED] = "skipped",
    };
    return names[status];
}

bool vf_job_is_finished(vf_job_status status)
{
    return status <= VF_JOB_PARTIAL;
}

vf_name vf_sidecar_name(const char *name)
{
    vf_name hidden;
    snprintf(hidden.text, sizeof hidden.text, ".%.230s.vflow", name);
    return hidden;
}

vf_job_status vf_completion_state(const json_t *record)
{
    vf_job_status status = VF_JOB_OK;
    while (status < VF_JOB_RUNNING && !vf_json_has(record, "state", vf_job_status_name(status)))
        status++;
    return status;
}

bool vf_completion_is_finished(const json_t *record)
{
    return vf_job_is_finished(vf_completion_state(record));
}

int vf_completion_end(json_t *record, const char *key, const vf_job_outcome *outcome)
{
    int failed = json_object_set_new(record, "frames", json_integer(outcome->frames));
    failed |= json_object_set_new(record, key, json_string(vf_job_status_name(outcome->status)));
    if (outcome->error)
        failed |= json_object_set_new(record, "error", vf_json_text(outcome->error));
    if (outcome->csv_crc32)
        failed |= json_object_set_new(record, "csv_crc32", json_integer(*outcome->csv_crc32));
    return failed;
}

vf_counts vf_counts_max(vf_counts a, vf_counts b)
{
    return (vf_counts){ MAX(a.frames, b.frames),     MAX(a.events, b.events),
                        MAX(a.tracks, b.tracks),     MAX(a.runs, b.runs),
                        MAX(a.rejected, b.rejected), MAX(a.shots, b.shots) };
}

/* The counts are clamped, so that those of an edited record cannot overflow. */
vf_counts vf_completion_counts(const json_t *record)
{
    static const char *const keys[] = { "frames", "events", "tracks", "runs", "rejected", "shots" };
    int64_t counts[6];
    for (int i = 0; i < 6; i++)
        counts[i] =
            av_clip64(vf_json_integer(json_object_get(record, "counts"), keys[i]), 0, VF_MAX_COUNT);
    return (vf_counts){ counts[0], counts[1], counts[2], counts[3], counts[4], counts[5] };
}

int vf_completion_set_counts(json_t *record, vf_counts counts)
{
    return json_object_set_new(record, "counts",
                               json_pack("{sI sI sI sI sI sI}", "frames", (json_int_t)counts.frames,
                                         "events", (json_int_t)counts.events, "tracks",
                                         (json_int_t)counts.tracks, "runs", (json_int_t)counts.runs,
                                         "rejected", (json_int_t)counts.rejected, "shots",
                                         (json_int_t)counts.shots));
}

int vf_completion_add_connections(json_t *record, const json_t *earlier)
{
    enum { MOST_CONNECTIONS = 1000 };
    json_t *before = json_object_get(earlier, "connections");
    json_t *all = json_is_array(before) ? json_copy(before) : json_array();
    int failed = 0;
    if (json_is_string(json_object_get(earlier, "start_at"))) {
        json_t *last = json_object();
        failed |= vf_json_copy(last, earlier, "start_at seconds");
        failed |= json_array_append_new(all, last);
    }
    while (json_array_size(all) > MOST_CONNECTIONS)
        json_array_remove(all, 0);
    return failed | json_object_set_new(record, "connections", all);
}

vf_record_match vf_completion_match(const json_t *record, const vf_identity *input,
                                    const vf_store_request *request, vf_change *change)
{
    const vf_difference difference = vf_settings_compare(record, &request->settings, change);
    return (vf_record_match){
        .current = vf_is_unchanged(input, record) && difference != VF_OTHER_SETTINGS,
        .settings = difference,
        .streamed = json_is_true(json_object_get(record, "streamed")) ||
                    (request->streamed && vf_json_has(record, "streamed", request->streamed)),
    };
}

vf_status vf_check_settings(const vf_store_request *request, const char *path, const char *change,
                            vf_error *err)
{
    if (!request->resume || request->overwrite)
        return VF_OK;
    return vf_fail(err, VF_ERR_OUTPUT,
                   "%s: cannot resume with other settings: %s; put it back, or start again with "
                   "--overwrite",
                   path, change);
}

vf_status vf_resume_state_add(vf_resume_state *state, bool finished, bool streamed,
                              const char *damage, vf_error *err)
{
    state->finished &= finished;
    state->streamed |= streamed;
    if (!finished || !*damage || state->damage)
        return VF_OK;
    state->damage = strdup(damage);
    return state->damage ? VF_OK : vf_fail_memory(err);
}
