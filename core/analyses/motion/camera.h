/* The maths of the stabilise stage, valid as C11 and as CUDA C++. */
#ifndef VF_CORE_ANALYSES_MOTION_CAMERA_H
#define VF_CORE_ANALYSES_MOTION_CAMERA_H

#include "core/analyses/motion/stages.h"

enum { VF_POINTS = VF_ZONES * VF_ZONE_POINTS, VF_DETAIL_REACH = 3, VF_MOST_DETAIL = 12 };
/* Ratios of light are counted in steps of 1 / VF_RATIO_ONE. */
enum { VF_RATIO_ONE = 256, VF_RATIO_BINS = 4 * VF_RATIO_ONE };

/* Keeps the ratios of dark cells from being all noise. */
#define VF_DARK 8.0F

/* Shifts are tried only where they leave enough to compare. */
VF_PIXEL int vf_shake_margin(vf_size grid)
{
    return vf_min(grid.width, grid.height) >= 4 * VF_SHAKE ? VF_SHAKE : 0;
}

typedef struct {
    int x, y;
} vf_cell;

/* Each zone's points follow each other. They are scattered by the R2 sequence, since a lattice
 * would lock on to a regular pattern. */
VF_PIXEL vf_cell vf_sample_point(int index, vf_size grid)
{
    const int margin = vf_shake_margin(grid), zone = index / VF_ZONE_POINTS, one = 1 << 12;
    const int x = zone % VF_ZONE_SIDE * one + index * 3091 % one;
    const int y = zone / VF_ZONE_SIDE * one + index * 2335 % one;
    const vf_cell point = { margin + x * (grid.width - 2 * margin) / (VF_ZONE_SIDE * one),
                            margin + y * (grid.height - 2 * margin) / (VF_ZONE_SIDE * one) };
    return point;
}

/* How a cell stands out from four around it. The limit makes it the same in any light. */
VF_PIXEL uint8_t vf_detail(float centre, float left, float right, float above, float below)
{
    const float detail = centre - 0.25F * ((left + right) + (above + below));
    return (uint8_t)(int)(vf_clampf(detail, -VF_MOST_DETAIL, VF_MOST_DETAIL) +
                          (VF_MOST_DETAIL + 0.5F));
}

VF_PIXEL uint8_t vf_detail_at(vf_planes planes, int plane, int x, int y)
{
    const float *row = vf_row(planes, plane, y);
    return vf_detail(row[x], row[vf_max(x - VF_DETAIL_REACH, 0)],
                     row[vf_min(x + VF_DETAIL_REACH, planes.width - 1)],
                     vf_row(planes, plane, vf_max(y - VF_DETAIL_REACH, 0))[x],
                     vf_row(planes, plane, vf_min(y + VF_DETAIL_REACH, planes.height - 1))[x]);
}

/* The least of these over all shifts, which count along the rows of the costs, names the best. */
VF_PIXEL int vf_shift_rank(const vf_stabilise *s, int shift)
{
    int total = 0;
    for (int zone = 0; zone < VF_ZONES; zone++)
        total += (*s->costs)[shift / (2 * VF_SHAKE)][shift % (2 * VF_SHAKE)][zone];
    return total * (4 * VF_SHAKE * VF_SHAKE) + shift;
}

/* A camera moves the whole picture, whereas an object on a textureless ground wins in few zones. */
VF_PIXEL vf_cell vf_chosen_shift(const vf_stabilise *s, int least_rank)
{
    const int side = 2 * VF_SHAKE, x = least_rank % side, y = least_rank / side % side;
    int agreeing = 0;
    for (int zone = 0; zone < VF_ZONES; zone++)
        agreeing += 10 * (*s->costs)[y][x][zone] < 9 * (*s->costs)[VF_SHAKE][VF_SHAKE][zone];
    const bool moved = 2 * agreeing > VF_ZONES;
    const vf_cell shift = { moved ? x - VF_SHAKE : 0, moved ? y - VF_SHAKE : 0 };
    return shift;
}

typedef struct {
    int bin, level; /* the ratio to the usual light, and that light */
} vf_ratio;

VF_PIXEL vf_ratio vf_ratio_at(const vf_stabilise *s, int index, vf_cell shift)
{
    const vf_cell at = vf_sample_point(index, vf_size_of(s->seen));
    const float usual = vf_row(s->model, VF_USUAL + VF_Y, at.y)[at.x] + VF_DARK;
    const float seen = vf_row(s->seen, VF_Y, at.y + shift.y)[at.x + shift.x] + VF_DARK;
    const vf_ratio ratio = { vf_min(vf_round(seen / usual * VF_RATIO_ONE), VF_RATIO_BINS - 1),
                             (int)usual };
    return ratio;
}

VF_PIXEL float vf_gain_of(int median)
{
    return (float)vf_max(median, VF_RATIO_ONE / 4) / VF_RATIO_ONE;
}

/* A component of a colour, in the new light. */
VF_PIXEL float vf_relit(float value, int component, float gain)
{
    return component == VF_Y ? vf_clampf(value + (gain - 1) * (value + VF_DARK), 0, 255)
                             : vf_clampf(value * gain, -128, 128);
}

/* Sums over the sample points, which are compared with their usual colours. */
enum {
    VF_ALIKE,         /* points that are roughly as usual, in the new light */
    VF_COLOURED,      /* points that have or had a colour; of those, */
    VF_PALER,         /* the ones that have lost more of it than the light explains, */
    VF_RICHER,        /* the ones that have gained more, */
    VF_CHROMA_CHANGE, /* and by how much it has changed */
    VF_POINT_SUMS,
};

VF_PIXEL void vf_add_point(const vf_stabilise *s, int index, vf_cell shift, float gain, int *sums)
{
    const vf_cell at = vf_sample_point(index, vf_size_of(s->seen));
    float misfit = 0, chroma = 0, old_chroma = 0;
    VF_UNROLL
    for (int c = 0; c < VF_COMPONENTS; c++) {
        const float seen = vf_row(s->seen, c, at.y + shift.y)[at.x + shift.x];
        const float usual = vf_row(s->model, VF_USUAL + c, at.y)[at.x];
        misfit += (c == VF_Y ? 1.0F : 2.0F) * fabsf(seen - vf_relit(usual, c, gain));
        chroma += c == VF_Y ? 0 : fabsf(seen);
        old_chroma += c == VF_Y ? 0 : fabsf(usual);
    }
    const bool is_coloured = vf_maxf(chroma, old_chroma) > 4;
    sums[VF_ALIKE] += misfit < 32;
    sums[VF_COLOURED] += is_coloured;
    sums[VF_PALER] += is_coloured && chroma < 0.8F * vf_minf(gain, 1) * old_chroma;
    sums[VF_RICHER] += is_coloured && 0.8F * chroma > vf_maxf(gain, 1) * old_chroma;
    sums[VF_CHROMA_CHANGE] += is_coloured ? (int)fabsf(chroma - old_chroma) : 0;
}

/* A switch to or from night vision changes every colour alike. So does a red car on a grey road,
 * so new colour must also fill half of the picture. */
VF_PIXEL bool vf_is_new_scene(const int *sums)
{
    const int gained = 2 * sums[VF_RICHER] > VF_POINTS ? sums[VF_RICHER] : 0;
    return 3 * sums[VF_ALIKE] < VF_POINTS ||
           (10 * vf_max(sums[VF_PALER], gained) > 9 * sums[VF_COLOURED] &&
            sums[VF_CHROMA_CHANGE] > VF_POINTS);
}

/* From the sum of the points' levels, and their other sums. */
VF_PIXEL void vf_update_camera(const vf_stabilise *s, vf_cell shift, float gain, int levels,
                               const int *sums)
{
    const float swing = s->camera->swing * s->fading + (gain - 1) * (float)levels / VF_POINTS;
    const vf_camera camera = { shift.x, shift.y, gain,
                               vf_is_new_scene(sums)
                                   ? VF_NEW_SCENE
                                   : vf_clampf(swing, -VF_NEW_SCENE, VF_NEW_SCENE) };
    *s->camera = *s->copy = camera;
}

VF_PIXEL float vf_stabilised(const vf_stabilise *s, vf_camera camera, int component, int x, int y)
{
    const int from_x = x + camera.x, from_y = y + camera.y;
    if (from_x < 0 || from_x >= s->seen.width || from_y < 0 || from_y >= s->seen.height)
        return vf_relit(vf_row(s->model, VF_USUAL + component, y)[x], component, camera.gain);
    return vf_row(s->seen, component, from_y)[from_x];
}

#endif
