#include <math.h>

#include "test/oracle/detect.h"

enum { MOST_FEATURES = VF_MAX_BLOCK_CELLS * VF_MAX_BLOCK_CELLS * VF_MAX_BINS };

oracle_stack oracle_new_stack(vf_size size, int count)
{
    return (oracle_stack){ oracle_new_image((vf_size){ size.width, size.height * count }), count };
}

static double rise(double from, double to, bool gamma)
{
    return gamma ? sqrt(to) - sqrt(from) : to - from;
}

static double squared(vf_point vector)
{
    return vector.x * vector.x + vector.y * vector.y;
}

static vf_point gradient_at(const oracle_image *picture, const vf_hog *hog, int x, int y)
{
    vf_point longest = { 0, 0 };
    for (int c = 0; c < (hog->colour ? 3 : 1); c++) {
        const oracle_image plane = picture[c];
        const vf_point gradient = { rise(AT(plane, x - 1, y), AT(plane, x + 1, y), hog->gamma),
                                    rise(AT(plane, x, y - 1), AT(plane, x, y + 1), hog->gamma) };
        if (squared(gradient) >= squared(longest))
            longest = gradient;
    }
    return longest;
}

/* Each pixel gives `first` to its bin, and `second` to the next. */
typedef struct {
    oracle_image bin, first, second;
} votes;

static votes votes_of(const oracle_image *picture, const vf_hog *hog)
{
    const vf_size area = { picture->size.width - 2, picture->size.height - 2 };
    const votes all = { oracle_new_image(area), oracle_new_image(area), oracle_new_image(area) };
    const double span = acos(-1) * (hog->is_signed ? 2 : 1);
    EACH_PIXEL (area, x, y) {
        const vf_point gradient = gradient_at(picture, hog, x + 1, y + 1);
        const double t = hog->bins * atan2(gradient.y, gradient.x) / span - 0.5;
        const double length = sqrt(squared(gradient));
        AT(all.bin, x, y) = ((int)floor(t) + 2 * hog->bins) % hog->bins;
        AT(all.second, x, y) = length * (t - floor(t));
        AT(all.first, x, y) = length - AT(all.second, x, y);
    }
    return all;
}

static void add_cell(double *bins, votes all, const vf_hog *hog, int left, int top,
                     const float *across, const float *down)
{
    EACH_PIXEL (hog->block, i, j) {
        const double weight = (double)across[i] * down[j];
        const int bin = (int)AT(all.bin, left + i, top + j);
        bins[bin] += weight * AT(all.first, left + i, top + j);
        bins[bin + 1 < hog->bins ? bin + 1 : 0] += weight * AT(all.second, left + i, top + j);
    }
}

static void divide_by_norm(double *features, int count, bool of_squares, double slack)
{
    double sum = 0;
    for (int f = 0; f < count; f++)
        sum += of_squares ? features[f] * features[f] : features[f];
    for (int f = 0; f < count; f++)
        features[f] /= sqrt(sum) + slack;
}

static void normalise(double *features, int count, const vf_hog *hog)
{
    divide_by_norm(features, count, hog->norm != VF_NORM_L1, 0.1 * count);
    if (hog->norm != VF_NORM_L2_HYS)
        return;
    for (int f = 0; f < count; f++)
        features[f] = fmin(features[f], hog->clip);
    divide_by_norm(features, count, true, 0.001);
}

oracle_stack oracle_describe(const oracle_image *picture, const vf_hog *hog, const float *across,
                             const float *down)
{
    const votes all = votes_of(picture, hog);
    const vf_size block = hog->block, stride = hog->stride;
    const vf_size cells = { block.width / hog->cell.width, block.height / hog->cell.height };
    const vf_size size = { (all.bin.size.width - block.width) / stride.width + 1,
                           (all.bin.size.height - block.height) / stride.height + 1 };
    const oracle_stack blocks = oracle_new_stack(size, cells.width * cells.height * hog->bins);
    EACH_PIXEL (size, x, y) {
        double features[MOST_FEATURES] = { 0 };
        EACH_PIXEL (cells, a, b)
            add_cell(&features[(a * cells.height + b) * hog->bins], all, hog, x * stride.width,
                     y * stride.height, &across[a * block.width], &down[b * block.height]);
        normalise(features, blocks.count, hog);
        for (int f = 0; f < blocks.count; f++)
            IN_STACK(blocks, f, x, y) = features[f];
    }
    return blocks;
}

double oracle_score(oracle_stack blocks, int x, int y, vf_size span, const float *weights,
                    double bias)
{
    double score = bias;
    for (int j = 0; j < span.height; j++)
        for (int f = 0; f < blocks.count; f++)
            for (int i = 0; i < span.width; i++)
                score += *weights++ * IN_STACK(blocks, f, x + i, y + j);
    return score;
}
