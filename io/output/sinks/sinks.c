#include "io/output/sinks/sinks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/draw/annotate.h"
#include "io/output/records/shared.h"

/* As in vf_sink, but only for the frames that the kind covers. All but commit are optional. */
typedef struct vf_way {
    vf_status (*encode)(vf_file_sink *self, const vf_subject *subject, void **work, vf_error *err);
    vf_status (*commit)(vf_file_sink *self, const vf_subject *subject, void *work, vf_error *err);
    void (*discard)(vf_file_sink *self, void *work);
    /* Completes and publishes a file that spans frames, of which there is at least one. */
    vf_status (*seal)(vf_file_sink *self, vf_error *err);
} way;

static const vf_directory *directory_of(const vf_file_sink *self)
{
    return vf_folder_directory(self->outlet.folder);
}

/* The frame with the kind's layers on it, to be freed; NULL if it has none, or fails. */
static vf_status draw(const vf_file_sink *self, const vf_result *result, void **drawing,
                      vf_error *err)
{
    const vf_kind *kind = self->choice.kind;
    const vf_settings *settings = self->job->settings;
    *drawing = NULL;
    if (!kind->layers)
        return VF_OK;
    uint8_t *rgb = malloc(3 * vf_area(result->geometry.size));
    const vf_status status =
        rgb ? vf_annotate(result, settings, kind->layers(settings), rgb, err) : vf_fail_memory(err);
    if (status == VF_OK)
        *drawing = rgb;
    else
        free(rgb);
    return status;
}

static vf_status open_draft(const vf_file_sink *self, const char *name, off_t offset, vf_file *file,
                            vf_error *err)
{
    VF_TRY(vf_folder_take(self->outlet.folder, err));
    *file = vf_draft_open(directory_of(self), name);
    file->offset = offset;
    return VF_OK;
}

static vf_status write_draft(const vf_file_sink *self, const char *name, off_t offset,
                             vf_writer *writer, const vf_subject *subject, vf_error *err)
{
    vf_file file;
    VF_TRY(open_draft(self, name, offset, &file, err));
    writer(&file, subject);
    return vf_draft_close(directory_of(self), name, &file, err);
}

/* Opens the one draft at its start, less what lies past the last commit. */
static vf_status open_to_seal(const vf_file_sink *self, off_t bytes, vf_file *file, vf_error *err)
{
    VF_TRY(open_draft(self, self->pattern.text, 0, file, err));
    vf_file_truncate(file, bytes);
    return VF_OK;
}

static vf_status publish_sealed(const vf_file_sink *self, vf_file *file, vf_error *err)
{
    VF_TRY(vf_draft_close(directory_of(self), self->pattern.text, file, err));
    return vf_folder_publish(self->outlet.folder, self->series, 0, err);
}

/* A file for each frame. The work is the name of its draft, if it needs one. */

static void discard_file(vf_file_sink *self, void *work)
{
    const vf_name *name = work;
    vf_draft_discard(directory_of(self), name->text);
    free(work);
}

static vf_status write_file(const vf_file_sink *self, const char *name, vf_subject subject,
                            vf_error *err)
{
    void *drawing;
    VF_TRY(draw(self, subject.result, &drawing, err));
    subject.drawing = drawing;
    const vf_status status = write_draft(self, name, 0, self->choice.kind->write, &subject, err);
    free(drawing);
    return status;
}

static vf_status encode_file(vf_file_sink *self, const vf_subject *subject, void **work,
                             vf_error *err)
{
    const int64_t number = subject->result->stamp.number;
    if (vf_file_sink_has_frame(self, number))
        return VF_OK;
    vf_name *name = malloc(sizeof *name);
    if (!name)
        return vf_fail_memory(err);
    *name = vf_pattern_name(&self->pattern, number);
    const vf_status status = write_file(self, name->text, *subject, err);
    if (status == VF_OK)
        *work = name;
    else
        discard_file(self, name);
    return status;
}

static vf_status commit_file(vf_file_sink *self, const vf_subject *subject, void *work,
                             vf_error *err)
{
    if (!work)
        return VF_OK;
    free(work);
    return vf_folder_publish(self->outlet.folder, self->series, subject->result->stamp.number, err);
}

static const way as_files = { encode_file, commit_file, discard_file, NULL };

/* A stack. Pieces go to their places in one draft, in any order. */

static off_t piece_offset(const vf_file_sink *self, int64_t index)
{
    const vf_stacking *stacking = self->choice.kind->stacking;
    return (off_t)stacking->header_bytes + index * (off_t)stacking->piece_bytes(self->job);
}

static vf_status encode_piece(vf_file_sink *self, const vf_subject *subject, void **work,
                              vf_error *err)
{
    (void)work;
    return write_draft(self, self->pattern.text, piece_offset(self, subject->result->index),
                       self->choice.kind->stacking->write_piece, subject, err);
}

static vf_status commit_piece(vf_file_sink *self, const vf_subject *subject, void *work,
                              vf_error *err)
{
    (void)self, (void)subject, (void)work, (void)err;
    return VF_OK;
}

static vf_status seal_stack(vf_file_sink *self, vf_error *err)
{
    vf_file file;
    VF_TRY(open_to_seal(self, piece_offset(self, self->frames), &file, err));
    self->choice.kind->stacking->write_header(&file, self->job, self->frames);
    return publish_sealed(self, &file, err);
}

static const way as_stack = { encode_piece, commit_piece, NULL, seal_stack };

/* A table. Rows follow each other in one draft, after room for the head. */

/* To be freed; NULL without memory. */
static char *rows_of(vf_file_sink *self, const vf_subject *subject)
{
    const vf_table *table = self->choice.kind->table;
    char *text = NULL;
    size_t bytes;
    FILE *out = open_memstream(&text, &bytes);
    if (!out)
        return NULL;
    bool whole = true;
    for (size_t i = 0; i < table->count_rows(subject->result); i++) {
        fputs(self->rows++ > 0 ? table->joint : "", out);
        whole &= table->write_row(out, subject, i) && !ferror(out);
    }
    if (fclose(out) == 0 && whole)
        return text;
    free(text);
    return NULL;
}

static off_t end_of_rows(const vf_file_sink *self)
{
    return (off_t)strlen(self->choice.kind->table->head) + self->bytes;
}

static vf_status append_rows(vf_file_sink *self, const char *rows, vf_error *err)
{
    vf_file file;
    VF_TRY(open_draft(self, self->pattern.text, end_of_rows(self), &file, err));
    vf_file_write(&file, rows, strlen(rows));
    VF_TRY(vf_draft_close(directory_of(self), self->pattern.text, &file, err));
    self->bytes += (off_t)strlen(rows);
    return VF_OK;
}

static vf_status commit_rows(vf_file_sink *self, const vf_subject *subject, void *work,
                             vf_error *err)
{
    (void)work;
    char *rows = rows_of(self, subject);
    if (!rows)
        return vf_fail_memory(err);
    vf_status status = VF_OK;
    if (!self->outlet.folder)
        status = vf_records_stream(self->outlet.records, rows, err);
    else if (*rows)
        status = append_rows(self, rows, err);
    free(rows);
    return status;
}

static vf_status seal_table(vf_file_sink *self, vf_error *err)
{
    const vf_table *table = self->choice.kind->table;
    vf_file file;
    VF_TRY(open_to_seal(self, end_of_rows(self), &file, err));
    vf_file_write(&file, table->head, strlen(table->head));
    file.offset = end_of_rows(self);
    vf_file_write(&file, table->tail, strlen(table->tail));
    return publish_sealed(self, &file, err);
}

static const way as_table = { NULL, commit_rows, NULL, seal_table };
static const way as_streamed_table = { NULL, commit_rows, NULL, NULL };

/* A video. The work is a frame as the encoder takes it. */

static vf_status encode_picture(vf_file_sink *self, const vf_subject *subject, void **work,
                                vf_error *err)
{
    void *drawing;
    VF_TRY(draw(self, subject->result, &drawing, err));
    *work = vf_video_frame_from_rgb(drawing, subject->result->geometry.size);
    free(drawing);
    return *work ? VF_OK : vf_fail_memory(err);
}

static void discard_picture(vf_file_sink *self, void *work)
{
    (void)self;
    vf_video_frame_free(work);
}

static vf_status open_video(vf_file_sink *self, vf_error *err)
{
    const vf_output_job *job = self->job;
    const double fps = job->source->selected_fps;
    if (self->outlet.lone)
        return vf_video_open(&self->video, vf_lone_draft(self->outlet.lone),
                             job->output->to[self->choice.kind->to], job->size, fps, err);
    self->path = malloc(sizeof *self->path);
    if (!self->path)
        return vf_fail_memory(err);
    *self->path = vf_directory_path(directory_of(self), self->pattern.text);
    VF_TRY(open_draft(self, self->pattern.text, 0, &self->draft, err));
    return vf_video_open(&self->video, &self->draft, self->path->text, job->size, fps, err);
}

static vf_status commit_picture(vf_file_sink *self, const vf_subject *subject, void *work,
                                vf_error *err)
{
    vf_status status = self->video ? VF_OK : open_video(self, err);
    if (status == VF_OK)
        status = vf_video_write(self->video, work, subject->result->stamp.time, err);
    vf_video_frame_free(work);
    return status;
}

static vf_status seal_video(vf_file_sink *self, vf_error *err)
{
    VF_TRY(vf_video_finish(self->video, err));
    return self->outlet.lone ? vf_lone_publish(self->outlet.lone, err)
                             : publish_sealed(self, &self->draft, err);
}

static const way as_video = { encode_picture, commit_picture, discard_picture, seal_video };

/* Frames on standard output. The work is the drawing, if there is one. */

static vf_status encode_streamed(vf_file_sink *self, const vf_subject *subject, void **work,
                                 vf_error *err)
{
    return draw(self, subject->result, work, err);
}

static vf_status commit_streamed(vf_file_sink *self, const vf_subject *subject, void *work,
                                 vf_error *err)
{
    vf_subject drawn = *subject;
    drawn.drawing = work;
    vf_file file = { .fd = STDOUT_FILENO };
    self->choice.kind->stream(&file, &drawn);
    free(work);
    return vf_file_status("standard output", file.error, err);
}

static void discard_streamed(vf_file_sink *self, void *work)
{
    (void)self;
    free(work);
}

static const way as_stream = { encode_streamed, commit_streamed, discard_streamed, NULL };

/* What all the ways share. */

static bool takes(const vf_file_sink *self, const vf_result *result)
{
    return !self->job->is_futile && vf_kind_covers(self->choice.kind, result);
}

static vf_status encode(vf_sink *sink, const vf_result *result, void **work, vf_error *err)
{
    vf_file_sink *self = (vf_file_sink *)sink;
    const vf_subject subject = { self->job, result, self->choice.direction, NULL };
    return takes(self, result) ? self->way->encode(self, &subject, work, err) : VF_OK;
}

static vf_status commit(vf_sink *sink, const vf_result *result, void *work, vf_error *err)
{
    vf_file_sink *self = (vf_file_sink *)sink;
    const vf_subject subject = { self->job, result, self->choice.direction, NULL };
    if (!takes(self, result))
        return VF_OK;
    VF_TRY(self->way->commit(self, &subject, work, err));
    self->frames++;
    return VF_OK;
}

static void discard(vf_sink *sink, void *work)
{
    vf_file_sink *self = (vf_file_sink *)sink;
    self->way->discard(self, work);
}

static const way *way_of(const vf_kind *kind, bool stack, vf_outlet outlet)
{
    if (kind->is_video)
        return &as_video;
    if (kind->table)
        return outlet.folder ? &as_table : &as_streamed_table;
    if (!outlet.folder)
        return &as_stream;
    return stack && kind->stacking ? &as_stack : &as_files;
}

/* The numbers of the files, as far as they can be told before reading. */
static vf_numbers foresee(const vf_kind *kind, const vf_output_job *job)
{
    const vf_selection *selection = &job->settings->selection;
    const int64_t frames = vf_kind_expects(kind, job);
    if (selection->start > 0 || kind->covers == VF_FRAMES_WITH_DETECTIONS)
        return VF_NO_NUMBERS;
    if (selection->fps > 0 || frames < 1)
        return (vf_numbers){ 0, 0, 1 };
    return (vf_numbers){ 0, (frames - 1) * selection->every, selection->every };
}

void vf_file_sink_init(vf_file_sink *sink, const vf_output_job *job, vf_choice choice,
                       vf_outlet outlet)
{
    const way *chosen = way_of(choice.kind, job->output->stack, outlet);
    *sink = (vf_file_sink){
        .sink = { vf_choice_products(choice, job->output, job->settings),
                  chosen->encode ? encode : NULL, commit, discard },
        .way = chosen,
        .job = job,
        .choice = choice,
        .outlet = outlet,
        .pattern = vf_choice_pattern(choice, job->output->stack),
        .draft.fd = -1,
    };
    if (outlet.folder)
        sink->series = vf_folder_add(outlet.folder, &sink->pattern, foresee(choice.kind, job));
}

bool vf_file_sink_is_done(const vf_file_sink *sink)
{
    if (sink->outlet.lone)
        return vf_lone_is_kept(sink->outlet.lone);
    return sink->way->seal && vf_folder_keeps(sink->outlet.folder, sink->pattern.text);
}

bool vf_file_sink_has_frame(const vf_file_sink *sink, int64_t number)
{
    if (sink->way != &as_files)
        return vf_file_sink_is_done(sink);
    const vf_name name = vf_pattern_name(&sink->pattern, number);
    return vf_folder_keeps(sink->outlet.folder, name.text);
}

vf_status vf_file_sink_finish(vf_file_sink *sink, vf_error *err)
{
    if (!sink->way->seal)
        return VF_OK;
    const vf_status status = sink->frames > 0 ? sink->way->seal(sink, err) : VF_OK;
    vf_video_close(sink->video);
    vf_file_close(&sink->draft);
    free(sink->path);
    if (sink->outlet.folder)
        vf_draft_discard(directory_of(sink), sink->pattern.text);
    return status;
}
