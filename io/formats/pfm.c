#include "io/formats/pfm.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { CHANNELS = 3, MAX_HEADER = 128 };
static const char SPACES[] = " \t\r\n";

void vf_pfm_write(vf_file *file, const float *field, vf_size size)
{
    char header[MAX_HEADER];
    const int length = snprintf(header, sizeof header, VF_PFM_SIGNATURE "\n%d %d\n-1.0\n",
                                size.width, size.height);
    vf_file_write(file, header, (size_t)length);
    const size_t width = (size_t)size.width;
    float row[VF_MAX_SIDE][CHANNELS] = { 0 };
    for (size_t y = (size_t)size.height; y-- > 0;) {
        for (size_t x = 0; x < width; x++)
            memcpy(row[x], field + 2 * (y * width + x), 2 * sizeof *field);
        vf_file_write(file, row, width * sizeof *row);
    }
}

/* The header's last number is negative for little-endian values, and one white space ends it. */
vf_status vf_pfm_inspect(const uint8_t *bytes, size_t length, vf_flow_layout *layout, vf_error *err)
{
    char text[MAX_HEADER + 1] = "", *end;
    memcpy(text, bytes, MIN(length, MAX_HEADER));
    layout->not_flow = text[1] == VF_GREY_PFM_SIGNATURE[1];
    if (layout->not_flow)
        return vf_fail(err, VF_ERR_INPUT,
                       "a PFM of one channel, such as a disparity, and not flow");
    const long long width = strtoll(text + strlen(VF_PFM_SIGNATURE), &end, 10);
    const long long height = strtoll(end, &end, 10);
    const double order = strtod(end, &end);
    if (!(order < 0 || order > 0) || !strspn(end, SPACES))
        return (size_t)(end - text) + strspn(end, " \t\r\n+-.") >= length
                   ? vf_fail_truncated_header(err)
                   : vf_fail(err, VF_ERR_INPUT, "a damaged PFM file: its header makes no sense");
    VF_TRY(vf_flow_layout_set_size(layout, width, height, err));

    const size_t start = (size_t)(end - text) + (strncmp(end, "\r\n", 2) == 0 ? 2 : 1);
    layout->count = 1;
    layout->values = bytes + start;
    layout->value_bytes = sizeof(float);
    layout->big_endian = order > 0;
    layout->bottom_up = true;
    layout->unused_values = CHANNELS - 2;
    layout->step.row = CHANNELS * (size_t)width;
    layout->step.pixel = CHANNELS;
    layout->step.part = 1;
    return vf_flow_layout_check_length(layout, length - start, err);
}
