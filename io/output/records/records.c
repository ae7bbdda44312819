#include "io/output/records/records.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/name.h"
#include "io/output/folder/manifest.h"
#include "io/output/records/lines.h"
#include "io/output/records/shared.h"
#include "io/output/sinks/kinds.h"

static bool is_discarded(const char *path)
{
    return vf_same_file(path, "/dev/null");
}

static bool claims_stdout(const char *path)
{
    return path && vf_path_is_stdout(path) && !is_discarded(path);
}

/* Names such as /dev/stdout, and links, get past the command line's own check. */
static vf_status check_apart(const vf_output_settings *settings, vf_error *err)
{
    const char *json = settings->json, *csv = settings->csv;
    if (vf_count_routes(settings, VF_ROUTE_STREAM) + claims_stdout(json) + claims_stdout(csv) > 1)
        return vf_fail(err, VF_ERR_USAGE, "only one output can go to standard output");
    if (json && csv && !is_discarded(csv) && vf_same_file(json, csv))
        return vf_fail(err, VF_ERR_USAGE, "%s: --json and --csv need a file each", csv);
    return VF_OK;
}

/* Whether a job would take a file of this name for one of its own, and replace it. */
static bool is_reserved(const char *path, const vf_output_settings *settings)
{
    const char *name = vf_path_last(path);
    const vf_path parent = vf_path_parent(path);
    const vf_choices choices = vf_choose_kinds(settings);
    for (const vf_choice *c = choices.items; c < choices.items + choices.count; c++) {
        const vf_name pattern = vf_choice_pattern(*c, settings->stack);
        if (strcmp(name, VF_MANIFEST_NAME) == 0 ||
            (vf_pattern_number(&pattern, name) >= 0 &&
             vf_same_file(parent.text, settings->to[c->kind->to])))
            return true;
    }
    return false;
}

/* The path may go through a directory that is missing, and that one of the destinations makes. */
static vf_status open_among_folders(vf_log *log, const char *path,
                                    const vf_output_settings *settings, vf_error *err)
{
    const vf_path parent = vf_path_parent(path);
    vf_directory made[VF_DESTINATIONS];
    int count = 0;
    vf_status status = VF_OK;
    for (vf_destination to = 0; to < VF_DESTINATIONS && status == VF_OK; to++)
        if (vf_route_of(settings, to) == VF_ROUTE_FOLDERS && access(parent.text, F_OK) != 0)
            status = vf_directory_open(&made[count++], settings->to[to], err);
    if (status == VF_OK && is_reserved(path, settings))
        status = vf_fail(err, VF_ERR_USAGE, "%s: vflow keeps that name for itself", path);
    if (status == VF_OK)
        status = vf_log_open(log, path, err);
    while (count > 0)
        vf_directory_close(&made[--count]);
    return status;
}

static vf_status open_log(vf_records *records, vf_log *log, const char *path,
                          const vf_output_settings *settings, vf_error *err)
{
    if (!path)
        return VF_OK;
    if (!vf_is_standard_stream(path) && vf_input_files_hold(&records->inputs, path))
        return vf_fail(err, VF_ERR_OUTPUT, "%s: is an input, and would be overwritten", path);
    return open_among_folders(log, path, settings, err);
}

static vf_status open_stream(vf_records *records, const vf_output_settings *settings, vf_error *err)
{
    for (vf_destination to = 0; to < VF_DESTINATIONS; to++) {
        const vf_kind *kind = vf_streamed_kind(settings, to);
        if (kind && kind->table)
            records->stream_head = kind->table->head;
    }
    return records->stream_head ? vf_log_open(&records->stream, "-", err) : VF_OK;
}

static bool needs_ledger(const vf_records *records, const vf_output_settings *settings)
{
    return records->csv.plain && !records->json.plain &&
           !vf_count_routes(settings, VF_ROUTE_FOLDERS) &&
           (settings->resume || records->inputs.listing->is_batch);
}

static vf_status open_logs(vf_records *records, const vf_output_settings *settings, vf_error *err)
{
    VF_TRY(open_log(records, &records->json, settings->json, settings, err));
    /* Two spellings of one new file can be told only now that it exists. */
    VF_TRY(check_apart(settings, err));
    VF_TRY(open_log(records, &records->csv, settings->csv, settings, err));
    VF_TRY(open_stream(records, settings, err));
    if (!needs_ledger(records, settings))
        return VF_OK;
    records->ledger_path = vf_log_beside(&records->csv, "vflow");
    return open_log(records, &records->ledger, records->ledger_path.text, settings, err);
}

vf_status vf_records_open(const vf_output_settings *settings, const vf_listing *listing,
                          const char *list, vf_records **records, vf_error *err)
{
    vf_records *r = calloc(1, sizeof *r);
    if (!r)
        return vf_fail_memory(err);
    vf_input_files_init(&r->inputs, listing, listing->count + listing->others, list);
    pthread_mutex_init(&r->lock, NULL);
    vf_status status = open_logs(r, settings, err);
    if (status == VF_OK)
        status = vf_gathering_open(&r->gathering, settings, listing, err);
    if (status == VF_OK)
        *records = r;
    else
        vf_records_close(r, &(vf_error){ 0 });
    return status;
}

vf_status vf_records_gather(vf_records *records, const bool *skipped, vf_error *err)
{
    return vf_gathering_write(&records->gathering, skipped, err);
}

vf_status vf_records_close(vf_records *records, vf_error *err)
{
    vf_log *const logs[] = { &records->ledger, &records->stream, &records->csv, &records->json };
    vf_status status = VF_OK;
    for (size_t i = 0; i < sizeof logs / sizeof(vf_log *); i++) {
        const vf_status closed = vf_log_close(logs[i], err);
        status = closed != VF_OK ? closed : status;
    }
    vf_gathering_free(&records->gathering);
    vf_input_files_free(&records->inputs);
    pthread_mutex_destroy(&records->lock);
    free(records);
    return status;
}

bool vf_records_wanted(const vf_records *records)
{
    return records->json.path || records->csv.path;
}

/* What one record adds to each file. csv and ledger may be NULL. */
typedef struct {
    char *json;
    const char *csv, *ledger;
} entry;

/* Whatever happens to a job of a batch is a result, since it must be accounted for. */
static vf_status put_locked(vf_records *records, entry text, bool is_result, vf_error *err)
{
    is_result |= records->inputs.listing->is_batch;
    const bool needs_header = !records->has_header && (text.csv || is_result);
    records->has_header |= needs_header;
    if (needs_header)
        VF_TRY(vf_log_write(&records->csv, vf_csv_header, is_result, err));
    if (text.csv)
        VF_TRY(vf_log_write(&records->csv, text.csv, is_result, err));
    if (text.ledger)
        VF_TRY(vf_log_write(&records->ledger, text.ledger, is_result, err));
    return vf_log_write(&records->json, text.json, is_result, err);
}

/* Frees text.json, which is NULL only if it is not wanted or could not be made. */
static vf_status put(vf_records *records, entry text, bool is_result, vf_error *err)
{
    if (!text.json && records->json.path)
        return vf_fail_memory(err);
    pthread_mutex_lock(&records->lock);
    const vf_status status = put_locked(records, text, is_result, err);
    pthread_mutex_unlock(&records->lock);
    free(text.json);
    return status;
}

/* Adds a start or end record, which it takes over. */
static vf_status put_bound(vf_records *records, char *line, bool is_result, vf_error *err)
{
    return line ? put(records, (entry){ .json = line, .ledger = line }, is_result, err)
                : vf_fail_memory(err);
}

vf_status vf_records_start(vf_records *records, const vf_output_job *job, vf_error *err)
{
    return vf_records_wanted(records) ? put_bound(records, vf_json_start(job), false, err) : VF_OK;
}

vf_status vf_records_frame(vf_records *records, const vf_output_job *job, const vf_result *result,
                           uint32_t *csv_crc32, vf_error *err)
{
    const vf_settings *settings = job->settings;
    char *rows = records->csv.path ? vf_csv_frame(settings, result) : NULL;
    if (!rows && records->csv.path)
        return vf_fail_memory(err);
    if (rows)
        *csv_crc32 = vf_csv_crc32(*csv_crc32, rows, strlen(rows));
    /* A job that needs a pair, and whose first frame has none, is about to fail. */
    const bool is_result = result->has_pair || !job->output->needs_pair;
    char *line = records->json.path ? vf_json_frame(settings, result) : NULL;
    const vf_status status = put(records, (entry){ .json = line, .csv = rows }, is_result, err);
    free(rows);
    return status;
}

vf_status vf_records_event(vf_records *records, const vf_output_job *job,
                           const vf_filed_event *filed, vf_error *err)
{
    return records->json.path
               ? put(records, (entry){ .json = vf_json_event(job, filed) }, true, err)
               : VF_OK;
}

vf_status vf_records_end(vf_records *records, const char *input, const vf_job_outcome *outcome,
                         vf_error *err)
{
    if (!vf_records_wanted(records))
        return VF_OK;
    return put_bound(records, vf_json_end(input, outcome), outcome->status != VF_JOB_FAILED, err);
}

vf_status vf_records_stream(vf_records *records, const char *rows, vf_error *err)
{
    pthread_mutex_lock(&records->lock);
    vf_status status = VF_OK;
    if (records->stream_head)
        status = vf_log_write(&records->stream, records->stream_head, true, err);
    records->stream_head = NULL;
    if (status == VF_OK)
        status = vf_log_write(&records->stream, rows, true, err);
    pthread_mutex_unlock(&records->lock);
    return status;
}

vf_status vf_records_fail(vf_records *records, const char *input, const char *error, vf_error *err)
{
    return vf_records_end(records, input, &(vf_job_outcome){ VF_JOB_FAILED, 0, error, NULL }, err);
}

vf_status vf_records_skip(vf_records *records, const char *input, vf_error *err)
{
    if (!vf_records_wanted(records) || records->json.plain)
        return VF_OK;
    char *line = vf_json_end(input, &(vf_job_outcome){ .status = VF_JOB_SKIPPED });
    return put(records, (entry){ .json = line }, true, err);
}

vf_status vf_records_none(vf_records *records, vf_error *err)
{
    VF_TRY(vf_records_stream(records, "", err));
    return put(records, (entry){ .json = strdup("") }, true, err);
}
