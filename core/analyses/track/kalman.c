#include "core/analyses/track/kalman.h"

#include <math.h>

/* Standard deviations, in sides and seconds. */
static const double centre_noise = 0.06, side_noise = 0.1;    /* of a detector's boxes */
static const double first_speed = 1.5;                        /* a person walks at about 1 */
static const double swerve = 0.4, wander = 0.1, growth = 0.1; /* over one second */

/* The squared Mahalanobis distance that one true box in a thousand exceeds. */
static const double gate = 16;
/* The fit of a box that is just where a filter without doubt expects it. */
static const double best_fit = 20;

static double square(double value)
{
    return value * value;
}

vf_place vf_place_of(vf_box box)
{
    return (vf_place){ { box.x + box.width / 2.0, box.y + box.height / 2.0 },
                       log(fmax(1, fmaxf(box.width, box.height))) };
}

vf_kalman vf_kalman_start(vf_place seen)
{
    return (vf_kalman){ .place = seen,
                        .centre_variance = square(centre_noise),
                        .velocity_variance = square(first_speed),
                        .side_variance = square(side_noise) };
}

void vf_kalman_predict(vf_kalman *filter, double seconds)
{
    const double t = seconds, added = square(swerve) * t;
    filter->place.centre.x += filter->velocity.x * t;
    filter->place.centre.y += filter->velocity.y * t;
    filter->centre_variance +=
        t * (square(wander) + 2 * filter->covariance + t * (filter->velocity_variance + added / 3));
    filter->covariance += t * (filter->velocity_variance + added / 2);
    filter->velocity_variance += added;
    filter->side_variance += square(growth) * t;
}

static double centre_spread(const vf_kalman *filter)
{
    return filter->centre_variance + square(centre_noise);
}

static double side_spread(const vf_kalman *filter)
{
    return filter->side_variance + square(side_noise);
}

void vf_kalman_correct(vf_kalman *filter, vf_place seen)
{
    vf_place *place = &filter->place;
    const vf_point miss = { seen.centre.x - place->centre.x, seen.centre.y - place->centre.y };
    const double centre_gain = filter->centre_variance / centre_spread(filter);
    const double velocity_gain = filter->covariance / centre_spread(filter);
    const double side_gain = filter->side_variance / side_spread(filter);
    place->centre.x += centre_gain * miss.x;
    place->centre.y += centre_gain * miss.y;
    place->log_side += side_gain * (seen.log_side - place->log_side);
    filter->velocity.x += velocity_gain * miss.x;
    filter->velocity.y += velocity_gain * miss.y;
    filter->velocity_variance -= velocity_gain * filter->covariance;
    filter->covariance *= 1 - centre_gain;
    filter->centre_variance *= 1 - centre_gain;
    filter->side_variance *= 1 - side_gain;
}

vf_forecast vf_kalman_forecast(const vf_kalman *filter)
{
    const double in_pixels = centre_spread(filter) * exp(2 * filter->place.log_side);
    return (vf_forecast){ .place = filter->place,
                          .centre_weight = 1 / in_pixels,
                          .side_weight = 1 / side_spread(filter),
                          .doubt = 2 * log(centre_spread(filter) / square(centre_noise)) +
                                   log(side_spread(filter) / square(side_noise)),
                          .reach = sqrt(gate * in_pixels) };
}

double vf_forecast_fit(const vf_forecast *forecast, vf_place seen)
{
    const vf_place place = forecast->place;
    const double distance = forecast->centre_weight * (square(seen.centre.x - place.centre.x) +
                                                       square(seen.centre.y - place.centre.y)) +
                            forecast->side_weight * square(seen.log_side - place.log_side);
    return distance <= gate ? best_fit - forecast->doubt - distance : 0;
}
