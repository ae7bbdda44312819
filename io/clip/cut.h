/* Copies a clip's packets into its file, with new timestamps. */
#ifndef VF_IO_CLIP_CUT_H
#define VF_IO_CLIP_CUT_H

#include "io/clip/plan.h"

/* `input` names what the journal is of, and `name` the file. */
vf_status vf_cut(const vf_clip_plan *plan, const char *input, vf_file *file, const char *name,
                 vf_error *err);

#endif
