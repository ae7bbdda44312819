#include "io/input/video/relay/runner.h"

#include <libavutil/threadmessage.h>
#include <stdlib.h>

#include "core/thread.h"
#include "io/ffmpeg/compat.h"
#include "io/input/video/relay/leg.h"

typedef struct {
    AVFrame *frame;
    vf_decoder_output output;
} parcel;

struct vf_runner {
    AVCodecParameters *parameters;
    vf_decoder_options options;
    vf_look look;
    vf_decoder decoder;
    int64_t received;
    _Atomic vf_runner_state state;
    AVThreadMessageQueue *packets, *parcels;
    pthread_t thread;
    bool has_thread;
};

static void free_packet(void *message)
{
    av_packet_free(message);
}

static void free_parcel(void *message)
{
    av_frame_free(&((parcel *)message)->frame);
}

/* Passes on all the frames that the decoder has. False if there will be no more. */
static bool deliver(vf_runner *r)
{
    for (;; r->received++) {
        parcel p = { .frame = av_frame_alloc() };
        const bool sound =
            p.frame &&
            vf_decoder_receive(&r->decoder, p.frame, &p.output, &(vf_error){ 0 }) == VF_OK &&
            !p.output.damaged && !r->decoder.failed;
        const bool has_frame = sound && p.output.state == VF_DECODER_FRAME;
        const bool of_primer = has_frame && vf_av_serial(p.frame) == 0;
        if (has_frame && !of_primer && vf_has_look(p.frame, r->look) &&
            av_thread_message_queue_send(r->parcels, &p, 0) >= 0)
            continue;
        av_frame_free(&p.frame);
        if (!of_primer)
            return sound && p.output.state == VF_DECODER_HUNGRY;
    }
}

/* A decoder that swallowed a whole leg would wait for more, while the relay waits for it. */
static bool keeps_up(const vf_runner *r)
{
    return r->decoder.sent - r->received < VF_SHORTEST_LEG;
}

static void *run(void *argument)
{
    vf_runner *r = argument;
    bool running =
        vf_decoder_open(&r->decoder, r->parameters, r->options, &(vf_error){ 0 }) == VF_OK;
    while (running) {
        AVPacket *packet = NULL;
        av_thread_message_queue_recv(r->packets, &packet, 0);
        vf_decoder_send(&r->decoder, packet, false);
        av_packet_free(&packet);
        running = deliver(r) && keeps_up(r) &&
                  (!r->options.nvdec || r->decoder.codec->pix_fmt == AV_PIX_FMT_CUDA);
        if (running)
            r->state = VF_RUNNER_READY;
    }
    r->state = VF_RUNNER_FAILED;
    av_thread_message_queue_set_err_send(r->packets, AVERROR_EOF);
    av_thread_message_queue_set_err_recv(r->parcels, AVERROR_EOF);
    vf_decoder_close(&r->decoder);
    return NULL;
}

static bool prepare(vf_runner *r, const vf_runner_plan *plan)
{
    r->options = plan->options;
    r->look = plan->look;
    r->parameters = avcodec_parameters_alloc();
    if (!r->parameters || avcodec_parameters_copy(r->parameters, plan->parameters) < 0 ||
        av_thread_message_queue_alloc(&r->packets, 2 * VF_LONGEST_LEG + 1, sizeof(AVPacket *)) <
            0 ||
        av_thread_message_queue_alloc(&r->parcels, (unsigned)plan->most_frames, sizeof(parcel)) < 0)
        return false;
    av_thread_message_queue_set_free_func(r->packets, free_packet);
    av_thread_message_queue_set_free_func(r->parcels, free_parcel);
    AVPacket *primer = av_packet_clone(plan->primer);
    if (!primer)
        return false;
    primer->flags &= ~AV_PKT_FLAG_DISCARD;
    vf_runner_give(r, primer);
    return true;
}

vf_runner *vf_runner_start(const vf_runner_plan *plan)
{
    vf_runner *r = calloc(1, sizeof *r);
    if (!r)
        return NULL;
    r->has_thread = prepare(r, plan) && vf_thread_start(&r->thread, run, r) == 0;
    if (r->has_thread)
        return r;
    vf_runner_close(r);
    return NULL;
}

void vf_runner_dismiss(vf_runner *r)
{
    av_thread_message_flush(r->packets);
    av_thread_message_queue_set_err_recv(r->packets, AVERROR_EOF);
    av_thread_message_queue_set_err_send(r->parcels, AVERROR_EOF);
}

void vf_runner_close(vf_runner *r)
{
    if (r->has_thread) {
        vf_runner_dismiss(r);
        pthread_join(r->thread, NULL);
    }
    av_thread_message_queue_free(&r->packets);
    av_thread_message_queue_free(&r->parcels);
    avcodec_parameters_free(&r->parameters);
    free(r);
}

vf_runner_state vf_runner_state_of(vf_runner *r)
{
    return r->state;
}

void vf_runner_give(vf_runner *r, AVPacket *packet)
{
    if (!packet)
        av_thread_message_queue_set_err_recv(r->packets, AVERROR_EOF);
    else if (av_thread_message_queue_send(r->packets, &packet, 0) < 0)
        av_packet_free(&packet);
}

bool vf_runner_take(vf_runner *r, AVFrame *frame, vf_decoder_output *output)
{
    parcel p;
    if (av_thread_message_queue_recv(r->parcels, &p, 0) < 0)
        return false;
    av_frame_unref(frame);
    av_frame_move_ref(frame, p.frame);
    av_frame_free(&p.frame);
    *output = p.output;
    return true;
}
