#include "io/ffmpeg/failure.h"

#include <libavutil/error.h>
#include <libavutil/macros.h>
#include <string.h>

static const struct {
    int code;
    const char *cause;
} CAUSES[] = {
    { AVERROR_HTTP_BAD_REQUEST, "the server does not understand the request (400)" },
    { AVERROR_HTTP_UNAUTHORIZED, "the user name or password is missing or wrong (401)" },
    { AVERROR_HTTP_FORBIDDEN, "the server forbids access (403)" },
    { AVERROR_HTTP_NOT_FOUND, "the server has nothing at this address (404)" },
    { AVERROR_HTTP_OTHER_4XX, "the server refuses the request (4xx)" },
    { AVERROR_HTTP_SERVER_ERROR, "the server has failed (5xx)" },
    { AVERROR_PROTOCOL_NOT_FOUND, "this build of FFmpeg does not read this kind of URL" },
};

vf_status vf_fail_av(vf_error *err, int code, const char *what)
{
    if (code == AVERROR_EXIT)
        return vf_fail(err, VF_ERR_INTERRUPTED, "interrupted");
    if (code == AVERROR(ENOMEM))
        return vf_fail_memory(err);
    for (size_t i = 0; i < FF_ARRAY_ELEMS(CAUSES); i++)
        if (code == CAUSES[i].code)
            return vf_fail(err, VF_ERR_INPUT, "%s: %s", what, CAUSES[i].cause);
    return vf_fail(err, VF_ERR_INPUT, "%s: %s", what, av_err2str(code));
}

/* As in https, rtsps and tls. */
static bool is_encrypted(const char *url)
{
    const size_t scheme = strcspn(url, ":");
    return scheme && url[scheme - 1] == 's';
}

vf_status vf_fail_connecting(vf_error *err, int code, const char *url)
{
    if (code != AVERROR(EIO) && code != AVERROR_EOF)
        return vf_fail_av(err, code, "cannot open");
    return vf_fail(err, VF_ERR_INPUT,
                   "cannot open: the host is unknown, or gave no proper answer%s",
                   is_encrypted(url) ? ", or its certificate is not trusted" : "");
}

vf_status vf_check_stop(const vf_stop *stop, vf_error *err)
{
    return vf_stop_wanted(stop) ? vf_fail_av(err, AVERROR_EXIT, "") : VF_OK;
}

vf_status vf_check_frame_size(vf_size size, vf_error *err)
{
    if (vf_size_allowed(size))
        return VF_OK;
    return vf_fail_damaged(
        err, "frames of %dx%d are too large (the limit is %d on a side and %d pixels)", size.width,
        size.height, VF_MAX_SIDE, VF_MAX_PIXELS);
}
