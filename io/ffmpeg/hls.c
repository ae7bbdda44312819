#include "io/ffmpeg/hls.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "io/ffmpeg/network.h"

/* These hold for all that a playlist leads to: redirects, keys, and the formats of its segments. */
static const char PROTOCOLS[] = "http,https,httpproxy,tcp,tls,crypto";
static const char FORMATS[] = "hls,mpegts,mov,aac,ac3,eac3,mp3,webvtt";

bool vf_is_hls(const vf_bytes *bytes)
{
    return bytes->remote && vf_has_scheme(bytes->remote->url, "http,https") &&
           !memcmp(bytes->head, "#EXTM3U", 7) &&
           memmem(bytes->head, bytes->head_size, "#EXT-X-", 7);
}

/* FFmpeg would skip what it cannot fetch, and take any failure for the stream's end. */
static int must_stop(void *context)
{
    vf_bytes *bytes = context;
    if (!bytes->error && vf_wait_is_over(&bytes->wait))
        bytes->error = AVERROR_EXIT;
    return bytes->error != 0;
}

typedef struct {
    AVFormatContext *format;
    AVIOContext **io;
    const AVDictionary *options; /* FFmpeg's own, such as cookies and a range */
} request;

static int connect_request(void *context, const char *url, AVDictionary **options)
{
    const request *r = context;
    if (av_dict_copy(options, r->options, AV_DICT_DONT_OVERWRITE) < 0 ||
        av_dict_set(options, "protocol_whitelist", PROTOCOLS, 0) < 0)
        return AVERROR(ENOMEM);
    return avio_open2(r->io, url, AVIO_FLAG_READ, &r->format->interrupt_callback, options);
}

/* FFmpeg does not hand the options for certificates on to a playlist's requests. */
static int open_request(AVFormatContext *format, AVIOContext **io, const char *url, int flags,
                        AVDictionary **options)
{
    (void)flags;
    vf_demuxer *demuxer = format->opaque;
    vf_bytes *bytes = &demuxer->bytes;
    request r = { format, io, options ? *options : NULL };
    demuxer->hls_requests++;
    const int code =
        bytes->error ? bytes->error : vf_connect(url, connect_request, &r, &bytes->wait);
    bytes->error = FFMIN(code, 0);
    return code;
}

static int open_playlist(vf_demuxer *demuxer, const char *url, const AVInputFormat *hls)
{
    /* A request on a connection that is kept would bypass open_request(). The timeout ends a wait
     * for new segments, not a count of reloads. */
    static const char settings[] = "live_start_index=-1:http_persistent=0:http_multiple=0:"
                                   "max_reload=2147483647:m3u8_hold_counters=2147483647";
    AVFormatContext *format = demuxer->format = avformat_alloc_context();
    if (!format)
        return AVERROR(ENOMEM);
    format->opaque = demuxer;
    format->io_open = open_request;
    format->interrupt_callback = (AVIOInterruptCB){ must_stop, &demuxer->bytes };
    AVDictionary *options = NULL;
    const bool is_set = av_dict_parse_string(&options, settings, "=", ":", 0) >= 0 &&
                        av_dict_set(&options, "protocol_whitelist", PROTOCOLS, 0) >= 0 &&
                        av_dict_set(&options, "format_whitelist", FORMATS, 0) >= 0;
    const int code =
        is_set ? avformat_open_input(&demuxer->format, url, hls, &options) : AVERROR(ENOMEM);
    av_dict_free(&options);
    return code;
}

static bool is_video(const AVFormatContext *format, unsigned stream)
{
    return format->streams[stream]->codecpar->codec_type == AVMEDIA_TYPE_VIDEO;
}

/* -1 for a variant without video. */
static int64_t bit_rate_of(const AVFormatContext *format, const AVProgram *variant)
{
    const AVDictionaryEntry *rate = av_dict_get(variant->metadata, "variant_bitrate", NULL, 0);
    for (unsigned i = 0; i < variant->nb_stream_indexes; i++)
        if (is_video(format, variant->stream_index[i]))
            return rate ? strtoll(rate->value, NULL, 10) : 0;
    return -1;
}

/* The streams of the other variants are not fetched, and count as neither video nor audio. */
static void keep_best_variant(AVFormatContext *format)
{
    const AVProgram *best = NULL;
    for (unsigned i = 0; i < format->nb_programs; i++)
        if (bit_rate_of(format, format->programs[i]) > (best ? bit_rate_of(format, best) : -1))
            best = format->programs[i];
    for (unsigned stream = 0; best && stream < format->nb_streams; stream++) {
        bool is_kept = false;
        for (unsigned i = 0; i < best->nb_stream_indexes; i++)
            is_kept |= best->stream_index[i] == stream;
        if (!is_kept) {
            format->streams[stream]->discard = AVDISCARD_ALL;
            format->streams[stream]->codecpar->codec_type = AVMEDIA_TYPE_DATA;
        }
    }
}

vf_status vf_hls_open(vf_demuxer *demuxer, const char *url, vf_error *err)
{
    vf_bytes *bytes = &demuxer->bytes;
    const vf_stop *stop = bytes->wait.stop;
    const int64_t playlist_size = bytes->position;
    const AVInputFormat *hls = av_find_input_format("hls");
    if (!hls)
        return vf_fail(err, VF_ERR_INPUT, "this build of FFmpeg does not read HLS");
    vf_bytes_close(bytes);
    vf_bytes_leave_to_format(bytes, stop);
    const int code = open_playlist(demuxer, url, hls);
    demuxer->logged.awaits_end_marker = false;
    const int refusal = bytes->error;
    bytes->error = 0;
    if (code == AVERROR(ENOMEM))
        return vf_fail_memory(err);
    if (code < 0 && (!refusal || refusal == AVERROR(EINVAL)))
        return vf_fail(err, VF_ERR_INPUT,
                       "its playlist names no segment of MPEG-TS or MP4 on a web server");
    if (refusal)
        return vf_explain_connecting(err, refusal, url);
    /* A playlist of no stated length ends in an error, which would stand for the video's end. */
    demuxer->format->pb->error = 0;
    if (demuxer->format->duration != AV_NOPTS_VALUE)
        bytes->sender = (vf_sender){ VF_SOURCE_DOWNLOAD, playlist_size };
    keep_best_variant(demuxer->format);
    return VF_OK;
}
