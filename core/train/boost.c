#include "core/train/boost.h"

#include <stdlib.h>

#include "core/train/random.h"
#include "core/train/tree.h"

static const double leaf_unit = 1.0 / VF_LEAF_ONE;

typedef struct {
    vf_probe_table table;
    double *weights; /* add up to 1 */
    int *sums;
    uint8_t *leaves;
    vf_subsample subsample;
} boosting;

static void copy_in(vf_probe_table *table, const vf_samples *samples, int first)
{
    enum { TILE = 64 };
    for (int start = 0; start < samples->count; start += TILE)
        for (size_t probe = 0; probe < samples->row_bytes; probe++)
            for (int i = start; i < vf_min(start + TILE, samples->count); i++)
                table->values[probe * (size_t)table->count + (size_t)(first + i)] =
                    samples->rows[(size_t)i * samples->row_bytes + probe];
}

/* Systematic resampling: every heavy sample is drawn, and light ones in proportion to their
 * weights. */
static void draw_subsample(boosting *b, uint64_t *seed)
{
    double position = vf_random(seed, 0, 1);
    b->subsample.count = 0;
    for (int i = 0; i < b->table.count && b->subsample.count < VF_MAX_SUBSAMPLE; i++) {
        position += b->weights[i] * VF_MAX_SUBSAMPLE;
        const int hits = (int)position;
        position -= hits;
        b->subsample.samples[b->subsample.count] = i;
        b->subsample.weights[b->subsample.count] = (float)hits;
        b->subsample.count += hits > 0;
    }
}

static void set_leaves(vf_tree *tree, const boosting *b)
{
    /* A small learning rate, and smoothing of leaves with little weight, limit overfitting. */
    const double rate = 0.6, smoothing = 3e-4;
    double totals[VF_LEAVES][2] = { 0 };
    for (int i = 0; i < b->table.count; i++)
        totals[b->leaves[i]][i < b->table.objects] += b->weights[i];
    for (int leaf = 0; leaf < VF_LEAVES; leaf++)
        tree->leaves[leaf] = (int16_t)lround(
            rate / 2 * log((totals[leaf][1] + smoothing) / (totals[leaf][0] + smoothing)) /
            leaf_unit);
}

static void reweight(boosting *b, const vf_tree *tree)
{
    double factors[VF_LEAVES][2], total = 0;
    for (int leaf = 0; leaf < VF_LEAVES; leaf++) {
        factors[leaf][0] = exp(tree->leaves[leaf] * leaf_unit);
        factors[leaf][1] = 1 / factors[leaf][0];
    }
    for (int i = 0; i < b->table.count; i++) {
        b->sums[i] += tree->leaves[b->leaves[i]];
        total += b->weights[i] *= factors[b->leaves[i]][i < b->table.objects];
    }
    for (int i = 0; i < b->table.count; i++)
        b->weights[i] /= total;
}

static int ascending(const void *a, const void *b)
{
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

static vf_status grow(boosting *b, vf_forest *forest, uint64_t seed,
                      const vf_train_context *context, int *typical_sum, vf_error *err)
{
    const int objects = b->table.objects;
    for (int i = 0; i < b->table.count; i++)
        b->weights[i] = 0.5 / (i < objects ? objects : b->table.count - objects);
    for (int t = 0; t < forest->count; t++) {
        vf_tree *tree = &forest->trees[t];
        draw_subsample(b, &seed);
        VF_TRY(vf_choose_splits(tree, &b->table, &b->subsample, vf_seed_for(seed, 1), context->pool,
                                err));
        vf_sort_into_leaves(tree, &b->table, b->leaves);
        set_leaves(tree, b);
        reweight(b, tree);
        VF_TRY(vf_train_progress(context, "growing trees", t + 1, forest->count, err));
    }
    qsort(b->sums, (size_t)objects, sizeof *b->sums, ascending);
    *typical_sum = vf_max(b->sums[objects / 2], 1);
    return VF_OK;
}

vf_status vf_boost(vf_model *model, const vf_samples *positives, const vf_samples *negatives,
                   uint64_t seed, const vf_train_context *context, int *typical_sum, vf_error *err)
{
    const size_t count = (size_t)positives->count + (size_t)negatives->count;
    const vf_size squares = { model->hog.window.width / VF_SQUARE,
                              model->hog.window.height / VF_SQUARE };
    boosting b = { .table = { calloc(count, positives->row_bytes), squares, (int)count,
                              positives->count },
                   .weights = calloc(count, sizeof *b.weights),
                   .sums = calloc(count, sizeof *b.sums),
                   .leaves = malloc(count) };
    vf_status status = VF_OK;
    if (b.table.values && b.weights && b.sums && b.leaves) {
        copy_in(&b.table, positives, 0);
        copy_in(&b.table, negatives, positives->count);
        status = grow(&b, &model->forest, seed, context, typical_sum, err);
    } else {
        status = vf_fail_memory(err);
    }
    free(b.table.values);
    free(b.weights);
    free(b.sums);
    free(b.leaves);
    return status;
}
