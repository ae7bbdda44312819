#include "io/write/merged_table.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/name.h"
#include "io/store/intact.h"
#include "io/store/manifest.h"
#include "io/store/rows.h"
#include "io/store/temporary.h"
#include "io/text.h"
#include "io/write/region_columns.h"

/* What has the table's name. One that a vflow.json lists is a single job's. */
typedef enum { NOTHING, FOREIGN_FILE, JOB_TABLE, BATCH_TABLE } occupant;

static int open_table(const vf_directory *directory, const char *name)
{
    return openat(directory->fd, name, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
}

static occupant occupant_of(const vf_merged_table *merged, const vf_directory *directory)
{
    const char *name = merged->name.text;
    const int fd = open_table(directory, name);
    if (fd < 0)
        return errno == ENOENT ? NOTHING : FOREIGN_FILE;
    const occupant there = vf_rows_missing_columns(fd, merged->spec->head) >= 0 ? BATCH_TABLE
                           : vf_is_blank(fd)                                    ? NOTHING
                                                                                : FOREIGN_FILE;
    const bool has_regions = vf_file_has_region_head(fd, merged->spec);
    close(fd);
    vf_manifest manifest;
    const bool listed =
        vf_manifest_load(&manifest, directory, VF_MANIFEST_NAME, &(vf_error){ 0 }) == VF_OK &&
        vf_manifest_owner(&manifest, name);
    vf_manifest_free(&manifest);
    return listed ? JOB_TABLE : has_regions ? BATCH_TABLE : there;
}

static vf_status check_place(const vf_merged_table *merged, vf_error *err)
{
    vf_directory directory;
    if (!vf_directory_peek(&directory, merged->directory))
        return VF_OK;
    const occupant there = occupant_of(merged, &directory);
    vf_directory_close(&directory);
    if (there == NOTHING || there == BATCH_TABLE)
        return VF_OK;
    const vf_path path = vf_path_in(merged->directory, merged->name.text);
    return vf_fail(err, VF_ERR_OUTPUT,
                   "%s: %s; choose another folder, or replace it with --overwrite", path.text,
                   there == JOB_TABLE ? "holds the events of a single job"
                                      : "is in the way, and is not a table of vflow's");
}

vf_status vf_merged_table_open(vf_merged_table *merged, const vf_file_spec *spec,
                               const vf_settings *settings, bool overwrite,
                               const vf_listing *listing, vf_error *err)
{
    const char *stem = spec->stem;
    *merged = (vf_merged_table){ .is_wanted = vf_spec_is_wanted(spec, settings),
                                 .listing = listing,
                                 .spec = spec,
                                 .settings = settings };
    snprintf(merged->name.text, sizeof merged->name.text, "%s.csv", stem);
    if (vf_route_of(settings, spec->to) != VF_ROUTE_FOLDERS || !listing->is_batch)
        return VF_OK;
    merged->is_current = calloc(listing->count + 1, sizeof(bool));
    if (!merged->is_current)
        return vf_fail_memory(err);
    merged->directory = settings->analyses[spec->to].destination;
    if (listing->shard.count > 1)
        snprintf(merged->name.text, sizeof merged->name.text, "%s-%d-of-%d.csv", stem,
                 listing->shard.index, listing->shard.count);
    return merged->is_wanted && !overwrite ? check_place(merged, err) : VF_OK;
}

void vf_merged_table_free(vf_merged_table *merged)
{
    free(merged->is_current);
}

vf_name vf_merged_table_source(const vf_merged_table *merged, const vf_listed_job *job)
{
    vf_name name;
    snprintf(name.text, sizeof name.text, "%s%s.csv", merged->directory && !*job->folder ? "." : "",
             merged->spec->stem);
    return name;
}

void vf_merged_table_add(vf_merged_table *merged, const vf_listed_job *job)
{
    if (merged->directory)
        merged->is_current[job - merged->listing->jobs] = true;
}

typedef struct {
    const vf_file_spec *spec;
    FILE *out;
    int64_t rows;
    json_t *folders, *inputs; /* their keys are those of the current jobs, as a table spells them */
    const char *folder;       /* of the job whose table is being read */
    char *head;
    int regions;
    bool had_same_head; /* the earlier table */
} merging;

static bool add_key(json_t *set, const char *raw)
{
    json_t *text = vf_json_text(raw);
    const bool added = json_object_set(set, json_string_value(text), json_true()) == 0;
    json_decref(text);
    return added;
}

/* An apostrophe may be one that keeps a name from being a formula. */
static bool has_key(const json_t *set, const char *cell)
{
    return json_object_get(set, cell) || (*cell == '\'' && json_object_get(set, cell + 1));
}

static bool list_current(const vf_merged_table *merged, merging *m)
{
    char path[PATH_MAX];
    for (size_t i = 0; i < merged->listing->count; i++) {
        const vf_listed_job *job = &merged->listing->jobs[i];
        const vf_path file = vf_path_in(job->folder, merged->name.text),
                      folder = vf_path_parent(file.text);
        if (merged->is_current[i] &&
            !(add_key(m->folders, folder.text) && add_key(m->inputs, job->name) &&
              (!realpath(job->name, path) || add_key(m->inputs, path))))
            return false;
    }
    return true;
}

/* An event's files tell its job more surely than a name, which may be from another directory. */
static bool is_replaced(const merging *m, const vf_table_row *row)
{
    char path[PATH_MAX];
    const vf_column *columns = m->spec->set->output->columns;
    for (int i = 1; columns[i - 1].name && row->cells[i]; i++)
        if (columns[i - 1].type == VF_COLUMN_FILE && *row->cells[i]) {
            const vf_path folder = vf_path_parent(row->cells[i]);
            return has_key(m->folders, folder.text);
        }
    return has_key(m->inputs, row->input) ||
           (realpath(row->input, path) && has_key(m->inputs, path));
}

static vf_status copy_earlier(void *context, const vf_table_row *row, vf_error *err)
{
    (void)err;
    merging *m = context;
    if (vf_is_region_head(row->text, m->spec)) {
        m->had_same_head = strcmp(row->text, m->head) == 0;
    } else if (row->type == VF_ROW_FRAME && !is_replaced(m, row)) {
        m->rows++;
        if (m->had_same_head)
            fwrite(row->text, 1, row->bytes, m->out);
        else
            vf_copy_without_regions(m->out, row->text, m->spec, m->regions);
    }
    return VF_OK;
}

/* The names of files become paths below the batch's directory. Neither they nor the cells after
 * them have a comma. */
static vf_status copy_own(void *context, const vf_table_row *row, vf_error *err)
{
    const merging *m = context;
    const vf_column *columns = m->spec->set->output->columns, *first = columns, *end;
    while (first->name && first->type != VF_COLUMN_FILE)
        first++;
    for (end = first; end->name;)
        end++;
    if (row->type != VF_ROW_FRAME || !row->cells[end - columns])
        return VF_OK;
    const char *tail = row->text + row->bytes - 1;
    for (const vf_column *c = first; c < end; c++)
        tail = memrchr(row->text, ',', (size_t)(tail - row->text));
    fwrite(row->text, 1, (size_t)(tail - row->text), m->out);
    for (const vf_column *c = first; c < end; c++) {
        const char *cell = row->cells[1 + (c - columns)];
        const vf_path path = vf_path_in(m->folder, cell);
        fputc(',', m->out);
        if (c->type != VF_COLUMN_FILE)
            fputs(cell, m->out);
        else if (*cell && !vf_csv_text(m->out, path.text))
            return vf_fail_memory(err);
    }
    fputc('\n', m->out);
    return VF_OK;
}

static vf_status copy_rows(void *context, const vf_table_row *row, vf_error *err)
{
    (void)err;
    const merging *m = context;
    if (row->type == VF_ROW_FRAME && !vf_is_region_head(row->text, m->spec))
        fwrite(row->text, 1, row->bytes, m->out);
    return VF_OK;
}

static vf_status read_table(const vf_directory *directory, const char *name, vf_row_visitor *visit,
                            merging *m, vf_error *err)
{
    const int fd = open_table(directory, name);
    if (fd < 0)
        return vf_directory_status(directory, name, errno == ENOENT ? 0 : errno, err);
    const vf_path path = vf_directory_path(directory, name);
    const vf_status status = vf_rows_read_widened(fd, path.text, m->spec->head, visit, m, err);
    close(fd);
    return status;
}

static vf_status merge(const vf_merged_table *merged, const vf_directory *directory, occupant there,
                       merging *m, vf_error *err)
{
    fputs(m->head, m->out);
    if (there == BATCH_TABLE && !list_current(merged, m))
        return vf_fail_memory(err);
    if (there == BATCH_TABLE)
        VF_TRY(read_table(directory, merged->name.text, copy_earlier, m, err));
    for (size_t i = 0; merged->is_wanted && i < merged->listing->count; i++) {
        const vf_listed_job *job = &merged->listing->jobs[i];
        const vf_name name = vf_merged_table_source(merged, job);
        const vf_path path = vf_path_in(job->folder, name.text);
        m->folder = job->folder;
        if (merged->is_current[i])
            VF_TRY(read_table(directory, path.text,
                              m->spec->set->output->region_prefix ? copy_rows : copy_own, m, err));
    }
    return VF_OK;
}

/* A single job whose table is replaced no longer owns that name, and is no longer finished. */
static vf_status disown(const vf_directory *directory, const char *name, vf_error *err)
{
    vf_manifest manifest;
    vf_status status = vf_manifest_load(&manifest, directory, VF_MANIFEST_NAME, err);
    const vf_series *owner = vf_manifest_owner(&manifest, name);
    if (status == VF_OK && owner) {
        manifest.files[owner - manifest.files].numbers = VF_NO_NUMBERS;
        json_object_set_new(json_object_get(manifest.outputs, owner->output), "state",
                            json_string(vf_job_status_name(VF_JOB_FAILED)));
        status = vf_manifest_save(&manifest, directory, VF_MANIFEST_NAME, true, err);
    }
    vf_manifest_free(&manifest);
    return status;
}

static vf_status replace_table(const vf_merged_table *merged, vf_temporary *table, vf_error *err)
{
    const vf_directory *directory = table->directory;
    const occupant there = occupant_of(merged, directory);
    if (!merged->is_wanted && there != BATCH_TABLE)
        return VF_OK;
    if (there == JOB_TABLE)
        VF_TRY(disown(directory, table->name.text, err));
    merging m = { merged->spec,
                  vf_file_stream(&table->file),
                  0,
                  json_object(),
                  json_object(),
                  .head = vf_table_head(merged->spec, merged->settings),
                  .regions = merged->settings->regions.count,
                  .had_same_head = true };
    const vf_status status =
        m.out && m.head ? merge(merged, directory, there, &m, err) : vf_fail_memory(err);
    if (m.out)
        fclose(m.out);
    free(m.head);
    json_decref(m.folders);
    json_decref(m.inputs);
    VF_TRY(status);
    if (merged->is_wanted || m.rows > 0)
        return vf_temporary_publish(table, m.rows > 0, err);
    return vf_directory_status(directory, table->name.text,
                               unlinkat(directory->fd, table->name.text, 0) ? errno : 0, err);
}

vf_status vf_merged_table_write(const vf_merged_table *merged, vf_error *err)
{
    const size_t count = merged->listing->count;
    if (!merged->directory || (count > 0 && !memchr(merged->is_current, true, count)))
        return VF_OK;
    vf_directory directory;
    VF_TRY(vf_directory_open(&directory, merged->directory, err));
    vf_temporary table = vf_temporary_await(&directory, merged->name.text);
    vf_status status = vf_directory_status(&directory, merged->name.text, table.file.error, err);
    if (status == VF_OK)
        status = replace_table(merged, &table, err);
    vf_temporary_discard(&table);
    const int error = vf_file_close(&table.file);
    if (status == VF_OK)
        status = vf_directory_status(&directory, merged->name.text, error, err);
    vf_directory_close(&directory);
    return status;
}
