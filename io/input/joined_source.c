#include "io/input/joined_source.h"

#include <stdio.h>
#include <stdlib.h>

#include "io/clip/concat.h"
#include "io/clip/journal.h"
#include "io/input/clips.h"
#include "io/input/input.h"

/* Times that differ by less are the same. */
static const double SLACK = 1e-6;

/* A file's failure is that file's alone, unless a signal caused it. */
static vf_status go_to_next(vf_joined_source *self, vf_status status, vf_error *err)
{
    const vf_joined_file *last = &self->files[self->count - 1];
    if (status == VF_ERR_INTERRUPTED)
        return status;
    const vf_stamp end = vf_input_end(last->source);
    vf_seam seam = { 0 };
    vf_source *next = self->next(self->context, status, err, end.time, &seam);
    self->ended = !next;
    if (next) {
        self->files[self->count] =
            (vf_joined_file){ next, last->number + end.number - seam.overlap.frames,
                              last->time + end.time + seam.gap - seam.overlap.seconds, seam };
        self->count++;
    }
    return VF_OK;
}

static vf_status read_frame(vf_source *source, vf_frame *frame, vf_error *err)
{
    vf_joined_source *self = (vf_joined_source *)source;
    *frame = (vf_frame){ 0 };
    while (!self->ended) {
        const vf_joined_file *file = &self->files[self->count - 1];
        const vf_status status = file->source->read(file->source, frame, err);
        if (status == VF_OK && frame->owner) {
            frame->stamp.number += file->number;
            frame->stamp.time += file->time;
            frame->stamp.input_start = file->time;
            break;
        }
        VF_TRY(go_to_next(self, status, err));
    }
    return VF_OK;
}

/* Reading a file never waits for a sender. */
static void cancel(vf_source *source)
{
    (void)source;
}

void vf_joined_source_init(vf_joined_source *self, vf_joined_file *files, vf_source *first,
                           vf_next_file *next, void *context)
{
    *self = (vf_joined_source){ *first, files, 1, next, .context = context };
    files[0] = (vf_joined_file){ .source = first };
    self->source.expected_frames = 0;
    self->source.read = read_frame;
    self->source.cancel = cancel;
}

int vf_joined_file_at(const vf_joined_source *self, double time)
{
    int index = self->count - 1;
    while (index > 0 && vf_joined_file_start(&self->files[index]) > time + SLACK)
        index--;
    return index;
}

bool vf_joined_clip_is_ready(const vf_joined_source *self, double end)
{
    const vf_joined_file *last = &self->files[vf_joined_file_at(self, end)];
    return vf_clip_is_ready(last->source, end - last->time);
}

static vf_status cut_from(const vf_joined_file *from, double start, double end, vf_file *file,
                          const char *name, vf_error *err)
{
    return vf_clip_cut(from->source, start - from->time, end - from->time, file, name, err);
}

/* Where a clip leaves a file for the next. Of an overlap it takes the later file's copy, which
 * begins with a key frame, and so ends with the frame before that. */
static double end_of_piece(const vf_joined_file *file)
{
    const vf_joined_file *next = file + 1;
    return next->time - (next->seam.overlap.frames ? 1.5 / file->source->fps : next->seam.gap);
}

/* What one file has of a clip. */
typedef struct {
    vf_file file;
    char path[32];
} piece;

vf_status vf_joined_clip_cut(const vf_joined_source *self, int owner, double start, double end,
                             vf_file *file, const char *name, vf_error *err)
{
    int first = vf_joined_file_at(self, start), last = vf_joined_file_at(self, end);
    while (first < last && start >= end_of_piece(&self->files[first]))
        first++;
    if (first == last)
        return cut_from(&self->files[first], start, end, file, name, err);
    piece *pieces = calloc((size_t)(last - first) + 1, sizeof *pieces);
    const char **paths = calloc((size_t)(last - first) + 1, sizeof *paths);
    vf_status status = pieces && paths ? VF_OK : vf_fail_memory(err);
    int count = 0;
    for (; pieces && paths && status == VF_OK && first + count <= last; count++) {
        piece *p = &pieces[count];
        p->file = vf_open_unlinked();
        snprintf(p->path, sizeof p->path, "/proc/self/fd/%d", p->file.fd);
        paths[count] = p->path;
        const vf_joined_file *from = &self->files[first + count];
        status = cut_from(from, start, first + count < last ? end_of_piece(from) : end, &p->file,
                          name, err);
    }
    const vf_source *own = self->files[owner].source;
    if (status == VF_OK)
        status = vf_concat(paths, count, vf_clip_extension(own), file, name,
                           vf_input_request_of(own)->clip_interrupt, err);
    while (count > 0)
        vf_file_close(&pieces[--count].file);
    free(paths);
    free(pieces);
    return status;
}
