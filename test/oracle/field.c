#include "test/oracle/field.h"

#include <math.h>
#include <stdlib.h>

oracle_flow oracle_enlarge(oracle_flow in, vf_size size, double wider, double taller)
{
    const oracle_flow out = oracle_new_flow(size);
    EACH_PIXEL (size, x, y) {
        const double from_x = (x + 0.5) / wider - 0.5, from_y = (y + 0.5) / taller - 0.5;
        AT(out.u, x, y) = wider * oracle_bilinear(in.u, from_x, from_y, oracle_repeat);
        AT(out.v, x, y) = taller * oracle_bilinear(in.v, from_x, from_y, oracle_repeat);
    }
    return out;
}

static int wheel_entry(int entry, int channel)
{
    enum { CORNERS = 6 };
    /* Red, yellow, green, cyan, blue and magenta, and how many entries lead on from each. */
    static const int corners[CORNERS][3] = { { 1, 0, 0 }, { 1, 1, 0 }, { 0, 1, 0 },
                                             { 0, 1, 1 }, { 0, 0, 1 }, { 1, 0, 1 } };
    static const int entries[CORNERS] = { 15, 6, 4, 11, 13, 6 };

    int corner = 0;
    for (; entry >= entries[corner]; corner = (corner + 1) % CORNERS)
        entry -= entries[corner];
    const int from = corners[corner][channel], to = corners[(corner + 1) % CORNERS][channel];
    return 255 * from + (to - from) * (255 * entry / entries[corner]);
}

double oracle_colour(double u, double v, double scale, int channel)
{
    const double position = 27 * (1 + atan2(-v, -u) / M_PI), radius = hypot(u, v) / scale;
    const int entry = (int)position;
    const double hue = (entry + 1 - position) * wheel_entry(entry, channel) +
                       (position - entry) * wheel_entry(entry + 1, channel);
    return radius <= 1 ? 255 - radius * (255 - hue) : (0.15 + 0.6 * 3 / (2 + radius)) * hue;
}

static double squared_length(double u, double v)
{
    return u * u + v * v;
}

/* How far a position lies outside the pixels of one axis. */
static double outside(double position, int count)
{
    return fmax(-0.5 - position, position - (count - 0.5));
}

oracle_image oracle_occlusion(oracle_flow forward, oracle_flow backward)
{
    const vf_size size = forward.u.size;
    const oracle_image out = oracle_new_image(size);
    EACH_PIXEL (size, x, y) {
        const double fu = AT(forward.u, x, y), fv = AT(forward.v, x, y);
        const double bu = oracle_bilinear(backward.u, x + fu, y + fv, oracle_repeat);
        const double bv = oracle_bilinear(backward.v, x + fu, y + fv, oracle_repeat);
        const double allowed = 0.01 * (squared_length(fu, fv) + squared_length(bu, bv)) + 0.5;
        AT(out, x, y) = fmax(squared_length(fu + bu, fv + bv) - allowed,
                             fmax(outside(x + fu, size.width), outside(y + fv, size.height)));
    }
    return out;
}

oracle_image oracle_round_trip(oracle_flow forward, oracle_flow backward)
{
    const oracle_image out = oracle_new_image(forward.u.size);
    EACH_PIXEL (out.size, x, y) {
        const double fu = AT(forward.u, x, y), fv = AT(forward.v, x, y);
        const double bu = oracle_bilinear(backward.u, x + fu, y + fv, oracle_repeat);
        const double bv = oracle_bilinear(backward.v, x + fu, y + fv, oracle_repeat);
        AT(out, x, y) = 255 / (1 + 1.8 * pow(hypot(fu + bu, fv + bv), 1.5));
    }
    return out;
}

oracle_flow_sums oracle_measure(oracle_flow flow, const uint8_t *mask, int y)
{
    const int width = flow.u.size.width;
    oracle_flow_sums sums = { 0 };
    for (int x = 0; x < width; x++) {
        if (mask && !mask[y * width + x])
            continue;
        const double u = AT(flow.u, x, y), v = AT(flow.v, x, y);
        sums.u += u;
        sums.v += v;
        sums.length += hypot(u, v);
        sums.longest = fmax(sums.longest, hypot(u, v));
    }
    return sums;
}

double oracle_excess(oracle_flow flow, const uint8_t *mask, int y, double least)
{
    const int width = flow.u.size.width;
    double sum = 0;
    for (int x = 0; x < width; x++)
        if (!mask || mask[y * width + x])
            sum += fmax(hypot(AT(flow.u, x, y), AT(flow.v, x, y)) - least, 0);
    return sum;
}

static int descending(const void *a, const void *b)
{
    return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

double oracle_quantile(oracle_flow flow, const uint8_t *mask, vf_rect bounds, int percent)
{
    double lengths[64 * 64];
    const int columns = (int)fmin(bounds.width, 64), rows = (int)fmin(bounds.height, 64);
    size_t count = 0;
    for (int j = 0; j < rows; j++)
        for (int i = 0; i < columns; i++) {
            const int x = bounds.x + (int)((i + 0.5) * bounds.width / columns);
            const int y = bounds.y + (int)((j + 0.5) * bounds.height / rows);
            if (!mask || mask[y * flow.u.size.width + x])
                lengths[count++] = hypot(AT(flow.u, x, y), AT(flow.v, x, y));
        }
    qsort(lengths, count, sizeof *lengths, descending);
    return count ? lengths[count * (size_t)percent / 100] : 0;
}
