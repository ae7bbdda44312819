/* First the SVM is learnt, and then the trees among its candidates. Each starts from a sample of
 * the negatives, and is learnt again after every round of mining. */
#include "core/train/train.h"

#include <float.h>
#include <stdlib.h>

#include "core/train/boost.h"
#include "core/train/cropping.h"
#include "core/train/mining.h"
#include "core/train/random.h"
#include "core/train/svm.h"
#include "core/train/window.h"

/* How many views of the objects each part learns from. The SVM's take far more memory. */
enum { SVM_VIEWS = 5000, TREE_VIEWS = 20000, LEAST_ROUND = 256 };
/* A little beyond the SVM's margin. */
static const float svm_entry = -1.2F;

typedef struct {
    const vf_train_settings *settings;
    const vf_images *positive_images, *negative_images;
    const vf_train_context *context;
    vf_model *model;
    uint64_t seeds; /* given out so far */
    vf_samples positives, negatives;
} training;

static uint64_t next_seed(training *t)
{
    return vf_seed_for(t->settings->seed, t->seeds++);
}

static vf_status mine(training *t, int wanted, bool at_random, vf_error *err)
{
    return vf_mine(
        t->model, t->negative_images,
        (vf_mining_settings){ wanted, at_random, next_seed(t), .augment = t->settings->augment },
        t->context, &t->negatives, err);
}

/* Warped views make legs and trunks look more like whole objects, and random parts are too easy to
 * correct that. */
static vf_status mine_parts(training *t, int wanted, vf_error *err)
{
    return vf_mine(
        t->model, t->positive_images,
        (vf_mining_settings){ wanted, .seed = next_seed(t), .augment = true, .parts = true },
        t->context, &t->negatives, err);
}

static vf_status crop_objects(training *t, int wanted, bool parts, vf_error *err)
{
    return vf_crop_objects(t->model, t->positive_images,
                           (vf_crop_settings){ wanted, t->settings->mirror, parts, next_seed(t),
                                               t->settings->augment },
                           t->context, parts ? &t->negatives : &t->positives, err);
}

/* Empties both sets, for the part of the model that is learnt next. */
static void start_samples(training *t)
{
    free(t->positives.rows);
    free(t->negatives.rows);
    t->positives = t->negatives = vf_samples_for(t->model);
}

/* How many negatives a round adds. */
static int round_size(const training *t, int most)
{
    return vf_clamp(t->positives.count, LEAST_ROUND, most);
}

static vf_status learn_svm(training *t, vf_error *err)
{
    vf_model *model = t->model;
    model->weights = calloc((size_t)vf_hog_features(&model->hog), sizeof *model->weights);
    if (!model->weights)
        return vf_fail_memory(err);
    start_samples(t);
    VF_TRY(crop_objects(t, SVM_VIEWS, false, err));
    const int least = vf_least_training_height(model);
    for (int round = 0; round <= t->settings->rounds; round++) {
        VF_TRY(mine(t, round_size(t, SVM_VIEWS / 2), round == 0, err));
        if (!t->negatives.count)
            return vf_fail(err, VF_ERR_INPUT,
                           "no negative image is large enough for an object of %.0fx%d pixels",
                           ceilf(model->object.width * (float)least / model->object.height), least);
        VF_TRY(vf_train_progress(t->context, "fitting the SVM", 0, 1, err));
        VF_TRY(
            vf_fit_svm(model, &t->positives, &t->negatives, t->settings->cost, next_seed(t), err));
        VF_TRY(vf_train_progress(t->context, "fitting the SVM", 1, 1, err));
    }
    return VF_OK;
}

/* Boosting leaves the objects' sums around typical_sum and the others' around its negative. Half of
 * that negative becomes the lowest score, and a quarter of typical_sum the threshold. The floors
 * fall from a fixed allowance for the first trees to below the lowest score. */
static void calibrate(vf_forest *forest, int typical_sum)
{
    const int groups = forest->count / VF_TREE_GROUP;
    for (int group = 0; group < groups; group++)
        forest->floors[group] = -3 * VF_LEAF_ONE - (int)(0.7 * typical_sum * (group + 1) / groups);
    forest->entry = svm_entry;
    forest->svm_gain = 0;
    forest->leaf_gain = 1 / (0.75F * (float)typical_sum);
    forest->offset = VF_LOWEST_SCORE + 0.5F / 0.75F;
}

static vf_status learn_trees(training *t, vf_error *err)
{
    const vf_train_settings *settings = t->settings;
    const int groups = settings->trees / VF_TREE_GROUP;
    vf_forest *forest = &t->model->forest;
    /* Empty trees leave the SVM's scores as they are, but have the channels made. */
    *forest = (vf_forest){ .count = VF_TREE_GROUP,
                           .trees = calloc((size_t)settings->trees, sizeof *forest->trees),
                           .floors = calloc((size_t)groups, sizeof *forest->floors),
                           .entry = -FLT_MAX,
                           .svm_gain = 1,
                           .doubt = 1 };
    if (!forest->trees || !forest->floors)
        return vf_fail_memory(err);
    start_samples(t);
    const int views = settings->augment ? 2 * TREE_VIEWS : TREE_VIEWS;
    VF_TRY(crop_objects(t, views, false, err));
    VF_TRY(crop_objects(t, t->positives.count / 4, true, err));
    for (int round = 0; round <= settings->rounds; round++) {
        VF_TRY(mine(t, round_size(t, views / 2), false, err));
        if (settings->augment && round > 0)
            VF_TRY(mine_parts(t, round_size(t, views / 2) / 8, err));
        /* Early rounds only serve to find better negatives. */
        forest->count = vf_max((int)ldexp(groups, round - settings->rounds), 1) * VF_TREE_GROUP;
        int typical_sum = 0;
        VF_TRY(vf_boost(t->model, &t->positives, &t->negatives, next_seed(t), t->context,
                        &typical_sum, err));
        calibrate(forest, typical_sum);
    }
    return VF_OK;
}

static vf_status learn(training *t, vf_error *err)
{
    VF_TRY(vf_fit_window(t->model, t->positive_images, t->settings->trees > 0, err));
    VF_TRY(learn_svm(t, err));
    return t->settings->trees ? learn_trees(t, err) : VF_OK;
}

vf_status vf_train(const vf_train_settings *settings, const vf_images *positives,
                   const vf_images *negatives, const vf_train_context *context, vf_model *model,
                   vf_error *err)
{
    *model = (vf_model){ .hog = settings->hog, .antialias = true };
    training t = { settings, positives, negatives, context, model, .seeds = 0 };
    const vf_status status = learn(&t, err);
    free(t.positives.rows);
    free(t.negatives.rows);
    if (status != VF_OK)
        vf_model_free(model);
    return status;
}
