#include "io/write/records.h"

#include <libavutil/bprint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/name.h"
#include "io/store/json.h"
#include "io/store/manifest.h"
#include "io/write/files.h"

static bool is_discarded(const char *path)
{
    return vf_same_file(path, "/dev/null");
}

static bool claims_stdout(const char *path)
{
    return path && vf_path_is_stdout(path) && !is_discarded(path);
}

/* Names such as /dev/stdout, and links, get past the command line's own check. */
static vf_status check_apart(const vf_records *records, vf_error *err)
{
    const vf_write_settings *output = records->output;
    const char *const paths[] = { output->json, output->csv, output->summary };
    static const char *const options[] = { "--json", "--csv", "--summary" };
    int streams = vf_count_routes(records->settings, VF_ROUTE_STREAM);
    for (int i = 0; i < 3; i++)
        streams += claims_stdout(paths[i]);
    if (streams > 1)
        return vf_fail(err, VF_ERR_USAGE, "only one output can go to standard output");
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < i; j++)
            if (paths[i] && paths[j] && !is_discarded(paths[i]) && vf_same_file(paths[j], paths[i]))
                return vf_fail(err, VF_ERR_USAGE, "%s: %s and %s need a file each", paths[i],
                               options[j], options[i]);
    return VF_OK;
}

/* Whether a job would take a file of this name for one of its own, and replace it. */
static bool is_reserved(const char *path, const vf_records *records)
{
    const char *name = vf_path_last(path);
    const vf_path parent = vf_path_parent(path);
    const vf_file_specs wanted = vf_wanted_files(records->settings);
    for (const vf_file_spec *const *spec = wanted.items; *spec; spec++) {
        const vf_pattern pattern = vf_spec_pattern(*spec, records->output->stack);
        if (strcmp(name, VF_MANIFEST_NAME) == 0 ||
            (vf_pattern_number(&pattern, name) >= 0 &&
             vf_same_file(parent.text, records->settings->analyses[(*spec)->to].destination)))
            return true;
    }
    return false;
}

/* The path may go through a directory that is missing, and that one of the destinations makes. */
static vf_status open_table(vf_records *records, vf_table *table, const char *path,
                            const char *const *headers, vf_error *err)
{
    if (!path)
        return VF_OK;
    if (!vf_is_standard_stream(path) && vf_input_files_hold(&records->inputs, path))
        return vf_fail(err, VF_ERR_OUTPUT, "%s: is an input, and would be overwritten", path);
    const vf_settings *settings = records->settings;
    const vf_path parent = vf_path_parent(path);
    vf_directory made[VF_MAX_ANALYSES];
    int count = 0;
    vf_status status = VF_OK;
    for (vf_destination to = 0; to < VF_MAX_ANALYSES && status == VF_OK; to++)
        if (vf_route_of(settings, to) == VF_ROUTE_FOLDERS && access(parent.text, F_OK) != 0)
            status = vf_directory_open(&made[count++], settings->analyses[to].destination, err);
    if (status == VF_OK && is_reserved(path, records))
        status = vf_fail(err, VF_ERR_USAGE, "%s: vflow keeps that name for itself", path);
    if (status == VF_OK)
        status = vf_table_open(table, path, headers, &records->request, err);
    while (count > 0)
        vf_directory_close(&made[--count]);
    return status;
}

static vf_status open_stream(vf_records *records, vf_error *err)
{
    for (vf_destination to = 0; to < VF_MAX_ANALYSES; to++) {
        const vf_file_spec *spec = vf_streamed_file(records->settings, to);
        if (spec && spec->format->table)
            records->stream_head = spec->head;
    }
    return records->stream_head ? vf_row_file_open(&records->stream, "-", err) : VF_OK;
}

static bool is_stream(const vf_table *table)
{
    return table->rows.path && !table->rows.real_path;
}

/* The digest is of the streams' options, and of the settings that were given. */
static vf_status describe_streams(vf_records *records, vf_error *err)
{
    AVBPrint text;
    av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
    av_bprintf(&text, "%s%s%s", is_stream(&records->json) ? "json " : "",
               is_stream(&records->csv) ? "csv " : "",
               is_stream(&records->summary) ? "summary " : "");
    for (vf_destination to = 0; to < VF_MAX_ANALYSES; to++)
        if (vf_route_of(records->settings, to) == VF_ROUTE_STREAM)
            av_bprintf(&text, "%s ", records->settings->analyses[to].analysis->name);
    const json_t *given = records->recorded->given;
    bool whole = true;
    for (size_t i = 0; text.len > 0 && i < json_array_size(given); i++) {
        const char *key = json_string_value(json_array_get(given, i));
        char *value = json_dumps(json_object_get(records->recorded->values, key),
                                 JSON_ENCODE_ANY | VF_JSON_DIGITS);
        av_bprintf(&text, "%s=%s ", key, value ? value : "");
        whole &= value != NULL;
        free(value);
    }
    whole &= av_bprint_is_complete(&text);
    if (text.len > 0) {
        records->streamed = vf_digest_of(text.str);
        records->request.streamed = records->streamed.text;
    }
    av_bprint_finalize(&text, NULL);
    return whole ? VF_OK : vf_fail_memory(err);
}

static vf_status open_all(vf_records *records, vf_error *err)
{
    const vf_write_settings *output = records->output;
    records->plans = calloc(records->listing->count + 1, sizeof *records->plans);
    if (!records->plans)
        return vf_fail_memory(err);
    VF_TRY(check_apart(records, err));
    VF_TRY(open_table(records, &records->json, output->json, NULL, err));
    /* Two spellings of one new file can be told only now that it exists. */
    VF_TRY(check_apart(records, err));
    VF_TRY(open_table(records, &records->csv, output->csv, vf_csv_headers(), err));
    VF_TRY(check_apart(records, err));
    VF_TRY(open_table(records, &records->summary, output->summary, vf_summary_headers(), err));
    VF_TRY(open_stream(records, err));
    VF_TRY(describe_streams(records, err));
    const vf_file_specs all = vf_all_files();
    for (const vf_file_spec *const *spec = all.items; *spec; spec++)
        if ((*spec)->set->output->rate == VF_PER_EVENT && (*spec)->format->table)
            VF_TRY(vf_merged_table_open(&records->merged[records->merged_count++], *spec,
                                        records->settings, output->overwrite, records->listing,
                                        err));
    return VF_OK;
}

vf_status vf_records_open(const vf_settings *settings, const vf_write_settings *output,
                          const vf_recorded_settings *recorded, const vf_listing *listing,
                          const char *list, vf_records **records, vf_error *err)
{
    vf_records *r = malloc(sizeof *r);
    if (!r)
        return vf_fail_memory(err);
    *r = (vf_records){
        .settings = settings,
        .output = output,
        .listing = listing,
        .recorded = recorded,
        .request = { { recorded->values, recorded->given, recorded->of_records },
                     .resume = output->resume,
                     .overwrite = output->overwrite },
    };
    vf_input_files_init(&r->inputs, listing, list);
    pthread_mutex_init(&r->lock, NULL);
    pthread_mutex_init(&r->merging, NULL);
    const vf_status status = open_all(r, err);
    if (status == VF_OK)
        *records = r;
    else
        vf_records_close(r, false, &(vf_error){ 0 });
    return status;
}

void vf_records_merge(vf_records *records, const vf_listed_job *job)
{
    pthread_mutex_lock(&records->merging);
    for (int i = 0; i < records->merged_count; i++)
        vf_merged_table_add(&records->merged[i], job);
    pthread_mutex_unlock(&records->merging);
    records->has_news = true;
}

vf_status vf_records_refresh(vf_records *records, vf_error *err)
{
    vf_failures failures = { .first = err };
    pthread_mutex_lock(&records->merging);
    for (int i = 0; i < records->merged_count; i++)
        vf_note(&failures, vf_merged_table_write(&records->merged[i], vf_next_error(&failures)));
    pthread_mutex_unlock(&records->merging);
    return failures.status;
}

vf_status vf_records_close(vf_records *records, bool have_run, vf_error *err)
{
    vf_failures failures = { .first = err };
    if (have_run)
        vf_note(&failures, vf_records_refresh(records, vf_next_error(&failures)));
    for (int i = 0; i < records->merged_count; i++)
        vf_merged_table_free(&records->merged[i]);
    vf_note(&failures, vf_table_close(&records->json, vf_next_error(&failures)));
    vf_note(&failures, vf_table_close(&records->csv, vf_next_error(&failures)));
    vf_note(&failures, vf_table_close(&records->summary, vf_next_error(&failures)));
    vf_note(&failures, vf_row_file_close(&records->stream, vf_next_error(&failures)));
    for (size_t i = 0; records->plans && i < records->listing->count; i++)
        free(records->plans[i].damage);
    free(records->plans);
    vf_input_files_free(&records->inputs);
    pthread_mutex_destroy(&records->lock);
    pthread_mutex_destroy(&records->merging);
    free(records);
    return failures.status;
}

vf_store_request vf_records_request(const vf_records *records, vf_destination to)
{
    vf_store_request request = records->request;
    request.settings.relevant = records->recorded->of_destination[to];
    return request;
}

json_t *vf_records_completion(const vf_records *records, const vf_write_job *job)
{
    json_t *record = vf_identity_json(job->input);
    int failed = json_object_update_new(
        record,
        json_pack("{si si ss so so ss*}", "width", job->size.width, "height", job->size.height,
                  "device", job->device, "settings", json_deep_copy(job->recorded), "given",
                  json_deep_copy(records->recorded->given), "streamed", records->request.streamed));
    if (job->source->date.is_known)
        failed |= json_object_set_new(record, "start_at",
                                      json_string(vf_date_iso(job->source->date).text));
    const vf_range range = job->source->measured_range;
    if (vf_range_in_use(range))
        failed |=
            json_object_set_new(record, "sample_range", json_pack("[ff]", range.low, range.high));
    if (job->source->may_miss_damage)
        failed |= json_object_set_new(record, "damage_check", json_string("incomplete"));
    return vf_json_unless(failed, record);
}

bool vf_records_wanted(const vf_records *records)
{
    return records->json.rows.path || records->csv.rows.path;
}

/* Takes over the text, which is NULL if it could not be made. Whatever happens to a job of a batch
 * is a result, since it must be accounted for. */
static vf_status add(vf_records *records, vf_table *table, vf_row_type type, char *text,
                     bool is_result, vf_error *err)
{
    if (!text)
        return vf_fail_memory(err);
    pthread_mutex_lock(&records->lock);
    const vf_status status =
        vf_table_add(table, type, text, is_result || records->listing->is_batch, err);
    pthread_mutex_unlock(&records->lock);
    free(text);
    return status;
}

vf_status vf_records_start(vf_records *records, const vf_write_job *job, vf_error *err)
{
    vf_table *const tables[] = { &records->csv, &records->json };
    for (int i = 0; i < 2; i++)
        if (tables[i]->rows.path)
            VF_TRY(add(records, tables[i], VF_ROW_START,
                       vf_json_start(vf_records_completion(records, job), job->source->fps), false,
                       err));
    return VF_OK;
}

vf_status vf_records_frame(vf_records *records, const vf_write_job *job, const vf_result *result,
                           uint32_t *csv_crc32, vf_error *err)
{
    /* A job that needs a pair, and whose first frame has none, is about to fail. */
    const bool is_result = result->has_pair || !job->output->needs_pair;
    if ((is_result || records->listing->is_batch) && job->input->type != VF_INPUT_LIVE) {
        pthread_mutex_lock(&records->lock);
        vf_index_note_result(records->csv.index, (size_t)(job->listed - records->listing->jobs));
        vf_index_note_result(records->json.index, (size_t)(job->listed - records->listing->jobs));
        pthread_mutex_unlock(&records->lock);
    }
    if (records->csv.rows.path) {
        char *rows = vf_csv_frame(records->csv.header, job->settings, result);
        if (rows)
            *csv_crc32 = vf_rows_crc32(*csv_crc32, rows, strlen(rows));
        VF_TRY(add(records, &records->csv, VF_ROW_FRAME, rows, is_result, err));
    }
    return records->json.rows.path ? add(records, &records->json, VF_ROW_FRAME,
                                         vf_json_frame(job->settings, result), is_result, err)
                                   : VF_OK;
}

vf_status vf_records_event(vf_records *records, const vf_write_job *job,
                           const vf_event_with_files *with_files, vf_error *err)
{
    records->has_news = true;
    return records->json.rows.path && with_files->output->key
               ? add(records, &records->json, VF_ROW_OTHER,
                     vf_json_event(job->listed->name, with_files), true, err)
               : VF_OK;
}

vf_status vf_records_lost(vf_records *records, const char *input, const char *cause, vf_error *err)
{
    return records->json.rows.path
               ? add(records, &records->json, VF_ROW_OTHER, vf_json_lost(input, cause), true, err)
               : VF_OK;
}

vf_status vf_records_back(vf_records *records, const char *input, double seconds_lost,
                          vf_error *err)
{
    return records->json.rows.path ? add(records, &records->json, VF_ROW_OTHER,
                                         vf_json_back(input, seconds_lost), true, err)
                                   : VF_OK;
}

vf_status vf_records_end(vf_records *records, const char *input, const vf_job_outcome *outcome,
                         vf_error *err)
{
    vf_table *const tables[] = { &records->csv, &records->json };
    for (int i = 0; i < 2; i++)
        if (tables[i]->rows.path &&
            (outcome->status != VF_JOB_SKIPPED || !tables[i]->rows.real_path))
            VF_TRY(add(records, tables[i], VF_ROW_END, vf_json_end(input, outcome),
                       outcome->status != VF_JOB_FAILED, err));
    return VF_OK;
}

/* The row is written together with its records. That of a failed job has none, and takes the place
 * of no finished job's row. */
static vf_status add_summary(vf_records *records, const vf_listed_job *listed,
                             const vf_write_job *job, const char *row, vf_job_outcome outcome,
                             vf_error *err)
{
    vf_table *table = &records->summary;
    const size_t index = (size_t)(listed - records->listing->jobs);
    if (!job && vf_index_outlasts_failure(table->index, index))
        return VF_OK;
    if (!job || job->input->type != VF_INPUT_LIVE)
        vf_index_note_result(table->index, index);
    if (!job)
        return vf_table_add(table, VF_ROW_FRAME, row, true, err);
    const uint32_t crc32 = vf_rows_crc32(0, row, strlen(row));
    outcome.csv_crc32 = vf_job_is_finished(outcome.status) ? &crc32 : NULL;
    char *start = vf_json_start(vf_records_completion(records, job), job->source->fps);
    char *end = vf_json_end(listed->name, &outcome);
    vf_status status =
        start && end ? vf_table_add(table, VF_ROW_START, start, true, err) : vf_fail_memory(err);
    if (status == VF_OK)
        status = vf_table_add(table, VF_ROW_FRAME, row, true, err);
    if (status == VF_OK)
        status = vf_table_add(table, VF_ROW_END, end, true, err);
    free(start);
    free(end);
    return status;
}

vf_status vf_records_summary(vf_records *records, const vf_listed_job *listed,
                             const vf_write_job *job, const vf_result *last,
                             const vf_job_outcome *outcome, vf_error *err)
{
    if (!records->summary.rows.path)
        return VF_OK;
    const bool failed = outcome->status == VF_JOB_FAILED;
    const vf_job_summary summary = { listed->name, outcome, failed ? NULL : job->source,
                                     failed ? NULL : last };
    char *row = vf_csv_summary(&summary);
    if (!row)
        return vf_fail_memory(err);
    pthread_mutex_lock(&records->lock);
    const vf_status status = add_summary(records, listed, failed ? NULL : job, row, *outcome, err);
    pthread_mutex_unlock(&records->lock);
    free(row);
    if (status != VF_OK || !records->json.rows.path)
        return status;
    return add(records, &records->json, VF_ROW_OTHER, vf_json_summary(&summary), !failed, err);
}

vf_status vf_records_stream(vf_records *records, const char *rows, vf_error *err)
{
    pthread_mutex_lock(&records->lock);
    vf_status status = VF_OK;
    if (records->stream_head)
        status = vf_row_file_write(&records->stream, records->stream_head, err);
    records->stream_head = NULL;
    if (status == VF_OK)
        status = vf_row_file_write(&records->stream, rows, err);
    pthread_mutex_unlock(&records->lock);
    return status;
}

vf_status vf_records_none(vf_records *records, vf_error *err)
{
    VF_TRY(vf_records_stream(records, "", err));
    VF_TRY(vf_table_add(&records->csv, VF_ROW_FRAME, "", true, err));
    VF_TRY(vf_table_add(&records->summary, VF_ROW_FRAME, "", true, err));
    return vf_table_add(&records->json, VF_ROW_FRAME, "", true, err);
}
