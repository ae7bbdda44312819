#include "io/labels/load.h"

#include "core/cpu/cpu.h"
#include "core/frame/ingest.h"
#include "io/ffmpeg/picture.h"
#include "io/input/image/image.h"
#include "io/input/sample_range.h"

static vf_status ingest_picture(const vf_picture *picture, vf_pool *pool, vf_byte_planes frame,
                                vf_error *err)
{
    const vf_size size = { frame.width, frame.height };
    if (!vf_same_size(vf_displayed_size(picture), size))
        return vf_fail(err, VF_ERR_INPUT, "is no longer %dx%d", size.width, size.height);
    vf_backend *be;
    VF_TRY(vf_cpu_open(pool, vf_cpu_best_isa(), &be, err));
    const vf_geometry whole = { { 0, 0, size.width, size.height }, size };
    vf_ingest ingest;
    vf_tone_tables tables; /* without resizing, all the memory that ingest takes */
    vf_arena arena = { { &tables, &tables }, .host_is_device = true };
    vf_ingest_plan(&ingest, &whole, &(vf_framing){ 0 }, VF_COLOUR_PLANES, &arena);
    vf_ingest_start(&ingest, be);
    vf_ingest_picture(&ingest, be, picture, frame, 0);
    be->ops->close(be);
    return VF_OK;
}

static vf_status ingest_image(vf_image *image, vf_pool *pool, vf_byte_planes frame, vf_error *err)
{
    if (image->damaged)
        return vf_fail(err, VF_ERR_INPUT, "is damaged");
    vf_range range;
    VF_TRY(vf_sample_range_of_image(&image->frame, &range, err));
    const vf_size stored = { image->frame->width, image->frame->height };
    struct SwsContext *scaler = NULL;
    vf_picture picture;
    const vf_status status = vf_picture_of_frame(&image->frame, stored, &scaler, &picture, err);
    sws_freeContext(scaler);
    VF_TRY(status);
    picture.orientation = image->orientation;
    picture.range = range;
    return ingest_picture(&picture, pool, frame, err);
}

vf_status vf_load_frame(const char *path, vf_pool *pool, vf_byte_planes frame, vf_error *err)
{
    const vf_stop never = { 0 };
    vf_image image;
    vf_error cause;
    vf_status status = vf_image_load(path, false, &never, &image, &cause);
    if (status == VF_OK)
        status = ingest_image(&image, pool, frame, &cause);
    av_frame_free(&image.frame);
    return status == VF_OK ? VF_OK : vf_fail(err, status, "%s: %s", path, cause.message);
}
