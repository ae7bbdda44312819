#include "test/oracle/tvl1.h"

#include <math.h>

static const double tau = 0.25, lambda = 0.15, theta = 0.3, epsilon = 0.01, scale = 0.8;

oracle_image oracle_tvl1_rescale(oracle_image in, vf_size size, double step_x, double step_y,
                                 double gain)
{
    const oracle_image out = oracle_new_image(size);
    EACH_PIXEL (size, x, y)
        AT(out, x, y) = gain * oracle_bilinear(in, x * step_x, y * step_y, oracle_repeat);
    return out;
}

static double clamped(oracle_image image, int x, int y)
{
    return oracle_pixel(image, x, y, oracle_repeat);
}

oracle_flow oracle_tvl1_gradient(oracle_image image)
{
    const oracle_flow gradient = oracle_new_flow(image.size);
    EACH_PIXEL (image.size, x, y) {
        AT(gradient.u, x, y) = (clamped(image, x + 1, y) - clamped(image, x - 1, y)) / 2;
        AT(gradient.v, x, y) = (clamped(image, x, y + 1) - clamped(image, x, y - 1)) / 2;
    }
    return gradient;
}

static double cubic_kernel(double offset)
{
    const double t = fabs(offset);
    if (t <= 1)
        return 1.5 * t * t * t - 2.5 * t * t + 1;
    return t < 2 ? -0.5 * t * t * t + 2.5 * t * t - 4 * t + 2 : 0;
}

typedef struct {
    oracle_flow w, dual_u, dual_v;
    oracle_flow g;
    oracle_image c;
} level;

static void linearise(const level *l, oracle_image first, oracle_image second, oracle_flow gradient)
{
    EACH_PIXEL (first.size, x, y) {
        const double u = AT(l->w.u, x, y), v = AT(l->w.v, x, y);
        const int left = (int)floor(x + u) - 1, top = (int)floor(y + v) - 1;
        double warped = 0, gx = 0, gy = 0;
        for (int j = top; j < top + 4; j++)
            for (int i = left; i < left + 4; i++) {
                const double weight = cubic_kernel(x + u - i) * cubic_kernel(y + v - j);
                const int column = oracle_repeat(i, second.size.width);
                const int row = oracle_repeat(j, second.size.height);
                warped += weight * AT(second, column, row);
                gx += weight * AT(gradient.u, column, row);
                gy += weight * AT(gradient.v, column, row);
            }
        AT(l->g.u, x, y) = gx;
        AT(l->g.v, x, y) = gy;
        AT(l->c, x, y) = warped - gx * u - gy * v - AT(first, x, y);
    }
}

/* The step towards constant brightness, as a multiple of the gradient. */
static double threshold(double rho, double squared_gradient)
{
    if (rho < -lambda * theta * squared_gradient)
        return lambda * theta;
    if (rho > lambda * theta * squared_gradient)
        return -lambda * theta;
    return squared_gradient <= 0x1p-23 ? 0 : -rho / squared_gradient;
}

static double divergence(oracle_flow p, int x, int y)
{
    return AT(p.u, x, y) - (x ? AT(p.u, x - 1, y) : 0) + AT(p.v, x, y) -
           (y ? AT(p.v, x, y - 1) : 0);
}

/* Returns the sum of the changes' squared lengths. */
static double update_flow(const level *l)
{
    double sum = 0;
    EACH_PIXEL (l->c.size, x, y) {
        const double gx = AT(l->g.u, x, y), gy = AT(l->g.v, x, y);
        const double rho = AT(l->c, x, y) + gx * AT(l->w.u, x, y) + gy * AT(l->w.v, x, y);
        const double step = threshold(rho, gx * gx + gy * gy);
        const double du = step * gx + theta * divergence(l->dual_u, x, y);
        const double dv = step * gy + theta * divergence(l->dual_v, x, y);
        AT(l->w.u, x, y) += du;
        AT(l->w.v, x, y) += dv;
        sum += du * du + dv * dv;
    }
    return sum;
}

static void update_dual(oracle_flow p, oracle_image u)
{
    EACH_PIXEL (u.size, x, y) {
        const double ux = x + 1 < u.size.width ? AT(u, x + 1, y) - AT(u, x, y) : 0;
        const double uy = y + 1 < u.size.height ? AT(u, x, y + 1) - AT(u, x, y) : 0;
        const double divisor = 1 + tau / theta * sqrt(ux * ux + uy * uy);
        AT(p.u, x, y) = (AT(p.u, x, y) + tau / theta * ux) / divisor;
        AT(p.v, x, y) = (AT(p.v, x, y) + tau / theta * uy) / divisor;
    }
}

/* Returns how many iterations it made. */
static int iterate(const level *l, int iterations)
{
    const double enough = epsilon * epsilon * (double)vf_area(l->c.size);
    double error = 0;
    for (int n = 0; n < iterations; n++) {
        const double change = update_flow(l);
        update_dual(l->dual_u, l->w.u);
        update_dual(l->dual_v, l->w.v);
        if (n % 2 == 1 && error < enough) {
            error = change;
            if (error <= enough)
                return n + 1;
        } else {
            error -= enough;
        }
    }
    return iterations;
}

int oracle_tvl1_solve(oracle_image first, oracle_image second, int warps, int iterations,
                      oracle_flow flow)
{
    const vf_size size = first.size;
    const oracle_flow gradient = oracle_tvl1_gradient(second);
    const level l = { flow, oracle_new_flow(size), oracle_new_flow(size), oracle_new_flow(size),
                      oracle_new_image(size) };
    int made = 0;
    for (int warp = 0; warp < warps; warp++) {
        linearise(&l, first, second, gradient);
        made += iterate(&l, iterations);
    }
    return made;
}

static vf_size smaller(vf_size size)
{
    return (vf_size){ (int)round(scale * size.width), (int)round(scale * size.height) };
}

static int count_levels(vf_size size, int most)
{
    int count = 1;
    for (size = smaller(size); count < most && size.width >= 16 && size.height >= 16; count++)
        size = smaller(size);
    return count;
}

static oracle_image shrunk(oracle_image image, int times)
{
    while (times--)
        image = oracle_tvl1_rescale(image, smaller(image.size), 1 / scale, 1 / scale, 1);
    return image;
}

static oracle_image enlarged(oracle_image coarse, vf_size fine)
{
    return oracle_tvl1_rescale(coarse, fine, (double)coarse.size.width / fine.width,
                               (double)coarse.size.height / fine.height, 1 / scale);
}

oracle_flow oracle_tvl1(oracle_image first, oracle_image second, const vf_flow_settings *settings)
{
    oracle_flow flow = oracle_new_flow((vf_size){ 1, 1 });
    for (int times = count_levels(first.size, settings->levels) - 1; times >= 0; times--) {
        const oracle_image from = shrunk(first, times), to = shrunk(second, times);
        flow = (oracle_flow){ enlarged(flow.u, from.size), enlarged(flow.v, from.size) };
        oracle_tvl1_solve(from, to, settings->warps, settings->iterations, flow);
    }
    return flow;
}
