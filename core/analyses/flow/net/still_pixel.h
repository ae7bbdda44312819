/* The three steps of vf_net_keep_still, place by place. Valid as C11 and as CUDA C++. */
#ifndef VF_CORE_ANALYSES_FLOW_NET_STILL_PIXEL_H
#define VF_CORE_ANALYSES_FLOW_NET_STILL_PIXEL_H

#include "core/analyses/flow/net/stages.h"

/* A pair's planes of scratch. The last has the confidence that a block's vectors need. */
enum { VF_NET_FIRST_MEAN, VF_NET_SECOND_MEAN, VF_NET_VARIANCE, VF_NET_NEEDED };

VF_PIXEL float *vf_net_blocks(const vf_net_keep_still *s, int pair, int plane, int y)
{
    return vf_row(s->scratch, VF_NET_STILL_PLANES * pair + plane, y);
}

VF_PIXEL void vf_net_measure_block(const vf_net_keep_still *s, int pair, int x, int y)
{
    const vf_planes images = s->images;
    const float share = 1.0F / (VF_NET_BLOCK * VF_NET_BLOCK);
    float first = 0, second = 0, squares = 0;
    for (int j = 0; j < VF_NET_BLOCK; j++) {
        const int row = vf_min(VF_NET_BLOCK * y + j, images.height - 1);
        const float *a = vf_row(images, s->first[pair], row);
        const float *b = vf_row(images, s->second[pair], row);
        for (int i = 0; i < VF_NET_BLOCK; i++) {
            const int column = vf_min(VF_NET_BLOCK * x + i, images.width - 1);
            first += a[column];
            second += b[column];
            squares += (a[column] - b[column]) * (a[column] - b[column]);
        }
    }
    const float difference = share * (first - second);
    vf_net_blocks(s, pair, VF_NET_FIRST_MEAN, y)[x] = share * first;
    vf_net_blocks(s, pair, VF_NET_SECOND_MEAN, y)[x] = share * second;
    vf_net_blocks(s, pair, VF_NET_VARIANCE, y)[x] = share * squares - difference * difference;
}

/* Whether so many blocks from `first` on, `step` floats apart, are near a grey in both images. */
VF_PIXEL bool vf_net_is_uniform(const float *first, size_t to_second, int count, int step,
                                float grey)
{
    for (; count > 0; count--, first += step)
        if (fabsf(first[0] - grey) > 2 || fabsf(first[to_second] - grey) > 2)
            return false;
    return true;
}

VF_PIXEL bool vf_net_is_in_bar(const vf_net_keep_still *s, int pair, int x, int y)
{
    const vf_planes all = s->scratch;
    const float *row = vf_net_blocks(s, pair, VF_NET_FIRST_MEAN, y);
    const float *column = vf_net_blocks(s, pair, VF_NET_FIRST_MEAN, 0) + x;
    return row[x] <= 24 && (vf_net_is_uniform(row, all.stride, all.width, 1, row[x]) ||
                            vf_net_is_uniform(column, all.stride, all.height, all.pitch, row[x]));
}

VF_PIXEL bool vf_net_is_unchanged(const vf_net_keep_still *s, int pair, int x, int y)
{
    enum { RADIUS = 4, COUNT = (2 * RADIUS + 1) * (2 * RADIUS + 1) };
    const size_t next = s->scratch.stride;
    const float *own = vf_net_blocks(s, pair, VF_NET_FIRST_MEAN, y) + x;
    float sum = 0, squares = 0, noise = 0;
    for (int j = y - RADIUS; j <= y + RADIUS; j++) {
        const float *row =
            vf_net_blocks(s, pair, VF_NET_FIRST_MEAN, vf_clamp(j, 0, s->scratch.height - 1));
        for (int i = x - RADIUS; i <= x + RADIUS; i++) {
            const float *at = row + vf_clamp(i, 0, s->scratch.width - 1);
            /* Less the block's own, so that a flash costs no precision. */
            const float difference = (at[0] - at[next]) - (own[0] - own[next]);
            sum += difference;
            squares += difference * difference;
            noise += at[VF_NET_VARIANCE * next];
        }
    }
    return squares - sum * sum / COUNT < 0.25F * COUNT + noise / 8;
}

VF_PIXEL void vf_net_classify_block(const vf_net_keep_still *s, int pair, int x, int y)
{
    vf_net_blocks(s, pair, VF_NET_NEEDED, y)[x] = vf_net_is_in_bar(s, pair, x, y)      ? 2
                                                  : vf_net_is_unchanged(s, pair, x, y) ? 0.8F
                                                                                       : 0;
}

VF_PIXEL int vf_net_block_of(int position, float span, int blocks)
{
    return vf_min((int)(((float)position + 0.5F) * (span / VF_NET_BLOCK)), blocks - 1);
}

VF_PIXEL void vf_net_keep_pixel_still(const vf_net_keep_still *s, int pair, int x, int y)
{
    const float *needed =
        vf_net_blocks(s, pair, VF_NET_NEEDED, vf_net_block_of(y, s->y, s->scratch.height));
    if (vf_row(s->confidence, pair, y)[x] < needed[vf_net_block_of(x, s->x, s->scratch.width)])
        vf_row(s->flow.u, pair, y)[x] = vf_row(s->flow.v, pair, y)[x] = 0;
}

#endif
