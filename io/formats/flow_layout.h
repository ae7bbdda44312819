/* What a flow file's header says. Each format's vf_..._inspect() fills one in from the whole of a
 * file that has its signature, allocates nothing, and fails with VF_ERR_INPUT unless the size is
 * within the limits and the file's length suits it. */
#ifndef VF_IO_FORMATS_FLOW_LAYOUT_H
#define VF_IO_FORMATS_FLOW_LAYOUT_H

#include "core/shapes.h"
#include "core/status.h"

/* Starts as zero. */
typedef struct {
    bool not_flow; /* after a failure: the file holds something else, and not damaged flow */
    vf_size size;
    size_t count; /* of fields, at least 1 */

    /* Where floats lie in the file, unless it is compressed and `values` is NULL. */
    const uint8_t *values;
    size_t value_bytes; /* 2, 4 or 8 */
    bool big_endian, bottom_up;
    size_t unused_values; /* of each pixel, beside u and v */
    struct {
        size_t field, row, pixel, part;
    } step; /* in values */
} vf_flow_layout;

vf_status vf_flow_layout_set_size(vf_flow_layout *layout, int64_t width, int64_t height,
                                  vf_error *err);
/* Fails unless the values take exactly so many bytes. */
vf_status vf_flow_layout_check_length(const vf_flow_layout *layout, size_t bytes, vf_error *err);

vf_status vf_fail_truncated_header(vf_error *err) __attribute__((warn_unused_result));

#endif
