#include "io/ffmpeg/demuxer.h"

#include <errno.h>
#include <libavutil/avstring.h>
#include <libavutil/intreadwrite.h>
#include <math.h>
#include <string.h>

#include "core/clock.h"
#include "io/ffmpeg/crop.h"
#include "io/ffmpeg/decoder.h"
#include "io/ffmpeg/extent.h"
#include "io/ffmpeg/hls.h"
#include "io/ffmpeg/network.h"

/* Formats that name other files or addresses, and formats that draw text. */
static const char PLAYLISTS[] = "hls,dash,concat,imf,sdp,webm_dash_manifest,avisynth,vapoursynth";
static const char TEXTS[] = "tty,bin,xbin,adf,idf,svg_pipe";
/* Formats whose header lists every stream with all that decoding needs. */
static const char SELF_DESCRIBING[] = "mov,matroska,yuv4mpegpipe,gif";

enum { MAX_FAILURES_IN_A_ROW = 100 };
/* How much of a stream is awaited in order to learn about it. */
enum { PROBED_INTERVALS = 2, PROBED_MICROSECONDS = 500000 };

static bool is_among(const AVInputFormat *format, const char *names)
{
    return av_match_list(format->name, names, ',');
}

/* FFmpeg's codes do not tell: it says ENOMEM of a stated size that it will not even try to
 * allocate, and takes some allocations that fail for bad data. errno must have been set to 0. */
static bool allocation_failed(void)
{
    return errno == ENOMEM;
}

static bool looks_like_text(const vf_bytes *bytes)
{
    for (size_t i = 0; i < bytes->head_size; i++)
        if (bytes->head[i] < ' ' && !av_isspace(bytes->head[i]))
            return false;
    return bytes->head_size > 0;
}

/* For builds of FFmpeg that lack these formats, or know them only by name. */
static bool looks_like_playlist(const vf_bytes *bytes)
{
    return !memcmp(bytes->head, "#EXTM3U", 7) || !memcmp(bytes->head, "ffconcat", 8);
}

static vf_status refuse_format(const vf_bytes *bytes, const AVInputFormat *format, vf_error *err)
{
    if (!bytes->head_size)
        return vf_fail(err, VF_ERR_INPUT, "is empty");
    if ((format && is_among(format, PLAYLISTS)) || looks_like_playlist(bytes))
        return vf_fail(err, VF_ERR_INPUT, "is a playlist; name the videos themselves");
    if (format || looks_like_text(bytes))
        return vf_fail(err, VF_ERR_INPUT, "is text, not a video");
    return vf_fail(err, VF_ERR_INPUT, "is not a video or image of any known format");
}

/* The content decides, never the name. */
static vf_status detect_format(vf_bytes *bytes, const AVInputFormat **format, vf_error *err)
{
    *format = bytes->remote && bytes->remote->multipart ? av_find_input_format("mpjpeg") : NULL;
    if (*format)
        return VF_OK;
    const int code = av_probe_input_buffer2(bytes->io, format, "", NULL, 0, 0);
    if (code < 0 && code != AVERROR_INVALIDDATA)
        return vf_fail_av(err, code, "cannot read");
    /* FFmpeg would give only a TIFF's first page, and does not know BigTIFF. */
    if (code < 0 ? !memcmp(bytes->head, "II+", 4) || !memcmp(bytes->head, "MM\0+", 4)
                 : is_among(*format, "tiff_pipe"))
        return vf_fail(err, VF_ERR_INPUT, "a TIFF is read only from a file named .tif or .tiff");
    if (code < 0)
        return refuse_format(bytes, NULL, err);
    if (is_among(*format, PLAYLISTS) || is_among(*format, TEXTS))
        return refuse_format(bytes, *format, err);
    return VF_OK;
}

static vf_status explain_bad_header(const vf_demuxer *demuxer, const AVInputFormat *format,
                                    vf_error *err)
{
    VF_TRY(vf_check_frame_size(vf_refused_size(&demuxer->logged), err));
    if (looks_like_text(&demuxer->bytes) && !is_among(format, "mov,yuv4mpegpipe"))
        return refuse_format(&demuxer->bytes, NULL, err);
    if (demuxer->logged.awaits_end_marker && demuxer->bytes.io->eof_reached)
        return vf_fail(err, VF_ERR_INPUT, "the connection was lost before its first frame");
    if (is_among(format, "mov") && memmem(demuxer->bytes.head, demuxer->bytes.head_size, "mif1", 4))
        return vf_fail(err, VF_ERR_INPUT,
                       "a HEIC or AVIF is read only from a file named .heic or .avif");
    if (is_among(format, "mov"))
        return vf_fail_damaged(err, "its index (the moov box) is missing or damaged, as when a "
                                    "recording or download stops early");
    return vf_fail_damaged(err, "its header is damaged or cut short");
}

static vf_status read_header_from_bytes(vf_demuxer *demuxer, const char *name, const vf_stop *stop,
                                        vf_error *err)
{
    const AVInputFormat *format = NULL;
    VF_TRY(vf_bytes_open(&demuxer->bytes, name, stop, err));
    demuxer->logged.awaits_end_marker = demuxer->bytes.remote && vf_demuxer_is_live(demuxer);
    const vf_status detected = detect_format(&demuxer->bytes, &format, err);
    if (vf_is_hls(&demuxer->bytes))
        return vf_hls_open(demuxer, name, err);
    VF_TRY(detected);
    demuxer->format = avformat_alloc_context();
    if (!demuxer->format)
        return vf_fail_memory(err);
    demuxer->format->pb = demuxer->bytes.io;
    demuxer->format->flags |= AVFMT_FLAG_CUSTOM_IO;

    AVDictionary *options = NULL;
    errno = 0;
    int code = av_dict_set(&options, "protocol_whitelist", "none", 0);
    if (code >= 0)
        code = avformat_open_input(&demuxer->format, "", format, &options);
    const bool lacks_memory = allocation_failed();
    av_dict_free(&options);
    if (code >= 0)
        return VF_OK;
    return lacks_memory ? vf_fail_memory(err) : explain_bad_header(demuxer, format, err);
}

static int connect_format(void *context, const char *url, AVDictionary **options)
{
    vf_demuxer *demuxer = context;
    demuxer->format = avformat_alloc_context();
    /* Over UDP, whatever came while we were busy would be lost. */
    if (!demuxer->format || av_dict_set(options, "rtsp_flags", "prefer_tcp", 0) < 0)
        return AVERROR(ENOMEM);
    demuxer->format->interrupt_callback = vf_wait_callback(&demuxer->bytes.wait);
    return avformat_open_input(&demuxer->format, url, NULL, options);
}

static vf_status read_header(vf_demuxer *demuxer, const char *name, const vf_stop *stop,
                             vf_error *err)
{
    if (!vf_is_url(name) || avio_find_protocol_name(name))
        return read_header_from_bytes(demuxer, name, stop, err);
    vf_bytes_leave_to_format(&demuxer->bytes, stop);
    demuxer->logged.awaits_end_marker = true;
    const int code = vf_connect(name, connect_format, demuxer, &demuxer->bytes.wait);
    return code >= 0 ? VF_OK : vf_explain_connecting(err, code, name);
}

static vf_size size_of(const AVStream *stream)
{
    return (vf_size){ stream->codecpar->width, stream->codecpar->height };
}

static bool is_better(const AVStream *stream, const AVStream *best)
{
    const int preference = (stream->disposition & AV_DISPOSITION_DEFAULT) -
                           (best->disposition & AV_DISPOSITION_DEFAULT);
    return preference ? preference > 0 : vf_area(size_of(stream)) > vf_area(size_of(best));
}

static bool is_video_stream(const AVStream *stream)
{
    const int pictures = AV_DISPOSITION_ATTACHED_PIC | AV_DISPOSITION_TIMED_THUMBNAILS;
    return stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO && !(stream->disposition & pictures);
}

int vf_demuxer_other_videos(const vf_demuxer *demuxer)
{
    int count = 0;
    for (unsigned i = 0; i < demuxer->format->nb_streams; i++) {
        const AVStream *stream = demuxer->format->streams[i];
        count += stream != demuxer->stream && is_video_stream(stream) && stream->nb_frames != 1;
    }
    return count;
}

static vf_status choose_stream(vf_demuxer *demuxer, vf_error *err)
{
    demuxer->stream = NULL;
    for (unsigned i = 0; i < demuxer->format->nb_streams; i++) {
        AVStream *stream = demuxer->format->streams[i];
        if (is_video_stream(stream) && (!demuxer->stream || is_better(stream, demuxer->stream)))
            demuxer->stream = stream;
    }
    return demuxer->stream ? vf_check_frame_size(size_of(demuxer->stream), err) : VF_OK;
}

static bool header_suffices(const vf_demuxer *demuxer)
{
    const AVStream *stream = demuxer->stream;
    return vf_demuxer_is(demuxer, SELF_DESCRIBING) && stream && vf_area(size_of(stream)) &&
           (stream->avg_frame_rate.num || stream->r_frame_rate.num);
}

/* Two intervals give the rate, unless they are rounded to milliseconds. Once the video is known,
 * nothing else is worth a long wait. */
static void shorten_probing(vf_demuxer *demuxer)
{
    AVFormatContext *format = demuxer->format;
    if (!vf_demuxer_is(demuxer, "asf,flv"))
        format->fps_probe_size = PROBED_INTERVALS;
    if (demuxer->stream)
        format->max_analyze_duration = PROBED_MICROSECONDS;
}

/* FLV's header only flags video. Its stream appears with its first packet, which is kept. */
static vf_status await_flv_video(vf_demuxer *demuxer, vf_error *err)
{
    enum { FLAGS_AT = 4, HAS_VIDEO = 1 };
    if (!vf_demuxer_is(demuxer, "flv") || !(demuxer->bytes.head[FLAGS_AT] & HAS_VIDEO))
        return VF_OK;
    vf_status status = VF_OK;
    while (status == VF_OK && !demuxer->stream &&
           demuxer->bytes.position < demuxer->format->probesize) {
        AVPacket *packet = av_packet_alloc();
        if (!packet)
            return vf_fail_memory(err);
        if (av_read_frame(demuxer->format, packet) < 0) {
            av_packet_free(&packet);
            break;
        }
        status = choose_stream(demuxer, err);
        const bool is_video = demuxer->stream && packet->stream_index == demuxer->stream->index;
        if (!is_video || av_fifo_write(demuxer->ahead, &packet, 1) < 0)
            av_packet_free(&packet);
    }
    return status;
}

static vf_status probe_streams(vf_demuxer *demuxer, vf_error *err)
{
    const unsigned count = demuxer->format->nb_streams;
    AVDictionary **options = av_calloc(count + 1, sizeof(AVDictionary *));
    if (!options)
        return vf_fail_memory(err);
    for (unsigned i = 0; i < count; i++)
        av_dict_set_int(&options[i], "max_pixels", VF_MAX_PADDED_PIXELS, 0);
    if (vf_demuxer_is_stream(demuxer))
        shorten_probing(demuxer);
    vf_wait_begin(&demuxer->bytes.wait);
    /* If this fails for another cause, decoding will show whether it matters. */
    errno = 0;
    const bool lacks_memory =
        avformat_find_stream_info(demuxer->format, options) < 0 && allocation_failed();
    for (unsigned i = 0; i < count; i++)
        av_dict_free(&options[i]);
    av_free(options);
    demuxer->probed = true;
    return lacks_memory ? vf_fail_memory(err) : choose_stream(demuxer, err);
}

/* FFmpeg opens an MP4 that ends within its leading index, and leaves out the later tracks. */
static bool ends_within_index(const vf_demuxer *demuxer)
{
    const vf_bytes *bytes = &demuxer->bytes;
    const uint8_t *type = memmem(bytes->head, bytes->head_size, "moov", 4);
    return vf_demuxer_is(demuxer, "mov") && type && type - bytes->head >= 4 && bytes->size >= 0 &&
           type - 4 - bytes->head + AV_RB32(type - 4) > bytes->size;
}

static vf_status find_video(vf_demuxer *demuxer, vf_error *err)
{
    VF_TRY(choose_stream(demuxer, err));
    if (vf_demuxer_is_stream(demuxer))
        VF_TRY(await_flv_video(demuxer, err));
    if (!header_suffices(demuxer))
        VF_TRY(probe_streams(demuxer, err));
    if (!demuxer->stream && looks_like_text(&demuxer->bytes))
        return refuse_format(&demuxer->bytes, NULL, err);
    if (!demuxer->stream && ends_within_index(demuxer))
        return explain_bad_header(demuxer, demuxer->format->iformat, err);
    if (!demuxer->stream)
        return vf_fail(err, VF_ERR_INPUT, "has no video stream");
    if (!vf_area(size_of(demuxer->stream)))
        VF_TRY(vf_check_frame_size(vf_refused_size(&demuxer->logged), err));

    /* In other formats, a broken last packet of audio may be the only sign of truncation. */
    if (vf_demuxer_is(demuxer, SELF_DESCRIBING))
        for (unsigned i = 0; i < demuxer->format->nb_streams; i++)
            if (demuxer->format->streams[i] != demuxer->stream)
                demuxer->format->streams[i]->discard = AVDISCARD_ALL;
    return VF_OK;
}

static void read_crop(vf_demuxer *demuxer)
{
    AVStream *stream = demuxer->stream;
    int earlier_videos = 0;
    for (int i = 0; i < stream->index; i++)
        earlier_videos += is_video_stream(demuxer->format->streams[i]);
    vf_container_crop crop = { 0 };
    if (vf_demuxer_is(demuxer, "mov"))
        crop = vf_mov_crop(&demuxer->bytes, stream->id);
    else if (vf_demuxer_is(demuxer, "matroska"))
        crop = vf_matroska_crop(&demuxer->bytes, earlier_videos);
    demuxer->crop = crop.shown;
    if (crop.pixel_aspect > 0)
        stream->sample_aspect_ratio = av_d2q(crop.pixel_aspect, UINT16_MAX);
}

/* Bare JPEGs in a pipe are mostly a converter's, whose pace says nothing. */
static bool is_live_motion_jpeg(const vf_demuxer *demuxer)
{
    return vf_demuxer_is_live(demuxer) &&
           vf_demuxer_is(demuxer, demuxer->bytes.remote ? "mpjpeg,mjpeg,jpeg_pipe" : "mpjpeg");
}

static void stamp(const vf_arrivals *arrivals, AVPacket *packet, double time)
{
    packet->pts = packet->dts = llround((time - arrivals->first[0]) * AV_TIME_BASE);
    packet->duration = 0;
}

/* Probing has read some frames already. Their bytes tell when they came, and all of them are noted,
 * since later they would seem to have come at once. */
static void note_first_arrivals(vf_demuxer *demuxer)
{
    vf_arrivals *arrivals = &demuxer->arrivals;
    const double probed = vf_now();
    for (const AVPacket *packet; arrivals->count < VF_MAX_FIRST_ARRIVALS &&
                                 (packet = vf_demuxer_peek(demuxer, (size_t)arrivals->count));) {
        const int64_t last_byte = packet->pos < 0 ? -1 : packet->pos + packet->size - 1;
        const double time = vf_bytes_arrival(&demuxer->bytes, last_byte);
        if (vf_arrivals_add_first(arrivals, time) && time >= probed)
            return;
    }
}

static void time_by_arrival(vf_demuxer *demuxer)
{
    vf_arrivals *arrivals = &demuxer->arrivals;
    note_first_arrivals(demuxer);
    if (!vf_arrivals_learn(arrivals))
        return;
    for (int i = 0; i < arrivals->count; i++)
        stamp(arrivals, vf_demuxer_peek(demuxer, (size_t)i), arrivals->first[i]);
    AVStream *stream = demuxer->stream;
    stream->time_base = AV_TIME_BASE_Q;
    stream->avg_frame_rate = stream->r_frame_rate = av_d2q(1 / arrivals->interval, 1000);
}

vf_status vf_demuxer_open(vf_demuxer *demuxer, const char *name, const vf_stop *stop, vf_error *err)
{
    demuxer->ahead = av_fifo_alloc2(16, sizeof(AVPacket *), AV_FIFO_FLAG_AUTO_GROW);
    if (!demuxer->ahead)
        return vf_fail_memory(err);
    vf_log_capture(&demuxer->logged);
    vf_status status = read_header(demuxer, name, stop, err);
    demuxer->logged.damage = false; /* a header that could be read is good enough */
    if (status == VF_OK)
        status = find_video(demuxer, err);
    vf_log_capture(NULL);
    if (status == VF_OK && demuxer->stream)
        read_crop(demuxer);
    if (status == VF_OK && is_live_motion_jpeg(demuxer))
        time_by_arrival(demuxer);
    vf_bytes_forget(&demuxer->bytes);
    /* What a live input has sent so far is still worth having. */
    if (status == VF_OK && (!demuxer->bytes.error || vf_demuxer_is_live(demuxer)))
        return vf_check_stop(stop, err);
    VF_TRY(vf_wait_check(&demuxer->bytes.wait, err));
    return demuxer->bytes.error ? vf_fail_av(err, demuxer->bytes.error, "cannot read") : status;
}

static bool is_audio(const AVStream *stream)
{
    return stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO;
}

void vf_demuxer_read_audio(vf_demuxer *demuxer)
{
    for (unsigned i = 0; i < demuxer->format->nb_streams; i++)
        if (is_audio(demuxer->format->streams[i]))
            demuxer->format->streams[i]->discard = AVDISCARD_DEFAULT;
}

void vf_demuxer_tap(vf_demuxer *demuxer, vf_packet_tap tap)
{
    demuxer->tap = tap;
    AVPacket *packet;
    for (size_t i = 0; av_fifo_peek(demuxer->ahead, &packet, 1, i) >= 0; i++)
        tap.on_packet(tap.context, packet, true);
}

/* Returns an FFmpeg code. Goes on past data that the demuxer rejects. */
/* MP4 marks each packet, and WebM the stream. A decoder would make noise of them. */
static bool is_encrypted(const AVStream *stream, const AVPacket *packet)
{
    return av_packet_get_side_data(packet, AV_PKT_DATA_ENCRYPTION_INFO, NULL) ||
           av_dict_get(stream->metadata, "enc_key_id", NULL, AV_DICT_MATCH_CASE);
}

static int read_video_packet(vf_demuxer *demuxer, AVPacket *packet)
{
    for (int failures = 0;;) {
        errno = 0;
        const double asked = vf_now();
        int code = av_read_frame(demuxer->format, packet);
        if (code < 0 && demuxer->bytes.error)
            return demuxer->bytes.error;
        if (((code < 0 && code != AVERROR_EOF) || demuxer->logged.damage) && allocation_failed())
            return AVERROR(ENOMEM);
        if (code == AVERROR(ENOMEM))
            code = AVERROR_INVALIDDATA;
        if (code == AVERROR_INVALIDDATA && ++failures < MAX_FAILURES_IN_A_ROW) {
            demuxer->logged.damage = true;
            continue;
        }
        if (code == AVERROR(EAGAIN) && !vf_wait_is_over(&demuxer->bytes.wait))
            continue;
        if (code < 0)
            return code;
        vf_arrivals *arrivals = &demuxer->arrivals;
        if (arrivals->interval > 0)
            stamp(arrivals, packet, vf_arrival_time(arrivals, asked, vf_now()));
        demuxer->last_was_corrupt = packet->flags & AV_PKT_FLAG_CORRUPT;
        const AVStream *stream = demuxer->format->streams[packet->stream_index];
        const bool is_video = stream == demuxer->stream;
        if (is_video && is_encrypted(stream, packet)) {
            demuxer->encrypted = true;
            return AVERROR_EOF;
        }
        if (demuxer->tap.on_packet && packet->size && (is_video || is_audio(stream)))
            demuxer->tap.on_packet(demuxer->tap.context, packet, is_video);
        if (is_video && packet->size)
            return 0;
        av_packet_unref(packet);
    }
}

/* The AVI demuxer silently skips broken chunks, and counts on as if there were none. */
static bool has_left_avi_index(vf_demuxer *demuxer, const AVPacket *packet)
{
    enum { CHUNK_HEADER_BYTES = 8 };
    if (!vf_demuxer_is(demuxer, "avi"))
        return false;
    const AVIndexEntry *entry =
        avformat_index_get_entry_from_timestamp(demuxer->stream, packet->dts, AVSEEK_FLAG_ANY);
    const int64_t indexed = entry ? entry->pos + CHUNK_HEADER_BYTES : INT64_MAX;
    const bool followed = demuxer->follows_index;
    demuxer->follows_index = packet->pos == indexed;
    return followed && packet->pos > indexed;
}

static void read_ahead(vf_demuxer *demuxer)
{
    AVPacket *packet = av_packet_alloc();
    vf_wait_begin(&demuxer->bytes.wait);
    vf_log_capture(&demuxer->logged);
    demuxer->end = packet ? read_video_packet(demuxer, packet) : AVERROR(ENOMEM);
    vf_log_capture(NULL);
    if (demuxer->bytes.error) /* the errors concern the bytes that did not come */
        demuxer->logged.damage = false;
    if (demuxer->end && demuxer->logged.awaits_end_marker && vf_has_ended_as_stated(demuxer))
        demuxer->logged.awaits_end_marker = false;
    if (!demuxer->end)
        demuxer->end = av_fifo_write(demuxer->ahead, &packet, 1);
    if (demuxer->end || !packet) {
        av_packet_free(&packet);
        return;
    }
    const bool logged_damage = atomic_exchange(&demuxer->logged.damage, false);
    if (has_left_avi_index(demuxer, packet) || logged_damage)
        packet->flags |= AV_PKT_FLAG_CORRUPT;
    demuxer->packets++;
    demuxer->last_dts = packet->dts;
    demuxer->last_position = packet->pos;
    demuxer->last_size = packet->size;
}

AVPacket *vf_demuxer_peek(vf_demuxer *demuxer, size_t distance)
{
    while (av_fifo_can_read(demuxer->ahead) <= distance && !demuxer->end)
        read_ahead(demuxer);
    AVPacket *packet = NULL;
    av_fifo_peek(demuxer->ahead, &packet, 1, distance);
    return packet;
}

/* Where transport streams were joined end to end, their packet counters jump as they do at a loss,
 * and FFmpeg flags the last packet but one. At a join the clock goes back, or a key frame follows
 * with no time missing. */
static bool is_before_a_join(vf_demuxer *demuxer, const AVPacket *packet)
{
    if (!vf_demuxer_is(demuxer, "mpegts,hls"))
        return false;
    const AVPacket *last = vf_demuxer_peek(demuxer, 0), *first = vf_demuxer_peek(demuxer, 1);
    if (!last || !first || FFMIN3(packet->dts, last->dts, first->dts) == AV_NOPTS_VALUE)
        return false;
    const uint64_t period = UINT64_C(1) << 33; /* of the clock */
    const int64_t step = av_compare_mod((uint64_t)last->dts, (uint64_t)packet->dts, period);
    const int64_t next_step = av_compare_mod((uint64_t)first->dts, (uint64_t)last->dts, period);
    return step < 0 || next_step < 0 ||
           (first->flags & AV_PKT_FLAG_KEY && 2 * next_step < 3 * step);
}

/* At a read error, demuxers hand over what they have of the last packet, and not all flag it. A
 * live input's is kept unless flagged: it cannot be had again, and is mostly whole. */
static bool is_cut_by_read_error(vf_demuxer *demuxer, const AVPacket *packet)
{
    const bool hung_up = demuxer->logged.awaits_end_marker && demuxer->bytes.size >= 0;
    if (!(demuxer->bytes.error || hung_up) || vf_demuxer_peek(demuxer, 0))
        return false;
    return packet->flags & AV_PKT_FLAG_CORRUPT || !vf_demuxer_is_live(demuxer);
}

AVPacket *vf_demuxer_take(vf_demuxer *demuxer)
{
    AVPacket *packet = vf_demuxer_peek(demuxer, 0);
    if (!packet)
        return NULL;
    av_fifo_drain2(demuxer->ahead, 1);
    if ((packet->flags & AV_PKT_FLAG_CORRUPT) && is_before_a_join(demuxer, packet))
        packet->flags &= ~AV_PKT_FLAG_CORRUPT;
    if (is_cut_by_read_error(demuxer, packet))
        av_packet_free(&packet);
    return packet;
}

/* The playlist is loaded again when its newest segment has been read, and the next one begins with
 * a key frame. */
void vf_demuxer_skip_replay(vf_demuxer *demuxer)
{
    if (!vf_demuxer_is(demuxer, "hls") || !vf_demuxer_is_live(demuxer))
        return;
    const int64_t requests = demuxer->hls_requests;
    for (AVPacket *packet; (packet = vf_demuxer_peek(demuxer, 0)); av_packet_free(&packet)) {
        if (demuxer->hls_requests > requests && packet->flags & AV_PKT_FLAG_KEY)
            return;
        av_fifo_drain2(demuxer->ahead, 1);
    }
}

void vf_demuxer_close(vf_demuxer *demuxer)
{
    AVPacket *packet;
    while (demuxer->ahead && av_fifo_read(demuxer->ahead, &packet, 1) >= 0)
        av_packet_free(&packet);
    av_fifo_freep2(&demuxer->ahead);
    avformat_close_input(&demuxer->format);
    vf_bytes_close(&demuxer->bytes);
    *demuxer = (vf_demuxer){ 0 };
}
