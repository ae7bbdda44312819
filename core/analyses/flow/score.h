/* How far a field lies from the truth, which is of its size. A pixel's error is the length of the
 * difference, and makes it an outlier if it exceeds both 3 pixels and 5 % of the true length. */
#ifndef VF_CORE_ANALYSES_FLOW_SCORE_H
#define VF_CORE_ANALYSES_FLOW_SCORE_H

#include "core/analyses/flow/vectors.h"

/* A mean over no pixels is NaN. */
typedef struct {
    size_t pixels;  /* whose truth is known; no others count */
    size_t missing; /* those among them whose flow is unknown */
    double epe;     /* the mean error of the rest */
    double fl;      /* the percentage of `pixels` that are outliers or missing */
} vf_flow_score;

vf_flow_score vf_score_flow(vf_vectors flow, vf_vectors truth);

/* Three bytes for each pixel. Inliers go from dark to pale blue as their error rises from 1/32 of
 * the limit, and outliers from yellow to dark red at 16 times it. What has no error is black. */
void vf_paint_errors(vf_vectors flow, vf_vectors truth, uint8_t *rgb);

#endif
