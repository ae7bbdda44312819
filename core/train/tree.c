#include "core/train/tree.h"

#include <stdlib.h>
#include <string.h>

#include "core/analyses/detect/pixel.h"
#include "core/train/random.h"

enum { CANDIDATES = 640, LEVELS = 256, MAX_NODES = VF_LEAVES / 2 };

/* A probe or a pair, and its best threshold at each node of the current depth. */
typedef struct {
    vf_split split;
    uint8_t values[VF_MAX_SUBSAMPLE]; /* less offset_of(split) */
    struct {
        float loss;
        int level;
    } best[MAX_NODES];
} split_candidate;

typedef struct {
    const vf_probe_table *table;
    const vf_subsample *subsample;
    int nodes; /* at this depth */
    uint8_t node_of[VF_MAX_SUBSAMPLE];
    uint16_t histogram_of[VF_MAX_SUBSAMPLE];
    split_candidate candidates[CANDIDATES];
} tree_builder;

static bool is_pair(vf_split split)
{
    return memcmp(&split.a, &split.b, sizeof split.a) != 0;
}

/* A difference is kept in a byte. Thresholds stay inside its range, so clamping it is harmless. */
static int offset_of(vf_split split)
{
    return is_pair(split) ? -LEVELS / 2 : 0;
}

static const uint8_t *values_of(const vf_probe_table *table, vf_probe probe)
{
    return table->values +
           (size_t)vf_probe_offset(probe, table->squares.width) * (size_t)table->count;
}

static uint8_t near_to(int position, int radius, int count, uint64_t *seed)
{
    return (uint8_t)vf_clamp(position - radius + vf_random_below(seed, 2 * radius + 1), 0,
                             count - 1);
}

/* Both probes of a pair lie in one channel. Close pairs find contours, and distant ones compare
 * parts of the object. */
static vf_split random_split(vf_size squares, uint64_t *seed)
{
    vf_probe a;
    a.x = (uint8_t)vf_random_below(seed, squares.width);
    a.y = (uint8_t)vf_random_below(seed, squares.height);
    a.channel = (uint8_t)vf_random_below(seed, VF_CHANNELS);
    static const int radii[] = { 0, 2, 3, 8 };
    const int radius = radii[vf_random_below(seed, sizeof radii / sizeof *radii)];
    vf_probe b = a;
    b.x = near_to(a.x, radius, squares.width, seed);
    b.y = near_to(a.y, radius, squares.height, seed);
    return (vf_split){ a, b, 0 };
}

static void compute_values(void *user, int index)
{
    tree_builder *g = user;
    split_candidate *c = &g->candidates[index];
    const uint8_t *a = values_of(g->table, c->split.a), *b = values_of(g->table, c->split.b);
    const int pair = is_pair(c->split), offset = offset_of(c->split), count = g->subsample->count;
    const int *samples = g->subsample->samples;
    for (int i = 0; i < count; i++)
        c->values[i] =
            (uint8_t)vf_clamp(a[samples[i]] - pair * b[samples[i]] - offset, 0, LEVELS - 1);
}

/* Real AdaBoost's bound on the loss: the sum over both sides of sqrt(objects * others). */
static void try_thresholds(float *objects, float *others, float *least, int *level)
{
    for (int i = 1; i < LEVELS; i++) {
        objects[i] += objects[i - 1];
        others[i] += others[i - 1];
    }
    const float all_objects = objects[LEVELS - 1], all_others = others[LEVELS - 1];
    float losses[LEVELS];
#pragma omp simd
    for (int i = 0; i < LEVELS; i++)
        losses[i] = sqrtf(objects[i] * others[i]) +
                    sqrtf((all_objects - objects[i]) * (all_others - others[i]));
    int best = 0;
    for (int i = 1; i < LEVELS - 1; i++)
        if (losses[i] < losses[best])
            best = i;
    /* The middle of a gap between samples generalises better than its edge. */
    int last = best;
    while (last < LEVELS - 2 && losses[last + 1] == losses[best])
        last++;
    *least = losses[best];
    *level = (best + last) / 2;
}

static void score_candidate(void *user, int index)
{
    tree_builder *g = user;
    split_candidate *c = &g->candidates[index];
    float histograms[2 * MAX_NODES * LEVELS];
    memset(histograms, 0, (size_t)g->nodes * 2 * LEVELS * sizeof *histograms);
    const int count = g->subsample->count;
    const float *weights = g->subsample->weights;
    for (int i = 0; i < count; i++)
        histograms[g->histogram_of[i] + c->values[i]] += weights[i];
    for (int node = 0; node < g->nodes; node++)
        try_thresholds(histograms + 2 * node * LEVELS, histograms + (2 * node + 1) * LEVELS,
                       &c->best[node].loss, &c->best[node].level);
}

static void split_nodes(tree_builder *g, vf_split *splits, vf_pool *pool)
{
    for (int i = 0; i < g->subsample->count; i++)
        g->histogram_of[i] =
            (uint16_t)((2 * g->node_of[i] + (g->subsample->samples[i] >= g->table->objects)) *
                       LEVELS);
    vf_pool_for(pool, CANDIDATES, score_candidate, g);

    const split_candidate *winners[MAX_NODES];
    for (int node = 0; node < g->nodes; node++) {
        winners[node] = g->candidates;
        for (const split_candidate *c = g->candidates; c < g->candidates + CANDIDATES; c++)
            if (c->best[node].loss < winners[node]->best[node].loss)
                winners[node] = c;
        splits[node] = winners[node]->split;
        splits[node].threshold =
            (int16_t)(winners[node]->best[node].level + offset_of(splits[node]));
    }
    for (int i = 0; i < g->subsample->count; i++) {
        const int node = g->node_of[i];
        g->node_of[i] =
            (uint8_t)(2 * node + (winners[node]->values[i] > winners[node]->best[node].level));
    }
}

vf_status vf_choose_splits(vf_tree *tree, const vf_probe_table *table,
                           const vf_subsample *subsample, uint64_t seed, vf_pool *pool,
                           vf_error *err)
{
    tree_builder *g = calloc(1, sizeof *g);
    if (!g)
        return vf_fail_memory(err);
    g->table = table;
    g->subsample = subsample;
    for (int i = 0; i < CANDIDATES; i++)
        g->candidates[i].split = random_split(table->squares, &seed);
    vf_pool_for(pool, CANDIDATES, compute_values, g);
    for (g->nodes = 1; g->nodes < VF_LEAVES; g->nodes *= 2)
        split_nodes(g, tree->splits + (g->nodes - 1), pool);
    free(g);
    return VF_OK;
}

void vf_sort_into_leaves(const vf_tree *tree, const vf_probe_table *table, uint8_t *leaves)
{
    const int count = table->count;
    memset(leaves, 0, (size_t)count);
    for (int node = 0; node < VF_LEAVES - 1; node++) {
        const vf_split split = tree->splits[node];
        const uint8_t *a = values_of(table, split.a), *b = values_of(table, split.b);
        const int pair = is_pair(split);
#pragma omp simd
        for (int i = 0; i < count; i++) {
            const int child = 2 * node + 1 + (a[i] - pair * b[i] > split.threshold);
            leaves[i] = (uint8_t)(leaves[i] == node ? child : leaves[i]);
        }
    }
    for (int i = 0; i < count; i++)
        leaves[i] -= VF_LEAVES - 1;
}
