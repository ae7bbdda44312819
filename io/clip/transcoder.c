#include "io/clip/transcoder.h"

#include <libavutil/imgutils.h>
#include <math.h>

#include "io/clip/renderer.h"
#include "io/ffmpeg/decoder.h"
#include "io/ffmpeg/encoder.h"
#include "io/ffmpeg/orientation.h"
#include "io/ffmpeg/picture.h"
#include "io/input/range/samples.h"

struct vf_transcoder {
    const vf_clip_original *original;
    vf_range range;
    vf_packet_writer writer;
    vf_decoder decoder;
    struct SwsContext *scaler;
    vf_renderer renderer;
    AVCodecContext *encoder;
    AVFrame *frame;
    AVPacket *packet;
    int64_t last_tick;
};

vf_status vf_transcoder_open(vf_transcoder **transcoder, const vf_clip_layout *layout,
                             vf_range range, vf_packet_writer writer, vf_error *err)
{
    vf_transcoder *t = *transcoder = calloc(1, sizeof *t);
    if (!t)
        return vf_fail_memory(err);
    const vf_clip_original *original = t->original = &layout->original;
    t->range = range;
    t->writer = writer;
    t->last_tick = -1;
    t->frame = av_frame_alloc();
    t->packet = av_packet_alloc();
    if (!t->frame || !t->packet)
        return vf_fail_memory(err);
    VF_TRY(vf_renderer_open(&t->renderer, original->fitted, err));
    const int code = vf_encoder_open(&t->encoder, vf_best_encoder(), original->displayed);
    if (code < 0)
        return vf_fail_av(err, code, "cannot be encoded for a clip");
    const vf_decoder_options options = { .threads = 1,
                                         .time_base = t->encoder->time_base,
                                         .unknown_reordering = true,
                                         .repeatable = true };
    return vf_decoder_open(&t->decoder, original->parameters, options, err);
}

void vf_transcoder_close(vf_transcoder *t)
{
    if (!t)
        return;
    vf_decoder_close(&t->decoder);
    sws_freeContext(t->scaler);
    vf_renderer_close(&t->renderer);
    avcodec_free_context(&t->encoder);
    av_frame_free(&t->frame);
    av_packet_free(&t->packet);
    free(t);
}

/* NULL drains the encoder. */
static vf_status encode(vf_transcoder *t, const AVFrame *frame, vf_error *err)
{
    int code = avcodec_send_frame(t->encoder, frame);
    while (code >= 0 && (code = avcodec_receive_packet(t->encoder, t->packet)) >= 0) {
        t->writer.write(t->writer.context, t->packet, (double)t->packet->pts / VF_ENCODER_TICKS);
        av_packet_unref(t->packet);
    }
    return code == AVERROR(EAGAIN) || code == AVERROR_EOF
               ? VF_OK
               : vf_fail_av(err, code, "cannot be encoded for a clip");
}

/* Replaces a frame of 4:2:0 by one of this size, with it in the middle. NULL without memory. */
static AVFrame *add_bars(AVFrame *inner, vf_size size)
{
    AVFrame *outer = vf_av_frame_new(AV_PIX_FMT_YUV420P, size);
    const int left = (size.width - inner->width) / 4 * 2,
              top = (size.height - inner->height) / 4 * 2;
    for (int i = 0; outer && i < 3; i++) {
        const int shift = i > 0;
        const ptrdiff_t stride = outer->linesize[i];
        memset(outer->data[i], i ? 128 : 16, (size_t)(stride * (size.height >> shift)));
        av_image_copy_plane(outer->data[i] + (top >> shift) * stride + (left >> shift), (int)stride,
                            inner->data[i], inner->linesize[i], inner->width >> shift,
                            inner->height >> shift);
    }
    av_frame_free(&inner);
    return outer;
}

static vf_status encode_decoded(vf_transcoder *t, vf_error *err)
{
    const int64_t tick = t->frame->best_effort_timestamp;
    if (tick < 0)
        return VF_OK;
    const bool is_float = vf_has_float_samples(t->frame);
    if (is_float)
        VF_TRY(vf_quantise_floats(&t->frame,
                                  vf_range_in_use(t->range) ? t->range : (vf_range){ 0, 1 }, err));
    const vf_size stored = vf_turned_size(t->original->fitted, t->original->orientation);
    vf_picture picture;
    VF_TRY(vf_picture_of_frame(&t->frame, stored, &t->scaler, &picture, err));
    picture.range = is_float ? (vf_range){ 0 } : t->range;
    picture.orientation = t->original->orientation;
    AVFrame *rendered = vf_render(&t->renderer, &picture);
    if (rendered && !vf_same_size(t->original->fitted, t->original->displayed.size))
        rendered = add_bars(rendered, (vf_size){ t->encoder->width, t->encoder->height });
    if (!rendered)
        return vf_fail_memory(err);
    rendered->pts = t->last_tick = FFMAX(tick, t->last_tick + 1);
    const vf_status status = encode(t, rendered, err);
    av_frame_free(&rendered);
    return status;
}

vf_status vf_transcode(vf_transcoder *t, AVPacket *packet, double time, vf_error *err)
{
    if (packet) {
        packet->pts = llround(time * VF_ENCODER_TICKS);
        packet->dts = AV_NOPTS_VALUE;
        packet->flags &= AV_PKT_FLAG_KEY;
    }
    vf_decoder_send(&t->decoder, packet, false);
    for (;;) {
        vf_decoder_output output;
        VF_TRY(vf_decoder_receive(&t->decoder, t->frame, &output, err));
        if (output.state != VF_DECODER_FRAME)
            return packet ? VF_OK : encode(t, NULL, err);
        VF_TRY(encode_decoded(t, err));
    }
}
