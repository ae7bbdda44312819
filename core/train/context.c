#include "core/train/context.h"

vf_status vf_train_progress(const vf_train_context *context, const char *step, int done, int total,
                            vf_error *err)
{
    if (context->interrupt && *context->interrupt)
        return vf_fail(err, VF_ERR_INTERRUPTED, "interrupted");
    if (context->progress)
        context->progress(context->user, step, done, total);
    return VF_OK;
}
