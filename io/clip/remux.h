/* Copies a clip's packets into its file with new timestamps, through a transcoder if need be. */
#ifndef VF_IO_CLIP_REMUX_H
#define VF_IO_CLIP_REMUX_H

#include "io/clip/packet_source.h"
#include "io/clip/plan.h"

/* `name` is the file's. */
vf_status vf_remux_clip(const vf_clip_plan *plan, vf_packet_source *packets, vf_file *file,
                        const char *name, vf_error *err);

#endif
