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
    const AVCodec *implementation = parameters->codec_id == AV_CODEC_ID_AV1
                                        ? avcodec_find_decoder_by_name("av1")
                                        : avcodec_find_decoder(parameters->codec_id);
    const AVCodecHWConfig *config;
    for (int i = 0; implementation && (config = avcodec_get_hw_config(implementation, i)); i++)
        if (config->pix_fmt == AV_PIX_FMT_CUDA)
            return implementation;
    return NULL;
}

/* In a picture of several slices NVDEC overlooks about a quarter of what software finds, and in
 * JPEG a fifth. In one slice of H.264 it overlooks a twentieth: it accepts intra prediction from
 * outside the picture. */
bool vf_nvdec_can_check(enum AVCodecID codec, vf_packet_info info)
{
    return (codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC) && info.one_slice &&
           info.hash.type == VF_HASH_NONE;
}

static bool has_size(vf_hwaccel *hwaccel, vf_size size)
{
    if (!hwaccel->size.width)
        hwaccel->size = size;
    return vf_same_size(hwaccel->size, size);
}

/* If NVDEC then refuses, FFmpeg asks again without it. Software's format comes last. */
static enum AVPixelFormat choose_format(AVCodecContext *codec, const enum AVPixelFormat *offers)
{
    vf_hwaccel *hwaccel = ((AVHWDeviceContext *)codec->hw_device_ctx->data)->user_opaque;
    /* FFmpeg misplaces the chroma of a picture that is coded with an odd side. */
    const bool suits = has_size(hwaccel, (vf_size){ codec->width, codec->height }) &&
                       suits_nvdec(codec->sw_pix_fmt) &&
                       (codec->coded_width | codec->coded_height) % 2 == 0;
    while (offers[1] != AV_PIX_FMT_NONE && !(suits && *offers == AV_PIX_FMT_CUDA))
        offers++;
    /* The errors with which NVDEC has refused are no damage. */
    vf_logged_errors *logged = codec->opaque;
    if (suits && *offers != AV_PIX_FMT_CUDA && logged)
        logged->damage = false;
    return suits || *offers != AV_PIX_FMT_CUDA ? *offers : AV_PIX_FMT_NONE;
}

static bool has_stream(vf_hwaccel *hwaccel)
{
    if (!hwaccel->stream)
        hwaccel->stream = hwaccel->surfaces->open_stream(hwaccel->surfaces);
    return hwaccel->stream;
}

bool vf_hwaccel_attach_nvdec(vf_hwaccel *hwaccel, AVCodecContext *codec)
{
    if (!hwaccel->surfaces->context || !has_stream(hwaccel))
        return false;
    AVBufferRef *reference = av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA);
    if (!reference)
        return false;
    AVHWDeviceContext *device = (AVHWDeviceContext *)reference->data;
    AVCUDADeviceContext *cuda = device->hwctx;
    device->user_opaque = hwaccel;
    cuda->cuda_ctx = hwaccel->surfaces->context;
    cuda->stream = hwaccel->stream;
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
static bool describe(AVFrame *frame, vf_device_frame *on_device)
{
    on_device->format = frame->format;
    if (frame->format == AV_PIX_FMT_CUDA) {
        frame->format = ((AVHWFramesContext *)frame->hw_frames_ctx->data)->sw_format;
        on_device->format =
            frame->format == AV_PIX_FMT_NV12 ? AV_PIX_FMT_YUV420P : AV_PIX_FMT_YUV420P10;
        av_frame_apply_cropping(frame, AV_FRAME_CROP_UNALIGNED);
    }
    return vf_describe_frame(frame, &on_device->picture);
}

static void release_device_frame(void *unused, uint8_t *data)
{
    (void)unused;
    vf_device_frame *on_device = (vf_device_frame *)data;
    if (on_device->picture.surface)
        on_device->surfaces->release(on_device->surfaces, on_device->picture.surface);
    av_free(on_device);
}

static bool copy_to_gpu(vf_hwaccel *hwaccel, AVFrame *decoded, AVFrame *copy)
{
    vf_device_frame *on_device = av_mallocz(sizeof *on_device);
    copy->buf[0] = on_device ? av_buffer_create((uint8_t *)on_device, sizeof *on_device,
                                                release_device_frame, NULL, 0)
                             : NULL;
    if (!copy->buf[0]) {
        av_free(on_device);
        return false;
    }
    on_device->surfaces = hwaccel->surfaces;
    if (!describe(decoded, on_device) || !has_size(hwaccel, on_device->picture.size) ||
        !has_stream(hwaccel))
        return false;
    copy->format = AV_PIX_FMT_CUDA;
    copy->width = decoded->width;
    copy->height = decoded->height;
    return av_frame_copy_props(copy, decoded) >= 0 &&
           hwaccel->surfaces->keep(hwaccel->surfaces, hwaccel->stream, &on_device->picture);
}

static vf_decode_status ask_nvdec(const vf_hwaccel *hwaccel, const AVFrame *frame)
{
    const vf_nvdec_picture picture = vf_av_nvdec_picture(frame);
    return picture.decoder
               ? hwaccel->surfaces->decode_status(hwaccel->surfaces, picture.decoder, picture.index)
               : VF_DECODE_UNKNOWN;
}

bool vf_hwaccel_keep(vf_hwaccel *hwaccel, AVFrame *frame)
{
    const bool in_host_memory = frame->format != AV_PIX_FMT_CUDA;
    AVFrame *copy = av_frame_alloc();
    const bool copied = copy && copy_to_gpu(hwaccel, frame, copy);
    if (copied) {
        if (!in_host_memory)
            ((vf_device_frame *)copy->buf[0]->data)->status = ask_nvdec(hwaccel, frame);
        av_frame_unref(frame);
        av_frame_move_ref(frame, copy);
    }
    av_frame_free(&copy);
    return copied || in_host_memory;
}

void vf_hwaccel_close(vf_hwaccel *hwaccel)
{
    if (hwaccel->stream)
        hwaccel->surfaces->close_stream(hwaccel->surfaces, hwaccel->stream);
    hwaccel->stream = NULL;
}
