/* The stages that write every pixel. */
#include "test/oracle/dis.h"
#include "test/oracle/dis_maths.h"

oracle_image oracle_dis_reduce(oracle_image in, bool halve)
{
    static const double soft[] = { 0.25, 0.5, 0.25, 0 }, half[] = { 0.125, 0.375, 0.375, 0.125 };
    const double *filter = halve ? half : soft;
    const int step = halve ? 2 : 1;
    const vf_size taps = { 4, 4 }, size = { in.size.width / step, in.size.height / step };
    const oracle_image out = oracle_new_image(size);
    EACH_PIXEL (size, x, y)
        EACH_PIXEL (taps, i, j)
            AT(out, x, y) += filter[i] * filter[j] * pixel(in, step * x - 1 + i, step * y - 1 + j);
    return out;
}

/* The share of a cell's patch in a pixel, along one axis. */
static double tent(int cell, int position)
{
    static const double shares[] = { 1, 3, 5, 7, 7, 5, 3, 1 };
    const int offset = position - (4 * cell - 2);
    return offset >= 0 && offset < 8 ? shares[offset] : 0;
}

oracle_flow oracle_dis_densify(oracle_pair pair, oracle_flow grid, oracle_image resting)
{
    const oracle_flow out = oracle_new_flow(pair.first.size);
    EACH_PIXEL (pair.first.size, x, y) {
        vector sum = { 0, 0 };
        double total = 0;
        for (int j = y / 4 - 1; j <= y / 4 + 1; j++)
            for (int i = x / 4 - 1; i <= x / 4 + 1; i++) {
                const vector w = vector_at(grid, i, j);
                const double error = moved_pixel(pair.second, x, y, w) - AT(pair.first, x, y);
                const double weight = tent(i, x) * tent(j, y) * (1 + 300 * pixel(resting, i, j)) /
                                      pow(1 + fabs(error), 2);
                sum = add(sum, weight, w);
                total += weight;
            }
        set_vector(out, x, y, scaled(1 / total, sum));
    }
    return out;
}

typedef struct {
    oracle_flow w;
    oracle_image first, difference, mean; /* I, K - I and (K + I) / 2 */
    double noise, smoothness;
} refining;

static matrix hessian(oracle_image image, int x, int y)
{
    const double twice = 2 * AT(image, x, y);
    return (matrix){ pixel(image, x - 1, y) - twice + pixel(image, x + 1, y),
                     (gradient(image, x, y + 1).u - gradient(image, x, y - 1).u) / 2,
                     pixel(image, x, y - 1) - twice + pixel(image, x, y + 1) };
}

/* From a pixel to its neighbour on the right, or below. */
static double link_from(const refining *r, int x, int y, int dx, int dy)
{
    if (depth_at(r->first.size, x, y) < 0 || depth_at(r->first.size, x + dx, y + dy) < 0)
        return 0;
    const vector w = vector_at(r->w, x, y);
    const vector across = add(vector_at(r->w, x + 1, y), -1, w);
    const vector down = add(vector_at(r->w, x, y + 1), -1, w);
    const double edge = fabs(AT(r->first, x + dx, y + dy) - AT(r->first, x, y));
    return r->smoothness / (sqrt(dot(across, across) + dot(down, down) + 0.0001) * (1 + edge / 10));
}

/* Of one pixel's equation, given its neighbours in f. */
static vector solution(const refining *r, oracle_flow f, int x, int y)
{
    const vector w = vector_at(r->w, x, y), z = gradient(r->difference, x, y);
    const matrix h = hessian(r->mean, x, y);
    const double m = 1 + (h.uu * h.uu + 2 * h.uv * h.uv + h.vv * h.vv) / 2;
    const bool inside = depth_at(r->first.size, x + w.u, y + w.v) >= 0;
    const double k = inside ? 1 / sqrt(m * (dot(z, z) + 0.04 * m)) : 0;
    const double hold = 0.001 + (20 + 2 * sqrt(r->noise)) * fmax(1 - 1000 * dot(w, w), 0);
    const matrix a = add_outer(add_outer((matrix){ hold, 0, hold }, k, (vector){ h.uu, h.uv }), k,
                               (vector){ h.uv, h.vv });

    vector right = add(times(a, w), -k, times(h, z));
    double links = 0;
    for (int dx = 0, dy = 1; dx <= 1; dx++, dy--) {
        const double ahead = link_from(r, x, y, dx, dy);
        const double behind = link_from(r, x - dx, y - dy, dx, dy);
        right = add(right, ahead, vector_at(f, x + dx, y + dy));
        right = add(right, behind, vector_at(f, x - dx, y - dy));
        links += ahead + behind;
    }
    return solve(a, links, right);
}

oracle_flow oracle_dis_refine(oracle_pair pair, oracle_flow in, double noise, double smoothness,
                              int sweeps)
{
    const vf_size size = pair.first.size;
    const refining r = { in,    pair.first, oracle_new_image(size), oracle_new_image(size),
                         noise, smoothness };
    const oracle_flow f = oracle_new_flow(size);
    EACH_PIXEL (size, x, y) {
        const double warped = moved_pixel(pair.second, x, y, vector_at(in, x, y));
        AT(r.difference, x, y) = warped - AT(pair.first, x, y);
        AT(r.mean, x, y) = (warped + AT(pair.first, x, y)) / 2;
        set_vector(f, x, y, vector_at(in, x, y));
    }
    for (int half = 0; half < 2 * sweeps; half++)
        EACH_PIXEL (size, x, y)
            if ((x + y) % 2 == half % 2) {
                const vector old = vector_at(f, x, y);
                set_vector(f, x, y, add(old, 1.7, add(solution(&r, f, x, y), -1, old)));
            }
    return f;
}
