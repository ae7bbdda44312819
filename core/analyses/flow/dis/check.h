/* The maths of vf_dis_check. */
#ifndef VF_CORE_ANALYSES_FLOW_DIS_CHECK_H
#define VF_CORE_ANALYSES_FLOW_DIS_CHECK_H

#include "core/analyses/flow/dis/pixel.h"

/* The reverse grid's vector where a cell's own leads. */
VF_PIXEL vf_vector vf_dis_reverse(const vf_dis_check *s, int field, int i, int j)
{
    const vf_vector w = vf_dis_vector_at(s->in.flow, field, i, j);
    return vf_dis_vector_between(s->in.flow, field ^ 1, (float)i + w.u / (float)VF_DIS_STRIDE,
                                 (float)j + w.v / (float)VF_DIS_STRIDE);
}

VF_PIXEL float vf_dis_grain(float noise, float contrast, float cost, vf_vector prior)
{
    const float faint = (0.7f * noise + 3) * vf_dis_squared_norm(contrast);
    return vf_minf(1.5f * cost + faint * vf_dis_stillness(prior),
                   faint / (1 + vf_dis_product(prior, prior)));
}

VF_PIXEL float vf_dis_trust(const vf_dis_check *s, int field, int i, int j, float noise,
                            vf_vector prior, vf_vector reverse)
{
    const vf_vector w = vf_dis_vector_at(s->in.flow, field, i, j);
    const vf_vector miss = { w.u + reverse.u, w.v + reverse.v };
    const float returns =
        vf_dis_saturate(1 - vf_dis_product(miss, miss) / (0.25f + 0.002f * vf_dis_product(w, w)));
    const float contrast = vf_dis_positive_at(s->looks.contrast, field, i, j);
    const float cost = vf_row(s->in.cost, field, j)[i];
    const float alike = vf_dis_saturate(2 - cost / (0.15f * contrast + 1e-6f));
    const float rim = vf_minf((float)vf_min(s->size.width, s->size.height) / 16, VF_DIS_PATCH);
    const float inside = vf_dis_saturate((vf_dis_depth(s->size, i, j, w) + 0.5f) / rim);
    const float grain = vf_dis_grain(noise, contrast, cost, prior);
    const float firm = vf_maxf(vf_row(s->looks.texture, field, j)[i] - grain, 0);
    const float product = (returns * returns) * alike * (inside * inside) * (firm / (firm + 0.1f));
    return vf_maxf(product - 0.02f, 0);
}

VF_PIXEL vf_vector vf_dis_with_drift(const vf_dis_check *s, int field, int i, int j, float drift)
{
    const vf_vector w = vf_dis_vector_at(s->in.flow, field, i, j);
    const vf_vector step = vf_dis_vector_at(s->differences.step, field, i, j);
    const vf_vector remaining = { step.u - w.u, step.v - w.v };
    const vf_vector allowed = vf_dis_limited(remaining, 3 * drift * vf_dis_stillness(w));
    const vf_vector moved = { w.u + allowed.u, w.v + allowed.v };
    return moved;
}

VF_PIXEL float vf_dis_change(const vf_dis_check *s, int field, int i, int j,
                             const vf_dis_statistics *pair)
{
    const float shift = vf_dis_shift(vf_row(s->differences.mean, field, j)[i], pair->exposure);
    const float squares = vf_dis_positive_at(s->differences.squares, field, i, j);
    const float lit = vf_dis_saturate((vf_row(s->looks.brightness, field, j)[i] - pair->black) / 8);
    const float noisy = 2.5f * pair->noise + 3 * pair->flicker * (1 - pair->panning) + 7;
    return (squares + 64 * shift * shift) * (1 / (1 + noisy * (1 - pair->panning * lit)));
}

VF_PIXEL float vf_dis_beyond(int cell, int cells)
{
    return ((cell == 0) | (cell == cells - 1)) ? (float)cells / 16 : 0;
}

/* The caller samples the prior and the reverse, which is the part that does not vectorise. */
VF_PIXEL void vf_dis_check_cell(const vf_dis_check *s, int field, int i, int j,
                                const vf_dis_statistics *pair, vf_vector prior, vf_vector reverse)
{
    const float trust = vf_dis_trust(s, field, i, j, pair->noise, prior, reverse);
    const vf_vector w = vf_dis_with_drift(s, field, i, j, pair->drift);
    const float weight = trust + 1e-6f, share = trust / weight;
    const vf_vector out = { vf_lerp(prior.u, w.u, share), vf_lerp(prior.v, w.v, share) };
    const float change = vf_dis_change(s, field, i, j, pair);
    const float beyond = vf_dis_beyond(i, s->in.cost.width) + vf_dis_beyond(j, s->in.cost.height);
    vf_dis_set_vector(s->out.flow, field, i, j, out);
    vf_row(s->out.weight, field, j)[i] = weight;
    vf_row(s->out.change, field, j)[i] = change;
    vf_row(s->out.area, field, j)[i] =
        vf_dis_unchanged(change) * (0.2f + 0.8f * vf_dis_stillness(out) + beyond);
}

#endif
