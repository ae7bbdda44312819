#include <math.h>

#include "test/oracle/detect.h"

enum { DIRECTIONS = VF_DIRECTION_CHANNELS };

static vf_point sobel_at(oracle_image grey, int x, int y)
{
    vf_point gradient = { 0, 0 };
    for (int i = -1; i <= 1; i++) {
        gradient.x += (i ? 1 : 2) * (AT(grey, x + 1, y + i) - AT(grey, x - 1, y + i));
        gradient.y += (i ? 1 : 2) * (AT(grey, x + i, y + 1) - AT(grey, x + i, y - 1));
    }
    return gradient;
}

static void add_edges(const oracle_image edges[DIRECTIONS], int x, int y, vf_point g)
{
    const double p0 = fabs(g.x), p1 = fabs(2 * g.x + g.y), p2 = fabs(g.x + 2 * g.y);
    const double p3 = fabs(g.y), p4 = fabs(2 * g.y - g.x), p5 = fabs(2 * g.x - g.y);
    const double parts[DIRECTIONS] = {
        p1 + p5 - 4 * p0, 3 * p0 + p2 - 2 * p1, 3 * p3 + p1 - 2 * p2,
        p2 + p4 - 4 * p3, 3 * p3 + p5 - 2 * p4, 3 * p0 + p4 - 2 * p5
    };
    for (int d = 0; d < DIRECTIONS; d++)
        AT(edges[d], x, y) += parts[d];
}

static oracle_image sum_of(const oracle_image edges[DIRECTIONS])
{
    const oracle_image sum = oracle_new_image(edges->size);
    for (int d = 0; d < DIRECTIONS; d++)
        EACH_PIXEL (sum.size, x, y)
            AT(sum, x, y) += AT(edges[d], x, y);
    return sum;
}

static double blurred(oracle_image image, int x, int y)
{
    double sum = 0;
    for (int j = -1; j <= 1; j++)
        for (int i = -1; i <= 1; i++)
            sum += (i ? 1 : 2) * (j ? 1 : 2) * oracle_pixel(image, x + i, y + j, oracle_repeat);
    return sum;
}

/* In floats, as the contract demands: a whole part shows the smallest error. */
static void apply_gain(const oracle_image edges[DIRECTIONS])
{
    const oracle_image strength = sum_of(edges);
    EACH_PIXEL (strength.size, x, y) {
        const float gain = VF_EDGE_GAIN / (float)(blurred(strength, x, y) + VF_EDGE_FLOOR);
        for (int d = 0; d < DIRECTIONS; d++)
            AT(edges[d], x, y) = truncf((float)AT(edges[d], x, y) * gain);
    }
}

oracle_stack oracle_channels(oracle_image grey, const oracle_image colours[3])
{
    const vf_size squares = colours->size;
    oracle_image edges[DIRECTIONS];
    for (int d = 0; d < DIRECTIONS; d++)
        edges[d] = oracle_new_image(squares);
    const vf_size pixels = { squares.width * VF_SQUARE, squares.height * VF_SQUARE };
    EACH_PIXEL (pixels, x, y)
        add_edges(edges, x / VF_SQUARE, y / VF_SQUARE, sobel_at(grey, x + 1, y + 1));
    apply_gain(edges);

    const oracle_image all = sum_of(edges);
    const oracle_stack channels = oracle_new_stack(squares, VF_CHANNELS);
    EACH_PIXEL (squares, x, y) {
        const double r = blurred(colours[0], x, y), g = blurred(colours[1], x, y);
        const double b = blurred(colours[2], x, y);
        const double others[] = { blurred(all, x, y) / 64, (r + 2 * g + b) / 64,
                                  (r - g + 2048) / 16, (r + g - 2 * b + 4096) / 32 };
        for (int c = 0; c < VF_CHANNELS; c++) {
            const double value =
                c < DIRECTIONS ? blurred(edges[c], x, y) / 32 : others[c - DIRECTIONS];
            IN_STACK(channels, c, x, y) = oracle_limit(floor(value), 0, 255);
        }
    }
    return channels;
}

static bool holds(vf_split split, oracle_stack channels, int x, int y)
{
    const vf_probe a = split.a, b = split.b;
    double value = IN_STACK(channels, a.channel, x + a.x, y + a.y);
    if (a.x != b.x || a.y != b.y || a.channel != b.channel)
        value -= IN_STACK(channels, b.channel, x + b.x, y + b.y);
    return value > split.threshold;
}

static int leaf_of(const vf_tree *tree, oracle_stack channels, int x, int y)
{
    int node = 0;
    while (node < VF_LEAVES - 1)
        node = 2 * node + (holds(tree->splits[node], channels, x, y) ? 2 : 1);
    return tree->leaves[node - (VF_LEAVES - 1)];
}

double oracle_rescore(oracle_stack channels, int x, int y, const vf_forest *forest, double svm)
{
    if (svm < forest->entry)
        return VF_NO_SCORE;
    int sum = 0;
    for (int i = 0; i < forest->count; i++) {
        sum += leaf_of(&forest->trees[i], channels, x, y);
        if ((i + 1) % VF_TREE_GROUP == 0 && sum < forest->floors[i / VF_TREE_GROUP])
            return VF_NO_SCORE;
    }
    return forest->svm_gain * svm + forest->leaf_gain * (double)sum + forest->offset;
}
