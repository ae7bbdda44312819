#include "core/frame/geometry.h"

#include "core/maths.h"

static int scaled_side(int side, int to, int from)
{
    return vf_max((int)((2 * (int64_t)side * to + from) / (2 * from)), 1);
}

static vf_size scaled(vf_size size, int to, int from)
{
    return (vf_size){ scaled_side(size.width, to, from), scaled_side(size.height, to, from) };
}

static vf_size resized(const vf_framing *framing, vf_size size)
{
    const vf_size wanted = framing->size;
    const int shorter = vf_min(size.width, size.height);
    if (wanted.width)
        return wanted.height ? wanted : scaled(size, wanted.width, size.width);
    if (wanted.height)
        return scaled(size, wanted.height, size.height);
    if (!framing->short_side || (framing->never_enlarges && framing->short_side > shorter))
        return size;
    return scaled(size, framing->short_side, shorter);
}

vf_status vf_geometry_of(const vf_framing *framing, vf_size source, vf_geometry *geometry,
                         vf_error *err)
{
    const vf_rect whole = { 0, 0, source.width, source.height };
    const vf_rect crop = framing->crop.width ? framing->crop : whole;
    if (crop.x > source.width - crop.width || crop.y > source.height - crop.height)
        return vf_fail(err, VF_ERR_INPUT, "the crop %dx%d+%d+%d does not fit in frames of %dx%d",
                       crop.width, crop.height, crop.x, crop.y, source.width, source.height);

    const vf_size size = resized(framing, (vf_size){ crop.width, crop.height });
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

vf_rect vf_box_around(vf_rect a, vf_rect b)
{
    if (!a.width || !b.width)
        return a.width ? a : b;
    const int x = vf_min(a.x, b.x), y = vf_min(a.y, b.y);
    return (vf_rect){ x, y, vf_max(a.x + a.width, b.x + b.width) - x,
                      vf_max(a.y + a.height, b.y + b.height) - y };
}
