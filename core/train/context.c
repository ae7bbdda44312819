#include "core/train/context.h"

vf_status vf_train_progress(const vf_train_context *workshop, const char *step, int done, int total,
                            vf_error *err)
{
    if (workshop->interrupt && *workshop->interrupt)
        return vf_fail(err, VF_ERR_INTERRUPTED, "interrupted");
    if (workshop->progress)
        workshop->progress(workshop->context, step, done, total);
    return VF_OK;
}
