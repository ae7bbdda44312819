/* A job is finished if each place that keeps its results has them all:
 *
 *     each folder  vflow.json says so, of this input and these settings, and no file is missing
 *     a lone video its manifest says so likewise
 *     --json FILE  one start record of this input and these settings, every frame, and one end
 *     --csv FILE   its rows have the checksum that one of the other two gives, for a table says
 *                  neither what made it nor where a job ends
 *
 * Where there is only a table, its ledger stands in for the --json FILE. */
#include "io/output/resume/resume.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/output/folder/lone.h"
#include "io/output/records/lines.h"
#include "io/output/records/readback.h"
#include "io/output/records/shared.h"
#include "io/output/settings.h"
#include "io/text.h"

enum { JSON, CSV, FILES };

/* What has been found of one job. */
typedef struct {
    vf_origin origin; /* as it is now; zero until something is compared with it */
    int64_t bytes[FILES];
    int64_t frames;
    int starts, ends;
    bool current; /* its start record is of the input and the settings as they are now */
    bool ended;   /* its end record is that of a finished job, and counts those frames */
    uint32_t rows_crc32;
    bool rows_vouched;
    bool namesake; /* its records are of another file, which had this name in another directory */
} traces;

typedef struct {
    const vf_resume_request *request;
    vf_records *records;
    vf_log *json;           /* the --json FILE, or the ledger */
    json_t *strays;         /* the names in the table that no job or frame record accounts for */
    json_t *verdicts;       /* for unlisted names with a start record: if expendable */
    vf_input_files *inputs; /* of this shard alone */
    json_t *owners;         /* for each name that a record may bear, the index of its job */
    traces *jobs;
    bool *finished;
} survey;

static void add_name(const survey *s, size_t job, const char *name)
{
    json_t *index = json_integer((json_int_t)job), *text = vf_json_text(name);
    json_object_set_nocheck(s->owners, name, index);
    /* A table has only the text. Where that is ambiguous the checksums fail, as they should. */
    if (text && !json_object_get(s->owners, json_string_value(text)))
        json_object_set(s->owners, json_string_value(text), index);
    json_decref(text);
    json_decref(index);
}

static void gather_names(const survey *s)
{
    const vf_listing *listing = s->request->listing;
    for (size_t job = 0; job < listing->count; job++) {
        add_name(s, job, listing->jobs[job].name);
        vf_job_files files = vf_job_files_of(&listing->jobs[job]);
        for (int i = 0; i < files.count; i++)
            add_name(s, job, files.names[i]);
        vf_job_files_free(&files);
    }
}

static vf_status look_at_inputs(const survey *s, traces *job, vf_error *err)
{
    const vf_listed_job *listed = &s->request->listing->jobs[job - s->jobs];
    return job->origin.versions ? VF_OK : vf_origin_take(&job->origin, listed, err);
}

/* An apostrophe in a table may be one that keeps a name from being a formula. */
static traces *owner_of(const survey *s, const char *input)
{
    const json_t *index = json_object_get(s->owners, input);
    if (!index && *input == '\'')
        index = json_object_get(s->owners, input + 1);
    return index ? &s->jobs[json_integer_value(index)] : NULL;
}

static int integer_of(const json_t *object, const char *key)
{
    return (int)json_integer_value(json_object_get(object, key));
}

/* made is vflow.json or a start record, and place is where it was found. */
static vf_status compare_settings(const survey *s, const json_t *made, const char *place,
                                  bool *same, vf_error *err)
{
    const vf_size size = { integer_of(made, "width"), integer_of(made, "height") };
    json_t *now = s->request->describe(s->request->context, size);
    if (!now)
        return vf_fail_memory(err);
    vf_change change;
    *same = !vf_settings_differ(json_object_get(made, "settings"), now, &change);
    json_decref(now);
    if (*same || s->request->output->overwrite)
        return VF_OK;
    return vf_fail(err, VF_ERR_OUTPUT,
                   "%s: cannot resume with other settings: %s; put it back, or start again with "
                   "--overwrite",
                   place, change.text);
}

static bool has_ledger(const survey *s)
{
    return s->json == &s->records->ledger;
}

/* The file that the user knows of. */
static const char *json_name(const survey *s)
{
    return has_ledger(s) ? s->records->csv.path : s->json->path;
}

/* Records may be dropped if their input is listed under another name, or is known to have gone. A
 * relative name that leads nowhere may just be from another directory. */
static bool is_expendable(const survey *s, const char *input)
{
    return vf_input_files_hold(s->inputs, input) ||
           (*input == '/' && access(input, F_OK) != 0 && errno == ENOENT);
}

/* A file that has gone from its path may have moved along with the current directory. */
static bool was_expendable(const survey *s, const vf_record *start)
{
    char *path = vf_json_get_name(start->fields, "path");
    const bool expendable = is_expendable(s, path ? path : start->input);
    free(path);
    return expendable && (access(start->input, F_OK) != 0 || is_expendable(s, start->input));
}

static vf_status refuse_to_drop(const survey *s, const char *file, const char *input, vf_error *err)
{
    if (s->request->output->overwrite)
        return VF_OK;
    return vf_fail(err, VF_ERR_OUTPUT,
                   "%s: holds the records of another input (%s); choose another file, or drop "
                   "them with --overwrite",
                   file, input);
}

static vf_status check_unlisted(const survey *s, const char *file, const char *input, vf_error *err)
{
    const json_t *verdict = json_object_get(s->verdicts, input);
    const bool expendable = verdict ? json_is_true(verdict) : is_expendable(s, input);
    return expendable ? VF_OK : refuse_to_drop(s, file, input, err);
}

static vf_status note_name(json_t *names, const char *name, bool value, vf_error *err)
{
    return json_object_set_new_nocheck(names, name, json_boolean(value)) ? vf_fail_memory(err)
                                                                         : VF_OK;
}

static bool vouches_for_rows(const json_t *outcome, const traces *job)
{
    const json_t *crc32 = json_object_get(outcome, "csv_crc32");
    return crc32 && job->bytes[CSV] > 0 && json_integer_value(crc32) == job->rows_crc32;
}

static vf_status note_row(void *context, const vf_record *row, vf_error *err)
{
    const survey *s = context;
    traces *job = owner_of(s, row->input);
    if (!job)
        return note_name(s->strays, row->input, true, err);
    job->bytes[CSV] += (int64_t)row->bytes;
    job->rows_crc32 = vf_csv_crc32(job->rows_crc32, row->text, row->bytes);
    return VF_OK;
}

static vf_status note_start(const survey *s, traces *job, const vf_record *record, vf_error *err)
{
    const json_t *start = record->fields;
    const char *path = json_name(s);
    if (integer_of(start, "format") > VF_RECORDS_FORMAT && !s->request->output->overwrite)
        return vf_fail(err, VF_ERR_OUTPUT,
                       "%s: written by a newer vflow; use that one, or choose another file", path);
    VF_TRY(compare_settings(s, start, path, &job->current, err));
    VF_TRY(look_at_inputs(s, job, err));
    const vf_fingerprint now = vf_origin_fingerprint(&job->origin);
    const bool unchanged = vf_json_has(start, "fingerprint", now.text);
    job->namesake = !unchanged && json_object_get(start, "path") && !was_expendable(s, record);
    job->current &= unchanged && integer_of(start, "format") == VF_RECORDS_FORMAT;
    job->starts++;
    return VF_OK;
}

static bool ends_finished_job(const json_t *record)
{
    return vf_json_has(record, "type", "end") && vf_json_is_finished(record, "status") &&
           !json_is_true(json_object_get(record, "interrupted"));
}

/* A ledger holds no results: those are the table's strays. */
static vf_status note_unlisted(const survey *s, const vf_record *record, vf_error *err)
{
    if (!record->fields)
        json_object_del(s->strays, record->input);
    if (vf_json_has(record->fields, "type", "start"))
        return note_name(s->verdicts, record->input, was_expendable(s, record), err);
    if (ends_finished_job(record->fields) && !has_ledger(s))
        return check_unlisted(s, s->json->path, record->input, err);
    return VF_OK;
}

/* A ledger outlives its table, so it is heard only on the jobs whose rows are still there. */
static vf_status note_voucher(void *context, const vf_record *record, vf_error *err)
{
    (void)err;
    traces *job = owner_of(context, record->input);
    if (job)
        job->rows_vouched |= vouches_for_rows(record->fields, job);
    return VF_OK;
}

static vf_status note_record(void *context, const vf_record *record, vf_error *err)
{
    const survey *s = context;
    const json_t *fields = record->fields;
    traces *job = owner_of(s, record->input);
    if (!job)
        return note_unlisted(s, record, err);
    if (has_ledger(s) && !job->rows_vouched)
        return VF_OK;
    job->bytes[JSON] += (int64_t)record->bytes;
    job->frames += !fields;
    if (vf_json_has(fields, "type", "start"))
        return note_start(s, job, record, err);
    job->ends += vf_json_has(fields, "type", "end");
    job->ended =
        ends_finished_job(fields) &&
        (has_ledger(s) || json_integer_value(json_object_get(fields, "frames")) == job->frames);
    job->rows_vouched = job->ended && vouches_for_rows(fields, job);
    return job->ended && job->namesake ? refuse_to_drop(s, json_name(s), record->input, err)
                                       : VF_OK;
}

typedef struct {
    const vf_manifest *manifest;
    int64_t files;
    bool has_drafts;
} census;

static vf_status count_entry(void *context, const char *name, vf_error *err)
{
    (void)err;
    census *found = context;
    found->files += vf_manifest_owns(found->manifest, name);
    found->has_drafts |= vf_is_draft(name);
    return VF_OK;
}

/* A draft or a lock shows that a process is at work there, or died before it had tidied up. */
static bool has_all_files(const vf_directory *directory, const vf_manifest *manifest)
{
    census found = { .manifest = manifest };
    return vf_directory_visit(directory, count_entry, &found, &(vf_error){ 0 }) == VF_OK &&
           !found.has_drafts && found.files == vf_manifest_count_files(manifest);
}

static vf_status judge_manifest(const survey *s, size_t index, const char *place,
                                const vf_manifest *manifest, bool *done, vf_error *err)
{
    traces *job = &s->jobs[index];
    VF_TRY(look_at_inputs(s, job, err));
    const json_t *inputs = vf_origin_inputs(&job->origin);
    if (!inputs)
        return vf_fail_memory(err);
    const bool unchanged = vf_origin_unchanged(vf_manifest_inputs(manifest), inputs);
    const bool matches = unchanged || vf_origin_matches(vf_manifest_inputs(manifest), inputs);

    bool same = false;
    if (matches)
        VF_TRY(compare_settings(s, manifest->document, place, &same, err));
    *done = unchanged && same && vf_manifest_is_finished(manifest);
    job->rows_vouched |= vouches_for_rows(manifest->document, job);
    return VF_OK;
}

/* What is wrong with a folder, other than its settings, is for its job to report. */
static vf_status judge_folder(const survey *s, size_t index, vf_destination to, bool *done,
                              vf_error *err)
{
    const vf_path path =
        vf_path_in(s->request->output->to[to], s->request->listing->jobs[index].folder);
    *done = false;
    vf_status status = VF_OK;
    vf_directory directory;
    vf_manifest manifest;
    if (vf_directory_peek(&directory, path.text) &&
        vf_manifest_load(&manifest, &directory, VF_MANIFEST_NAME, err) == VF_OK &&
        manifest.document) {
        status = judge_manifest(s, index, path.text, &manifest, done, err);
        *done = *done && manifest.holds & 1U << to && has_all_files(&directory, &manifest);
        vf_manifest_free(&manifest);
    }
    vf_directory_close(&directory);
    return status;
}

static vf_status judge_video(const survey *s, size_t index, vf_destination to, bool *done,
                             vf_error *err)
{
    const char *path = s->request->output->to[to];
    vf_manifest manifest;
    *done = false;
    if (!vf_lone_recall(path, &manifest))
        return VF_OK;
    const vf_status status = judge_manifest(s, index, path, &manifest, done, err);
    vf_manifest_free(&manifest);
    return status;
}

/* Changes *done only if some destination keeps results. */
static vf_status judge_destinations(const survey *s, size_t index, bool *done, vf_error *err)
{
    bool all = true;
    for (vf_destination to = 0; to < VF_DESTINATIONS; to++) {
        const vf_route route = vf_route_of(s->request->output, to);
        if (route != VF_ROUTE_FOLDERS && route != VF_ROUTE_VIDEO)
            continue;
        VF_TRY((route == VF_ROUTE_VIDEO ? judge_video : judge_folder)(s, index, to, done, err));
        *done = all = all && *done;
    }
    return VF_OK;
}

static vf_status judge(const survey *s, size_t index, vf_error *err)
{
    traces *job = &s->jobs[index];
    bool done = s->json->plain != NULL;
    if (s->request->listing->jobs[index].error)
        done = false;
    else
        VF_TRY(judge_destinations(s, index, &done, err));
    if (s->json->plain)
        done &= job->starts == 1 && job->ends == 1 && job->current && job->ended;
    if (s->records->csv.plain)
        done &= job->rows_vouched;
    s->finished[index] = done;
    vf_origin_free(&job->origin);
    return VF_OK;
}

typedef struct {
    const survey *survey;
    vf_log *log;
    int file;
    const char *header;
    vf_record_reader *read;
    FILE *out;
} sieve;

static vf_status copy_if_finished(void *context, const vf_record *record, vf_error *err)
{
    (void)err;
    const sieve *self = context;
    const traces *job = owner_of(self->survey, record->input);
    if (job && self->survey->finished[job - self->survey->jobs])
        fwrite(record->text, 1, record->bytes, self->out);
    return VF_OK;
}

static vf_status copy_finished(void *context, FILE *out, vf_error *err)
{
    sieve *self = context;
    self->out = out;
    fputs(self->header, out);
    return self->read(self->log->path, copy_if_finished, self, err);
}

static vf_status drop_unfinished(sieve *self, vf_error *err)
{
    if (!self->log->holds_earlier)
        return VF_OK;
    const survey *s = self->survey;
    int64_t kept = 0;
    for (size_t i = 0; i < s->request->listing->count; i++)
        kept += s->finished[i] ? s->jobs[i].bytes[self->file] : 0;
    if (kept > 0 && vf_log_keep_if(self->log, kept + (int64_t)strlen(self->header)))
        return VF_OK;
    return vf_log_rewrite(self->log, copy_finished, self, err);
}

static vf_status run(survey *s, vf_error *err)
{
    vf_log *json = s->json, *csv = &s->records->csv;
    if (json->holds_earlier || csv->holds_earlier)
        gather_names(s);
    if (csv->holds_earlier)
        VF_TRY(vf_read_csv(csv->path, note_row, s, err));
    if (json->holds_earlier && has_ledger(s))
        VF_TRY(vf_read_json(json->path, note_voucher, s, err));
    if (json->holds_earlier)
        VF_TRY(vf_read_json(json->path, note_record, s, err));
    for (void *i = json_object_iter(s->strays); i; i = json_object_iter_next(s->strays, i))
        VF_TRY(check_unlisted(s, csv->path, json_object_iter_key(i), err));
    for (size_t i = 0; i < s->request->listing->count; i++)
        VF_TRY(judge(s, i, err));

    s->records->has_header = csv->holds_earlier;
    VF_TRY(drop_unfinished(&(sieve){ s, json, JSON, "", vf_read_json, NULL }, err));
    return drop_unfinished(&(sieve){ s, csv, CSV, vf_csv_header, vf_read_csv, NULL }, err);
}

vf_status vf_resume(const vf_resume_request *request, vf_records *records, bool *finished,
                    vf_error *err)
{
    vf_input_files inputs;
    vf_input_files_init(&inputs, request->listing, request->listing->count, NULL);
    survey s = { .request = request,
                 .records = records,
                 .json = records->ledger.path ? &records->ledger : &records->json,
                 .strays = json_object(),
                 .verdicts = json_object(),
                 .inputs = &inputs,
                 .owners = json_object(),
                 .jobs = calloc(request->listing->count + 1, sizeof *s.jobs),
                 .finished = finished };
    const vf_status status =
        s.strays && s.verdicts && s.owners && s.jobs ? run(&s, err) : vf_fail_memory(err);
    json_decref(s.strays);
    json_decref(s.verdicts);
    json_decref(s.owners);
    for (size_t i = 0; s.jobs && i < request->listing->count; i++)
        vf_origin_free(&s.jobs[i].origin);
    free(s.jobs);
    vf_input_files_free(&inputs);
    return status;
}
