/* Many candidates go through one group of trees at a time, so that its probes become offsets once.
 */
#include "core/cpu/stages/detect/parts.h"

enum { MOST_CANDIDATES = 512 };

typedef struct {
    int a, b;
    int16_t mask, threshold; /* the mask is 0 where b does not count */
} placed_split;

typedef struct {
    const uint8_t *corner;
    float *score;
    int sum;
} candidate;

static void place_group(placed_split placed[VF_TREE_GROUP][VF_LEAVES], const vf_tree *trees,
                        int stride)
{
    for (int t = 0; t < VF_TREE_GROUP; t++) {
        for (int node = 0; node < VF_LEAVES - 1; node++) {
            const vf_split split = trees[t].splits[node];
            const int a = vf_probe_offset(split.a, stride), b = vf_probe_offset(split.b, stride);
            placed[t][node] = (placed_split){ a, b, a == b ? 0 : UINT8_MAX, split.threshold };
        }
    }
}

static int sum_group(placed_split placed[VF_TREE_GROUP][VF_LEAVES], const vf_tree *trees,
                     const uint8_t *corner)
{
    /* A depth at a time, the trees' loads do not wait for each other. */
    size_t nodes[VF_TREE_GROUP] = { 0 };
#pragma GCC unroll 3
    for (int depth = 0; depth < VF_TREE_DEPTH; depth++) {
#pragma GCC unroll 8
        for (int t = 0; t < VF_TREE_GROUP; t++) {
            const size_t node = depth ? nodes[t] : 0;
            const placed_split *split = &placed[t][node];
            nodes[t] = 2 * node + 1 +
                       (corner[split->a] - (corner[split->b] & split->mask) > split->threshold);
        }
    }
    int sum = 0;
#pragma GCC unroll 8
    for (int t = 0; t < VF_TREE_GROUP; t++)
        sum += trees[t].leaves[nodes[t] - (VF_LEAVES - 1)];
    return sum;
}

static void rescore(const vf_forest *forest, int stride, candidate *alive, int count)
{
    for (int group = 0; count && group < forest->count / VF_TREE_GROUP; group++) {
        const vf_tree *trees = forest->trees + group * VF_TREE_GROUP;
        placed_split placed[VF_TREE_GROUP][VF_LEAVES];
        place_group(placed, trees, stride);
        int kept = 0;
        for (int i = 0; i < count; i++) {
            alive[i].sum += sum_group(placed, trees, alive[i].corner);
            if (alive[i].sum >= forest->floors[group])
                alive[kept++] = alive[i];
            else
                *alive[i].score = VF_NO_SCORE;
        }
        count = kept;
    }
    for (int i = 0; i < count; i++)
        *alive[i].score = vf_forest_score(forest, *alive[i].score, alive[i].sum);
}

static void rescore_band(const void *context, vf_band band)
{
    const vf_rescore s = *(const vf_rescore *)((const vf_scale_work *)context)->stage;
    const vf_scale *scale = ((const vf_scale_work *)context)->scale;
    const int stride = (int)scale->channels.stride;
    candidate candidates[MOST_CANDIDATES];
    int count = 0;
    for (int y = band.top; y < band.bottom; y++) {
        float *scores = s.scores + scale->first_window + (size_t)y * (size_t)scale->windows.width;
        const uint8_t *squares = vf_byte_row(scale->channels, 0, y * s.step.height);
        for (int x = 0; x < scale->windows.width; x++) {
            if (scores[x] >= s.forest.entry)
                candidates[count++] = (candidate){ squares + x * s.step.width, scores + x, 0 };
            else
                scores[x] = VF_NO_SCORE;
            if (count == MOST_CANDIDATES) {
                rescore(&s.forest, stride, candidates, count);
                count = 0;
            }
        }
    }
    rescore(&s.forest, stride, candidates, count);
}

void VF_FOR_ISA(vf_cpu_detect_rescore)(vf_backend *be, const vf_rescore *s)
{
    for (int i = 0; i < s->scales.count; i++) {
        const vf_scale *scale = &s->scales.on_host[i];
        vf_cpu_scale_bands(be, s, scale, scale->windows.height, rescore_band);
    }
}
