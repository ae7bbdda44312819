#include "io/formats/flo.h"

#include <math.h>
#include <string.h>

typedef struct {
    char signature[4];
    int32_t width, height;
} flo_header;

static void write_header(vf_file *file, vf_size size)
{
    flo_header header = { .width = size.width, .height = size.height };
    memcpy(header.signature, VF_FLO_SIGNATURE, sizeof header.signature);
    vf_file_write(file, &header, sizeof header);
}

void vf_flo_write(vf_file *file, const float *field, vf_size size)
{
    write_header(file, size);
    vf_file_write(file, field, vf_area(size) * 2 * sizeof *field);
}

void vf_flo_write_sparse(vf_file *file, const float *field, vf_size size)
{
    const size_t count = 2 * (size_t)size.width;
    float row[2 * VF_MAX_SIDE];
    write_header(file, size);
    for (int y = 0; y < size.height; y++, field += count) {
        for (size_t i = 0; i < count; i++)
            row[i] = isnan(field[i]) ? 1e10F : field[i];
        vf_file_write(file, row, count * sizeof *row);
    }
}

vf_status vf_flo_inspect(const uint8_t *bytes, size_t length, vf_flow_layout *layout, vf_error *err)
{
    flo_header header;
    if (length < sizeof header)
        return vf_fail_truncated_header(err);
    memcpy(&header, bytes, sizeof header);
    *layout = (vf_flow_layout){
        .count = 1,
        .values = bytes + sizeof header,
        .value_bytes = sizeof(float),
        .step = { .row = 2 * (size_t)header.width, .pixel = 2, .part = 1 },
    };
    VF_TRY(vf_flow_layout_set_size(layout, header.width, header.height, err));
    return vf_flow_layout_check_length(layout, length - sizeof header, err);
}
