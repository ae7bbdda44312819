#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "core/cpu/stages/motion/parts.h"

enum { SHIFTS = 2 * VF_SHAKE };

static void detail_band(const void *stage, vf_band band)
{
    enum { REACH = VF_DETAIL_REACH };
    const vf_stabilise s = *(const vf_stabilise *)stage;
    const int width = s.seen.width;
    for (int y = band.top; y < band.bottom; y++) {
        const float *row = vf_row(s.seen, VF_Y, y),
                    *above = vf_row(s.seen, VF_Y, vf_max(y - REACH, 0));
        const float *below = vf_row(s.seen, VF_Y, vf_min(y + REACH, s.seen.height - 1));
        uint8_t *out = vf_byte_row(s.detail, 0, y);
#pragma omp simd
        for (int x = REACH; x < width - REACH; x++)
            out[x] = vf_detail(row[x], row[x - REACH], row[x + REACH], above[x], below[x]);
        for (int x = 0; x < REACH; x++) {
            out[x] = vf_detail_at(s.seen, VF_Y, x, y);
            out[width - 1 - x] = vf_detail_at(s.seen, VF_Y, width - 1 - x, y);
        }
    }
}

static void cost_zone(const vf_stabilise *s, int zone)
{
    uint16_t costs[SHIFTS][SHIFTS] = { 0 };
    for (int i = zone * VF_ZONE_POINTS; i < (zone + 1) * VF_ZONE_POINTS; i++) {
        const vf_cell at = vf_sample_point(i, vf_size_of(s->seen));
        const uint8_t usual = vf_detail_at(s->model, VF_USUAL + VF_Y, at.x, at.y);
        for (int y = 0; y < SHIFTS; y++) {
            const uint8_t *seen = vf_byte_row(s->detail, 0, at.y + y - VF_SHAKE) + at.x - VF_SHAKE;
#pragma omp simd simdlen(SHIFTS)
            for (int x = 0; x < SHIFTS; x++)
                costs[y][x] = (uint16_t)(costs[y][x] + abs((int16_t)(seen[x] - usual)));
        }
    }
    for (int y = 0; y < SHIFTS; y++)
        for (int x = 0; x < SHIFTS; x++)
            (*s->costs)[y][x][zone] = costs[y][x];
}

static vf_cell find_shift(vf_backend *be, const vf_stabilise *s)
{
    if (!vf_shake_margin(vf_size_of(s->seen)))
        return (vf_cell){ 0, 0 };
    vf_cpu_bands(be, 1, vf_size_of(s->seen), detail_band, s);
    for (int zone = 0; zone < VF_ZONES; zone++)
        cost_zone(s, zone);
    int least = INT_MAX;
    for (int shift = 0; shift < SHIFTS * SHIFTS; shift++)
        least = vf_min(least, vf_shift_rank(s, shift));
    return vf_chosen_shift(s, least);
}

static void find_gain(const vf_stabilise *s, vf_cell shift)
{
    int counts[VF_RATIO_BINS] = { 0 }, levels = 0, median = 0, sums[VF_POINT_SUMS] = { 0 };
    for (int i = 0; i < VF_POINTS; i++) {
        const vf_ratio ratio = vf_ratio_at(s, i, shift);
        counts[ratio.bin]++;
        levels += ratio.level;
    }
    for (int below = counts[0]; 2 * below < VF_POINTS; below += counts[median])
        median++;
    const float gain = vf_gain_of(median);
    for (int i = 0; i < VF_POINTS; i++)
        vf_add_point(s, i, shift, gain, sums);
    vf_update_camera(s, shift, gain, levels, sums);
}

static void shift_band(const void *stage, vf_band band)
{
    const vf_stabilise *s = stage;
    const vf_camera camera = *s->camera;
    const int width = s->now.width;
    for (int y = band.top; y < band.bottom; y++) {
        const bool in_sight = y + camera.y >= 0 && y + camera.y < s->now.height;
        const int from = in_sight ? vf_max(-camera.x, 0) : width,
                  to = vf_max(width - vf_max(camera.x, 0), from);
        float *out = vf_row(s->now, band.plane, y);
        for (int x = 0; x < from; x++)
            out[x] = vf_stabilised(s, camera, band.plane, x, y);
        if (in_sight)
            memcpy(out + from, vf_row(s->seen, band.plane, y + camera.y) + from + camera.x,
                   (size_t)(to - from) * sizeof *out);
        for (int x = to; x < width; x++)
            out[x] = vf_stabilised(s, camera, band.plane, x, y);
    }
}

void VF_FOR_ISA(vf_cpu_motion_stabilise)(vf_backend *be, const vf_stabilise *s)
{
    if (vf_cpu_is_interrupted(be))
        return;
    find_gain(s, find_shift(be, s));
    vf_cpu_bands(be, VF_COMPONENTS, vf_size_of(s->now), shift_band, s);
}
