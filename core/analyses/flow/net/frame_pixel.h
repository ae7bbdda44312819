/* From a frame to the network's input, pixel by pixel. Valid as C11 and as CUDA C++. */
#ifndef VF_CORE_FLOW_NET_FRAME_PIXEL_H
#define VF_CORE_FLOW_NET_FRAME_PIXEL_H

#include "core/analyses/flow/net/stages.h"
#include "core/nn/maths.h"

enum { VF_NET_BOX_RADIUS = 4, VF_NET_BOX = 2 * VF_NET_BOX_RADIUS + 1 };

/* A frame's planes in vf_net_prepare's in, and in its scratch. */
enum { VF_NET_Y, VF_NET_CB, VF_NET_CR, VF_NET_PLANES };
enum { VF_NET_ROW_SUMS, VF_NET_DETAIL, VF_NET_CONTRAST };

VF_PIXEL float *vf_net_row(vf_planes planes, int frame, int plane, int y)
{
    return vf_row(planes, VF_NET_PLANES * frame + plane, y);
}

/* Takes filtered samples from 0 to 255. */
VF_PIXEL void vf_net_store_colour(vf_planes out, int frame, int x, int y, float red, float green,
                                  float blue)
{
    red = vf_clampf(red * (1.0F / 255), 0, 1);
    green = vf_clampf(green * (1.0F / 255), 0, 1);
    blue = vf_clampf(blue * (1.0F / 255), 0, 1);
    const float luma = 0.299F * red + 0.587F * green + 0.114F * blue;
    vf_net_row(out, frame, VF_NET_Y, y)[x] = luma;
    vf_net_row(out, frame, VF_NET_CB, y)[x] = 0.564F * (blue - luma);
    vf_net_row(out, frame, VF_NET_CR, y)[x] = 0.713F * (red - luma);
}

/* The sum of the magnitudes of a box's row. It must lie inside the row unless `near_edge`. */
VF_PIXEL float vf_net_row_sum(const float *row, int x, int width, bool near_edge)
{
    float sum = 0;
    VF_UNROLL
    for (int i = -VF_NET_BOX_RADIUS; i <= VF_NET_BOX_RADIUS; i++)
        sum += fabsf(row[near_edge ? vf_clamp(x + i, 0, width - 1) : x + i]);
    return sum;
}

VF_PIXEL float vf_net_box_mean(vf_planes scratch, int frame, int x, int y)
{
    float sum = 0;
    VF_UNROLL
    for (int i = -VF_NET_BOX_RADIUS; i <= VF_NET_BOX_RADIUS; i++)
        sum +=
            vf_net_row(scratch, frame, VF_NET_ROW_SUMS, vf_clamp(y + i, 0, scratch.height - 1))[x];
    return sum * (1.0F / (VF_NET_BOX * VF_NET_BOX));
}

/* Follows the row sums of Y. */
VF_PIXEL void vf_net_subtract_mean(const vf_net_prepare *s, int frame, int x, int y)
{
    vf_net_row(s->scratch, frame, VF_NET_DETAIL, y)[x] =
        vf_net_row(s->in, frame, VF_NET_Y, y)[x] - vf_net_box_mean(s->scratch, frame, x, y);
}

/* Follows the row sums of the detail, and normalises it in place. */
VF_PIXEL void vf_net_divide_by_contrast(const vf_net_prepare *s, int frame, int x, int y)
{
    const float contrast = vf_net_box_mean(s->scratch, frame, x, y) + 2.0F / 255;
    float *detail = vf_net_row(s->scratch, frame, VF_NET_DETAIL, y) + x;
    *detail = vf_clampf(vf_nn_quotient(*detail, contrast), -4, 4);
    vf_net_row(s->scratch, frame, VF_NET_CONTRAST, y)[x] = contrast;
}

VF_PIXEL float vf_net_smoothed(vf_planes scratch, int frame, int x, int y, bool near_edge)
{
    const int left = near_edge ? vf_max(x - 1, 0) : x - 1;
    const int right = near_edge ? vf_min(x + 1, scratch.width - 1) : x + 1;
    float sum = 0;
    VF_UNROLL
    for (int i = -1; i <= 1; i++) {
        const float *row =
            vf_net_row(scratch, frame, VF_NET_DETAIL, vf_clamp(y + i, 0, scratch.height - 1));
        sum += (i ? 1.0F / 16 : 2.0F / 16) * (row[left] + 2 * row[x] + row[right]);
    }
    return sum;
}

VF_PIXEL float vf_net_cell_mean(vf_planes planes, int frame, int plane, int x, int y)
{
    const float *top = vf_net_row(planes, frame, plane, 2 * y) + 2 * x, *low = top + planes.pitch;
    return (top[0] + top[1] + low[0] + low[1]) / 4;
}

/* One of the two packets of a cell of the input. */
VF_PIXEL void vf_net_input_packet(const vf_net_prepare *s, int frame, int x, int y, int packet,
                                  float out[VF_NN_PACKET])
{
    if (packet == 0) {
        VF_UNROLL
        for (int i = 0; i < 4; i++) {
            const int column = 2 * x + i % 2, row = 2 * y + i / 2;
            out[i] = vf_net_row(s->scratch, frame, VF_NET_DETAIL, row)[column];
            out[4 + i] = 4 * vf_net_row(s->in, frame, VF_NET_Y, row)[column] - 2;
        }
        return;
    }
    out[0] = 10 * vf_net_cell_mean(s->in, frame, VF_NET_CB, x, y);
    out[1] = 10 * vf_net_cell_mean(s->in, frame, VF_NET_CR, x, y);
    out[2] = vf_nn_log(vf_net_cell_mean(s->scratch, frame, VF_NET_CONTRAST, x, y)) + 3.5F;
    VF_UNROLL
    for (int i = 3; i < VF_NN_PACKET; i++)
        out[i] = 0;
}

#endif
