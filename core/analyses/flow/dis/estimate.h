/* The maths of vf_dis_estimate. Sample k is added to part k % VF_DIS_PARTS of the sums. A back end
 * then adds the upper half of the parts to the lower half, until one is left. */
#ifndef VF_CORE_ANALYSES_FLOW_DIS_ESTIMATE_H
#define VF_CORE_ANALYSES_FLOW_DIS_ESTIMATE_H

#include "core/analyses/flow/dis/pixel.h"

enum { VF_DIS_PARTS = 512, VF_DIS_PARTNER_DISTANCE = 3 };

typedef struct {
    float weight, noise, flicker, exposure, moving, brightness;
    float landmarks, agreement, scatter; /* l, a and a^2 */
    float partners, votes;               /* P and sum v */
} vf_dis_sums;

typedef struct {
    int spacing, across, count;
} vf_dis_samples;

VF_PIXEL vf_dis_samples vf_dis_samples_of(vf_planes grid)
{
    int spacing = 1;
    while (grid.width * grid.height > VF_DIS_MAX_SAMPLES * spacing * spacing)
        spacing++;
    const int across = vf_divide_up(grid.width, spacing);
    const vf_dis_samples samples = { spacing, across, across * vf_divide_up(grid.height, spacing) };
    return samples;
}

/* A wide search fits noise too, but by vectors that have nothing in common. */
VF_PIXEL float vf_dis_coherence(const vf_dis_estimate *s, int field, int i, int j)
{
    const vf_vector w = vf_dis_vector_at(s->in.flow, field, i, j);
    const vf_vector far = vf_dis_vector_near(s->in.flow, field, i + VF_DIS_PARTNER_DISTANCE,
                                             j + VF_DIS_PARTNER_DISTANCE);
    const vf_vector gap = { w.u - far.u, w.v - far.v };
    return vf_dis_saturate(2 - 0.5f * vf_dis_product(gap, gap));
}

VF_PIXEL void vf_dis_add_noise(const vf_dis_estimate *s, int field, int i, int j, vf_dis_sums *sums)
{
    const float contrast = vf_dis_positive_at(s->looks.contrast, field, i, j);
    const float squares = vf_dis_positive_at(s->differences.squares, field, i, j);
    const float mean = vf_row(s->differences.mean, field, j)[i];
    const float squared_norm = vf_dis_squared_norm(contrast), energy = 1 / squared_norm;
    const float residual = vf_clampf(vf_row(s->in.cost, field, j)[i] * energy, 0, squares);
    const float unexplained = (residual + 6) / (vf_minf(squares, 2 * contrast * energy) + 6);
    const float explained = vf_dis_saturate(4 * (0.45f - unexplained));
    const float beyond_noise = vf_dis_saturate(0.001f * squares - 1);
    const float moving = explained * vf_maxf(vf_dis_coherence(s, field, i, j), beyond_noise);
    const float shift = vf_minf(vf_dis_shift(mean, s->coarse[field].exposure), 2);
    const float weight = contrast * squared_norm;
    sums->weight += weight;
    sums->noise += weight * (1 - moving) * vf_minf(1.5f * residual, squares);
    sums->flicker += weight * (1 - moving) * (64 * shift * shift);
    sums->exposure += weight * mean;
    sums->moving += moving;
    sums->brightness += vf_row(s->looks.brightness, field, j)[i];
}

VF_PIXEL float vf_dis_landmark(const vf_dis_estimate *s, int field, int i, int j)
{
    const vf_vector w = vf_dis_vector_at(s->in.flow, field, i, j);
    const float cost = vf_dis_positive_at(s->differences.squares, field, i, j) *
                       vf_dis_squared_norm(vf_dis_positive_at(s->looks.contrast, field, i, j));
    const float texture = vf_dis_positive_at(s->looks.texture, field, i, j);
    return vf_dis_saturate(2 - 8 * vf_dis_product(w, w)) *
           vf_dis_saturate(1 - cost * (1 / (texture + 1e-6f)));
}

/* 1 if two steps point the same way and -1 if they are opposed. Tiny steps count for less. */
VF_PIXEL float vf_dis_step_vote(vf_vector a, vf_vector b)
{
    const float full = 0.15f;
    return vf_dis_product(vf_dis_limited(a, full), vf_dis_limited(b, full)) * (1 / (full * full));
}

VF_PIXEL void vf_dis_add_drift(const vf_dis_estimate *s, int field, int i, int j, vf_dis_sums *sums)
{
    const int far_i = i + VF_DIS_PARTNER_DISTANCE, far_j = j + VF_DIS_PARTNER_DISTANCE;
    if (far_i >= s->in.cost.width || far_j >= s->in.cost.height)
        return;
    const float both = vf_dis_landmark(s, field, i, j) * vf_dis_landmark(s, field, far_i, far_j);
    const vf_vector step = vf_dis_vector_at(s->differences.step, field, i, j);
    const vf_vector far_step = vf_dis_vector_at(s->differences.step, field, far_i, far_j);
    const float agreement = both * vf_dis_product(step, far_step);
    sums->landmarks += both;
    sums->agreement += agreement;
    sums->scatter += agreement * agreement;
    sums->partners += 1;
    sums->votes += vf_dis_step_vote(step, far_step);
}

VF_PIXEL void vf_dis_add_sample(const vf_dis_estimate *s, int field, int i, int j,
                                vf_dis_sums *sums)
{
    vf_dis_add_noise(s, field, i, j, sums);
    vf_dis_add_drift(s, field, i, j, sums);
}

VF_PIXEL void vf_dis_add_sums(vf_dis_sums *sums, const vf_dis_sums *more)
{
    sums->weight += more->weight;
    sums->noise += more->noise;
    sums->flicker += more->flicker;
    sums->exposure += more->exposure;
    sums->moving += more->moving;
    sums->brightness += more->brightness;
    sums->landmarks += more->landmarks;
    sums->agreement += more->agreement;
    sums->scatter += more->scatter;
    sums->partners += more->partners;
    sums->votes += more->votes;
}

VF_PIXEL void vf_dis_set_statistics(const vf_dis_estimate *s, int field, const vf_dis_sums *sums,
                                    float samples)
{
    const float weight = sums->weight + 1e-9f, landmarks = sums->landmarks / samples;
    const float beyond_chance = vf_maxf(sums->agreement - 3 * sqrtf(sums->scatter), 0);
    const float speed = sqrtf(beyond_chance / (sums->landmarks + 1e-9f));
    const float fast = vf_dis_saturate(10 * (sums->moving / samples - 0.25f - 2 / sqrtf(samples)));
    const float slow = vf_dis_saturate(landmarks / 0.1f - 1) * vf_dis_saturate(speed / 0.11f - 1);
    const float majority = (sums->votes - 2 * sqrtf(sums->partners)) / (sums->partners + 1e-9f);
    const float faint = vf_dis_saturate(10 * (majority - 0.2f));
    vf_dis_statistics *out = &s->out[field];
    out->noise = sums->noise / weight;
    out->flicker = sums->flicker / weight;
    out->exposure = sums->exposure / weight;
    out->drift = speed * vf_dis_saturate(landmarks / 0.02f - 1);
    out->panning = vf_maxf(vf_maxf(s->coarse[field].panning, faint), vf_maxf(fast, slow));
    out->black = vf_minf(0.5f * sums->brightness / samples - 8, 24);
}

#endif
