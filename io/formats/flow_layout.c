#include "io/formats/flow_layout.h"

#include <inttypes.h>

vf_status vf_flow_layout_set_size(vf_flow_layout *layout, int64_t width, int64_t height,
                                  vf_error *err)
{
    if (width < 1 || height < 1 || width > VF_MAX_SIDE || height > VF_MAX_SIDE ||
        width * height > VF_MAX_PIXELS)
        return vf_fail(err, VF_ERR_INPUT,
                       "its header gives a size of %" PRId64 "x%" PRId64
                       " (the limits are 1 to %d on a side, and %d pixels)",
                       width, height, VF_MAX_SIDE, VF_MAX_PIXELS);
    layout->size = (vf_size){ (int)width, (int)height };
    return VF_OK;
}

vf_status vf_flow_layout_check_length(const vf_flow_layout *layout, size_t bytes, vf_error *err)
{
    const vf_size size = layout->size;
    const size_t each = (2 + layout->unused_values) * vf_area(size) * layout->value_bytes;
    if (bytes / each < layout->count)
        return vf_fail(err, VF_ERR_INPUT,
                       "truncated: it has %zu of the %.0f bytes of flow that its header promises",
                       bytes, (double)each * (double)layout->count);
    if (bytes > each * layout->count)
        return vf_fail(err, VF_ERR_INPUT,
                       "too long for flow of %dx%d, by %zu bytes; is it several files in one?",
                       size.width, size.height, bytes - each * layout->count);
    return VF_OK;
}

vf_status vf_fail_truncated_header(vf_error *err)
{
    return vf_fail(err, VF_ERR_INPUT, "truncated: it ends within its header");
}
