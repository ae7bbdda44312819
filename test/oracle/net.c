#include "test/oracle/net.h"

#include <math.h>

static double cubic(double x)
{
    const double a = -0.5;
    x = fabs(x);
    if (x < 1)
        return (a + 2) * x * x * x - (a + 3) * x * x + 1;
    return x < 2 ? a * (x * x * x - 5 * x * x + 8 * x - 4) : 0;
}

/* Resizes the rows, and makes them the columns. */
static oracle_image resize_and_transpose(oracle_image in, int length, int padded)
{
    const oracle_image out = oracle_new_image((vf_size){ in.size.height, padded });
    const double ratio = (double)in.size.width / length;
    EACH_PIXEL (out.size, row, i) {
        const double centre = (fmin(i, length - 1) + 0.5) * ratio;
        double total = 0;
        for (int x = 0; x < in.size.width; x++) {
            const double weight = cubic((x + 0.5 - centre) / fmax(ratio, 1));
            AT(out, row, i) += weight * AT(in, x, row);
            total += weight;
        }
        AT(out, row, i) /= total;
    }
    return out;
}

oracle_image oracle_net_resize(oracle_image in, vf_size size, vf_size padded)
{
    return resize_and_transpose(resize_and_transpose(in, size.width, padded.width), size.height,
                                padded.height);
}

void oracle_net_colours(const oracle_image planes[3])
{
    EACH_PIXEL (planes->size, x, y) {
        double rgb[3];
        for (int i = 0; i < 3; i++)
            rgb[i] = oracle_limit(AT(planes[i], x, y) / 255, 0, 1);
        const double luma = 0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2];
        AT(planes[0], x, y) = luma;
        AT(planes[1], x, y) = 0.564 * (rgb[2] - luma);
        AT(planes[2], x, y) = 0.713 * (rgb[0] - luma);
    }
}

static double mean_magnitude(oracle_image in, int x, int y)
{
    double sum = 0;
    EACH_PIXEL (((vf_size){ 9, 9 }), i, j)
        sum += fabs(oracle_pixel(in, x + i - 4, y + j - 4, oracle_repeat));
    return sum / 81;
}

oracle_tensor oracle_net_input(const oracle_image planes[3], oracle_image *smoothed)
{
    const vf_size size = planes->size;
    const oracle_image detail = oracle_new_image(size), pixels = oracle_new_image(size);
    const oracle_tensor out = oracle_new_tensor((vf_size){ size.width / 2, size.height / 2 }, 16);
    EACH_PIXEL (size, x, y)
        AT(detail, x, y) = AT(planes[0], x, y) - mean_magnitude(planes[0], x, y);
    EACH_PIXEL (size, x, y) {
        const double contrast = mean_magnitude(detail, x, y) + 2.0 / 255;
        double *cell = CELL(out, x / 2, y / 2);
        const int place = y % 2 * 2 + x % 2;
        cell[place] = AT(pixels, x, y) = oracle_limit(AT(detail, x, y) / contrast, -4, 4);
        cell[4 + place] = 4 * AT(planes[0], x, y) - 2;
        cell[8] += 10 * AT(planes[1], x, y) / 4;
        cell[9] += 10 * AT(planes[2], x, y) / 4;
        cell[10] += contrast / 4;
    }
    EACH_PIXEL (out.size, x, y)
        CELL(out, x, y)[10] = log(CELL(out, x, y)[10]) + 3.5;

    static const double binomial[] = { 0.25, 0.5, 0.25 };
    *smoothed = oracle_new_image(size);
    EACH_PIXEL (size, x, y)
        EACH_PIXEL (((vf_size){ 3, 3 }), i, j)
            AT(*smoothed, x, y) += binomial[i] * binomial[j] *
                                   oracle_pixel(pixels, x + i - 1, y + j - 1, oracle_repeat);
    return out;
}

static bool is_inside(vf_size size, int x, int y)
{
    return x >= 0 && y >= 0 && x < size.width && y < size.height;
}

double oracle_net_dot(oracle_tensor first, int x, int y, oracle_tensor second, int to_x, int to_y)
{
    double sum = 0;
    for (int c = 0; is_inside(second.size, to_x, to_y) && c < first.channels; c++)
        sum += CELL(first, x, y)[c] * CELL(second, to_x, to_y)[c];
    return sum;
}

oracle_image oracle_net_highest(oracle_tensor first, oracle_tensor second, double penalty)
{
    const oracle_image out = oracle_new_image(first.size);
    EACH_PIXEL (first.size, x, y) {
        AT(out, x, y) = -INFINITY;
        EACH_PIXEL (second.size, i, j)
            AT(out, x, y) = fmax(AT(out, x, y), oracle_net_dot(first, x, y, second, i, j) -
                                                    penalty * log(1 + hypot(i - x, j - y) / 4));
    }
    return out;
}

oracle_tensor oracle_net_candidates(oracle_flow flow, const oracle_flow *matched,
                                    const int (*rings)[2], int ring_count)
{
    const oracle_tensor out =
        oracle_new_tensor(flow.u.size, 2 * (2 + (matched != NULL) + 8 * ring_count));
    EACH_PIXEL (out.size, x, y)
        for (int axis = 0; axis < 2; axis++) {
            const oracle_image part = axis ? flow.v : flow.u;
            double *next = CELL(out, x, y) + axis;
            if (matched)
                *(next += 2) = AT(axis ? matched->v : matched->u, x, y);
            for (int i = 0; i < 9 * ring_count; i++) {
                const int a = rings[i / 9][0], b = rings[i / 9][1];
                const int across = i % 3 - 1, down = i % 9 / 3 - 1;
                if (across || down)
                    *(next += 2) =
                        2 * oracle_pixel(part, x + a * across, y + a * down, oracle_repeat) -
                        oracle_pixel(part, x + b * across, y + b * down, oracle_repeat);
            }
            next[2] = AT(part, x, y);
        }
    return out;
}

static const double *own_vector(oracle_tensor candidates, int x, int y)
{
    return CELL(candidates, x, y) + candidates.channels - 2;
}

oracle_tensor oracle_net_differences(oracle_tensor candidates, int channels)
{
    const oracle_tensor out = oracle_new_tensor(candidates.size, channels);
    EACH_PIXEL (out.size, x, y)
        for (int c = 0; c < candidates.channels; c++)
            CELL(out, x, y)
    [c] = asinh(2 * (CELL(candidates, x, y)[c] - own_vector(candidates, x, y)[c % 2])) / 2;
    return out;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): i and j are names to declare. */
#define EACH_CORNER(x, y, i, j)                                                                    \
    for (int j = (int)floor(y); j <= (int)floor(y) + 1; j++)                                       \
        for (int i = (int)floor(x); i <= (int)floor(x) + 1; i++)
/* NOLINTEND(bugprone-macro-parentheses) */

static double tent(double x, double y)
{
    return (1 - fabs(x)) * (1 - fabs(y));
}

static double sample(oracle_image image, double x, double y)
{
    double sum = 0;
    EACH_CORNER (x, y, i, j) {
        sum += is_inside(image.size, i, j) ? tent(x - i, y - j) * AT(image, i, j) : 0;
    }
    return sum;
}

static double correlation(oracle_tensor first, int x, int y, oracle_tensor second, double to_x,
                          double to_y)
{
    double sum = 0;
    EACH_CORNER (to_x, to_y, i, j) {
        sum += tent(to_x - i, to_y - j) * oracle_net_dot(first, x, y, second, i, j);
    }
    return 3 * sum;
}

oracle_tensor oracle_net_correlate(oracle_tensor first, const oracle_tensor *second,
                                   const int *radii, int octaves, oracle_tensor candidates,
                                   int tested)
{
    int channels = tested;
    for (int k = 0; k < octaves; k++)
        channels += (2 * radii[k] + 1) * (2 * radii[k] + 1);
    const oracle_tensor out = oracle_new_tensor(first.size, channels);
    EACH_PIXEL (out.size, x, y) {
        double *next = CELL(out, x, y);
        const double *own = own_vector(candidates, x, y), *w = CELL(candidates, x, y);
        for (int k = 0; k < octaves; k++) {
            const double centre_x = (x + own[0] + 0.5) / (1 << k) - 0.5;
            const double centre_y = (y + own[1] + 0.5) / (1 << k) - 0.5;
            for (int j = -radii[k]; j <= radii[k]; j++)
                for (int i = -radii[k]; i <= radii[k]; i++)
                    *next++ = correlation(first, x, y, second[k], centre_x + i, centre_y + j);
            for (int i = 0; k == 0 && i < tested; i++)
                *next++ = correlation(first, x, y, second[0], x + w[2 * i], y + w[2 * i + 1]);
        }
    }
    return out;
}

oracle_tensor oracle_net_match_cues(oracle_flow flow, oracle_flow matched, oracle_image best,
                                    oracle_image best_reverse)
{
    const bool is_finer = flow.u.size.width != best.size.width;
    const oracle_tensor out = oracle_new_tensor(flow.u.size, is_finer ? 1 : 3);
    EACH_PIXEL (out.size, x, y) {
        double *cues = CELL(out, x, y);
        const double to_x = x + AT(flow.u, x, y), to_y = y + AT(flow.v, x, y);
        if (is_finer) {
            cues[0] = 3 * sample(best_reverse, (to_x + 0.5) / 2 - 0.5, (to_y + 0.5) / 2 - 0.5);
            continue;
        }
        cues[0] = 3 * AT(best, x, y);
        cues[1] = 3 * sample(best_reverse, to_x, to_y);
        cues[2] = 3 * sample(best_reverse, x + AT(matched.u, x, y), y + AT(matched.v, x, y));
    }
    return out;
}

/* The cues of a cell, with its residual for the vector (u, v) in pixels. */
static void lucas_kanade(oracle_image first, oracle_image second, int cell_x, int cell_y, double u,
                         double v, double *structure, double *step)
{
    double xx = 0.01, xy = 0, yy = 0.01, xr = 0, yr = 0, rr = 1e-4;
    EACH_PIXEL (((vf_size){ 4, 4 }), i, j) {
        const int x = 4 * cell_x + i, y = 4 * cell_y + j;
        const double dx = (oracle_pixel(first, x + 1, y, oracle_repeat) -
                           oracle_pixel(first, x - 1, y, oracle_repeat)) /
                          2;
        const double dy = (oracle_pixel(first, x, y + 1, oracle_repeat) -
                           oracle_pixel(first, x, y - 1, oracle_repeat)) /
                          2;
        const double r = AT(first, x, y) - sample(second, x + u, y + v);
        xx += dx * dx / 16, xy += dx * dy / 16, yy += dy * dy / 16;
        xr += dx * r / 16, yr += dy * r / 16, rr += r * r / 16;
    }
    structure[0] = log(xx) / 2 + 1.5;
    structure[1] = log(yy) / 2 + 1.5;
    structure[2] = 2 * xy / (xx + yy);
    step[0] = asinh(3 * (yy * xr - xy * yr) / (xx * yy - xy * xy));
    step[1] = asinh(3 * (xx * yr - xy * xr) / (xx * yy - xy * xy));
    step[2] = log(rr) / 3 + 1;
}

oracle_tensor oracle_net_alignment_cues(oracle_image first, oracle_image second, oracle_flow flow)
{
    const oracle_tensor out = oracle_new_tensor(flow.u.size, 9);
    EACH_PIXEL (out.size, x, y) {
        double *cues = CELL(out, x, y);
        lucas_kanade(first, second, x, y, 4 * AT(flow.u, x, y), 4 * AT(flow.v, x, y), cues,
                     cues + 3);
        lucas_kanade(first, second, x, y, 0, 0, cues, cues + 6);
    }
    return out;
}

/* The softmax's share for logit k, of so many that are `step` apart. */
static double share(const double *logits, int count, int step, int k)
{
    double inverse = 0;
    for (int i = 0; i < count; i++)
        inverse += exp(logits[i * step] - logits[k * step]);
    return 1 / inverse;
}

oracle_flow oracle_net_choose(oracle_tensor head, oracle_tensor candidates)
{
    const oracle_flow out = oracle_new_flow(head.size);
    const int count = candidates.channels / 2;
    EACH_PIXEL (head.size, x, y) {
        const double *logits = CELL(head, x, y), *steps = logits + count;
        for (int k = 0; k < count; k++) {
            const double p = share(logits, count, 1, k);
            for (int axis = 0; axis < 2; axis++) {
                const double step = steps[axis] + sinh(oracle_limit(steps[2 + axis], -6, 6) / 2);
                AT(axis ? out.v : out.u, x, y) +=
                    p * (CELL(candidates, x, y)[2 * k + axis] + (k ? step / 4 : 0));
            }
        }
    }
    return out;
}

oracle_flow oracle_net_upsample(oracle_tensor head, oracle_flow flow, vf_size size,
                                oracle_image *confidence)
{
    const oracle_flow out = oracle_new_flow(size);
    *confidence = oracle_new_image(size);
    EACH_PIXEL (size, x, y) {
        const double *logits = CELL(head, x / 4, y / 4) + y % 4 * 4 + x % 4;
        for (int k = 0; k < 9; k++) {
            const double p = 4 * share(logits, 9, 16, k);
            const int from_x = x / 4 + k % 3 - 1, from_y = y / 4 + k / 3 - 1;
            AT(out.u, x, y) += p * oracle_pixel(flow.u, from_x, from_y, oracle_repeat);
            AT(out.v, x, y) += p * oracle_pixel(flow.v, from_x, from_y, oracle_repeat);
        }
        AT(*confidence, x, y) = 1 / (1 + exp(-logits[9 * 16]));
    }
    return out;
}

/* Of the values in a square from (left, top), with the edge repeated. */
static double mean_over(oracle_image image, int left, int top, int side, double *variance)
{
    const vf_size square = { side, side };
    double mean = 0;
    *variance = 0;
    EACH_PIXEL (square, i, j)
        mean += oracle_pixel(image, left + i, top + j, oracle_repeat) / (side * side);
    EACH_PIXEL (square, i, j)
        *variance +=
            pow(oracle_pixel(image, left + i, top + j, oracle_repeat) - mean, 2) / (side * side);
    return mean;
}

static oracle_image difference(oracle_image a, oracle_image b)
{
    const oracle_image out = oracle_new_image(a.size);
    EACH_PIXEL (a.size, x, y)
        AT(out, x, y) = AT(a, x, y) - AT(b, x, y);
    return out;
}

oracle_image oracle_net_needed(oracle_image first, oracle_image second)
{
    const vf_size size = { (first.size.width + 3) / 4, (first.size.height + 3) / 4 };
    const oracle_image a = oracle_new_image(size), b = oracle_new_image(size);
    const oracle_image noise = oracle_new_image(size), out = oracle_new_image(size);
    const oracle_image differences = difference(first, second);
    double unused;
    EACH_PIXEL (size, x, y) {
        AT(a, x, y) = mean_over(first, 4 * x, 4 * y, 4, &unused);
        AT(b, x, y) = mean_over(second, 4 * x, 4 * y, 4, &unused);
        mean_over(differences, 4 * x, 4 * y, 4, &AT(noise, x, y));
    }
    const oracle_image changes = difference(a, b);
    EACH_PIXEL (size, x, y) {
        double in_row = 0, in_column = 0, change;
        EACH_PIXEL (size, i, j) {
            const double off =
                fmax(fabs(AT(a, i, j) - AT(a, x, y)), fabs(AT(b, i, j) - AT(a, x, y)));
            in_row = fmax(in_row, j == y ? off : 0);
            in_column = fmax(in_column, i == x ? off : 0);
        }
        mean_over(changes, x - 4, y - 4, 9, &change);
        const double bar = fmin(24 - AT(a, x, y), 2 - fmin(in_row, in_column));
        const double unchanged = 0.25 + mean_over(noise, x - 4, y - 4, 9, &unused) / 8 - change;
        AT(out, x, y) = fabs(bar) < 1e-3 || fabs(unchanged) < 1e-3 ? NAN
                        : bar > 0                                  ? 2
                        : unchanged > 0                            ? 0.8
                                                                   : 0;
    }
    return out;
}
