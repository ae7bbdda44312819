#include "core/cpu/stages/detect/parts.h"

static float rescored(const vf_forest *forest, float svm, vf_squares squares)
{
    int sum = 0;
    for (int group = 0; group < forest->count / VF_TREE_GROUP; group++) {
        for (int i = 0; i < VF_TREE_GROUP; i++)
            sum += vf_tree_leaf(&forest->trees[group * VF_TREE_GROUP + i], squares);
        if (sum < forest->floors[group])
            return VF_NO_SCORE;
    }
    return vf_forest_score(forest, svm, sum);
}

static void rescore_band(const void *context, vf_band band)
{
    const vf_rescore s = *(const vf_rescore *)((const vf_scale_work *)context)->stage;
    const vf_scale *scale = ((const vf_scale_work *)context)->scale;
    for (int y = band.top; y < band.bottom; y++) {
        float *scores = s.scores + scale->first_window + (size_t)y * (size_t)scale->windows.width;
        for (int x = 0; x < scale->windows.width; x++)
            scores[x] =
                scores[x] < s.forest.entry
                    ? VF_NO_SCORE
                    : rescored(&s.forest, scores[x],
                               vf_squares_at(scale->channels, x * s.step.width, y * s.step.height));
    }
}

void VF_FOR_ISA(vf_cpu_detect_rescore)(vf_backend *be, const vf_rescore *s)
{
    for (int i = 0; i < s->scales.count; i++) {
        const vf_scale *scale = &s->scales.on_host[i];
        vf_cpu_scale_bands(be, s, scale, scale->windows.height, rescore_band);
    }
}
