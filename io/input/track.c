#include "io/input/track.h"

#include "core/clock.h"
#include "io/input/compat.h"

/* The decoder allows for unknown reordering by holding up to 16 frames back. A stream is probed too
 * briefly to tell how far frames are reordered, but it shows whether they are at all. */
static bool has_unknown_reordering(const vf_demuxer *demuxer)
{
    return !demuxer->probed ||
           (vf_demuxer_is_stream(demuxer) && demuxer->stream->codecpar->video_delay > 0);
}

static vf_status open_decoder(vf_track *track, vf_error *err)
{
    const AVStream *stream = track->demuxer.stream;
    const bool alone = track->trial.running || track->options.careful;
    const vf_decoder_options options = { .threads = alone ? 1 : track->cpus,
                                         .time_base = stream->time_base,
                                         .unknown_reordering =
                                             has_unknown_reordering(&track->demuxer),
                                         .repeatable = track->options.careful };
    return vf_decoder_open(&track->decoder, stream->codecpar, options, err);
}

static void record(void *context, AVPacket *packet, bool is_video)
{
    vf_track *track = context;
    vf_journal_add(&(*track->options.clips)->journal, track->packets_read, packet, is_video);
    if (is_video)
        packet->opaque = (void *)(intptr_t)track->packets_read++; // NOLINT(*-no-int-to-ptr)
}

static vf_status start_recording(vf_track *track, vf_error *err)
{
    vf_clip_store **store = track->options.clips;
    const bool comes_once = track->demuxer.bytes.live;
    if (!*store)
        *store = vf_clip_store_new(track->options.name, comes_once);
    if (!*store)
        return vf_fail_memory(err);
    if (comes_once)
        vf_demuxer_read_sound(&track->demuxer);
    vf_demuxer_tap(&track->demuxer, (vf_packet_tap){ record, track });
    return vf_clip_store_check(*store, err);
}

int64_t vf_track_packet_of(const vf_track *track, const AVFrame *frame)
{
    return track->packet_numbers[(uint64_t)vf_av_serial(frame) % VF_PACKETS_IN_FLIGHT];
}

vf_status vf_track_open(vf_track *track, vf_track_options options, vf_error *err)
{
    track->options = options;
    VF_TRY(vf_demuxer_open(&track->demuxer, options.name, options.stop, err));
    if (options.clips)
        VF_TRY(start_recording(track, err));

    /* A skip that goes wrong is undone by reading the input again. */
    track->options.will_skip &= track->demuxer.bytes.seekable;
    if (track->options.will_skip)
        track->census = vf_census_open(&track->demuxer);

    const AVCodecParameters *coded = track->demuxer.stream->codecpar;
    track->cpus = vf_decoding_cpus(options.request, (vf_size){ coded->width, coded->height });
    track->trial.running =
        vf_demuxer_is_stream(&track->demuxer) && vf_decoder_gains_from_threads(coded, track->cpus);
    return open_decoder(track, err);
}

void vf_track_close(vf_track *track)
{
    vf_trial_close(&track->trial);
    vf_census_close(&track->census);
    vf_decoder_close(&track->decoder);
    vf_demuxer_close(&track->demuxer);
    *track = (vf_track){ 0 };
}

static bool is_excused(vf_track *track, const AVPacket *packet)
{
    if (track->phase == VF_BEFORE_KEY && packet->flags & AV_PKT_FLAG_KEY) {
        track->phase = VF_LEADING;
        track->key_pts = packet->pts;
        return false;
    }
    if (track->phase == VF_LEADING &&
        (packet->pts == AV_NOPTS_VALUE || packet->pts >= track->key_pts))
        track->phase = VF_UNDER_WAY;
    return track->phase != VF_UNDER_WAY;
}

static void feed(vf_track *track)
{
    AVPacket *packet = vf_trial_take(&track->trial, &track->demuxer);
    if (packet && track->options.will_skip)
        vf_census_add(&track->census, packet);
    const bool excused = packet && is_excused(track, packet);
    if (excused && track->phase == VF_BEFORE_KEY) {
        track->began_between_keys = true;
        /* These decoders would paint the differences on grey. */
        const enum AVCodecID codec = track->decoder.codec->codec_id;
        if (codec == AV_CODEC_ID_HEVC || codec == AV_CODEC_ID_MPEG4)
            packet->flags |= AV_PKT_FLAG_DISCARD;
    }
    if (packet)
        track->packet_numbers[track->decoder.sent % VF_PACKETS_IN_FLIGHT] =
            (intptr_t)packet->opaque;
    vf_decoder_send(&track->decoder, packet, excused);
    av_packet_free(&packet);
}

static vf_status add_threads(vf_track *track, vf_error *err)
{
    vf_decoder_close(&track->decoder);
    track->phase = VF_BEFORE_KEY;
    track->repeats = track->next_number;
    return open_decoder(track, err);
}

static vf_status decode(vf_track *track, AVFrame *frame, vf_decoder_output *output, vf_error *err)
{
    for (;; feed(track)) {
        VF_TRY(vf_check_stop(track->options.stop, err));
        VF_TRY(vf_decoder_receive(&track->decoder, frame, output, err));
        if (output->state != VF_DECODER_HUNGRY)
            return VF_OK;
        if (vf_trial_calls_for_threads(&track->trial))
            VF_TRY(add_threads(track, err));
    }
}

static vf_status next(vf_track *track, AVFrame *frame, vf_track_step *step, vf_error *err)
{
    const double start = vf_now();
    vf_decoder_output output;
    VF_TRY(decode(track, frame, &output, err));
    for (; track->repeats && output.state == VF_DECODER_FRAME; track->repeats--)
        VF_TRY(decode(track, frame, &output, err));
    track->trial.busy += vf_now() - start;
    step->number = output.state == VF_DECODER_FRAME ? track->next_number++ : -1;
    step->damaged = output.damaged;
    return VF_OK;
}

static vf_status start_again(vf_track *track, AVFrame *frame, vf_track_step *step, vf_error *err)
{
    const vf_track_options options = track->options;
    vf_track_close(track);
    VF_TRY(vf_track_open(track, options, err));
    return next(track, frame, step, err);
}

static vf_status skip(vf_track *track, const vf_skip_goal *goal, AVFrame *frame,
                      vf_track_step *step, vf_error *err)
{
    vf_landmark entry = { 0 };
    if (track->options.will_skip)
        entry = vf_skip(&track->census, &track->demuxer, goal);
    track->options.will_skip = false;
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
    return as_foreseen ? VF_OK : start_again(track, frame, step, err);
}

static bool is_well_before(void *number, vf_landmark frame)
{
    return frame.number + 1 < *(const int64_t *)number;
}

/* What a decoder makes of damage depends on its threads and their timing. So a file's first damaged
 * frame is decoded again with care, from a key frame before it, and so is all that follows. */
static vf_status redo_damage(vf_track *track, AVFrame *frame, vf_track_step *step, vf_error *err)
{
    int64_t number = step->number;
    if (!step->damaged || number < 0 || track->options.careful || track->demuxer.bytes.live)
        return VF_OK;
    track->options.careful = true;
    track->options.will_skip |= number > 0;
    VF_TRY(start_again(track, frame, step, err));
    const vf_skip_goal goal = { frame->best_effort_timestamp, is_well_before, &number };
    if (number > 0 && step->number >= 0)
        VF_TRY(skip(track, &goal, frame, step, err));
    while (step->number >= 0 && step->number < number)
        VF_TRY(next(track, frame, step, err));
    step->damaged = true;
    return VF_OK;
}

vf_status vf_track_next(vf_track *track, AVFrame *frame, vf_track_step *step, vf_error *err)
{
    VF_TRY(next(track, frame, step, err));
    return redo_damage(track, frame, step, err);
}

vf_status vf_track_skip(vf_track *track, const vf_skip_goal *goal, AVFrame *frame,
                        vf_track_step *step, vf_error *err)
{
    VF_TRY(skip(track, goal, frame, step, err));
    return redo_damage(track, frame, step, err);
}
