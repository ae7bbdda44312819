/* Joins finished video files end to end. Their packets are copied where all files have the same
 * kind of video and each begins with a closed GOP. Otherwise all are encoded anew, upright and at
 * the first file's size, with black bars around those of another shape. Audio is always copied:
 * that of the first file that has any, and of the others where it is of the same kind. */
#ifndef VF_IO_CLIP_CONCAT_H
#define VF_IO_CLIP_CONCAT_H

#include <stdatomic.h>

#include "io/file.h"

/* Writes `count` videos, at least one, into an empty file that can seek, with the first one's
 * date. `extension` is "mp4", "mkv" or "mov", and `name` is the file's, for messages. One
 * video is open at a time, and each is read twice. The interrupt may be NULL. */
vf_status vf_concat(const char *const *paths, int count, const char *extension, vf_file *file,
                    const char *name, const atomic_int *interrupt, vf_error *err);

/* The same, but where a video ends with the packets that the next begins with, as overlapping clips
 * of one input do, those appear once. Footage may also repeat itself, so at least so many seconds
 * of each video count as new: INFINITY if it cannot overlap the one before. The title is a tag. */
vf_status vf_concat_overlapping(const char *const *paths, const double *new_seconds, int count,
                                const char *extension, const char *title, vf_file *file,
                                const char *name, const atomic_int *interrupt, vf_error *err);

#endif
