#include "io/input/video/worker.h"

#include <libavutil/threadmessage.h>
#include <stdlib.h>

#include "core/thread.h"
#include "io/ffmpeg/compat.h"
#include "io/input/video/segment.h"

typedef struct {
    AVFrame *frame;
    vf_decoder_output output;
} parcel;

struct vf_worker {
    AVCodecParameters *parameters;
    vf_decoder_options options;
    vf_frame_format look;
    vf_decoder decoder;
    int64_t received;
    _Atomic vf_worker_state state;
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
static bool deliver(vf_worker *r)
{
    for (;; r->received++) {
        parcel p = { .frame = av_frame_alloc() };
        const bool sound =
            p.frame &&
            vf_decoder_receive(&r->decoder, p.frame, &p.output, &(vf_error){ 0 }) == VF_OK &&
            !p.output.damaged && !r->decoder.failed;
        const bool has_frame = sound && p.output.state == VF_DECODER_FRAME;
        const bool of_primer = has_frame && vf_av_serial(p.frame) == 0;
        if (has_frame && !of_primer && vf_has_frame_format(p.frame, r->look) &&
            av_thread_message_queue_send(r->parcels, &p, 0) >= 0)
            continue;
        av_frame_free(&p.frame);
        if (!of_primer)
            return sound && p.output.state == VF_DECODER_NEEDS_INPUT;
    }
}

/* A decoder that swallowed a whole leg would wait for more, while the relay waits for it. */
static bool keeps_up(const vf_worker *r)
{
    return r->decoder.sent - r->received < VF_MIN_SEGMENT_FRAMES;
}

static void *run(void *argument)
{
    vf_worker *r = argument;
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
            r->state = VF_WORKER_READY;
    }
    r->state = VF_WORKER_FAILED;
    av_thread_message_queue_set_err_send(r->packets, AVERROR_EOF);
    av_thread_message_queue_set_err_recv(r->parcels, AVERROR_EOF);
    vf_decoder_close(&r->decoder);
    return NULL;
}

static bool prepare(vf_worker *r, const vf_worker_options *plan)
{
    r->options = plan->options;
    r->look = plan->look;
    r->parameters = avcodec_parameters_alloc();
    if (!r->parameters || avcodec_parameters_copy(r->parameters, plan->parameters) < 0 ||
        av_thread_message_queue_alloc(&r->packets, 2 * VF_MAX_SEGMENT_FRAMES + 1,
                                      sizeof(AVPacket *)) < 0 ||
        av_thread_message_queue_alloc(&r->parcels, (unsigned)plan->most_frames, sizeof(parcel)) < 0)
        return false;
    av_thread_message_queue_set_free_func(r->packets, free_packet);
    av_thread_message_queue_set_free_func(r->parcels, free_parcel);
    AVPacket *primer = av_packet_clone(plan->primer);
    if (!primer)
        return false;
    primer->flags &= ~AV_PKT_FLAG_DISCARD;
    vf_worker_send(r, primer);
    return true;
}

vf_worker *vf_worker_start(const vf_worker_options *plan)
{
    vf_worker *r = calloc(1, sizeof *r);
    if (!r)
        return NULL;
    r->has_thread = prepare(r, plan) && vf_thread_start(&r->thread, run, r) == 0;
    if (r->has_thread)
        return r;
    vf_worker_close(r);
    return NULL;
}

void vf_worker_stop(vf_worker *r)
{
    av_thread_message_flush(r->packets);
    av_thread_message_queue_set_err_recv(r->packets, AVERROR_EOF);
    av_thread_message_queue_set_err_send(r->parcels, AVERROR_EOF);
}

void vf_worker_close(vf_worker *r)
{
    if (r->has_thread) {
        vf_worker_stop(r);
        pthread_join(r->thread, NULL);
    }
    av_thread_message_queue_free(&r->packets);
    av_thread_message_queue_free(&r->parcels);
    avcodec_parameters_free(&r->parameters);
    free(r);
}

vf_worker_state vf_worker_state_of(vf_worker *r)
{
    return r->state;
}

void vf_worker_send(vf_worker *r, AVPacket *packet)
{
    if (!packet)
        av_thread_message_queue_set_err_recv(r->packets, AVERROR_EOF);
    else if (av_thread_message_queue_send(r->packets, &packet, 0) < 0)
        av_packet_free(&packet);
}

bool vf_worker_receive(vf_worker *r, AVFrame *frame, vf_decoder_output *output)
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
