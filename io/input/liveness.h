/* Whether an input is live, as far as its name tells before it is opened. */
#ifndef VF_IO_INPUT_LIVENESS_H
#define VF_IO_INPUT_LIVENESS_H

#include <stdbool.h>

typedef enum {
    VF_LIKELY_FILE, /* a local file, or a URL that is named like a recording */
    VF_MAYBE_LIVE,  /* any other HTTP URL */
    VF_SURELY_LIVE, /* a pipe, a device, or a URL of a streaming protocol */
    VF_LIVENESSES
} vf_liveness;

vf_liveness vf_guess_liveness(const char *name);

/* Whether opening it again may give more of a live source: it is a named pipe, or a URL that can be
 * read and need not be a file's. */
bool vf_can_reconnect(const char *name);

#endif
