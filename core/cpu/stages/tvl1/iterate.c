/* TV-L1's iterations on the CPU. A pass goes down strips of the image. Each iteration trails the
 * one before it by a row, so all work in place on a few rows that stay in the cache. Each also
 * spoils a pixel wherever the strip was cut from the image, so a strip reads a margin that it does
 * not write. */
#include <stdalign.h>
#include <string.h>

#include "core/cpu/stages/tvl1/parts.h"

enum { STRIP = 480, MARGIN = VF_TVL1_FUSED, LINE = STRIP + 2 * MARGIN, GUARD = VF_ROW_ALIGN };

/* The guards are the neighbours of a line's ends. */
typedef struct {
    alignas(64) float unknowns[VF_TVL1_UNKNOWNS][GUARD + LINE + GUARD];
    float terms[VF_TVL1_TERMS][LINE], gain[LINE];
} line;

typedef struct {
    const vf_tvl1_work *work;
    int left, count; /* the columns that are read */
    int padded;      /* count, rounded up to whole vectors */
    int from, to;    /* those among them that are written */
} strip;

static const line outside;

static void load(const strip *at, int y, line *into)
{
    const vf_tvl1_solve *s = at->work->stage;
    const vf_tvl1_pass pass = at->work->pass;
    const int field = at->work->field;
    const size_t bytes = (size_t)at->count * sizeof(float);
    const size_t padding = (size_t)(at->padded - at->count) * sizeof(float);
    for (int i = 0; i < VF_TVL1_UNKNOWNS; i++) {
        float *values = into->unknowns[i] + GUARD;
        if (pass.first && i >= VF_PU_X)
            memset(values, 0, bytes);
        else
            memcpy(values, vf_row(s->unknowns[pass.side][i], field, y) + at->left, bytes);
        values[-1] = values[at->padded] = 0;
        memset(values + at->count, 0, padding);
    }
    for (int i = 0; i < VF_TVL1_TERMS; i++) {
        memcpy(into->terms[i], vf_row(s->terms[i], field, y) + at->left, bytes);
        memset(into->terms[i] + at->count, 0, padding);
    }
#pragma omp simd
    for (int i = 0; i < at->padded; i++)
        into->gain[i] = vf_tvl1_gain(into->terms[VF_G_X][i], into->terms[VF_G_Y][i]);
}

static void store(const strip *at, int y, const line *from)
{
    const vf_planes *out = at->work->stage->unknowns[!at->work->pass.side];
    for (int i = 0; i < VF_TVL1_UNKNOWNS; i++)
        memcpy(vf_row(out[i], at->work->field, y) + at->left + at->from,
               from->unknowns[i] + GUARD + at->from, (size_t)(at->to - at->from) * sizeof(float));
}

VF_PIXEL float divergence(const line *row, const line *above, int p_x, int x)
{
    return (row->unknowns[p_x][x] - row->unknowns[p_x][x - 1]) +
           (row->unknowns[p_x + 1][x] - above->unknowns[p_x + 1][x]);
}

/* Updates one pixel's flow, and gives the size of the change. */
VF_PIXEL unsigned move_pixel(line *row, const line *above, int i)
{
    const int x = GUARD + i;
    const vf_vector w = { row->unknowns[VF_U][x], row->unknowns[VF_V][x] };
    const vf_vector step = vf_tvl1_step(
        w, (vf_vector){ row->terms[VF_G_X][i], row->terms[VF_G_Y][i] }, row->terms[VF_C][i],
        row->gain[i],
        (vf_vector){ divergence(row, above, VF_PU_X, x), divergence(row, above, VF_PV_X, x) });
    row->unknowns[VF_U][x] = w.u + step.u;
    row->unknowns[VF_V][x] = w.v + step.v;
    return vf_tvl1_change(step);
}

/* Steps 1 and 2 of vf_tvl1_solve. Gives the change of the written columns if it is measured, and
 * otherwise 0. */
static uint64_t move_flow(const strip *at, line *row, const line *above, bool measured)
{
    const int count = at->padded, end = GUARD + at->count;
    uint64_t change = 0;
    if (measured) {
        unsigned changes[LINE];
#pragma omp simd
        for (int i = 0; i < count; i++)
            changes[i] = move_pixel(row, above, i);
#pragma omp simd reduction(+ : change)
        for (int i = at->from; i < at->to; i++)
            change += changes[i];
    } else {
#pragma omp simd
        for (int i = 0; i < count; i++)
            move_pixel(row, above, i);
    }
    row->unknowns[VF_U][end] = row->unknowns[VF_U][end - 1];
    row->unknowns[VF_V][end] = row->unknowns[VF_V][end - 1];
    return change;
}

VF_PIXEL void move_dual_pixel(line *row, const line *below, int x)
{
    const float *u = row->unknowns[VF_U], *v = row->unknowns[VF_V];
    const vf_jacobian p =
        vf_tvl1_dual((vf_jacobian){ row->unknowns[VF_PU_X][x], row->unknowns[VF_PU_Y][x],
                                    row->unknowns[VF_PV_X][x], row->unknowns[VF_PV_Y][x] },
                     (vf_jacobian){ u[x + 1] - u[x], below->unknowns[VF_U][x] - u[x],
                                    v[x + 1] - v[x], below->unknowns[VF_V][x] - v[x] });
    row->unknowns[VF_PU_X][x] = p.u_x;
    row->unknowns[VF_PU_Y][x] = p.u_y;
    row->unknowns[VF_PV_X][x] = p.v_x;
    row->unknowns[VF_PV_Y][x] = p.v_y;
}

static void move_duals(int count, line *row, const line *below)
{
#pragma omp simd
    for (int i = 0; i < count; i++)
        move_dual_pixel(row, below, GUARD + i);
}

/* At each turn, iteration k moves the flow of a row and then the duals of the one above. */
static uint64_t iterate_strip(const strip *at, vf_band band)
{
    const int iterations = at->work->pass.iterations, rows = iterations + 1;
    const int top = vf_max(band.top - iterations, 0);
    const int bottom = vf_min(band.bottom + iterations, at->work->stage->images.height);
    line ring[VF_TVL1_FUSED + 1];
    uint64_t change = 0;
    for (int turn = top; turn < band.bottom + iterations; turn++) {
        if (turn < bottom)
            load(at, turn, &ring[turn % rows]);
        for (int k = vf_max(turn - bottom, 0); k < iterations && turn - k >= top; k++) {
            const int y = turn - k;
            line *row = &ring[y % rows], *above = &ring[(y + iterations) % rows];
            const bool measured = k == iterations - 1 && y >= band.top && y < band.bottom;
            if (y < bottom)
                change += move_flow(at, row, y > top ? above : &outside, measured);
            if (y > top)
                move_duals(at->padded, above, y < bottom ? row : above);
        }
        if (turn - iterations >= band.top)
            store(at, turn - iterations, &ring[(turn - iterations) % rows]);
    }
    return change;
}

void VF_FOR_ISA(vf_tvl1_iterate_band)(const void *work, vf_band band)
{
    strip at = { .work = work };
    const int width = at.work->stage->images.width;
    uint64_t change = 0;
    for (int x = 0; x < width; x += STRIP) {
        at.left = vf_max(x - MARGIN, 0);
        at.count = vf_min(x + STRIP + MARGIN, width) - at.left;
        at.padded = vf_divide_up(at.count, VF_ROW_ALIGN) * VF_ROW_ALIGN;
        at.from = x - at.left;
        at.to = vf_min(x + STRIP, width) - at.left;
        change += iterate_strip(&at, band);
    }
    __atomic_fetch_add(&at.work->stage->progress[at.work->field].change, change, __ATOMIC_RELAXED);
}
