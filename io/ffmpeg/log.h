/* FFmpeg's log, which is taken over as the program starts. It never reaches stderr, but some damage
 * shows nowhere else. A decoder whose `opaque` is not NULL logs to the vf_logged_errors there.
 */
#ifndef VF_IO_FFMPEG_LOG_H
#define VF_IO_FFMPEG_LOG_H

#include <libavutil/error.h>
#include <stdatomic.h>

#include "core/shapes.h"

/* The errors that FFmpeg has logged. Decoding threads write it. */
typedef struct {
    atomic_bool damage;
    atomic_int width, height; /* of a picture refused as too large; else 0 */
    bool awaits_end_marker;   /* the sender will say when it has finished, and has not yet */
} vf_logged_errors;

/* Demuxers that run on this thread log here until the next call. Takes NULL. */
void vf_log_capture(vf_logged_errors *logged);

/* Error codes for what FFmpeg returns as a mere EIO or EINVAL. */
enum {
    VF_TLS_UNTRUSTED = FFERRTAG('v', 'T', 'R', 'U'),
    VF_TLS_WRONG_HOST = FFERRTAG('v', 'H', 'O', 'S'),
    VF_TLS_UNVERIFIABLE = FFERRTAG('v', 'V', 'E', 'R'),
};

/* The one that TLS has logged on this thread since the last call, or 0. */
int vf_log_take_tls_error(void);

static inline vf_size vf_refused_size(const vf_logged_errors *logged)
{
    return (vf_size){ logged->width, logged->height };
}

#endif
