#include "test/oracle/tone.h"

#include <math.h>

#include "test/oracle/image.h"

static const vf_point white = { 0.3127, 0.3290 };
static const vf_point chromaticities[][3] = {
    [VF_PRIMARIES_BT2020] = { { 0.708, 0.292 }, { 0.170, 0.797 }, { 0.131, 0.046 } },
    [VF_PRIMARIES_P3] = { { 0.680, 0.320 }, { 0.265, 0.690 }, { 0.150, 0.060 } },
    [VF_PRIMARIES_BT709] = { { 0.640, 0.330 }, { 0.300, 0.600 }, { 0.150, 0.060 } },
};

/* A corner's barycentric weight in a point. */
static double weight_in(vf_point p, const vf_point corners[3], int corner)
{
    const vf_point a = corners[corner], b = corners[(corner + 1) % 3],
                   c = corners[(corner + 2) % 3];
    return ((b.x - p.x) * (c.y - p.y) - (b.y - p.y) * (c.x - p.x)) /
           ((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x));
}

/* How much of a BT.709 primary there is in one of the given primaries. */
static double share_of(int colour, vf_primaries primaries, int primary)
{
    const vf_point *from = chromaticities[primaries], *to = chromaticities[VF_PRIMARIES_BT709];
    return weight_in(white, from, primary) * weight_in(from[primary], to, colour) /
           weight_in(white, to, colour);
}

static double candelas(vf_transfer transfer, double signal)
{
    const double e = oracle_limit(signal, 0, 1), p = pow(e, 1 / 78.84375);
    if (transfer == VF_TRANSFER_PQ)
        return 10000 *
               pow(fmax(p - 0.8359375, 0) / (18.8515625 - 18.6875 * p), 1 / 0.1593017578125);
    return 1000 *
           pow(e > 0.5 ? (exp((e - 0.55991073) / 0.17883277) + 0.28466892) / 12 : e * e / 3, 1.2);
}

static double sdr_signal(double light)
{
    const double x = pow(fmax(light, 0) / 203, 1 / 2.4);
    return 3 * x > 2 ? 1 - exp(2 - 3 * x) / 3 : x;
}

double oracle_sdr_grey(vf_transfer transfer, double signal)
{
    return sdr_signal(candelas(transfer, signal));
}

double oracle_sdr_colour(vf_transfer transfer, vf_primaries primaries, const double signals[3],
                         int colour, double error)
{
    double light = 0;
    for (int primary = 0; primary < 3; primary++) {
        const double share = share_of(colour, primaries, primary);
        light += share * candelas(transfer, signals[primary] + (share < 0 ? -error : error));
    }
    return sdr_signal(light);
}
