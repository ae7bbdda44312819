#include "io/ffmpeg/hwaccel.h"

#include <libavutil/hwcontext.h>

#include "io/ffmpeg/compat.h"
#include "io/ffmpeg/log.h"
#include "io/ffmpeg/picture.h"

/* All that FFmpeg's header wants of the toolkit's, which a build without CUDA lacks. */
#define CUDA_VERSION 0
typedef struct CUctx_st *CUcontext;
typedef struct CUstream_st *CUstream;
#include <libavutil/hwcontext_cuda.h>

/* NVDEC widens other samples to other formats, which would be ingested with other rounding. */
static bool suits_nvdec(enum AVPixelFormat format)
{
    return format == AV_PIX_FMT_YUV420P || format == AV_PIX_FMT_YUVJ420P ||
           format == AV_PIX_FMT_YUV420P10;
}

const AVCodec *vf_nvdec_decoder(const AVCodecParameters *parameters)
{
    if (parameters->format != AV_PIX_FMT_NONE && !suits_nvdec(parameters->format))
        return NULL;
    const AVCodec *kind = parameters->codec_id == AV_CODEC_ID_AV1
                              ? avcodec_find_decoder_by_name("av1")
                              : avcodec_find_decoder(parameters->codec_id);
    const AVCodecHWConfig *config;
    for (int i = 0; kind && (config = avcodec_get_hw_config(kind, i)); i++)
        if (config->pix_fmt == AV_PIX_FMT_CUDA)
            return kind;
    return NULL;
}

/* In a picture of several slices NVDEC overlooks about a quarter of what software finds, and in
 * JPEG a fifth. In one slice of H.264 it overlooks a twentieth: it accepts intra prediction from
 * outside the picture. */
bool vf_nvdec_can_check(enum AVCodecID codec, vf_packet_info facts)
{
    return (codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC) && facts.one_slice &&
           facts.hash.kind == VF_HASH_NONE;
}

static bool has_size(vf_hwaccel *card, vf_size size)
{
    if (!card->size.width)
        card->size = size;
    return vf_same_size(card->size, size);
}

/* If NVDEC then refuses, FFmpeg asks again without it. Software's format comes last. */
static enum AVPixelFormat choose_format(AVCodecContext *codec, const enum AVPixelFormat *offers)
{
    vf_hwaccel *card = ((AVHWDeviceContext *)codec->hw_device_ctx->data)->user_opaque;
    /* FFmpeg misplaces the chroma of a picture that is coded with an odd side. */
    const bool suits = has_size(card, (vf_size){ codec->width, codec->height }) &&
                       suits_nvdec(codec->sw_pix_fmt) &&
                       (codec->coded_width | codec->coded_height) % 2 == 0;
    while (offers[1] != AV_PIX_FMT_NONE && !(suits && *offers == AV_PIX_FMT_CUDA))
        offers++;
    /* The errors with which NVDEC has refused are no damage. */
    vf_logged_errors *complaints = codec->opaque;
    if (suits && *offers != AV_PIX_FMT_CUDA && complaints)
        complaints->damage = false;
    return suits || *offers != AV_PIX_FMT_CUDA ? *offers : AV_PIX_FMT_NONE;
}

static bool has_stream(vf_hwaccel *card)
{
    if (!card->stream)
        card->stream = card->surfaces->open_stream(card->surfaces);
    return card->stream;
}

bool vf_hwaccel_attach_nvdec(vf_hwaccel *card, AVCodecContext *codec)
{
    if (!card->surfaces->context || !has_stream(card))
        return false;
    AVBufferRef *reference = av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA);
    if (!reference)
        return false;
    AVHWDeviceContext *device = (AVHWDeviceContext *)reference->data;
    AVCUDADeviceContext *cuda = device->hwctx;
    device->user_opaque = card;
    cuda->cuda_ctx = card->surfaces->context;
    cuda->stream = card->stream;
    if (av_hwdevice_ctx_init(reference) < 0) {
        av_buffer_unref(&reference);
        return false;
    }
    codec->hw_device_ctx = reference;
    codec->get_format = choose_format;
    vf_av_map_nvdec_frames(codec);
    return true;
}

/* FFmpeg leaves the cropping of NVDEC's left and top edges to us. */
static bool describe(AVFrame *frame, vf_device_frame *kept)
{
    kept->format = frame->format;
    if (frame->format == AV_PIX_FMT_CUDA) {
        frame->format = ((AVHWFramesContext *)frame->hw_frames_ctx->data)->sw_format;
        kept->format = frame->format == AV_PIX_FMT_NV12 ? AV_PIX_FMT_YUV420P : AV_PIX_FMT_YUV420P10;
        av_frame_apply_cropping(frame, AV_FRAME_CROP_UNALIGNED);
    }
    return vf_describe_frame(frame, &kept->picture);
}

static void release_kept(void *unused, uint8_t *data)
{
    (void)unused;
    vf_device_frame *kept = (vf_device_frame *)data;
    if (kept->picture.surface)
        kept->surfaces->release(kept->surfaces, kept->picture.surface);
    av_free(kept);
}

static bool copy_to_card(vf_hwaccel *card, AVFrame *decoded, AVFrame *copy)
{
    vf_device_frame *kept = av_mallocz(sizeof *kept);
    copy->buf[0] =
        kept ? av_buffer_create((uint8_t *)kept, sizeof *kept, release_kept, NULL, 0) : NULL;
    if (!copy->buf[0]) {
        av_free(kept);
        return false;
    }
    kept->surfaces = card->surfaces;
    if (!describe(decoded, kept) || !has_size(card, kept->picture.size) || !has_stream(card))
        return false;
    copy->format = AV_PIX_FMT_CUDA;
    copy->width = decoded->width;
    copy->height = decoded->height;
    return av_frame_copy_props(copy, decoded) >= 0 &&
           card->surfaces->keep(card->surfaces, card->stream, &kept->picture);
}

static vf_decode_status ask_nvdec(const vf_hwaccel *card, const AVFrame *frame)
{
    const vf_nvdec_picture picture = vf_av_nvdec_picture(frame);
    return picture.decoder
               ? card->surfaces->decode_status(card->surfaces, picture.decoder, picture.index)
               : VF_DECODE_UNKNOWN;
}

bool vf_hwaccel_keep(vf_hwaccel *card, AVFrame *frame)
{
    const bool in_host_memory = frame->format != AV_PIX_FMT_CUDA;
    AVFrame *copy = av_frame_alloc();
    const bool copied = copy && copy_to_card(card, frame, copy);
    if (copied) {
        if (!in_host_memory)
            ((vf_device_frame *)copy->buf[0]->data)->status = ask_nvdec(card, frame);
        av_frame_unref(frame);
        av_frame_move_ref(frame, copy);
    }
    av_frame_free(&copy);
    return copied || in_host_memory;
}

void vf_hwaccel_close(vf_hwaccel *card)
{
    if (card->stream)
        card->surfaces->close_stream(card->surfaces, card->stream);
    card->stream = NULL;
}
