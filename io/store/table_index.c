#include "io/store/table_index.h"

#include <libavutil/common.h>
#include <stdlib.h>
#include <string.h>

#include "core/array.h"
#include "io/input/image/header.h"
#include "io/name.h"
#include "io/path.h"
#include "io/store/format1.h"
#include "io/store/json.h"
#include "io/text.h"

enum { NONE = -1, SEVERAL = -2 };

/* The lines and records under one job's name. */
typedef struct {
    int named_job; /* that has this name today, or NONE */
    int64_t lines, frames, starts;
    uint32_t crc32; /* of the frames' lines */
    bool has_record, is_live, borrows_record;
    int replaced_by; /* the job that is expected to write them again, or NONE */
    vf_counts counts;

    /* From its last start and end records. */
    int job; /* that has the same input, or NONE */
    vf_record_match match;
    char *change, *damage;
    int64_t recorded; /* the checksum of CSV, or else the frames; NONE unless it is finished */
} row_group;

struct vf_table_index {
    const char *path;
    bool is_csv;
    const vf_store_request *request;
    const vf_identity *inputs;
    int input_count;

    row_group *groups;
    int group_count;
    struct {
        int named, own; /* the group under its name, and one that is of its input or else NONE */
        bool has_result;
    } * jobs;
    /* These objects serve as hash tables. The rows of images bear the images' own names. */
    json_t *group_of_name, *group_of_directory, *group_of_image;
    json_t *images;      /* of the jobs, by image_key() */
    json_t *job_of_path; /* by digest; filled at the first need */

    int64_t unowned; /* lines that belong to no group, and stay */
    bool has_junk;   /* there are lines that are dropped whatever their group */
};

/* An apostrophe in CSV may be one that keeps a name from being a formula. */
static int look_up(const vf_table_index *index, const json_t *map, const char *key)
{
    const json_t *found = json_object_get(map, key);
    if (!found && index->is_csv && *key == '\'')
        found = json_object_get(map, key + 1);
    return found ? (int)json_integer_value(found) : NONE;
}

/* The key is a name as the rows give it, and CSV has no way to keep bytes that are not UTF-8. Gives
 * the value that it had, or sets it and gives NONE, or else gives SEVERAL without memory. */
static int put_once(const vf_table_index *index, json_t *map, const char *name, int value)
{
    json_t *text = index->is_csv ? vf_json_text(name) : json_string_nocheck(name);
    const char *key = json_string_value(text);
    const json_t *found = json_object_get(map, key);
    const int was = found ? (int)json_integer_value(found)
                    : json_object_set_new_nocheck(map, key, json_integer(value)) ? SEVERAL
                                                                                 : NONE;
    json_decref(text);
    return was;
}

/* Negative without memory. */
static int group_named(vf_table_index *index, const char *name)
{
    const int found = put_once(index, index->group_of_name, name, index->group_count);
    const row_group empty = {
        .named_job = NONE, .replaced_by = NONE, .job = NONE, .recorded = NONE
    };
    if (found != NONE)
        return found;
    return VF_APPEND(index->groups, index->group_count, empty) ? index->group_count - 1 : NONE;
}

vf_table_index *vf_index_open(const char *path, bool is_csv, const vf_store_request *request)
{
    vf_table_index *index = malloc(sizeof *index);
    if (index)
        *index = (vf_table_index){ .path = path,
                                   .is_csv = is_csv,
                                   .request = request,
                                   .group_of_name = json_object(),
                                   .group_of_directory = json_object(),
                                   .group_of_image = json_object(),
                                   .images = json_object(),
                                   .job_of_path = json_object() };
    return index;
}

/* Rows may name an image by another path than the command does, and CSV only in UTF-8. */
static vf_path image_key(int job, const char *image)
{
    vf_path key;
    json_t *name = vf_json_text(vf_path_last(image));
    const char *text = name ? json_string_value(name) : "";
    snprintf(key.text, sizeof key.text, "%d/%s", job, text + (*text == '\''));
    json_decref(name);
    return key;
}

static bool list_image(vf_table_index *index, int job, const char *image)
{
    const vf_path key = image_key(job, image);
    return put_once(index, index->group_of_image, image, index->jobs[job].named) != SEVERAL &&
           json_object_set(index->images, key.text, json_true()) == 0;
}

vf_status vf_index_list_jobs(vf_table_index *index, const vf_identity *inputs, size_t count,
                             vf_error *err)
{
    index->inputs = inputs;
    index->input_count = (int)count;
    index->jobs = calloc(count + 1, sizeof *index->jobs);
    if (!index->jobs)
        return vf_fail_memory(err);
    for (int job = 0; job < index->input_count; job++) {
        const int named = index->jobs[job].named = group_named(index, inputs[job].name);
        index->jobs[job].own = NONE;
        if (named < 0)
            return vf_fail_memory(err);
        index->groups[named].named_job = job;
        /* A row for the whole job bears its name, which may be a pattern of images. */
        if (vf_is_image_name(inputs[job].name) && !list_image(index, job, inputs[job].name))
            return vf_fail_memory(err);
        for (int i = 0; i < inputs[job].count; i++)
            if (vf_is_image_name(inputs[job].files[i].name) &&
                !list_image(index, job, inputs[job].files[i].name))
                return vf_fail_memory(err);
    }
    return VF_OK;
}

/* NULL if the row belongs to no group, like that of an image which its job no longer has. */
static row_group *group_of(const vf_table_index *index, const vf_table_row *row)
{
    int found = look_up(index, index->group_of_name, row->input);
    if (row->type != VF_ROW_FRAME || !vf_is_image_name(row->input))
        return found < 0 ? NULL : &index->groups[found];
    const vf_path directory = vf_path_parent(row->input);
    if (found < 0)
        found = look_up(index, index->group_of_directory, directory.text);
    if (found < 0)
        found = look_up(index, index->group_of_image, row->input);
    if (found < 0)
        return NULL;
    row_group *g = &index->groups[found];
    const vf_path key = image_key(g->job, row->input);
    return g->job == NONE || json_object_get(index->images, key.text) ? g : NULL;
}

/* Records. */

static bool add_directory(vf_table_index *index, const char *name, int owner)
{
    const vf_path inside = vf_path_in(name, vf_is_image_name(name) ? "" : "image");
    const vf_path directory = vf_path_parent(inside.text);
    const int was = look_up(index, index->group_of_directory, directory.text);
    return json_object_set_new_nocheck(
               index->group_of_directory, directory.text,
               json_integer(was == NONE || was == owner ? owner : SEVERAL)) == 0;
}

static bool list_paths(vf_table_index *index)
{
    for (int job = 0; job < index->input_count; job++)
        for (int i = 0; i < index->inputs[job].count; i++) {
            const vf_digest digest = vf_digest_of(index->inputs[job].files[i].path);
            if (put_once(index, index->job_of_path, digest.text, job) == SEVERAL)
                return false;
        }
    return true;
}

/* Sets the job that has the record's input, under whatever name. False without memory. */
static bool find_job(vf_table_index *index, row_group *g, const json_t *record)
{
    g->job = g->named_job;
    if (g->job != NONE && vf_identity_matches(&index->inputs[g->job], record))
        return true;
    if (json_object_size(index->job_of_path) == 0 && !list_paths(index))
        return false;
    const json_t *sample = json_object_get(record, "sample");
    for (size_t i = 0; i < json_array_size(sample); i++) {
        const char *digest = json_string_value(json_array_get(sample, i));
        g->job = digest ? look_up(index, index->job_of_path, digest) : NONE;
        if (g->job != NONE && vf_identity_matches(&index->inputs[g->job], record))
            return true;
    }
    g->job = NONE;
    return true;
}

static vf_status read_start(vf_table_index *index, row_group *g, const json_t *record,
                            vf_error *err)
{
    g->has_record = true;
    g->starts++;
    g->is_live |= json_is_true(json_object_get(record, "live"));
    g->recorded = NONE;
    g->match = (vf_record_match){ 0 };
    if (!find_job(index, g, record))
        return vf_fail_memory(err);
    if (g->job == NONE || g->is_live)
        return VF_OK;
    int *own = &index->jobs[g->job].own;
    if (*own != index->jobs[g->job].named)
        *own = (int)(g - index->groups);
    vf_change change;
    g->match = vf_completion_match(record, &index->inputs[g->job], index->request, &change);
    const bool other_settings = g->match.settings == VF_OTHER_SETTINGS;
    free(g->change);
    g->change = other_settings ? strdup(change.text) : NULL;
    return g->change || !other_settings ? VF_OK : vf_fail_memory(err);
}

static vf_status read_end(const vf_table_index *index, row_group *g, const json_t *record,
                          bool finished, vf_error *err)
{
    const json_t *check = json_object_get(record, index->is_csv ? "csv_crc32" : "frames");
    const char *damage = finished ? vf_json_string(record, "error") : "";
    g->recorded = finished && check ? json_integer_value(check) : NONE;
    free(g->damage);
    g->damage = *damage ? strdup(damage) : NULL;
    return g->damage || !*damage ? VF_OK : vf_fail_memory(err);
}

static vf_status read_record(vf_table_index *index, row_group *g, const vf_table_row *row,
                             json_t *record, vf_error *err)
{
    if (row->type == VF_ROW_END)
        return read_end(index, g, record,
                        (vf_json_has(record, "status", vf_job_status_name(VF_JOB_OK)) ||
                         vf_json_has(record, "status", vf_job_status_name(VF_JOB_PARTIAL))) &&
                            !json_is_true(json_object_get(record, "interrupted")),
                        err);
    if (vf_json_integer(record, "format") > VF_STORE_FORMAT)
        return vf_fail(err, VF_ERR_OUTPUT, "%s: " VF_NEWER_FORMAT " file", index->path);
    if (!vf_upgrade_start(record, g->named_job == NONE ? NULL : &index->inputs[g->named_job]) ||
        !add_directory(index, row->input, (int)(g - index->groups)))
        return vf_fail_memory(err);
    return read_start(index, g, record, err);
}

/* The records of a job that could not start say nothing of that input's earlier rows. */
static bool is_failure_to_start(const vf_table_row *row)
{
    if (row->type == VF_ROW_OTHER)
        return strstr(row->text, ",\"status\":\"failed\",\"error\":");
    return row->type == VF_ROW_END && strstr(row->text, "\"frames\":0,\"status\":\"failed\"");
}

vf_status vf_index_add_record(void *context, const vf_table_row *row, vf_error *err)
{
    vf_table_index *index = context;
    index->has_junk |= row->type == VF_ROW_TORN;
    if ((row->type != VF_ROW_START && row->type != VF_ROW_END) || is_failure_to_start(row))
        return VF_OK;
    const int found = group_named(index, row->input);
    json_error_t error;
    json_t *record = json_loadb(row->text, row->bytes, 0, &error);
    const vf_status status =
        found < 0 || (!record && json_error_code(&error) == json_error_out_of_memory)
            ? vf_fail_memory(err)
            : read_record(index, &index->groups[found], row, record, err);
    json_decref(record);
    return status;
}

bool vf_index_lacks_records(const vf_table_index *index)
{
    for (const row_group *g = index->groups; g < index->groups + index->group_count; g++)
        if (g->frames > 0 && !g->has_record)
            return true;
    return false;
}

vf_status vf_index_add_missing_record(void *context, const vf_table_row *row, vf_error *err)
{
    row_group *g =
        row->type == VF_ROW_START || row->type == VF_ROW_END ? group_of(context, row) : NULL;
    if (g && !g->has_record)
        g->borrows_record = true;
    return g && g->borrows_record ? vf_index_add_record(context, row, err) : VF_OK;
}

vf_status vf_index_add_manifest_record(vf_table_index *index, size_t job, const json_t *record,
                                       vf_error *err)
{
    row_group *g = index ? &index->groups[index->jobs[job].named] : NULL;
    const json_t *crc32 = json_object_get(record, "csv_crc32");
    if (!g || g->has_record || !crc32 || json_integer_value(crc32) != g->crc32)
        return VF_OK;
    VF_TRY(read_start(index, g, record, err));
    return read_end(index, g, record, vf_completion_is_finished(record), err);
}

/* Rows. */

static int64_t number_in(const char *text)
{
    return av_clip64(strtoll(text, NULL, 10), 0, VF_MAX_COUNT);
}

/* The highest number that follows the key anywhere in the text, plus `more`; or 0. */
static int64_t highest_after(const char *text, const char *key, int more)
{
    int64_t highest = 0;
    while ((text = strstr(text, key))) {
        text += strlen(key);
        highest = FFMAX(highest, number_in(text) + more);
    }
    return highest;
}

/* A killed run has no end record, so only its rows tell how far its numbers went. */
static vf_counts counts_in(const vf_table_index *index, const vf_table_row *row)
{
    if (index->is_csv)
        return (vf_counts){ .frames = row->cells[1] ? number_in(row->cells[1]) + 1 : 0 };
    if (strstr(row->text, "{\"type\":\"shot\","))
        return (vf_counts){ .shots = highest_after(row->text, ",\"id\":", 0) };
    return (vf_counts){ .frames = highest_after(row->text, ",\"frame\":", 1),
                        .events = highest_after(row->text, ",\"id\":", 0),
                        .tracks = highest_after(row->text, ",\"track\":", 0) };
}

static bool is_junk(const row_group *g, const vf_table_row *row)
{
    return row->type == VF_ROW_TORN ||
           (g && g->named_job != NONE && !g->is_live && is_failure_to_start(row));
}

vf_status vf_index_add_row(void *context, const vf_table_row *row, vf_error *err)
{
    vf_table_index *index = context;
    VF_TRY(vf_index_add_record(index, row, err));
    row_group *g = group_of(index, row);
    if (is_junk(g, row)) {
        index->has_junk = true;
    } else if (!g) {
        index->unowned += !index->is_csv || row->type != VF_ROW_UNKNOWN;
    } else {
        g->lines++;
        g->frames += row->type == VF_ROW_FRAME;
        if (index->is_csv)
            g->crc32 = vf_rows_crc32(g->crc32, row->text, row->bytes);
        if (g->is_live || !g->has_record)
            g->counts = vf_counts_max(g->counts, counts_in(index, row));
    }
    return VF_OK;
}

/* Which jobs are finished, and which rows stay. */

vf_status vf_index_check_resume(const vf_table_index *index, size_t job, vf_resume_state *state,
                                vf_error *err)
{
    const int own = index ? index->jobs[job].own : NONE;
    const row_group *g = own == NONE ? NULL : &index->groups[own];
    if (!g || g->job != (int)job || g->frames == 0)
        return vf_resume_state_add(state, false, false, "", err);
    if (g->match.settings == VF_OTHER_SETTINGS)
        VF_TRY(vf_check_settings(index->request, index->path, g->change, err));
    const bool name_is_taken = g->named_job != NONE && g->named_job != g->job;
    /* Records that were put back follow the start of the attempt that had no result. */
    const bool whole =
        index->is_csv ? g->recorded == g->crc32 : g->recorded == g->frames && g->starts == 1;
    return vf_resume_state_add(state, g->match.current && whole && !name_is_taken,
                               g->match.streamed, g->damage ? g->damage : "", err);
}

vf_status vf_index_expect(vf_table_index *index, size_t job, vf_counts *counts, vf_error *err)
{
    if (!index)
        return VF_OK;
    const vf_identity *input = &index->inputs[job];
    row_group *named = &index->groups[index->jobs[job].named];
    *counts = vf_counts_max(*counts, named->counts);
    /* Only opening a URL tells whether rows without a record are a camera's. */
    if (input->type == VF_INPUT_MISSING || input->type == VF_INPUT_LIVE ||
        (input->type == VF_INPUT_URL && (named->is_live || !named->has_record)))
        return VF_OK;
    if (named->has_record && named->job == NONE && named->frames > 0 && !index->request->overwrite)
        return vf_fail(err, VF_ERR_OUTPUT,
                       "%s: holds the rows of another input called %s: choose another file, or "
                       "replace them with --resume --overwrite",
                       index->path, vf_input_label(input->name));
    named->replaced_by = (int)job;
    if (index->jobs[job].own != NONE && index->groups[index->jobs[job].own].job == (int)job)
        index->groups[index->jobs[job].own].replaced_by = (int)job;
    return VF_OK;
}

bool vf_index_outlasts_failure(const vf_table_index *index, size_t job)
{
    if (!index)
        return false;
    const int own = index->jobs[job].own;
    const row_group *g = &index->groups[own == NONE ? index->jobs[job].named : own];
    return g->frames > 0 && !g->is_live && (g->recorded != NONE || g->replaced_by != (int)job);
}

void vf_index_note_result(vf_table_index *index, size_t job)
{
    row_group *named = index ? &index->groups[index->jobs[job].named] : NULL;
    if (!named)
        return;
    index->jobs[job].has_result = true;
    if (!named->has_record)
        named->replaced_by = (int)job;
}

vf_rows_kept vf_index_rows_kept(const vf_table_index *index)
{
    bool keeps = index->unowned > 0, drops = index->has_junk;
    for (const row_group *g = index->groups; g < index->groups + index->group_count; g++)
        *(g->replaced_by != NONE ? &drops : &keeps) |= g->lines > 0;
    return !keeps ? VF_KEEPS_NONE : drops ? VF_KEEPS_SOME : VF_KEEPS_ALL;
}

bool vf_index_keeps(const vf_table_index *index, const vf_table_row *row)
{
    const row_group *g = group_of(index, row);
    return !is_junk(g, row) && (!g || (g->replaced_by == NONE && g->lines > 0));
}

static bool awaits_result(const vf_table_index *index, const row_group *g)
{
    return g && g->frames > 0 && g->replaced_by != NONE && !index->jobs[g->replaced_by].has_result;
}

bool vf_index_awaits_results(const vf_table_index *index)
{
    for (int i = 0; index && i < index->group_count; i++)
        if (awaits_result(index, &index->groups[i]))
            return true;
    return false;
}

bool vf_index_restores(const vf_table_index *index, const vf_table_row *row)
{
    const row_group *g = group_of(index, row);
    return awaits_result(index, g) && !is_junk(g, row);
}

void vf_index_close(vf_table_index *index)
{
    if (!index)
        return;
    for (int i = 0; i < index->group_count; i++) {
        free(index->groups[i].change);
        free(index->groups[i].damage);
    }
    free(index->groups);
    free(index->jobs);
    json_decref(index->group_of_name);
    json_decref(index->group_of_directory);
    json_decref(index->group_of_image);
    json_decref(index->images);
    json_decref(index->job_of_path);
    free(index);
}
