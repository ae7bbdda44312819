/* Copies a clip's packets into its file with new timestamps, through a transcoder if need be. */
#ifndef VF_IO_CLIP_CUT_H
#define VF_IO_CLIP_CUT_H

#include "io/clip/plan.h"
#include "io/clip/replay.h"

/* `name` is the file's. */
vf_status vf_cut(const vf_clip_plan *plan, vf_replay *replay, vf_file *file, const char *name,
                 vf_error *err);

#endif
