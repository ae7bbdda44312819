#include "test/oracle/field.h"

#include <math.h>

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

typedef struct {
    double value, across, down;
} neighbourhood;

static neighbourhood around(oracle_image image, double x, double y)
{
    const double value = oracle_bilinear(image, x, y, oracle_repeat);
    return (neighbourhood){ value, oracle_bilinear(image, x + 1, y, oracle_repeat) - value,
                            oracle_bilinear(image, x, y + 1, oracle_repeat) - value };
}

static bool is_lit(oracle_image first, oracle_image second, int x, int y)
{
    return around(first, x, y).value > 24 || around(second, x, y).value > 24;
}

oracle_match_sums oracle_match(oracle_flow flow, oracle_image first, oracle_image second, int y)
{
    oracle_match_sums sums = { 0 };
    for (int x = 0; x < first.size.width; x++) {
        const neighbourhood a = around(first, x, y);
        const neighbourhood b = around(second, x + AT(flow.u, x, y), y + AT(flow.v, x, y));
        static const int near[5][2] = { { 0, 0 }, { -1, 0 }, { 2, 0 }, { 0, -1 }, { 0, 2 } };
        double k = 1;
        for (int i = 0; i < 5; i++)
            k = is_lit(first, second, x + near[i][0], y + near[i][1]) ? k : 0.03;
        sums.brightness += fabs(a.value - b.value);
        sums.detail += k * (fabs(a.across - b.across) + fabs(a.down - b.down));
        sums.first += k * (fabs(a.across) + fabs(a.down));
        sums.second += k * (fabs(b.across) + fabs(b.down));
        sums.lit += is_lit(first, second, x, y);
        sums.shared += AT(first, x, y) > 24 && AT(second, x, y) > 24;
        sums.stark += (float)fabs(AT(first, x, y) - AT(second, x, y)) > 90;
    }
    return sums;
}
