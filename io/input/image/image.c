#include "io/input/image/image.h"

#include <libavformat/avformat.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "io/ffmpeg/bytes.h"
#include "io/ffmpeg/decoder.h"
#include "io/ffmpeg/orientation.h"
#include "io/ffmpeg/picture.h"
#include "io/input/image/heif.h"
#include "io/input/image/libjpeg.h"
#include "io/input/image/tiff/stack.h"

enum { LARGE_FILE_BYTES = 32 << 20, END_BYTES = 1 << 20, HEAD_BYTES = 64 };

static const vf_stop NEVER;

/* Each picture gets a new decoder. A flushed one remembers: JPEG's keeps the last file's range and
 * tables, and GIF's its canvas. */
static vf_status open_decoder(vf_decoder *decoder, enum AVCodecID codec, bool size_only,
                              vf_error *err)
{
    AVCodecParameters *parameters = avcodec_parameters_alloc();
    if (!parameters)
        return vf_fail_memory(err);
    parameters->codec_type = AVMEDIA_TYPE_VIDEO;
    parameters->codec_id = codec;
    const vf_decoder_options options = { .threads = 1, .repeatable = true, .size_only = size_only };
    const vf_status status = vf_decoder_open(decoder, parameters, options, err);
    avcodec_parameters_free(&parameters);
    return status;
}

/* As stored; 0x0 if the decoder does not tell before it has decoded. */
static vf_size stated_size(vf_image_header header, AVPacket *packet)
{
    if (header.format == VF_IMAGE_HEIF)
        return vf_heif_size(packet->data, (size_t)packet->size);
    vf_decoder decoder = { 0 };
    vf_error ignored;
    vf_size size = { 0 };
    if (open_decoder(&decoder, header.codec, true, &ignored) == VF_OK) {
        vf_decoder_send(&decoder, packet, false);
        size = vf_refused_size(&decoder.errors[0].logged);
    }
    vf_decoder_close(&decoder);
    return size;
}

static vf_status check_stated_size(const char *name, AVPacket *packet, vf_error *err)
{
    const vf_image_header header = vf_image_header_parse(name, packet->data, (size_t)packet->size);
    return vf_check_frame_size(stated_size(header, packet), err);
}

static void free_zeros(void *opaque, uint8_t *data)
{
    (void)opaque;
    free(data);
}

/* Refuses an oversized picture without reading it. Headers lie at a file's two ends, and the zeros
 * that stand in for the rest take no memory. */
static vf_status check_large_file(const char *name, const vf_bytes *bytes, AVPacket *packet,
                                  vf_error *err)
{
    const size_t size = (size_t)bytes->size, padded = size + AV_INPUT_BUFFER_PADDING_SIZE;
    uint8_t *data = calloc(padded, 1);
    packet->buf = data ? av_buffer_create(data, padded, free_zeros, NULL, 0) : NULL;
    if (!packet->buf) {
        free(data);
        return vf_fail_memory(err);
    }
    packet->data = data;
    packet->size = (int)size;
    const bool has_ends =
        vf_bytes_read_at(bytes, 0, data, END_BYTES) &&
        vf_bytes_read_at(bytes, bytes->size - END_BYTES, data + size - END_BYTES, END_BYTES);
    const vf_status status = has_ends ? check_stated_size(name, packet, err) : VF_OK;
    av_packet_unref(packet);
    return status;
}

static vf_status read_all(const char *name, vf_bytes *bytes, AVPacket *packet, vf_error *err)
{
    if (!bytes->seekable)
        return vf_fail_damaged(err, "is not a regular file");
    if (!bytes->size)
        return vf_fail_damaged(err, "is empty");
    if (bytes->size > INT_MAX - AV_INPUT_BUFFER_PADDING_SIZE)
        return vf_fail_damaged(err, "is too large for an image (the limit is 2 GB)");
    if (bytes->size > LARGE_FILE_BYTES)
        VF_TRY(check_large_file(name, bytes, packet, err));
    int code = av_new_packet(packet, (int)bytes->size);
    if (code >= 0)
        code = avio_read(bytes->io, packet->data, packet->size);
    if (bytes->error) /* avio_read() gives the bytes before an error as if they were all */
        code = bytes->error;
    if (code < 0)
        return vf_fail_av(err, code, "cannot read");
    av_shrink_packet(packet, code);
    packet->flags = AV_PKT_FLAG_KEY;
    return VF_OK;
}

vf_status vf_image_read_file(const char *name, const vf_stop *stop, AVPacket *packet, vf_error *err)
{
    vf_bytes bytes;
    vf_status status = vf_bytes_open(&bytes, name, stop, err);
    if (status == VF_OK)
        status = read_all(name, &bytes, packet, err);
    vf_bytes_close(&bytes);
    return status;
}

static vf_status decode(vf_decoder *decoder, AVPacket *packet, vf_image *image, vf_error *err)
{
    image->frame = av_frame_alloc();
    if (!image->frame)
        return vf_fail_memory(err);

    vf_decoder_output output;
    vf_decoder_send(decoder, packet, false);
    VF_TRY(vf_decoder_receive(decoder, image->frame, &output, err));
    if (output.state == VF_DECODER_NEEDS_INPUT) {
        vf_decoder_send(decoder, NULL, false);
        VF_TRY(vf_decoder_receive(decoder, image->frame, &output, err));
    }
    image->damaged = output.damaged || output.state != VF_DECODER_FRAME;
    if (output.state != VF_DECODER_FRAME)
        return vf_fail_damaged(err, "is damaged, or of a variety that FFmpeg cannot decode");
    return VF_OK;
}

vf_status vf_image_decode(enum AVCodecID codec, AVPacket *packet, vf_image *image, vf_error *err)
{
    vf_decoder decoder = { 0 };
    vf_status status = open_decoder(&decoder, codec, false, err);
    if (status == VF_OK)
        status = decode(&decoder, packet, image, err);
    vf_decoder_close(&decoder);
    return status;
}

/* Tells the format, and of a WebP or AVIF also whether it is animated. */
static vf_image_header inspect_head(const char *name, const vf_bytes *bytes)
{
    uint8_t head[HEAD_BYTES];
    const size_t size = (size_t)av_clip64(bytes->size, 0, sizeof head);
    return vf_image_header_parse(name, head, vf_bytes_read_at(bytes, 0, head, size) ? size : 0);
}

/* A TIFF may be of any size, and is left for libtiff to read. */
static vf_status read_and_inspect(const char *name, const vf_stop *stop, AVPacket *packet,
                                  vf_image_header *header, vf_error *err)
{
    vf_bytes bytes;
    vf_status status = vf_bytes_open(&bytes, name, stop, err);
    if (status == VF_OK)
        *header = inspect_head(name, &bytes);
    if (status == VF_OK && header->format != VF_IMAGE_TIFF) {
        status = read_all(name, &bytes, packet, err);
        *header =
            vf_image_header_parse(name, packet->data, status == VF_OK ? (size_t)packet->size : 0);
    }
    vf_bytes_close(&bytes);
    return status;
}

static vf_status open_single_tiff(vf_tiff_stack *stack, const char *name, const vf_stop *stop,
                                  vf_error *err)
{
    VF_TRY(vf_tiff_stack_open(stack, name, true, stop, err));
    if (stack->frames == 1)
        return VF_OK;
    return vf_fail_damaged(err,
                           "is a stack of several frames; name it alone to read it as a video");
}

static vf_status load_tiff(const char *name, const vf_stop *stop, vf_image *image, vf_error *err)
{
    vf_tiff_stack stack = { 0 };
    vf_status status = open_single_tiff(&stack, name, stop, err);
    image->damaged = !stack.frames && vf_size_allowed(stack.size);
    if (status == VF_OK)
        status = vf_tiff_stack_load(&stack, 0, image, err);
    snprintf(image->warning, sizeof image->warning, "%s",
             *stack.early_end.message ? "is damaged or cut short after its first page"
                                      : stack.warning);
    vf_tiff_stack_close(&stack);
    return status;
}

static vf_status load(const char *name, bool as_opencv, const vf_stop *stop, AVPacket *packet,
                      vf_image *image, vf_error *err)
{
    vf_image_header header;
    image->damaged = true;
    VF_TRY(read_and_inspect(name, stop, packet, &header, err));
    if (header.format == VF_IMAGE_UNKNOWN)
        return vf_fail_damaged(err, "is not an image of any known format");

    image->damaged = false;
    image->orientation = header.orientation;
    if (header.several)
        return vf_fail_damaged(err, "is an animation; name it alone to read it as a video");
    if (header.format == VF_IMAGE_TIFF)
        return load_tiff(name, stop, image, err);
    if (header.format == VF_IMAGE_HEIF)
        return vf_heif_decode(packet->data, (size_t)packet->size, image, err);
    /* FFmpeg reports EXIF data that it cannot parse as damage, but skips a block of unknown name.
     */
    if (header.exif_mark)
        packet->data[header.exif_mark] = '_';
    /* A file that libjpeg refuses goes to FFmpeg, which also detects damage. */
    if (as_opencv && header.codec == AV_CODEC_ID_MJPEG)
        VF_TRY(vf_libjpeg_decode(packet->data, (size_t)packet->size, &image->frame, err));
    return image->frame ? VF_OK : vf_image_decode(header.codec, packet, image, err);
}

vf_status vf_image_load(const char *name, bool as_opencv, const vf_stop *stop, vf_image *image,
                        vf_error *err)
{
    *image = (vf_image){ 0 };
    AVPacket *packet = av_packet_alloc();
    const vf_status status =
        packet ? load(name, as_opencv, stop, packet, image, err) : vf_fail_memory(err);
    av_packet_free(&packet);
    if (status != VF_OK)
        av_frame_free(&image->frame);
    return status;
}

static vf_status measure_tiff(const char *name, vf_size *size, vf_error *err)
{
    vf_tiff_stack stack = { 0 };
    const vf_status status = open_single_tiff(&stack, name, &NEVER, err);
    *size = stack.size;
    vf_tiff_stack_close(&stack);
    return status;
}

static vf_status measure(const char *name, AVPacket *packet, vf_size *size, vf_error *err)
{
    vf_image_header header;
    VF_TRY(read_and_inspect(name, &NEVER, packet, &header, err));
    if (header.format == VF_IMAGE_TIFF)
        return measure_tiff(name, size, err);
    *size = vf_turned_size(stated_size(header, packet), header.orientation);
    if (vf_area(*size) && !header.several)
        return vf_check_frame_size(*size, err);

    /* Decoding the whole image gives either its size or the right error. */
    vf_image image;
    const vf_status status = vf_image_load(name, false, &NEVER, &image, err);
    if (image.frame)
        *size = vf_turned_size(vf_av_frame_size(image.frame), image.orientation);
    av_frame_free(&image.frame);
    return status;
}

vf_status vf_image_measure(const char *name, vf_size *size, vf_error *err)
{
    AVPacket *packet = av_packet_alloc();
    const vf_status status = packet ? measure(name, packet, size, err) : vf_fail_memory(err);
    av_packet_free(&packet);
    return status;
}

static bool is_regular_file(const char *name)
{
    struct stat file;
    return stat(name, &file) == 0 && S_ISREG(file.st_mode);
}

vf_image_header vf_image_identify(const char *name)
{
    vf_image_header header = { 0 };
    if (!is_regular_file(name))
        return header;
    vf_error ignored;
    AVPacket *packet = av_packet_alloc();
    if (!packet || read_and_inspect(name, &NEVER, packet, &header, &ignored) != VF_OK)
        header = (vf_image_header){ .unread = true };
    av_packet_free(&packet);
    return header;
}

bool vf_image_is_video(const char *name)
{
    if (av_match_ext(name, "gif"))
        return vf_image_identify(name).several;
    if (!av_match_ext(name, "tif,tiff,btf,tf8,webp,avif,heic,heif") || !is_regular_file(name))
        return false;
    vf_error ignored;
    vf_bytes bytes;
    vf_image_header header = { 0 };
    if (vf_bytes_open(&bytes, name, &NEVER, &ignored) == VF_OK)
        header = inspect_head(name, &bytes);
    vf_bytes_close(&bytes);
    if (header.format != VF_IMAGE_TIFF)
        return header.several;
    vf_tiff_stack stack = { 0 };
    const bool several =
        vf_tiff_stack_open(&stack, name, true, &NEVER, &ignored) == VF_OK && stack.frames > 1;
    vf_tiff_stack_close(&stack);
    return several;
}
