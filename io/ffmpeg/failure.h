/* The failures that several parts of reading share, and cancellation. */
#ifndef VF_IO_FFMPEG_FAILURE_H
#define VF_IO_FFMPEG_FAILURE_H

#include <stdatomic.h>

#include "core/shapes.h"
#include "core/status.h"

/* The reasons to give up a wait. */
typedef struct {
    const atomic_int *interrupt; /* may be NULL */
    atomic_bool cancelled;
    double timeout; /* seconds that a sender may be silent; 0 for ever */
} vf_stop;

static inline bool vf_stop_wanted(const vf_stop *stop)
{
    return stop->cancelled || (stop->interrupt && *stop->interrupt);
}

/* Formats an FFmpeg error code as "what: cause", with the status that suits it. */
vf_status vf_fail_av(vf_error *err, int code, const char *what);

/* The same for a URL that could not be opened. */
vf_status vf_fail_connecting(vf_error *err, int code, const char *url);

/* Fails with VF_ERR_INTERRUPTED if a stop is wanted. */
vf_status vf_check_stop(const vf_stop *stop, vf_error *err);

/* Fails, as for damage, if frames of this size are over the limits. */
vf_status vf_check_frame_size(vf_size size, vf_error *err);

#endif
