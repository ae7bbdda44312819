#include "io/ffmpeg/remote.h"

#include <libavutil/avstring.h>
#include <libavutil/opt.h>
#include <math.h>
#include <stdlib.h>

#include "io/ffmpeg/log.h"
#include "io/ffmpeg/network.h"

static const double FIRST_PAUSE_SECONDS = 0.125, LONGEST_PAUSE_SECONDS = 2;

/* HTTP asks for the bytes from the position on. */
static int connect_io(void *context, const char *url, AVDictionary **options)
{
    vf_remote *remote = context;
    const AVIOInterruptCB interrupt = vf_wait_callback(remote->wait);
    if (remote->position && av_dict_set_int(options, "offset", remote->position, 0) < 0)
        return AVERROR(ENOMEM);
    return avio_open2(&remote->io, url, AVIO_FLAG_READ, &interrupt, options);
}

static bool is_multipart(AVIOContext *io)
{
    uint8_t *type = NULL;
    av_opt_get(io, "mime_type", AV_OPT_SEARCH_CHILDREN, &type);
    const bool multipart = type && av_stristart((char *)type, "multipart/x-mixed-replace", NULL);
    av_free(type);
    return multipart;
}

/* Some cameras state the largest length that they can for a stream without end. */
static bool stands_for_endless(int64_t size)
{
    return size == INT32_MAX || size == UINT32_MAX || size == INT64_MAX;
}

vf_status vf_remote_open(const char *url, vf_wait *wait, vf_remote **opened, vf_error *err)
{
    vf_remote *remote = *opened = malloc(sizeof *remote);
    if (!remote)
        return vf_fail_memory(err);
    *remote = (vf_remote){ .url = url, .wait = wait, .checksum = 1 };
    vf_wait_begin(wait);
    const int code = vf_connect(url, connect_io, remote, wait);
    if (code < 0)
        return vf_explain_connecting(err, code, url);

    const int64_t size = avio_size(remote->io);
    const bool has_ranges = remote->io->seekable & AVIO_SEEKABLE_NORMAL;
    remote->multipart = is_multipart(remote->io);
    const bool is_file =
        size >= 0 && !remote->multipart && (has_ranges || !stands_for_endless(size));
    remote->size = is_file ? size : -1;
    remote->seekable = is_file && has_ranges;
    return VF_OK;
}

void vf_remote_close(vf_remote *remote)
{
    if (remote)
        avio_closep(&remote->io);
    free(remote);
}

/* FFmpeg has several codes for a server that hangs up, whether or not it has finished. What was
 * promised tells better whether anything is missing. */
static int read_next(vf_remote *remote, uint8_t *buffer, int size)
{
    const int count = avio_read_partial(remote->io, buffer, size);
    if (!count || count == AVERROR_EOF || count == AVERROR(EIO))
        return remote->position < remote->size ? AVERROR(ECONNRESET) : AVERROR_EOF;
    if (count < 0)
        return count;
    remote->position += count;
    if (!remote->seekable && remote->size >= 0)
        remote->checksum = av_adler32_update(remote->checksum, buffer, (size_t)count);
    return count;
}

/* A server without ranges sends all again. That takes nothing from the time left to wait. */
static int skip_to(vf_remote *remote, int64_t position)
{
    uint8_t skipped[1 << 15];
    const double waited = remote->wait->seconds;
    while (remote->position < position) {
        const int64_t size = FFMIN(position - remote->position, (int64_t)sizeof skipped);
        const int count = read_next(remote, skipped, (int)size);
        if (count < 0)
            return count;
        remote->wait->seconds = waited;
    }
    return 0;
}

/* Returns an FFmpeg code: AVERROR_INPUT_CHANGED if the server now has another file. */
static int reconnect(vf_remote *remote, int64_t position, AVAdler checksum)
{
    avio_closep(&remote->io);
    remote->position = remote->seekable ? position : 0;
    remote->checksum = 1;
    int code = vf_connect(remote->url, connect_io, remote, remote->wait);
    if (code < 0)
        return code;
    if (avio_size(remote->io) != remote->size)
        return AVERROR_INPUT_CHANGED;
    remote->io->pos = remote->position; /* FFmpeg counts from 0, whatever the offset */
    code = skip_to(remote, position);
    return code >= 0 && remote->checksum != checksum ? AVERROR_INPUT_CHANGED : code;
}

static bool is_final(int code)
{
    return code == AVERROR_INPUT_CHANGED || code == AVERROR_HTTP_BAD_REQUEST ||
           code == AVERROR_HTTP_UNAUTHORIZED || code == AVERROR_HTTP_FORBIDDEN ||
           code == AVERROR_HTTP_NOT_FOUND || code == VF_TLS_UNTRUSTED || code == VF_TLS_WRONG_HOST;
}

/* FFmpeg's own `reconnect` needs ranges, and would go on in a file that has been replaced. */
static int resume(vf_remote *remote, int64_t position, uint8_t *buffer, int size)
{
    const AVAdler checksum = remote->checksum;
    for (double pause = 0; vf_wait_pause(remote->wait, pause);) {
        int code = reconnect(remote, position, checksum);
        if (code >= 0)
            code = read_next(remote, buffer, size);
        if (code > 0 || code == AVERROR(ENOMEM))
            return code;
        if (is_final(code))
            break;
        pause = fmin(fmax(2 * pause, FIRST_PAUSE_SECONDS), LONGEST_PAUSE_SECONDS);
    }
    return vf_stop_wanted(remote->wait->stop) ? AVERROR_EXIT : AVERROR(ECONNRESET);
}

int vf_remote_read(vf_remote *remote, int64_t position, uint8_t *buffer, int size)
{
    if (remote->seekable && position >= remote->size)
        return AVERROR_EOF;
    int64_t code = position == remote->position ? 0 : avio_seek(remote->io, position, SEEK_SET);
    if (code >= 0) {
        remote->position = position;
        code = read_next(remote, buffer, size);
    }
    if (code > 0)
        return (int)code;
    if (vf_wait_is_over(remote->wait)) /* TLS calls that a hang-up */
        return AVERROR_EXIT;
    if (position >= remote->size)
        return (int)code;
    return vf_has_scheme(remote->url, "http,https") ? resume(remote, position, buffer, size)
                                                    : AVERROR(ECONNRESET);
}
