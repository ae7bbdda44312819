#include "core/analyses/flow/score.h"

#include <string.h>

typedef struct {
    double error; /* NaN unless both vectors are known */
    double limit; /* of an inlier's */
} distance;

static double length_of(double u, double v)
{
    return sqrt(u * u + v * v);
}

static distance distance_of(vf_vector flow, vf_vector truth)
{
    return (distance){ length_of((double)flow.u - truth.u, (double)flow.v - truth.v),
                       fmax(3, 0.05 * length_of(truth.u, truth.v)) };
}

vf_flow_score vf_score_flow(vf_vectors flow, vf_vectors truth)
{
    size_t pixels = 0, measured = 0, inliers = 0;
    double errors = 0;
    for (size_t i = 0; i < vf_area(truth.size); i++) {
        const distance d = distance_of(flow.at[i], truth.at[i]);
        pixels += vf_is_known(truth.at[i]);
        if (isnan(d.error))
            continue;
        measured++;
        errors += d.error;
        inliers += d.error <= d.limit;
    }
    return (vf_flow_score){ pixels, pixels - measured, measured ? errors / (double)measured : NAN,
                            pixels ? 100 * (double)(pixels - inliers) / (double)pixels : NAN };
}

/* From the limit outwards, over so many halvings or doublings of the error. */
typedef struct {
    float near[3], far[3];
    double octaves;
} ramp;

static const ramp inlier_ramp = { { 205, 230, 255 }, { 20, 45, 130 }, -5 };
static const ramp outlier_ramp = { { 255, 215, 60 }, { 165, 0, 20 }, 4 };

void vf_paint_errors(vf_vectors flow, vf_vectors truth, uint8_t *rgb)
{
    memset(rgb, 0, 3 * vf_area(truth.size));
    for (size_t i = 0; i < vf_area(truth.size); i++) {
        const distance d = distance_of(flow.at[i], truth.at[i]);
        if (isnan(d.error))
            continue;
        const ramp *r = d.error <= d.limit ? &inlier_ramp : &outlier_ramp;
        const float way = (float)fmin(log2(d.error / d.limit) / r->octaves, 1);
        for (size_t channel = 0; channel < 3; channel++)
            rgb[3 * i + channel] =
                (uint8_t)lroundf(vf_lerp(r->near[channel], r->far[channel], way));
    }
}
