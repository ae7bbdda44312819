/* Clips of an open input, copied from its packets where a container holds those. Times are those of
 * the frames' stamps. Any one thread may call these, also while another reads. None of them waits
 * for a sender. */
#ifndef VF_IO_INPUT_CLIPS_H
#define VF_IO_INPUT_CLIPS_H

#include "core/graph/source.h"
#include "io/file.h"

/* "mp4", "mkv" or "mov". NULL if clips were not requested, or the input consists of images. */
const char *vf_clip_extension(const vf_source *source);

/* Whether reading has got far enough for a clip that ends at this time, as it has once it is over.
 * Until then, put the cut off and ask again after later frames. */
bool vf_clip_is_ready(const vf_source *source, double end);

/* The time that reading must pass for that. */
double vf_clip_ready_time(double end);

/* Writes a clip, with its audio, into an empty file that can seek, and leaves that open. It begins
 * with the last key frame at or before start, or if it is encoded anew with any frame, and goes on
 * to end at least, as far as the input has been read. Both may lie outside the input. The name
 * begins the messages of VF_ERR_OUTPUT. Only for an input that has an extension. */
vf_status vf_clip_cut(vf_source *source, double start, double end, vf_file *file, const char *name,
                      vf_error *err);

/* Promises that no later clip starts before this time, which frees the temporary space that was
 * kept for it. Cheap enough to call for every frame, and harmless for any input. */
void vf_clip_forget(vf_source *source, double time);

#endif
