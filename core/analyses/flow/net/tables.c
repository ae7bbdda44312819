#include "core/analyses/flow/net/tables.h"

static int taps_of(const vf_net_cubic *c)
{
    return c->from == c->to ? 1 : vf_min(vf_divide_up(4 * vf_max(c->from, c->to), c->to), c->from);
}

static size_t first_bytes(const vf_net_cubic *c)
{
    return (size_t)c->padded * sizeof(int);
}

static size_t weight_bytes(const vf_net_cubic *c)
{
    return (size_t)c->padded * (size_t)taps_of(c) * sizeof(float);
}

vf_net_filter vf_net_cubic_plan(vf_net_cubic *c, int from, int to, int padded, vf_arena *arena)
{
    *c = (vf_net_cubic){ .from = from, .to = to, .padded = padded };
    c->first = vf_arena_mirror(arena, first_bytes(c));
    c->weights = vf_arena_mirror(arena, weight_bytes(c));
    return (vf_net_filter){ c->first.device, c->weights.device, taps_of(c) };
}

static double keys(double distance)
{
    const double x = fabs(distance);
    return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : x < 2 ? ((2.5 - 0.5 * x) * x - 4) * x + 2 : 0;
}

void vf_net_cubic_upload(const vf_net_cubic *c, vf_backend *be)
{
    const int taps = taps_of(c);
    const double ratio = (double)c->from / c->to, width = fmax(ratio, 1);
    int *firsts = c->first.host;
    float *weights = c->weights.host;
    for (int i = 0; i < c->padded; i++) {
        const double centre = (vf_min(i, c->to - 1) + 0.5) * ratio - 0.5;
        const int reached = c->from == c->to ? (int)centre : (int)floor(centre - 2 * width) + 1;
        const int first = firsts[i] = vf_clamp(reached, 0, c->from - taps);
        double total = 0;
        for (int t = 0; t < taps; t++)
            total += keys((first + t - centre) / width);
        for (int t = 0; t < taps; t++)
            weights[t * c->padded + i] = (float)(keys((first + t - centre) / width) / total);
    }
    be->ops->upload(be, c->first, first_bytes(c));
    be->ops->upload(be, c->weights, weight_bytes(c));
}

size_t vf_net_penalty_bytes(vf_size cells)
{
    return (size_t)cells.height * (size_t)(2 * cells.width + VF_NET_PENALTY_SLACK) * sizeof(float);
}

void vf_net_fill_penalties(vf_size cells, float *penalties)
{
    for (int v = 0; v < cells.height; v++)
        for (int u = cells.width; u > -cells.width - VF_NET_PENALTY_SLACK; u--)
            *penalties++ = (float)(0.1 * log1p(hypot(u, v) / 4));
}
