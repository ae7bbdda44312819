#include "core/frame/geometry.h"

static vf_size with_short_side(vf_size size, int short_side)
{
    const int shorter = size.width < size.height ? size.width : size.height;
    return (vf_size){ (int)((2 * (int64_t)size.width * short_side + shorter) / (2 * shorter)),
                      (int)((2 * (int64_t)size.height * short_side + shorter) / (2 * shorter)) };
}

vf_status vf_geometry_of(const vf_framing *framing, vf_size source, vf_geometry *geometry,
                         vf_error *err)
{
    const vf_rect whole = { 0, 0, source.width, source.height };
    const vf_rect crop = framing->crop.width ? framing->crop : whole;
    if (crop.x > source.width - crop.width || crop.y > source.height - crop.height)
        return vf_fail(err, VF_ERR_INPUT, "the crop %dx%d+%d+%d does not fit in frames of %dx%d",
                       crop.width, crop.height, crop.x, crop.y, source.width, source.height);

    vf_size size = { crop.width, crop.height };
    if (framing->size.width)
        size = framing->size;
    else if (framing->short_side)
        size = with_short_side(size, framing->short_side);
    if (!vf_size_allowed(size))
        return vf_fail(err, VF_ERR_INPUT,
                       "resized frames of %dx%d are too large (the limit is %d on a side and %d "
                       "pixels)",
                       size.width, size.height, VF_MAX_SIDE, VF_MAX_PIXELS);

    *geometry = (vf_geometry){ crop, size };
    return VF_OK;
}

vf_point vf_to_source(const vf_geometry *geometry, vf_point point)
{
    const vf_rect crop = geometry->crop;
    return (vf_point){ crop.x + point.x * crop.width / geometry->size.width,
                       crop.y + point.y * crop.height / geometry->size.height };
}

vf_point vf_from_source(const vf_geometry *geometry, vf_point point)
{
    const vf_rect crop = geometry->crop;
    return (vf_point){ (point.x - crop.x) * geometry->size.width / crop.width,
                       (point.y - crop.y) * geometry->size.height / crop.height };
}
