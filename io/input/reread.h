/* Clips of a file that has frames but no packets, such as an animated WebP: it is opened again, and
 * the frames are encoded. */
#ifndef VF_IO_INPUT_REREAD_H
#define VF_IO_INPUT_REREAD_H

#include "core/graph/source.h"
#include "io/file.h"

/* Whether clips were requested of such a file. */
bool vf_is_reread_for_clips(const vf_source *source);

/* As vf_clip_cut(), into an MP4. */
vf_status vf_reread_clip(const vf_source *source, double start, double end, vf_file *file,
                         const char *name, vf_error *err);

#endif
