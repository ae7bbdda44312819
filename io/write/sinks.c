#include "io/write/sinks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/analyses/annotate/annotate.h"
#include "io/write/writers.h"

/* As in vf_sink, but only for the frames that the kind covers. All but commit are optional. */
typedef struct vf_way {
    vf_status (*encode)(vf_file_sink *self, const vf_write_context *subject, void **work,
                        vf_error *err);
    vf_status (*commit)(vf_file_sink *self, const vf_write_context *subject, void *work,
                        vf_error *err);
    void (*discard)(vf_file_sink *self, void *work);
    /* Completes and publishes a file that spans frames, of which there is at least one. */
    vf_status (*seal)(vf_file_sink *self, vf_error *err);
} way;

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

/* A file for each frame. The work is its temporary file, if it needs one. */

static void discard_file(vf_file_sink *self, void *work)
{
    (void)self;
    vf_temporary_discard(work);
    free(work);
}

static vf_status write_file(const vf_file_sink *self, vf_temporary *temporary,
                            vf_write_context subject, vf_error *err)
{
    void *drawing;
    VF_TRY(draw(self, subject.result, &drawing, err));
    subject.drawing = drawing;
    const vf_status status =
        vf_files_create(self->files, subject.result->stamp.number, temporary, err);
    if (status == VF_OK)
        self->choice.kind->write(&temporary->file, &subject);
    free(drawing);
    return status == VF_OK ? vf_temporary_close(temporary, err) : status;
}

static vf_status encode_file(vf_file_sink *self, const vf_write_context *subject, void **work,
                             vf_error *err)
{
    if (vf_files_is_kept(self->files, subject->result->stamp.number))
        return VF_OK;
    vf_temporary *temporary = calloc(1, sizeof *temporary);
    if (!temporary)
        return vf_fail_memory(err);
    const vf_status status = write_file(self, temporary, *subject, err);
    if (status == VF_OK)
        *work = temporary;
    else
        discard_file(self, temporary);
    return status;
}

static vf_status commit_file(vf_file_sink *self, const vf_write_context *subject, void *work,
                             vf_error *err)
{
    const vf_status status =
        work ? vf_files_publish(self->files, subject->result->stamp.number, work, err) : VF_OK;
    free(work);
    return status;
}

static const way as_files = { encode_file, commit_file, discard_file, NULL };

/* A stack. Pieces go to their places in one file, in any order. */

static off_t piece_offset(const vf_file_sink *self, int64_t index)
{
    const vf_stacking *stacking = self->choice.kind->stacking;
    return (off_t)stacking->header_bytes + index * (off_t)stacking->piece_bytes(self->job);
}

static vf_status encode_piece(vf_file_sink *self, const vf_write_context *subject, void **work,
                              vf_error *err)
{
    (void)work;
    pthread_mutex_lock(&self->opening);
    const vf_status status = vf_job_file_open(&self->file, err);
    pthread_mutex_unlock(&self->opening);
    VF_TRY(status);
    vf_temporary piece = self->file.temporary;
    piece.file.offset = piece_offset(self, subject->result->index);
    self->choice.kind->stacking->write_piece(&piece.file, subject);
    return vf_directory_status(piece.directory, piece.name.text, piece.file.error, err);
}

static vf_status commit_piece(vf_file_sink *self, const vf_write_context *subject, void *work,
                              vf_error *err)
{
    (void)self, (void)subject, (void)work, (void)err;
    return VF_OK;
}

/* Pieces may have been written past the last that was committed. */
static vf_status seal_stack(vf_file_sink *self, vf_error *err)
{
    vf_file *file = &self->file.temporary.file;
    vf_file_truncate(file, piece_offset(self, self->frames));
    self->choice.kind->stacking->write_header(file, self->job, self->frames);
    return vf_job_file_publish(&self->file, err);
}

static const way as_stack = { encode_piece, commit_piece, NULL, seal_stack };

/* A table. */

/* To be freed; NULL without memory. */
static char *rows_of(vf_file_sink *self, const vf_write_context *subject)
{
    const vf_table_format *table = self->choice.kind->table;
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

static vf_status commit_rows(vf_file_sink *self, const vf_write_context *subject, void *work,
                             vf_error *err)
{
    (void)work;
    char *rows = rows_of(self, subject);
    if (!rows)
        return vf_fail_memory(err);
    vf_status status = VF_OK;
    if (!self->target.folder)
        status = vf_records_stream(self->target.records, rows, err);
    else if (*rows)
        status = vf_job_file_add_rows(&self->file, rows, err);
    free(rows);
    return status;
}

static vf_status seal_table(vf_file_sink *self, vf_error *err)
{
    return vf_job_file_publish(&self->file, err);
}

static const way as_table = { NULL, commit_rows, NULL, seal_table };
static const way as_streamed_table = { NULL, commit_rows, NULL, NULL };

/* A video. The work is a frame as the encoder takes it. */

static vf_status encode_picture(vf_file_sink *self, const vf_write_context *subject, void **work,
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
    const vf_write_job *job = self->job;
    const vf_destination to = self->choice.kind->to;
    self->path = malloc(sizeof *self->path);
    if (!self->path)
        return vf_fail_memory(err);
    *self->path = vf_route_of(job->output, to) == VF_ROUTE_VIDEO
                      ? vf_path_in(job->output->to[to], "")
                      : vf_files_path(self->file.files, self->file.number);
    VF_TRY(vf_job_file_open(&self->file, err));
    return vf_video_open(&self->video, &self->file.temporary.file, self->path->text,
                         vf_video_format_of(job), err);
}

static vf_status commit_picture(vf_file_sink *self, const vf_write_context *subject, void *work,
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
    return vf_job_file_publish(&self->file, err);
}

static const way as_video = { encode_picture, commit_picture, discard_picture, seal_video };

/* Frames on standard output. The work is the drawing, if there is one. */

static vf_status encode_streamed(vf_file_sink *self, const vf_write_context *subject, void **work,
                                 vf_error *err)
{
    return draw(self, subject->result, work, err);
}

static vf_status commit_streamed(vf_file_sink *self, const vf_write_context *subject, void *work,
                                 vf_error *err)
{
    vf_write_context drawn = *subject;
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
    const vf_write_context subject = { self->job, result, self->choice.direction, NULL };
    return takes(self, result) ? self->way->encode(self, &subject, work, err) : VF_OK;
}

static vf_status commit(vf_sink *sink, const vf_result *result, void *work, vf_error *err)
{
    vf_file_sink *self = (vf_file_sink *)sink;
    const vf_write_context subject = { self->job, result, self->choice.direction, NULL };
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

static const way *way_of(const vf_kind *kind, bool stack, vf_target target)
{
    if (kind->is_video)
        return &as_video;
    if (kind->table)
        return target.folder ? &as_table : &as_streamed_table;
    if (!target.folder)
        return &as_stream;
    return stack && kind->stacking ? &as_stack : &as_files;
}

/* The numbers of the files, as far as they can be told before reading. */
static vf_numbers foresee(const vf_kind *kind, const vf_write_job *job)
{
    const vf_selection *selection = &job->settings->selection;
    const int64_t frames = vf_kind_expects(kind, job);
    if (selection->start > 0 || job->earlier.frames > 0 ||
        kind->covers == VF_FRAMES_WITH_DETECTIONS)
        return VF_NO_NUMBERS;
    if (selection->fps > 0 || frames < 1)
        return (vf_numbers){ 0, 0, 1 };
    return (vf_numbers){ 0, (frames - 1) * selection->every, selection->every };
}

vf_status vf_file_sink_init(vf_file_sink *sink, const vf_write_job *job, vf_choice choice,
                            vf_target target, vf_error *err)
{
    const way *chosen = way_of(choice.kind, job->output->stack, target);
    *sink = (vf_file_sink){
        .sink = { vf_choice_products(choice, job->output, job->settings),
                  chosen->encode ? encode : NULL, commit, discard },
        .way = chosen,
        .job = job,
        .choice = choice,
        .target = target,
        .opening = PTHREAD_MUTEX_INITIALIZER,
    };
    if (!target.folder)
        return VF_OK;
    if (chosen->seal)
        return vf_job_file_init(&sink->file, target.folder, job, choice, NULL, err);
    const vf_pattern pattern = vf_choice_pattern(choice, false);
    return vf_folder_add_series(target.folder, vf_destinations[choice.kind->to].name, &pattern,
                                foresee(choice.kind, job), &sink->files, err);
}

bool vf_file_sink_is_done(const vf_file_sink *sink)
{
    return sink->way->seal && !vf_job_file_is_due(&sink->file);
}

bool vf_file_sink_has_frame(const vf_file_sink *sink, int64_t number)
{
    return sink->files ? vf_files_is_kept(sink->files, number) : vf_file_sink_is_done(sink);
}

vf_status vf_file_sink_finish(vf_file_sink *sink, vf_error *err)
{
    const vf_status status =
        sink->way->seal && sink->frames > 0 ? sink->way->seal(sink, err) : VF_OK;
    vf_video_close(sink->video);
    vf_job_file_close(&sink->file);
    free(sink->path);
    return status;
}
