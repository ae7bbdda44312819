#include "io/input/video/relay/relay.h"

#include <stdlib.h>

void vf_relay_open(vf_relay *relay, vf_demuxer *demuxer, const vf_means *means,
                   vf_decoder_options options)
{
    *relay = (vf_relay){ .state = VF_RELAY_WATCHING,
                         .demuxer = demuxer,
                         .means = means,
                         .options = options,
                         .finder = vf_leg_finder_open(demuxer) };
}

/* They end in their own time, which for NVDEC is long. */
static void dismiss_runners(vf_relay *relay)
{
    for (int i = 0; i < relay->count; i++)
        vf_runner_dismiss(relay->runners[i]);
}

static void close_runners(vf_relay *relay)
{
    dismiss_runners(relay);
    while (relay->count)
        vf_runner_close(relay->runners[--relay->count]);
    free(relay->legs);
    relay->legs = NULL;
}

void vf_relay_close(vf_relay *relay)
{
    close_runners(relay);
    vf_leg_finder_close(&relay->finder);
    av_packet_free(&relay->primer);
    *relay = (vf_relay){ 0 };
}

static bool start_runners(vf_relay *relay, vf_look look)
{
    const vf_team team = relay->team;
    const int wanted = team.nvdec + team.software;
    vf_runner_plan plan = { relay->demuxer->stream->codecpar, relay->options, relay->primer,
                            team.most_frames, look };
    plan.options.threads = team.threads;
    plan.options.card = (vf_card){ .surfaces = relay->means->surfaces, .size = look.size };
    for (; relay->count < wanted; relay->count++) {
        plan.options.nvdec = relay->count < team.nvdec;
        relay->runners[relay->count] = vf_runner_start(&plan);
        if (!relay->runners[relay->count])
            return false;
    }
    relay->legs = calloc(2 * (size_t)wanted, sizeof *relay->legs);
    return relay->legs;
}

/* The first leg shows how much memory a runner needs. */
static void hire(vf_relay *relay, vf_look look)
{
    vf_leg first;
    vf_leg_find(&relay->finder, relay->demuxer, VF_LONGEST_LEG, &first);
    if (!first.frames)
        return;
    relay->team = vf_means_team(relay->means, first.frames, look.bytes, !relay->nvdec_failed);
    relay->state = VF_RELAY_HIRED;
    if (relay->team.nvdec + relay->team.software < 2 || !start_runners(relay, look))
        vf_relay_close(relay);
}

/* NVDEC takes long to start, and the track's decoder carries on meanwhile. */
static bool is_ready(vf_relay *relay)
{
    bool ready = true;
    for (int i = 0; i < relay->team.nvdec; i++) {
        const vf_runner_state state = vf_runner_state_of(relay->runners[i]);
        relay->nvdec_failed |= state == VF_RUNNER_FAILED;
        ready &= state == VF_RUNNER_READY;
    }
    if (relay->nvdec_failed && relay->team.nvdec) {
        close_runners(relay);
        relay->state = VF_RELAY_WATCHING;
    }
    return ready;
}

static vf_leg *leg_at(const vf_relay *relay, int64_t index)
{
    return &relay->legs[index % (2 * relay->count)];
}

/* A leg that is far longer than a runner's memory would leave all the others waiting. */
static bool deal_leg(vf_relay *relay)
{
    vf_leg *leg = leg_at(relay, relay->dealt);
    vf_leg_find(&relay->finder, relay->demuxer, 6 * relay->team.most_frames, leg);
    if (!leg->frames)
        return false;
    relay->finder.latest = leg->timestamps[leg->frames - 1];
    vf_runner *runner = relay->runners[relay->dealt++ % relay->count];
    for (int i = 0; i < leg->frames; i++)
        vf_runner_give(runner, vf_demuxer_take(relay->demuxer));
    return true;
}

/* Until each runner has two legs, or its end. The last leg may be too short to
 * bring frames out, so the end comes with it. */
static void deal_ahead(vf_relay *relay)
{
    while (!relay->all_dealt && relay->dealt < relay->leg + 2 * relay->count) {
        relay->all_dealt = !deal_leg(relay) || !vf_demuxer_peek(relay->demuxer, 0);
        for (int i = 0; relay->all_dealt && i < relay->count; i++)
            vf_runner_give(relay->runners[i], NULL);
    }
}

static bool is_at_a_cut(vf_relay *relay)
{
    const AVPacket *packet = vf_demuxer_peek(relay->demuxer, 0);
    if (!packet || (!relay->primer && !(packet->flags & AV_PKT_FLAG_KEY)))
        return false;
    if (relay->primer)
        return vf_leg_finder_pass(&relay->finder, packet);
    vf_bitstream_inspect(&relay->finder.bitstream, packet);
    relay->primer = av_packet_clone(packet);
    if (!relay->primer)
        vf_relay_close(relay);
    return false;
}

bool vf_relay_takes_over(vf_relay *relay, const vf_look *look)
{
    if (relay->state == VF_RELAY_OVER || !is_at_a_cut(relay) || !look)
        return false;
    if (relay->state == VF_RELAY_WATCHING)
        hire(relay, *look);
    if (relay->state != VF_RELAY_HIRED || !is_ready(relay) || !deal_leg(relay))
        return false;
    relay->state = VF_RELAY_RUNNING;
    deal_ahead(relay);
    return true;
}

static vf_relay_outcome take_frame(vf_relay *relay, AVFrame *frame, vf_decoder_output *output)
{
    if (relay->frame == leg_at(relay, relay->leg)->frames) {
        relay->frame = 0;
        relay->leg++;
        deal_ahead(relay);
    }
    if (relay->leg == relay->dealt)
        return VF_RELAY_DONE;
    const int64_t expected = leg_at(relay, relay->leg)->timestamps[relay->frame++];
    return vf_runner_take(relay->runners[relay->leg % relay->count], frame, output) &&
                   frame->pts == expected && frame->best_effort_timestamp == expected
               ? VF_RELAY_FRAME
               : VF_RELAY_LOST;
}

vf_relay_outcome vf_relay_next(vf_relay *relay, AVFrame *frame, vf_decoder_output *output)
{
    const vf_relay_outcome outcome = take_frame(relay, frame, output);
    if (outcome != VF_RELAY_FRAME) {
        dismiss_runners(relay);
        relay->state = VF_RELAY_OVER;
    }
    return outcome;
}
