#include "io/ffmpeg/log.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <string.h>

static _Thread_local vf_logged_errors *capture;
static _Thread_local int tls_error;

/* Errors that intact files cause: they concern metadata, or pictures from before a clean cut. */
static const char *const HARMLESS[] = {
    "SEI",
    "VUI",
    "APP",
    "EXIF",
    "exif",
    "ICC",
    "timecode",
    "mmco: unref short",
    "co located",
    "number of reference frames",
    "low_delay flag",
    "Found keyframe",
    "non-keyframe",
    "keyframes not correctly marked",
    NULL,
};

/* Damage that FFmpeg logs below the level of an error. */
static const char *const DAMAGE_WARNINGS[] = {
    "concealing ",
    "EOI missing",
    "RTP: missed",
    "Concealing bitstream errors",
    "freeing incomplete packet",
    NULL,
};

static bool has_any(const char *format, const char *const *phrases)
{
    while (*phrases && !strstr(format, *phrases))
        phrases++;
    return *phrases;
}

static bool reports_damage(int level, const char *format)
{
    return has_any(format, DAMAGE_WARNINGS) ||
           (level <= AV_LOG_ERROR && !has_any(format, HARMLESS));
}

static const AVClass *class_of(void *speaker)
{
    return speaker ? *(const AVClass **)speaker : NULL;
}

static vf_logged_errors *decoder_errors(void *speaker)
{
    if (class_of(speaker) != avcodec_get_class())
        return NULL;
    const AVCodecContext *codec = speaker;
    return av_codec_is_decoder(codec->codec) ? codec->opaque : NULL;
}

/* The size check logs on behalf of a decoder or a demuxer. */
static void record_refused_size(void *speaker, va_list arguments)
{
    const int offset = class_of(speaker) ? class_of(speaker)->parent_log_context_offset : 0;
    vf_logged_errors *logged = offset ? decoder_errors(*(void **)((char *)speaker + offset)) : NULL;
    if (!logged)
        logged = capture;
    const int width = va_arg(arguments, int), height = va_arg(arguments, int);
    if (logged && width > 0 && height > 0) {
        logged->width = width;
        logged->height = height;
    }
}

/* A dropped connection gives the same code as a proper end: HTTP's last chunk, or RTSP's BYE. */
static void record_end_marker(const char *format, va_list arguments)
{
    if (av_strstart(format, "Chunked encoding data size: %", NULL))
        capture->awaits_end_marker = va_arg(arguments, uint64_t) != 0;
    else if (av_strstart(format, "Received BYE", NULL))
        capture->awaits_end_marker = false;
}

static bool is_tls(void *speaker)
{
    const AVClass *class = class_of(speaker);
    return class && class->item_name && strcmp(class->item_name(speaker), "tls") == 0;
}

/* The words are GnuTLS's or OpenSSL's. The latter has the same for a wrong host. */
__attribute__((format(printf, 1, 0))) static void hear_tls_error(const char *format,
                                                                 va_list arguments)
{
    char line[256];
    vsnprintf(line, sizeof line, format, arguments);
    if (strstr(line, "does not match hostname"))
        tls_error = VF_TLS_WRONG_HOST;
    else if (strstr(line, "certificate") && strstr(line, "verif"))
        tls_error = VF_TLS_UNTRUSTED;
    else if (strstr(line, "on blacklist"))
        tls_error = VF_TLS_UNVERIFIABLE;
}

__attribute__((format(printf, 3, 0))) static void on_packet(void *speaker, int level,
                                                            const char *format, va_list arguments)
{
    if (level > AV_LOG_INFO && capture)
        record_end_marker(format, arguments);
    if (level > AV_LOG_INFO)
        return;
    if (is_tls(speaker)) {
        hear_tls_error(format, arguments);
        return;
    }
    if (strstr(format, "Picture size %ux%u") == format) {
        record_refused_size(speaker, arguments);
        return;
    }
    vf_logged_errors *logged =
        class_of(speaker) == avformat_get_class() ? capture : decoder_errors(speaker);
    if (logged && reports_damage(level, format))
        logged->damage = true;
}

__attribute__((constructor)) static void take_over(void)
{
    av_log_set_callback(on_packet);
}

int vf_log_take_tls_error(void)
{
    const int code = tls_error;
    tls_error = 0;
    return code;
}

void vf_log_capture(vf_logged_errors *logged)
{
    capture = logged;
}
