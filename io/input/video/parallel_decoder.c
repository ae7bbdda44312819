#include "io/input/video/parallel_decoder.h"

#include <stdlib.h>

void vf_parallel_open(vf_parallel_decoder *relay, vf_demuxer *demuxer,
                      const vf_decoding_strategy *means, vf_decoder_options options)
{
    *relay = (vf_parallel_decoder){ .state = VF_PARALLEL_WAITING,
                                    .demuxer = demuxer,
                                    .means = means,
                                    .options = options,
                                    .finder = vf_segment_finder_open(demuxer) };
}

/* They end in their own time, which for NVDEC is long. */
static void dismiss_runners(vf_parallel_decoder *relay)
{
    for (int i = 0; i < relay->count; i++)
        vf_worker_stop(relay->runners[i]);
}

static void close_runners(vf_parallel_decoder *relay)
{
    dismiss_runners(relay);
    while (relay->count)
        vf_worker_close(relay->runners[--relay->count]);
    free(relay->legs);
    relay->legs = NULL;
}

void vf_parallel_close(vf_parallel_decoder *relay)
{
    close_runners(relay);
    vf_segment_finder_close(&relay->finder);
    av_packet_free(&relay->primer);
    *relay = (vf_parallel_decoder){ 0 };
}

static bool start_runners(vf_parallel_decoder *relay, vf_frame_format look)
{
    const vf_worker_plan team = relay->team;
    const int wanted = team.nvdec + team.software;
    vf_worker_options plan = { relay->demuxer->stream->codecpar, relay->options, relay->primer,
                               team.most_frames, look };
    plan.options.threads = team.threads;
    plan.options.card = (vf_hwaccel){ .surfaces = relay->means->surfaces, .size = look.size };
    for (; relay->count < wanted; relay->count++) {
        plan.options.nvdec = relay->count < team.nvdec;
        relay->runners[relay->count] = vf_worker_start(&plan);
        if (!relay->runners[relay->count])
            return false;
    }
    relay->legs = calloc(2 * (size_t)wanted, sizeof *relay->legs);
    return relay->legs;
}

/* The first leg shows how much memory a runner needs. */
static void hire(vf_parallel_decoder *relay, vf_frame_format look)
{
    vf_segment first;
    vf_segment_find(&relay->finder, relay->demuxer, VF_MAX_SEGMENT_FRAMES, &first);
    if (!first.frames)
        return;
    relay->team =
        vf_strategy_plan_workers(relay->means, first.frames, look.bytes, !relay->nvdec_failed);
    relay->state = VF_PARALLEL_STARTING;
    if (relay->team.nvdec + relay->team.software < 2 || !start_runners(relay, look))
        vf_parallel_close(relay);
}

/* NVDEC takes long to start, and the track's decoder carries on meanwhile. */
static bool is_ready(vf_parallel_decoder *relay)
{
    bool ready = true;
    for (int i = 0; i < relay->team.nvdec; i++) {
        const vf_worker_state state = vf_worker_state_of(relay->runners[i]);
        relay->nvdec_failed |= state == VF_WORKER_FAILED;
        ready &= state == VF_WORKER_READY;
    }
    if (relay->nvdec_failed && relay->team.nvdec) {
        close_runners(relay);
        relay->state = VF_PARALLEL_WAITING;
    }
    return ready;
}

static vf_segment *leg_at(const vf_parallel_decoder *relay, int64_t index)
{
    return &relay->legs[index % (2 * relay->count)];
}

/* A leg that is far longer than a runner's memory would leave all the others waiting. */
static bool deal_leg(vf_parallel_decoder *relay)
{
    vf_segment *leg = leg_at(relay, relay->dealt);
    vf_segment_find(&relay->finder, relay->demuxer, 6 * relay->team.most_frames, leg);
    if (!leg->frames)
        return false;
    relay->finder.latest = leg->timestamps[leg->frames - 1];
    vf_worker *runner = relay->runners[relay->dealt++ % relay->count];
    for (int i = 0; i < leg->frames; i++)
        vf_worker_send(runner, vf_demuxer_take(relay->demuxer));
    return true;
}

/* Until each runner has two legs, or its end. The last leg may be too short to
 * bring frames out, so the end comes with it. */
static void deal_ahead(vf_parallel_decoder *relay)
{
    while (!relay->all_dealt && relay->dealt < relay->leg + 2 * relay->count) {
        relay->all_dealt = !deal_leg(relay) || !vf_demuxer_peek(relay->demuxer, 0);
        for (int i = 0; relay->all_dealt && i < relay->count; i++)
            vf_worker_send(relay->runners[i], NULL);
    }
}

static bool is_at_a_cut(vf_parallel_decoder *relay)
{
    const AVPacket *packet = vf_demuxer_peek(relay->demuxer, 0);
    if (!packet || (!relay->primer && !(packet->flags & AV_PKT_FLAG_KEY)))
        return false;
    if (relay->primer)
        return vf_segment_finder_pass(&relay->finder, packet);
    vf_bitstream_inspect(&relay->finder.bitstream, packet);
    relay->primer = av_packet_clone(packet);
    if (!relay->primer)
        vf_parallel_close(relay);
    return false;
}

bool vf_parallel_takes_over(vf_parallel_decoder *relay, const vf_frame_format *look)
{
    if (relay->state == VF_PARALLEL_OFF || !is_at_a_cut(relay) || !look)
        return false;
    if (relay->state == VF_PARALLEL_WAITING)
        hire(relay, *look);
    if (relay->state != VF_PARALLEL_STARTING || !is_ready(relay) || !deal_leg(relay))
        return false;
    relay->state = VF_PARALLEL_RUNNING;
    deal_ahead(relay);
    return true;
}

static vf_parallel_outcome take_frame(vf_parallel_decoder *relay, AVFrame *frame,
                                      vf_decoder_output *output)
{
    if (relay->frame == leg_at(relay, relay->leg)->frames) {
        relay->frame = 0;
        relay->leg++;
        deal_ahead(relay);
    }
    if (relay->leg == relay->dealt)
        return VF_PARALLEL_DONE;
    const int64_t expected = leg_at(relay, relay->leg)->timestamps[relay->frame++];
    return vf_worker_receive(relay->runners[relay->leg % relay->count], frame, output) &&
                   frame->pts == expected && frame->best_effort_timestamp == expected
               ? VF_PARALLEL_FRAME
               : VF_PARALLEL_FAILED;
}

vf_parallel_outcome vf_parallel_next(vf_parallel_decoder *relay, AVFrame *frame,
                                     vf_decoder_output *output)
{
    const vf_parallel_outcome outcome = take_frame(relay, frame, output);
    if (outcome != VF_PARALLEL_FRAME) {
        dismiss_runners(relay);
        relay->state = VF_PARALLEL_OFF;
    }
    return outcome;
}
