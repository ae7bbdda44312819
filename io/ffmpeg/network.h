/* Connects to the server of a URL, and only to one that can be trusted. */
#ifndef VF_IO_FFMPEG_NETWORK_H
#define VF_IO_FFMPEG_NETWORK_H

#include <libavutil/dict.h>

#include "io/ffmpeg/wait.h"

/* Whether the URL's scheme is in the comma-separated list. */
bool vf_has_scheme(const char *url, const char *schemes);

/* False if no server would do: FFmpeg does not know the scheme, or cannot verify such a server. */
bool vf_can_connect(const char *url);

/* One try, which hands the options to FFmpeg and returns its code. */
typedef int vf_connector(void *context, const char *url, AVDictionary **options);

/* Calls the connector with options that make FFmpeg verify certificates as io/ffmpeg/trust.h says,
 * and again whenever FFmpeg's own time limit ends before the wait does. Returns an FFmpeg code. */
int vf_connect(const char *url, vf_connector *connect, void *context, vf_wait *wait);

/* Fails with the message for a code from vf_connect(). */
vf_status vf_explain_connecting(vf_error *err, int code, const char *url);

#endif
