/* The maths of stages.h for one cell, valid as C11 and as CUDA C++. It has no branches, so that
 * CPUs vectorise it. */
#ifndef VF_CORE_ANALYSES_MOTION_PIXEL_H
#define VF_CORE_ANALYSES_MOTION_PIXEL_H

#include "core/analyses/motion/camera.h"

#define VF_NEW_VARIANCE 100.0F
/* For so many seconds after its last change, a thing may only have paused. */
#define VF_PAUSE 4.0F

typedef struct {
    float y, cb, cr;
} vf_ycbcr;

/* BT.601, from the sums over so many pixels. */
VF_PIXEL vf_ycbcr vf_ycbcr_of(int red, int green, int blue, int pixels)
{
    const float share = 1 / (float)pixels, r = (float)red * share, b = (float)blue * share;
    const float y = 0.299F * r + 0.587F * ((float)green * share) + 0.114F * b;
    const vf_ycbcr colour = { y, 0.564F * (b - y), 0.713F * (r - y) };
    return colour;
}

VF_PIXEL vf_ycbcr vf_ycbcr_at(vf_planes planes, int first, int x, int y)
{
    const vf_ycbcr colour = { vf_row(planes, first + VF_Y, y)[x],
                              vf_row(planes, first + VF_CB, y)[x],
                              vf_row(planes, first + VF_CR, y)[x] };
    return colour;
}

VF_PIXEL void vf_put_ycbcr(vf_planes planes, int first, int x, int y, vf_ycbcr colour)
{
    vf_row(planes, first + VF_Y, y)[x] = colour.y;
    vf_row(planes, first + VF_CB, y)[x] = colour.cb;
    vf_row(planes, first + VF_CR, y)[x] = colour.cr;
}

/* A colour of the model, in the new light. */
VF_PIXEL vf_ycbcr vf_model_colour(vf_planes model, int first, int x, int y, float gain)
{
    const vf_ycbcr old = vf_ycbcr_at(model, first, x, y);
    const vf_ycbcr colour = { vf_relit(old.y, VF_Y, gain), vf_relit(old.cb, VF_CB, gain),
                              vf_relit(old.cr, VF_CR, gain) };
    return colour;
}

VF_PIXEL vf_ycbcr vf_mixed(vf_ycbcr a, vf_ycbcr b, float share)
{
    const vf_ycbcr colour = { vf_lerp(a.y, b.y, share), vf_lerp(a.cb, b.cb, share),
                              vf_lerp(a.cr, b.cr, share) };
    return colour;
}

VF_PIXEL float vf_square(float value)
{
    return value * value;
}

/* Video has less noise in its chroma, so that counts double. */
VF_PIXEL float vf_distance_squared(vf_ycbcr a, vf_ycbcr b)
{
    return vf_square(a.y - b.y) + 4 * (vf_square(a.cb - b.cb) + vf_square(a.cr - b.cr));
}

/* A variance that is allowed on top of any that was learnt. */
VF_PIXEL float vf_extra_variance(vf_ycbcr now, vf_camera camera)
{
    return 9 + vf_square(0.03F * now.y) + vf_square(0.5F * camera.swing);
}

/* How far the colour is from the modes, in deviations. Light modes explain little. */
VF_PIXEL float vf_mode_distance(vf_planes model, int x, int y, vf_ycbcr now, float gain,
                                float extra_variance)
{
    float heaviest = 1e-9F, least = 1e9F;
    VF_UNROLL
    for (int mode = 0; mode < VF_USUAL; mode += VF_MODE_PLANES)
        heaviest = vf_maxf(heaviest, vf_row(model, mode + VF_MODE_WEIGHT, y)[x]);
    const float per_weight = 1 / (0.7F * heaviest);
    VF_UNROLL
    for (int mode = 0; mode < VF_USUAL; mode += VF_MODE_PLANES) {
        const float lack = vf_maxf(1 - vf_row(model, mode + VF_MODE_WEIGHT, y)[x] * per_weight, 0);
        const float variance = vf_row(model, mode + VF_MODE_VARIANCE, y)[x] + extra_variance;
        least = vf_minf(least, vf_distance_squared(now, vf_model_colour(model, mode, x, y, gain)) /
                                       variance +
                                   40 * lack * lack);
    }
    return sqrtf(least);
}

/* A cell and its neighbours, where the edge repeats. */
typedef struct {
    int x, y, left, right, above, below;
} vf_cross;

VF_PIXEL vf_vector vf_slope(vf_planes planes, int plane, vf_cross at)
{
    const float *row = vf_row(planes, plane, at.y);
    const vf_vector slope = { 0.5F * (row[at.right] - row[at.left]),
                              0.5F * (vf_row(planes, plane, at.below)[at.x] -
                                      vf_row(planes, plane, at.above)[at.x]) };
    return slope;
}

typedef struct {
    int level, differs;
    float misfit;
} vf_cell_scores;

/* Evidence comes from an unusual colour, unless a change of light explains it, and from a texture
 * that is not the usual one in that light. */
VF_PIXEL vf_cell_scores vf_score_cell(const vf_classify *s, vf_camera camera, vf_cross at)
{
    const vf_planes model = s->scene.model;
    const vf_ycbcr now = vf_ycbcr_at(s->scene.now, 0, at.x, at.y);
    const vf_ycbcr usual = vf_model_colour(model, VF_USUAL, at.x, at.y, camera.gain);
    const float light = (now.y + 4) / (usual.y + 4), swing = vf_square(0.5F * camera.swing);

    const vf_vector slope = vf_slope(s->scene.now, VF_Y, at),
                    old = vf_slope(model, VF_USUAL + VF_Y, at);
    const float contrast = vf_square(old.u) + vf_square(old.v);
    const float fade = vf_minf(light, 1.5F) * camera.gain;
    const float misfit = vf_square(slope.u - fade * old.u) + vf_square(slope.v - fade * old.v);
    /* Edges are never quite in their place, least of all while the camera shakes. */
    const float slip = (camera.x || camera.y ? 0.5F : 0.09F) * contrast;
    const float noise = 4 + vf_square(0.02F * usual.y) + s->prior_variance + swing +
                        vf_row(model, VF_TEXTURE_NOISE, at.y)[at.x];
    const float new_texture = sqrtf(misfit / (noise + slip));
    const float old_texture =
        vf_clampf(contrast / (contrast + noise) - misfit / (contrast + 1e-3F), 0, 1);

    const float mode_distance = vf_mode_distance(model, at.x, at.y, now, camera.gain,
                                                 vf_extra_variance(now, camera) + slip);
    const float by_colour = vf_maxf((mode_distance - s->deviations) * (1 / 1.5F), -1);
    const vf_ycbcr lit = { now.y, light * usual.cb, light * usual.cr };
    const float new_hue =
        sqrtf(vf_distance_squared(now, lit) /
              (9 + swing + 0.3F * vf_row(model, VF_USUAL + VF_MODE_VARIANCE, at.y)[at.x]));
    const float beyond_light =
        vf_maxf(0.5F - light, 0) + vf_maxf(light - 1.15F - 0.5F * old_texture, 0);
    const float if_light = -0.3F - 1.5F * old_texture * vf_clampf(by_colour, 0, 1) +
                           vf_maxf(0.8F * new_hue - 1, 0) + 10 * beyond_light;
    const float evidence =
        vf_minf(by_colour, if_light) + vf_maxf(new_texture - s->deviations * (2 / 3.0F), 0);

    const int level =
        (int)(vf_clampf(evidence, -3, 1.4F) * VF_EVIDENCE_ONE + (VF_NO_EVIDENCE + 0.5F));
    const vf_cell_scores scores = { level, by_colour > 0 ? 255 : 0, misfit };
    return scores;
}

VF_PIXEL void vf_put_scores(const vf_classify *s, int x, int y, int level, int differs)
{
    uint8_t *kept = vf_byte_row(s->scores, VF_EVIDENCE, y) + x;
    const int flips =
        vf_clamp(*kept - VF_NO_EVIDENCE, 0, 1) ^ vf_clamp(level - VF_NO_EVIDENCE, 0, 1);
    *kept = (uint8_t)level;
    vf_byte_row(s->scores, VF_FLICKER, y)[x] = (uint8_t)(255 * flips);
    vf_byte_row(s->scores, VF_DIFFERS, y)[x] = (uint8_t)differs;
}

VF_PIXEL void vf_classify_cell(const vf_classify *s, vf_camera camera, vf_cross at)
{
    const vf_cell_scores scores = vf_score_cell(s, camera, at);
    vf_put_scores(s, at.x, at.y, scores.level, scores.differs);
    vf_row(s->misfit, 0, at.y)[at.x] = scores.misfit;
}

VF_PIXEL int vf_box_filter_combine(vf_box_filter_op op, int a, int b)
{
    return op == VF_MEAN ? a + b : op == VF_LARGEST ? vf_max(a, b) : vf_min(a, b);
}

/* What the combined value is multiplied by. */
VF_PIXEL float vf_box_filter_scale(const vf_box_filter *s)
{
    return s->op == VF_MEAN ? 1 / vf_square((float)(2 * s->radius + 1)) : 1;
}

VF_PIXEL uint8_t vf_box_filter_result(int combined, float share)
{
    return (uint8_t)vf_round((float)combined * share);
}

/* From 0 to 1. */
VF_PIXEL float vf_unrest(float restlessness)
{
    return vf_clampf(50 * restlessness - 0.3F, 0, 1);
}

VF_PIXEL void vf_binarise_cell(const vf_binarise *s, int x, int y)
{
    const float near = vf_byte_row(s->near, 0, y)[x], wide = vf_byte_row(s->wide, 0, y)[x];
    const float level = vf_lerp(near, wide - 0.2F * VF_EVIDENCE_ONE,
                                vf_unrest(vf_row(s->model, VF_RESTLESSNESS, y)[x]));
    vf_byte_row(s->out, 0, y)[x] =
        (uint8_t)(level > VF_NO_EVIDENCE + s->bias * VF_EVIDENCE_ONE ? 255 : 0);
}

/* The heaviest mode that the colour is near moves towards it and gains weight. If there is none,
 * the colour replaces the lightest. Returns the usual variance. */
VF_PIXEL float vf_learn_modes(vf_planes model, int x, int y, vf_ycbcr now, vf_camera camera,
                              float rate, float least_rate, float reach)
{
    const float extra_variance = vf_extra_variance(now, camera) + reach;
    float near_weight = 0, lightest_weight = 2;
    int near = -1, lightest = 0;
    VF_UNROLL
    for (int mode = 0; mode < VF_USUAL; mode += VF_MODE_PLANES) {
        const float weight = vf_row(model, mode + VF_MODE_WEIGHT, y)[x];
        const float distance =
            vf_distance_squared(now, vf_model_colour(model, mode, x, y, camera.gain));
        const float claim =
            distance < 9 * (vf_row(model, mode + VF_MODE_VARIANCE, y)[x] + extra_variance) ? weight
                                                                                           : 0;
        near = claim > near_weight ? mode : near;
        near_weight = vf_maxf(claim, near_weight);
        lightest = weight < lightest_weight ? mode : lightest;
        lightest_weight = vf_minf(weight, lightest_weight);
    }
    const int chosen = near < 0 ? lightest : near;
    const float new_weight = near_weight * (1 - rate) + rate, pace = rate / new_weight;

    vf_ycbcr usual = now;
    float usual_variance = 0, heaviest = -1;
    VF_UNROLL
    for (int mode = 0; mode < VF_USUAL; mode += VF_MODE_PLANES) {
        float *variance = vf_row(model, mode + VF_MODE_VARIANCE, y) + x;
        float *weight = vf_row(model, mode + VF_MODE_WEIGHT, y) + x;
        const vf_ycbcr old = vf_model_colour(model, mode, x, y, camera.gain);
        const float part = mode == chosen ? 1 : 0, distance = vf_distance_squared(now, old);
        const vf_ycbcr colour = vf_mixed(old, now, part * vf_maxf(pace, least_rate));
        const float spread =
            vf_minf(vf_lerp(*variance, near < 0 ? VF_NEW_VARIANCE : distance, part * pace),
                    2 * VF_NEW_VARIANCE);
        /* Weights stop short of the denormal numbers, which are slow. */
        const float faded = *weight * (1 - rate), kept = faded < 1e-9F ? 0 : faded;
        const float mass = mode == chosen ? new_weight : kept;
        vf_put_ycbcr(model, mode, x, y, colour);
        *variance = vf_maxf(spread, 1e-3F);
        *weight = mass;
        usual.y = mass > heaviest ? colour.y : usual.y;
        usual.cb = mass > heaviest ? colour.cb : usual.cb;
        usual.cr = mass > heaviest ? colour.cr : usual.cr;
        usual_variance = mass > heaviest ? spread : usual_variance;
        heaviest = vf_maxf(mass, heaviest);
    }
    vf_put_ycbcr(model, VF_USUAL, x, y, usual);
    return vf_row(model, VF_USUAL + VF_MODE_VARIANCE, y)[x] = usual_variance;
}

/* What is the same for all cells of a frame. It stays out of a loop over them, where GCC would not
 * vectorise its choices. */
typedef struct {
    float outside, anywhere, anchor; /* the least rates of colours */
    float habit;                     /* it learns flicker up to so many times the restlessness */
    float reach; /* a variance that puts any colour near every mode in a new scene, and else 0 */
} vf_learning_rates;

/* After a large swing, the mask can no longer be trusted. */
VF_PIXEL vf_learning_rates vf_learning_rates_of(const vf_learn *s, vf_camera camera)
{
    const float upset = vf_minf(fabsf(camera.swing) * (1 / 30.0F), 1),
                lost = vf_maxf(2 * upset - 1, 0);
    const vf_learning_rates rates = { vf_maxf(upset / 2, s->drift_rate), lost,
                                      vf_maxf(lost, s->drift_rate), vf_maxf(0.2F / s->seconds, 1),
                                      fabsf(camera.swing) < VF_NEW_SCENE ? 0 : 1e6F };
    return rates;
}

/* Takes the cell's bytes of the mask and the flicker. Returns its bits, but for VF_CELL_DIFFERS. */
VF_PIXEL int vf_learn_from(const vf_learn *s, vf_camera camera, vf_learning_rates rates, int x,
                           int y, int mask, int flickers)
{
    const vf_planes model = s->scene.model;
    const vf_ycbcr now = vf_ycbcr_at(s->scene.now, 0, x, y);
    const int in_mask = mask & 1;
    const float outside = (float)(1 - in_mask);
    float *still_time = vf_row(model, VF_STILL_TIME, y) + x;
    /* What has stopped for good joins the background like anything else. */
    const float rate = *still_time * (1 - outside) < VF_PAUSE
                           ? vf_lerp(s->masked_rate, s->rate, outside)
                           : s->rate;
    const float drift_rate = vf_maxf(outside * rates.outside, rates.anywhere);
    const float variance = vf_learn_modes(model, x, y, now, camera, rate, drift_rate, rates.reach);

    float *noise = vf_row(model, VF_TEXTURE_NOISE, y) + x;
    *noise = vf_maxf(vf_lerp(*noise, vf_minf(vf_row(s->misfit, 0, y)[x], 9 * (*noise + 4)),
                             vf_maxf(rate, outside * s->drift_rate)),
                     1e-3F);

    /* Restlessness falls fast, so the gaps in heavy traffic end it, but a tree's flicker does not.
     */
    float *restlessness = vf_row(model, VF_RESTLESSNESS, y) + x;
    const float flicker = (float)flickers * (1 / 255.0F),
                rise = s->flicker_rate * (0.1F + 0.9F * outside);
    *restlessness =
        vf_maxf(vf_lerp(*restlessness, flicker, flicker > *restlessness ? rise : 0.2F), 1e-6F);

    /* A passer-by flickers in bursts, which would make a busy path pass for a tree. Restlessness
     * barely follows a burst, so it sets the limit: a tighter one at low rates, where bursts are
     * stronger. */
    float *habit = vf_row(model, VF_HABIT, y) + x;
    const float lasting = vf_minf(flicker, rates.habit * *restlessness);
    *habit = vf_maxf(vf_lerp(*habit, lasting, rise * 0.1F), 1e-6F);

    /* Measured from the last change, not from the last frame, the slowest creep adds up. */
    const vf_ycbcr anchor = vf_model_colour(model, VF_ANCHOR, x, y, camera.gain);
    const int changing = vf_distance_squared(now, anchor) >
                         16 * (vf_minf(variance, 50) + vf_extra_variance(now, camera));
    vf_put_ycbcr(model, VF_ANCHOR, x, y,
                 vf_mixed(anchor, now, vf_maxf(vf_maxf(outside, rates.anchor), (float)changing)));
    *still_time = (float)(1 - changing) * vf_minf(*still_time + s->seconds, VF_PAUSE);

    return in_mask * VF_CELL_IN_MASK + changing * VF_CELL_CHANGING +
           (*still_time < VF_PAUSE ? VF_CELL_CHANGED_LATELY : 0) +
           ((int)(vf_unrest(vf_maxf(*restlessness, 3 * *habit)) * VF_MOST_RESTLESS)
            << VF_CELL_RESTLESS_SHIFT);
}

VF_PIXEL void vf_put_cell(const vf_learn *s, int x, int y, int bits)
{
    s->cells[(ptrdiff_t)y * s->scene.model.width + x] =
        (uint8_t)(bits + (vf_byte_row(s->differs, 0, y)[x] & VF_CELL_DIFFERS));
}

VF_PIXEL void vf_learn_cell(const vf_learn *s, vf_camera camera, vf_learning_rates rates, int x,
                            int y)
{
    const int mask = vf_byte_row(s->mask, 0, y)[x], flickers = vf_byte_row(s->flicker, 0, y)[x];
    vf_put_cell(s, x, y, vf_learn_from(s, camera, rates, x, y, mask, flickers));
}

#endif
