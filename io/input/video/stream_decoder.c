#include "io/input/video/stream_decoder.h"

#include <libavutil/pixdesc.h>

#include "core/clock.h"
#include "io/ffmpeg/compat.h"

/* The decoder allows for unknown reordering by holding up to 16 frames back. A stream is probed too
 * briefly to tell how far frames are reordered, but it shows whether they are at all. */
static bool has_unknown_reordering(const vf_demuxer *demuxer)
{
    return !demuxer->probed ||
           (vf_demuxer_is_stream(demuxer) && demuxer->stream->codecpar->video_delay > 0);
}

/* Later headers of H.264 may ask for up to 16 reference frames, and FFmpeg keeps NVDEC's surfaces
 * as they are. A file is then read again in software, which a live input cannot be. */
static int spare_surfaces(const vf_demuxer *demuxer)
{
    return demuxer->bytes.live && demuxer->stream->codecpar->codec_id == AV_CODEC_ID_H264 ? 15 : 0;
}

static vf_decoder_options decoder_options(const vf_stream_decoder *track)
{
    const bool careful = track->options.manner == VF_MODE_REPEATABLE;
    const bool nvdec = track->options.manner == VF_MODE_FASTEST && track->means.serial_nvdec;
    return (vf_decoder_options){ .threads = track->trial.running || careful ? 1 : track->means.cpus,
                                 .time_base = track->demuxer.stream->time_base,
                                 .unknown_reordering = has_unknown_reordering(&track->demuxer),
                                 .repeatable = careful,
                                 .card.surfaces = nvdec ? track->means.surfaces : NULL,
                                 .nvdec = nvdec,
                                 .checked_only =
                                     track->options.request->decoder != VF_DECODER_NVDEC,
                                 .spare_surfaces = spare_surfaces(&track->demuxer) };
}

static vf_status open_decoder(vf_stream_decoder *track, vf_error *err)
{
    return vf_decoder_open(&track->decoder, track->demuxer.stream->codecpar, decoder_options(track),
                           err);
}

static void record(void *context, AVPacket *packet, bool is_video)
{
    vf_stream_decoder *track = context;
    vf_journal *journal = &(*track->options.clips)->journal;
    if (is_video && vf_hevc_departs_from_header(track->demuxer.stream->codecpar, packet))
        vf_journal_note_parameters(journal, track->packets_read);
    vf_journal_add(journal, track->packets_read, packet, is_video);
    if (is_video)
        packet->opaque = (void *)(intptr_t)track->packets_read++; // NOLINT(*-no-int-to-ptr)
}

static vf_status start_recording(vf_stream_decoder *track, vf_error *err)
{
    vf_clip_store **store = track->options.clips;
    const bool comes_once = track->demuxer.bytes.live;
    if (!*store)
        *store = vf_clip_store_new(track->options.name, comes_once,
                                   comes_once ? NULL : track->options.request->clip_interrupt);
    if (!*store)
        return vf_fail_memory(err);
    if (comes_once)
        vf_demuxer_read_audio(&track->demuxer);
    vf_demuxer_tap(&track->demuxer, (vf_packet_tap){ record, track });
    return vf_clip_store_check(*store, err);
}

/* Most formats take 12 bits a pixel or more. A codec with references holds several frames. */
static vf_status check_memory(const vf_input_request *request, const AVCodecParameters *coded,
                              vf_error *err)
{
    if (!request->check_memory)
        return VF_OK;
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(coded->format);
    const AVCodecDescriptor *codec = avcodec_descriptor_get(coded->codec_id);
    const size_t bits = pixels ? (size_t)av_get_padded_bits_per_pixel(pixels) : 12;
    const size_t frames = codec && codec->props & AV_CODEC_PROP_INTRA_ONLY ? 2 : 6;
    const vf_size size = { coded->width, coded->height };
    return request->check_memory(request->gate, size, frames * vf_area(size) * bits / 8, err);
}

vf_status vf_stream_decoder_open(vf_stream_decoder *track, vf_stream_decoder_options options,
                                 vf_error *err)
{
    track->options = options;
    VF_TRY(vf_demuxer_open(&track->demuxer, options.name, options.stop, err));
    VF_TRY(check_memory(options.request, track->demuxer.stream->codecpar, err));
    if (options.clips)
        VF_TRY(start_recording(track, err));

    /* A skip that goes wrong is undone by reading the input again. */
    track->options.will_skip &= track->demuxer.bytes.seekable;
    if (track->options.will_skip)
        track->census = vf_packet_stats_open(&track->demuxer);

    if (!track->means.cpus)
        track->means = vf_strategy_choose(options.request, &track->demuxer);
    track->trial.running =
        vf_demuxer_is_stream(&track->demuxer) && !track->means.serial_nvdec &&
        vf_decoder_gains_from_threads(track->demuxer.stream->codecpar, track->means.cpus);
    if (options.manner == VF_MODE_FASTEST && track->means.relays)
        vf_parallel_open(&track->relay, &track->demuxer, &track->means, decoder_options(track));
    return open_decoder(track, err);
}

/* Leaves the means, in which earlier frames may lie. */
static void wind_up(vf_stream_decoder *track)
{
    vf_parallel_close(&track->relay);
    vf_thread_probe_close(&track->trial);
    vf_packet_stats_close(&track->census);
    vf_decoder_close(&track->decoder);
    vf_demuxer_close(&track->demuxer);
    *track = (vf_stream_decoder){ .means = track->means };
}

void vf_stream_decoder_close(vf_stream_decoder *track)
{
    wind_up(track);
    vf_strategy_close(&track->means);
}

static bool is_excused(vf_stream_decoder *track, const AVPacket *packet)
{
    if (track->phase == VF_BEFORE_KEY && packet->flags & AV_PKT_FLAG_KEY) {
        track->phase = VF_LEADING;
        track->key_pts = packet->pts;
        return false;
    }
    if (track->phase == VF_LEADING &&
        (packet->pts == AV_NOPTS_VALUE || packet->pts >= track->key_pts))
        track->phase = VF_PAST_LEADING;
    return track->phase != VF_PAST_LEADING;
}

static bool hands_over(vf_stream_decoder *track)
{
    const bool may = track->look.bytes && !track->varied && track->phase == VF_PAST_LEADING &&
                     !track->options.will_skip;
    return vf_parallel_takes_over(&track->relay, may ? &track->look : NULL);
}

static void feed(vf_stream_decoder *track)
{
    AVPacket *packet =
        hands_over(track) ? NULL : vf_thread_probe_take(&track->trial, &track->demuxer);
    if (packet && track->options.will_skip)
        vf_packet_stats_add(&track->census, packet);
    const bool excused = packet && is_excused(track, packet);
    if (excused && track->phase == VF_BEFORE_KEY) {
        track->began_between_keys = true;
        /* These decoders would paint the differences on grey. */
        const enum AVCodecID codec = track->decoder.codec->codec_id;
        if (codec == AV_CODEC_ID_HEVC || codec == AV_CODEC_ID_MPEG4)
            packet->flags |= AV_PKT_FLAG_DISCARD;
    }
    vf_decoder_send(&track->decoder, packet, excused);
    av_packet_free(&packet);
}

static vf_status add_threads(vf_stream_decoder *track, vf_error *err)
{
    vf_decoder_close(&track->decoder);
    track->phase = VF_BEFORE_KEY;
    track->repeats = track->next_number;
    return open_decoder(track, err);
}

static vf_status decode_alone(vf_stream_decoder *track, AVFrame *frame, vf_decoder_output *output,
                              vf_error *err)
{
    for (;; feed(track)) {
        VF_TRY(vf_check_stop(track->options.stop, err));
        VF_TRY(vf_decoder_receive(&track->decoder, frame, output, err));
        if (track->decoder.gpu_failed && track->demuxer.bytes.live)
            return vf_fail(err, VF_ERR_DEVICE,
                           "the GPU has failed, or has no memory left for frames from NVDEC");
        if (track->decoder.thread_gave_enomem && track->demuxer.bytes.live)
            return vf_fail_memory(err);
        if (output->state != VF_DECODER_NEEDS_INPUT)
            return VF_OK;
        if (vf_thread_probe_wants_threads(&track->trial))
            VF_TRY(add_threads(track, err));
    }
}

static bool is_relayed(const vf_stream_decoder *track)
{
    return track->relay.state == VF_PARALLEL_RUNNING && !track->decoder.drained;
}

/* The track's own decoder is drained before the relay's frames, and ready again after them. */
static vf_status decode(vf_stream_decoder *track, AVFrame *frame, vf_decoder_output *output,
                        vf_error *err)
{
    if (!is_relayed(track)) {
        VF_TRY(decode_alone(track, frame, output, err));
        if (output->state == VF_DECODER_FRAME || track->relay.state != VF_PARALLEL_RUNNING)
            return VF_OK;
        vf_decoder_flush(&track->decoder);
        track->stumbled |= output->damaged;
    }
    VF_TRY(vf_check_stop(track->options.stop, err));
    const vf_parallel_outcome outcome = vf_parallel_next(&track->relay, frame, output);
    if (outcome == VF_PARALLEL_DONE)
        return decode_alone(track, frame, output, err);
    if (outcome == VF_PARALLEL_FAILED) {
        track->stumbled = true;
        *output = (vf_decoder_output){ .state = VF_DECODER_END };
    }
    return VF_OK;
}

static vf_status next(vf_stream_decoder *track, AVFrame *frame, vf_frame_info *step, vf_error *err)
{
    const double start = vf_now();
    vf_decoder_output output;
    VF_TRY(decode(track, frame, &output, err));
    for (; track->repeats && output.state == VF_DECODER_FRAME; track->repeats--)
        VF_TRY(decode(track, frame, &output, err));
    track->trial.busy += vf_now() - start;

    const bool has_frame = output.state == VF_DECODER_FRAME;
    if (has_frame && !track->look.bytes)
        track->look = vf_frame_format_of(frame);
    track->varied |= has_frame && (frame->best_effort_timestamp != frame->pts ||
                                   !vf_has_frame_format(frame, track->look));
    if (track->decoder.card.surfaces && !is_relayed(track))
        track->stumbled |= output.damaged || (has_frame && !output.by_nvdec);
    track->met_damage |= output.damaged;
    *step = (vf_frame_info){ .number = has_frame ? track->next_number++ : -1,
                             .damaged = output.damaged,
                             .by_nvdec = output.by_nvdec,
                             .in_parallel = has_frame && is_relayed(track),
                             .packet = output.label };
    return VF_OK;
}

static vf_status start_again(vf_stream_decoder *track, AVFrame *frame, vf_frame_info *step,
                             vf_error *err)
{
    const vf_stream_decoder_options options = track->options;
    wind_up(track);
    VF_TRY(vf_stream_decoder_open(track, options, err));
    return next(track, frame, step, err);
}

static vf_status skip(vf_stream_decoder *track, const vf_skip_goal *goal, AVFrame *frame,
                      vf_frame_info *step, vf_error *err)
{
    vf_frame_position entry = { 0 };
    if (track->options.will_skip)
        entry = vf_skip(&track->census, &track->demuxer, goal);
    track->options.will_skip = false;
    track->relay.finder.parameters_changed |= track->census.parameters_changed;
    if (!entry.number)
        return next(track, frame, step, err);

    vf_decoder_flush(&track->decoder);
    /* Else an open GOP just before the end loses its last frames, as not yet recovered. */
    if (track->decoder.codec->codec_id == AV_CODEC_ID_H264)
        track->decoder.codec->flags2 |= AV_CODEC_FLAG2_SHOW_ALL;
    track->phase = VF_BEFORE_KEY;
    const int64_t serial = track->decoder.sent;
    do {
        track->next_number = entry.number;
        VF_TRY(next(track, frame, step, err));
    } while (step->number >= 0 && frame->best_effort_timestamp < entry.timestamp);

    const bool as_foreseen = step->number >= 0 && !step->damaged && vf_av_is_key(frame) &&
                             vf_av_serial(frame) == serial &&
                             frame->best_effort_timestamp == entry.timestamp;
    track->met_damage = false;
    return as_foreseen ? VF_OK : start_again(track, frame, step, err);
}

static bool is_well_before(void *number, vf_frame_position frame)
{
    return frame.number + 1 < *(const int64_t *)number;
}

/* Reads the input again in the track's present manner, from a key frame before the given one. */
static vf_status redo(vf_stream_decoder *track, int64_t number, AVFrame *frame, vf_frame_info *step,
                      vf_error *err)
{
    track->options.will_skip |= number > 0;
    VF_TRY(start_again(track, frame, step, err));
    const vf_skip_goal goal = { frame->best_effort_timestamp, is_well_before, &number };
    if (number > 0 && step->number >= 0)
        VF_TRY(skip(track, &goal, frame, step, err));
    while (step->number >= 0 && step->number < number)
        VF_TRY(next(track, frame, step, err));
    return VF_OK;
}

/* Where NVDEC or the relay fails, one decoder in software has the last word. What that makes of
 * damage depends on its threads and their timing, and a thread's lack of memory can look like
 * damage. So a file's first damage is decoded again on one thread, and counts only if it recurs. */
static vf_status fall_back(vf_stream_decoder *track, AVFrame *frame, vf_frame_info *step,
                           vf_error *err)
{
    if (track->demuxer.bytes.live || track->demuxer.bytes.error)
        return VF_OK;
    const int64_t number = step->number < 0 ? track->next_number : step->number;
    if (track->stumbled) {
        track->options.manner = VF_MODE_SOFTWARE;
        VF_TRY(redo(track, number, frame, step, err));
        step->damaged = track->met_damage;
    }
    if (!step->damaged || track->options.manner == VF_MODE_REPEATABLE)
        return VF_OK;
    track->options.manner = VF_MODE_REPEATABLE;
    VF_TRY(redo(track, number, frame, step, err));
    step->damaged = track->met_damage;
    return VF_OK;
}

vf_status vf_stream_decoder_next(vf_stream_decoder *track, AVFrame *frame, vf_frame_info *step,
                                 vf_error *err)
{
    VF_TRY(next(track, frame, step, err));
    return fall_back(track, frame, step, err);
}

vf_status vf_stream_decoder_skip(vf_stream_decoder *track, const vf_skip_goal *goal, AVFrame *frame,
                                 vf_frame_info *step, vf_error *err)
{
    VF_TRY(skip(track, goal, frame, step, err));
    return fall_back(track, frame, step, err);
}
