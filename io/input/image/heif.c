#include "io/input/image/heif.h"

#include <libavutil/imgutils.h>
#include <libheif/heif.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "io/ffmpeg/failure.h"
#include "io/ffmpeg/picture.h"

typedef struct {
    struct heif_context *context;
    struct heif_image_handle *primary;
    struct heif_image *decoded;
} heif_file;

static void start_library(void)
{
    heif_init(NULL);
}

static struct heif_error open_file(heif_file *file, const uint8_t *data, size_t size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_library);
    file->context = heif_context_alloc();
    heif_context_set_max_decoding_threads(file->context, 0);
    const struct heif_error error =
        heif_context_read_from_memory_without_copy(file->context, data, size, NULL);
    return error.code ? error
                      : heif_context_get_primary_image_handle(file->context, &file->primary);
}

static void close_file(heif_file *file)
{
    if (file->decoded)
        heif_image_release(file->decoded);
    if (file->primary)
        heif_image_handle_release(file->primary);
    heif_context_free(file->context);
}

static vf_size stated_size(const heif_file *file)
{
    return (vf_size){ heif_image_handle_get_width(file->primary),
                      heif_image_handle_get_height(file->primary) };
}

vf_size vf_heif_size(const uint8_t *data, size_t size)
{
    heif_file file = { 0 };
    const vf_size stated = open_file(&file, data, size).code ? (vf_size){ 0 } : stated_size(&file);
    close_file(&file);
    return stated;
}

static vf_status explain(struct heif_error error, vf_image *image, vf_error *err)
{
    const int line = (int)strcspn(error.message, "\n");
    if (error.subcode == heif_suberror_Security_limit_exceeded)
        return vf_fail_damaged(err, "is too large (%.*s)", line, error.message);
    if (error.code == heif_error_Memory_allocation_error)
        return vf_fail_memory(err);
    if (error.code == heif_error_Unsupported_filetype ||
        error.code == heif_error_Unsupported_feature ||
        error.code == heif_error_Plugin_loading_error)
        return vf_fail_damaged(err, "is of a variety that this libheif does not decode (%.*s)",
                               line, error.message);
    image->damaged = true;
    if (error.subcode == heif_suberror_End_of_data)
        return vf_fail_damaged(err, "is cut short");
    return vf_fail_damaged(err, "is damaged (%.*s)", line, error.message);
}

/* H.273 numbers these for both libraries. They tell whether the picture is HDR. */
static void copy_colour_tags(const heif_file *file, AVFrame *frame)
{
    struct heif_color_profile_nclx *tags = NULL;
    if (heif_image_handle_get_nclx_color_profile(file->primary, &tags).code &&
        heif_image_get_nclx_color_profile(file->decoded, &tags).code)
        return;
    frame->color_trc = (enum AVColorTransferCharacteristic)tags->transfer_characteristics;
    frame->color_primaries = (enum AVColorPrimaries)tags->color_primaries;
    heif_nclx_color_profile_free(tags);
}

static vf_status copy_planes(const heif_file *file, vf_image *image, vf_error *err)
{
    static const enum heif_channel planes[] = { heif_channel_G, heif_channel_B, heif_channel_R };
    const int bits = heif_image_get_bits_per_pixel_range(file->decoded, heif_channel_G);
    if (bits != 8 && bits != 10 && bits != 12)
        return vf_fail_damaged(err, "has samples of %d bits, which vflow does not read", bits);
    const vf_size size = { heif_image_get_width(file->decoded, heif_channel_G),
                           heif_image_get_height(file->decoded, heif_channel_G) };
    VF_TRY(vf_check_frame_size(size, err));
    AVFrame *frame = image->frame = vf_av_frame_new(bits == 8    ? AV_PIX_FMT_GBRP
                                                    : bits == 10 ? AV_PIX_FMT_GBRP10
                                                                 : AV_PIX_FMT_GBRP12,
                                                    size);
    if (!frame)
        return vf_fail_memory(err);
    for (int p = 0; p < 3; p++) {
        int pitch;
        const uint8_t *from = heif_image_get_plane_readonly(file->decoded, planes[p], &pitch);
        av_image_copy_plane(frame->data[p], frame->linesize[p], from, pitch,
                            bits == 8 ? size.width : 2 * size.width, size.height);
    }
    copy_colour_tags(file, frame);
    return VF_OK;
}

static vf_status decode(heif_file *file, const uint8_t *data, size_t size, vf_image *image,
                        vf_error *err)
{
    struct heif_error error = open_file(file, data, size);
    if (error.code)
        return explain(error, image, err);
    VF_TRY(vf_check_frame_size(stated_size(file), err));
    heif_context_set_maximum_image_size_limit(file->context, VF_MAX_SIDE + 1);
    error = heif_decode_image(file->primary, &file->decoded, heif_colorspace_RGB, heif_chroma_444,
                              NULL);
    if (error.code)
        return explain(error, image, err);
    const int count = heif_context_get_number_of_top_level_images(file->context);
    if (count > 1)
        snprintf(image->warning, sizeof image->warning,
                 "only the primary one of its %d images is read", count);
    return copy_planes(file, image, err);
}

vf_status vf_heif_decode(const uint8_t *data, size_t size, vf_image *image, vf_error *err)
{
    heif_file file = { 0 };
    const vf_status status = decode(&file, data, size, image, err);
    close_file(&file);
    return status;
}
