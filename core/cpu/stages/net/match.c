/* The global match. The lanes are neighbouring cells of the first frame, so their highest scores
 * are kept lane by lane, and their penalties lie side by side. */
#include "core/cpu/stages/net/parts.h"

enum { FEATURES = VF_NET_MATCH_FEATURES };
_Static_assert((int)TILE_OUTPUTS <= VF_NET_PENALTY_SLACK, "lanes beyond a row's end read it");

typedef struct {
    _Alignas(64) float features[FEATURES][TILE_OUTPUTS];
    float best[TILE_OUTPUTS], highest[TILE_OUTPUTS]; /* without and with the penalty */
    int chosen[TILE_OUTPUTS];
} searchers;

/* The dot products with TILE_CELLS cells, which are `pitch` floats apart. */
VF_PIXEL void multiply(const searchers *own, const float *cells, int pitch,
                       float out[TILE_CELLS][TILE_OUTPUTS])
{
    floats sums[TILE_CELLS][TILE_VECTORS] = { 0 };
    for (int c = 0; c < FEATURES; c++) {
        VF_UNROLL
        for (int i = 0; i < TILE_CELLS; i++) {
            VF_UNROLL
            for (int v = 0; v < TILE_VECTORS; v++)
                sums[i][v] = multiply_add(*(const floats *)&own->features[c][v * LANES],
                                          cells[i * pitch + c], sums[i][v]);
        }
    }
    VF_UNROLL
    for (int i = 0; i < TILE_CELLS; i++) {
        VF_UNROLL
        for (int v = 0; v < TILE_VECTORS; v++)
            *(floats *)&out[i][v * LANES] = sums[i][v];
    }
}

VF_PIXEL void keep_highest(searchers *own, const float *scores, const float *penalties, int cell)
{
#pragma omp simd
    for (int i = 0; i < TILE_OUTPUTS; i++)
        own->best[i] = vf_maxf(scores[i], own->best[i]);
    if (!penalties)
        return;
#pragma omp simd
    for (int i = 0; i < TILE_OUTPUTS; i++) {
        const float score = scores[i] - penalties[i];
        own->chosen[i] = score > own->highest[i] ? cell : own->chosen[i];
        own->highest[i] = vf_maxf(score, own->highest[i]);
    }
}

static void search(const vf_net_match *s, searchers *own, int image, int left, int y)
{
    const int width = s->second.width, cells = width * s->second.height, pitch = s->second.pitch;
    const float *second = cell_of(&s->second, image, 0, 0);
    for (int first = 0, to_x = 0, to_y = 0; first < cells;) {
        _Alignas(64) float scores[TILE_CELLS][TILE_OUTPUTS];
        const bool is_whole = first + TILE_CELLS <= cells && pitch == FEATURES;
        if (is_whole)
            multiply(own, second + first * pitch, FEATURES, scores);
        else
            multiply(own, second + first * pitch, 0, scores);
        for (int i = 0; i < (is_whole ? TILE_CELLS : 1); i++, first++) {
            const int penalty = __builtin_abs(to_y - y) * (2 * width + VF_NET_PENALTY_SLACK) +
                                width - (to_x - left);
            keep_highest(own, scores[i], s->penalties ? s->penalties + penalty : NULL, first);
            if (++to_x == width)
                to_x = 0, to_y++;
        }
    }
}

static void match_run(const vf_net_match *s, int image, int left, int y)
{
    const int width = s->first.width, count = vf_min(TILE_OUTPUTS, width - left);
    searchers own;
    for (int i = 0; i < TILE_OUTPUTS; i++) {
        const float *cell = cell_of(&s->first, image, left + vf_min(i, count - 1), y);
        for (int c = 0; c < FEATURES; c++)
            own.features[c][i] = cell[c];
        own.best[i] = own.highest[i] = -INFINITY;
        own.chosen[i] = 0;
    }
    search(s, &own, image, left, y);
    for (int i = 0, x = left; i < count; i++, x++) {
        vf_row(s->best, image, y)[x] = own.best[i];
        if (s->penalties) {
            const int to_x = own.chosen[i] % width, to_y = own.chosen[i] / width;
            vf_row(s->flow.u, image, y)[x] = (float)(to_x - x);
            vf_row(s->flow.v, image, y)[x] = (float)(to_y - y);
        }
    }
}

static void match_band(const void *stage, vf_band band)
{
    const vf_net_match *s = stage;
    for (int y = band.top; y < band.bottom; y++)
        for (int left = 0; left < s->first.width; left += TILE_OUTPUTS)
            match_run(s, band.plane, left, y);
}

void VF_FOR_ISA(vf_cpu_net_match)(vf_backend *be, const vf_net_match *s)
{
    /* A cell costs as much as a few hundred pixels do in other stages. */
    const vf_size size = { s->first.width * 256, s->first.height };
    vf_cpu_bands(be, s->count, size, match_band, s);
}
