#include "io/write/events.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/array.h"
#include "io/input/clips.h"

enum { MAX_FILE_COLUMNS = 4 };

/* An output of rows, and what is written of it. */
typedef struct {
    const vf_output *output;
    vf_job_file table;
    bool streams;
    /* For each column of files, its series; NULL if they are not wanted. */
    struct {
        const vf_file_spec *spec;
        vf_files *files;
    } shown[MAX_FILE_COLUMNS];
    bool lacks_clips; /* they are wanted, but the input has none */
    int64_t rows;     /* so far */
} event_table;

/* An event that has ended, and whose clip may reach past what has been read. */
typedef struct {
    event_table *table;
    void *row;
    bool has_file[MAX_FILE_COLUMNS], awaits_clip;
    vf_interval clip;
} ended_event;

struct vf_event_writer {
    vf_sink sink; /* first, since its commit is given its address */
    const vf_write_job *job;
    vf_records *records;
    event_table tables[VF_MAX_EVENT_TABLES];
    int table_count;
    ended_event *waiting;
    size_t waiting_count;
    int64_t frames;
    double now; /* the time of the latest */
};

static int64_t id_of(const ended_event *event)
{
    return *(const int64_t *)((const char *)event->row + event->table->output->columns->offset);
}

/* `context` has the image; without it, the file is the event's clip. */
static vf_status write_file(const vf_event_writer *self, const ended_event *event, int column,
                            const vf_write_context *context, vf_error *err)
{
    vf_files *files = event->table->shown[column].files;
    const int64_t id = id_of(event);
    if (vf_files_is_kept(files, id))
        return VF_OK;
    const vf_path path = vf_files_path(files, id);
    vf_temporary file;
    VF_TRY(vf_files_create(files, id, &file, err));
    const vf_write_job *job = self->job;
    vf_status status = VF_OK;
    if (context)
        event->table->shown[column].spec->format->write(&file.file, context);
    else if (job->joined)
        status = vf_joined_clip_cut(job->joined, job->file, event->clip.start, event->clip.end,
                                    &file.file, path.text, err);
    else
        status = vf_clip_cut(self->job->source, event->clip.start, event->clip.end, &file.file,
                             path.text, err);
    if (status == VF_OK)
        status = vf_files_publish(files, id, &file, err);
    vf_temporary_discard(&file);
    return status;
}

static vf_status write_row(vf_event_writer *self, event_table *table,
                           const vf_event_with_files *with_files, vf_error *err)
{
    if (!table->streams && !vf_job_file_is_due(&table->table))
        return VF_OK;
    char *row = vf_csv_event(self->job->listed->name, with_files);
    if (!row)
        return vf_fail_memory(err);
    const vf_status status = table->streams ? vf_records_stream(self->records, row, err)
                                            : vf_job_file_add_rows(&table->table, row, err);
    free(row);
    return status;
}

static bool shows_clips(const event_table *table, int column)
{
    return table->shown[column].files && table->shown[column].spec->set->output->type == VF_CLIP;
}

/* The files come first, so that whoever reads of an event finds them. One event's failure does not
 * lose the others. */
static void write_event(vf_event_writer *self, ended_event *event, vf_failures *f)
{
    event_table *table = event->table;
    vf_name names[MAX_FILE_COLUMNS];
    const char *files[MAX_FILE_COLUMNS] = { NULL };
    for (int i = 0; i < MAX_FILE_COLUMNS; i++) {
        if (shows_clips(table, i)) {
            const vf_status status = write_file(self, event, i, NULL, vf_next_error(f));
            vf_note(f, status);
            event->has_file[i] = status == VF_OK;
        }
        if (event->has_file[i]) {
            names[i] = vf_files_name(table->shown[i].files, id_of(event));
            files[i] = names[i].text;
        }
    }
    if (table->lacks_clips && !atomic_exchange(&self->records->told_of_no_clips, true))
        self->job->warn(self->job->context, self->job->listed->name, "images give no clips");
    const vf_event_with_files with_files = { table->output, event->row, files };
    vf_note(f, write_row(self, table, &with_files, vf_next_error(f)));
    vf_note(f, vf_records_event(self->records, self->job, &with_files, vf_next_error(f)));
    free(event->row);
}

/* Reading runs ahead by chance, so the frames' time decides: records then keep one order. */
static bool is_ready(const vf_event_writer *self, const ended_event *event, double now)
{
    const vf_write_job *job = self->job;
    const double end = event->clip.end;
    if (now == INFINITY || now < vf_clip_ready_time(end))
        return now == INFINITY;
    return job->joined ? vf_joined_clip_is_ready(job->joined, end)
                       : vf_clip_is_ready(job->source, end);
}

static const vf_column *first_column(const vf_output *output, vf_column_type type)
{
    const vf_column *c = output->columns;
    while (c->name && c->type != type)
        c++;
    return c->name ? c : NULL;
}

/* The rows of events are those that can name files. */
int vf_joined_file_of_row(const vf_joined_source *joined, vf_value rows, size_t row, double now)
{
    const vf_column *column = first_column(rows.output, VF_COLUMN_TIME);
    const char *cells = vf_struct_at(rows, row);
    const double time = column ? *(const double *)(cells + column->offset) : now;
    const bool is_event = first_column(rows.output, VF_COLUMN_FILE);
    return vf_joined_file_at(joined, is_event ? time : fmax(time, now - VF_OLDEST_ROW));
}

static bool is_own(const vf_event_writer *self, vf_value rows, size_t row)
{
    const vf_write_job *job = self->job;
    return !job->joined || vf_joined_file_of_row(job->joined, rows, row, self->now) == job->file;
}

static void rebase(const vf_joined_file *file, event_table *table, char *row)
{
    const vf_column *columns = table->output->columns;
    if (first_column(table->output, VF_COLUMN_FILE))
        *(int64_t *)(row + columns->offset) = ++table->rows;
    for (const vf_column *c = columns; c->name; c++)
        if (c->type == VF_COLUMN_TIME)
            *(double *)(row + c->offset) -= file->time;
        else if (c->type == VF_COLUMN_FRAME)
            *(int64_t *)(row + c->offset) -= file->number;
}

/* Writes the event's images at once, and the rest when its clip can be cut. */
static void take_event(vf_event_writer *self, event_table *table, const vf_result *result,
                       size_t row, vf_failures *f)
{
    const size_t bytes = table->output->struct_bytes;
    ended_event event = { .table = table, .row = malloc(bytes) };
    if (!event.row) {
        vf_note(f, vf_fail_memory(vf_next_error(f)));
        return;
    }
    memcpy(event.row, vf_struct_at(vf_value_of(result, table->output), row), bytes);
    if (self->job->joined)
        rebase(&self->job->joined->files[self->job->file], table, event.row);
    for (int i = 0; i < MAX_FILE_COLUMNS; i++) {
        if (!table->shown[i].files)
            continue;
        vf_write_context context = { self->job, result,
                                     vf_value_of(result, table->shown[i].spec->set->output) };
        context.value.bytes /= context.value.count;
        context.value.data = (char *)context.value.data + row * context.value.bytes;
        if (shows_clips(table, i)) {
            event.awaits_clip = true;
            event.clip = *(const vf_interval *)context.value.data;
            continue;
        }
        const vf_status status = write_file(self, &event, i, &context, vf_next_error(f));
        vf_note(f, status);
        event.has_file[i] = status == VF_OK;
    }
    if (!event.awaits_clip || !VF_APPEND(self->waiting, self->waiting_count, event))
        write_event(self, &event, f);
}

/* `now` is infinite once the frames are over. */
static void take_events(vf_event_writer *self, const vf_result *result, double now, vf_failures *f)
{
    for (event_table *t = self->tables; t < self->tables + self->table_count; t++)
        for (size_t row = 0; row < vf_value_of(result, t->output).count; row++)
            if (is_own(self, vf_value_of(result, t->output), row))
                take_event(self, t, result, row, f);
    while (self->waiting_count > 0 && is_ready(self, self->waiting, now)) {
        write_event(self, self->waiting, f);
        memmove(self->waiting, self->waiting + 1, --self->waiting_count * sizeof *self->waiting);
    }
}

/* Tables that grow can be read from the first frame on. */
static vf_status begin_tables(vf_event_writer *self, vf_error *err)
{
    for (event_table *t = self->tables; t < self->tables + self->table_count; t++) {
        if (t->streams)
            VF_TRY(vf_records_stream(self->records, "", err));
        if (t->table.grows)
            VF_TRY(vf_job_file_open(&t->table, err));
    }
    if (self->job->input->type == VF_INPUT_LIVE)
        vf_records_merge(self->records, self->job->listed);
    return VF_OK;
}

static vf_status commit(vf_sink *sink, const vf_result *result, void *work, vf_error *err)
{
    (void)work;
    vf_event_writer *self = (vf_event_writer *)sink;
    if (self->job->is_too_short || self->table_count == 0)
        return VF_OK;
    if (self->frames == 0)
        VF_TRY(begin_tables(self, err));
    self->frames++;
    self->now = result->stamp.time;
    vf_failures f = { .first = err };
    take_events(self, result, result->stamp.time, &f);
    if (!self->job->joined)
        vf_clip_forget(self->job->source,
                       fmin(result->earliest_clip, vf_event_writer_earliest_clip(self)));
    return f.status;
}

static vf_status finish(vf_sink *sink, const vf_result *last, vf_error *err)
{
    vf_event_writer *self = (vf_event_writer *)sink;
    if (self->frames == 0)
        return VF_OK;
    vf_failures f = { .first = err };
    take_events(self, last, INFINITY, &f);
    for (event_table *t = self->tables; t < self->tables + self->table_count; t++)
        if (vf_job_file_is_due(&t->table))
            vf_note(&f, vf_job_file_publish(&t->table, vf_next_error(&f)));
    vf_records_merge(self->records, self->job->listed);
    return f.status;
}

static vf_status register_table(vf_event_writer *self, event_table *table, const vf_file_spec *spec,
                                vf_folder *folder, vf_error *err)
{
    const vf_merged_table *merged = self->records->merged;
    while (merged->spec != spec)
        merged++;
    const vf_name name = vf_merged_table_source(merged, self->job->listed);
    table->streams = !folder;
    return folder ? vf_job_file_init(&table->table, folder, self->job, spec, &name, err) : VF_OK;
}

/* Sees whether the files are the table, or one of its columns. */
static vf_status register_files(vf_event_writer *self, event_table *table, const vf_file_spec *spec,
                                vf_folder *folder, vf_error *err)
{
    const vf_output *output = spec->set->output;
    const char *container = vf_clip_extension(self->job->source);
    if (output == table->output)
        VF_TRY(register_table(self, table, spec, folder, err));
    int i = -1;
    for (const vf_column *c = table->output->columns; c->name; c++) {
        i += c->type == VF_COLUMN_FILE;
        if (c->shown_in != output)
            continue;
        table->lacks_clips |= output->type == VF_CLIP && !container;
        if (output->type == VF_CLIP &&
            (!container || strcmp(container, spec->format->extension) != 0))
            continue;
        table->shown[i].spec = spec;
        vf_spec_connect(spec, &self->sink.inputs);
        VF_TRY(vf_folder_add_spec(folder, self->job, spec, VF_NO_NUMBERS, &table->shown[i].files,
                                  err));
    }
    return VF_OK;
}

vf_event_writer *vf_event_writer_open(const vf_write_job *job, vf_records *records)
{
    vf_event_writer *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self =
        (vf_event_writer){ { .commit = commit, .finish = finish }, .job = job, .records = records };
    const vf_outputs outputs = vf_outputs_of(job->settings, true);
    for (const vf_output *const *o = outputs.items; *o; o++)
        if ((*o)->rate == VF_PER_EVENT && (*o)->type == VF_ROWS) {
            self->tables[self->table_count++].output = *o;
            vf_inputs_add(&self->sink.inputs, *o, VF_ON_HOST);
        }
    return self;
}

vf_status vf_event_writer_add(vf_event_writer *self, const vf_file_spec *spec, vf_folder *folder,
                              vf_error *err)
{
    for (int i = 0; i < self->table_count; i++)
        VF_TRY(register_files(self, &self->tables[i], spec, folder, err));
    return VF_OK;
}

vf_sink *vf_event_writer_sink(vf_event_writer *self)
{
    return &self->sink;
}

double vf_event_writer_earliest_clip(const vf_event_writer *self)
{
    double earliest = INFINITY;
    for (size_t i = 0; i < self->waiting_count; i++)
        earliest = fmin(earliest, self->waiting[i].clip.start);
    return earliest;
}

void vf_event_writer_close(vf_event_writer *self)
{
    if (!self)
        return;
    for (int i = 0; i < self->table_count; i++)
        vf_job_file_close(&self->tables[i].table);
    while (self->waiting_count > 0)
        free(self->waiting[--self->waiting_count].row);
    free(self->waiting);
    free(self);
}
