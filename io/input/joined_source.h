/* Files that follow each other, as one source. Its stamps count through all of them. */
#ifndef VF_IO_INPUT_JOINED_SOURCE_H
#define VF_IO_INPUT_JOINED_SOURCE_H

#include <stdatomic.h>

#include "core/graph/source.h"
#include "io/file.h"
#include "io/input/overlap.h"

/* Between a file and the one before. It has a gap or an overlap, or neither. */
typedef struct {
    double gap;
    vf_overlap overlap; /* which the later file's source leaves out */
} vf_seam;

typedef struct {
    vf_source *source; /* from vf_input_start(), with frames in the host's memory */
    int64_t number;    /* of its frame 0, among those of all the files */
    double time;       /* likewise */
    vf_seam seam;      /* before it */
} vf_joined_file;

/* The time of the first frame that the file adds. */
static inline double vf_joined_file_start(const vf_joined_file *file)
{
    return file->time + file->seam.overlap.seconds;
}

/* Is called on the thread that reads, when a file has ended so after so many seconds. Gives the
 * next file, of the same size, and the seam before it, or NULL. */
typedef vf_source *vf_next_file(void *context, vf_status status, const vf_error *err,
                                double seconds, vf_seam *seam);

/* It must not move. Whoever opens the files closes them, in order, once no clip can need them. */
typedef struct {
    vf_source source;
    vf_joined_file *files; /* has room for all that may come */
    atomic_int count;
    vf_next_file *next;
    void *context;
    bool ended;
} vf_joined_source;

void vf_joined_source_init(vf_joined_source *self, vf_joined_file *files, vf_source *first,
                           vf_next_file *next, void *context);

/* Any thread may call the rest. */

/* The index of the last file that starts by this time, or 0. */
int vf_joined_file_at(const vf_joined_source *self, double time);

/* As vf_clip_is_ready() and vf_clip_cut(). The clip gets the container of the file `owner`. */
bool vf_joined_clip_is_ready(const vf_joined_source *self, double end);
vf_status vf_joined_clip_cut(const vf_joined_source *self, int owner, double start, double end,
                             vf_file *file, const char *name, vf_error *err);

#endif
