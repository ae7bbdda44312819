/* What is believed of a moving box: a Kalman filter in which its centre keeps its velocity and its
 * size drifts. Variances are in squares of the box's longer side, so that one set of constants
 * suits near and far objects. They are the same for both axes. */
#ifndef VF_CORE_ANALYSES_TRACK_KALMAN_H
#define VF_CORE_ANALYSES_TRACK_KALMAN_H

#include "core/shapes.h"

/* A box, as the filter sees it. */
typedef struct {
    vf_point centre;
    double log_side;
} vf_place;

typedef struct {
    vf_place place;
    vf_point velocity; /* pixels a second */
    double centre_variance, covariance, velocity_variance, side_variance;
} vf_kalman;

/* What to expect of the next box, worked out once for comparing with many. */
typedef struct {
    vf_place place;
    double centre_weight, side_weight, doubt;
    double reach; /* in pixels: no centre that is further away fits */
} vf_forecast;

vf_place vf_place_of(vf_box box);

vf_kalman vf_kalman_start(vf_place seen);
void vf_kalman_predict(vf_kalman *filter, double seconds);
void vf_kalman_correct(vf_kalman *filter, vf_place seen);

vf_forecast vf_kalman_forecast(const vf_kalman *filter);
/* Twice the logarithm of the odds that this is the object and no other; 0 outside the gate. */
double vf_forecast_fit(const vf_forecast *forecast, vf_place seen);

#endif
