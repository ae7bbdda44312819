#include "core/train/svm.h"

#include <linear.h>
#include <stdlib.h>

/* liblinear penalises the bias like any weight. A large constant feature makes that slight. */
static const double bias_feature = 10;

static void keep_quiet(const char *text)
{
    (void)text;
}

static void fill_row(struct feature_node *nodes, const float *features, int count)
{
    for (int f = 0; f < count; f++)
        nodes[f] = (struct feature_node){ f + 1, features[f] };
    nodes[count] = (struct feature_node){ count + 1, bias_feature };
    nodes[count + 1] = (struct feature_node){ -1, 0 };
}

static void solve(vf_model *model, const struct problem *problem, double cost, uint64_t seed)
{
    const struct parameter parameter = { .solver_type = L2R_L2LOSS_SVC_DUAL,
                                         .eps = 0.1,
                                         .C = cost };
    set_print_string_function(keep_quiet);
    srand((unsigned)seed);
    struct model *fitted = train(problem, &parameter);
    for (int f = 0; f < problem->n - 1; f++)
        model->weights[f] = (float)get_decfun_coef(fitted, f + 1, 0);
    model->bias = (float)get_decfun_bias(fitted, 0);
    free_and_destroy_model(&fitted);
}

vf_status vf_fit_svm(vf_model *model, const vf_samples *positives, const vf_samples *negatives,
                     double cost, uint64_t seed, vf_error *err)
{
    const int features = vf_hog_features(&model->hog), count = positives->count + negatives->count;
    const size_t row_length = (size_t)features + 2;
    struct feature_node *nodes = calloc((size_t)count * row_length, sizeof *nodes);
    const struct problem problem = { .l = count,
                                     .n = features + 1,
                                     .y = calloc((size_t)count, sizeof *problem.y),
                                     .x = calloc((size_t)count, sizeof(struct feature_node *)),
                                     .bias = bias_feature };
    const bool has_memory = nodes && problem.y && problem.x;
    for (int i = 0; has_memory && i < count; i++) {
        const bool is_object = i < positives->count;
        problem.y[i] = is_object ? 1 : -1;
        problem.x[i] = nodes + (size_t)i * row_length;
        fill_row(problem.x[i],
                 is_object ? vf_sample_at(positives, i)
                           : vf_sample_at(negatives, i - positives->count),
                 features);
    }
    if (has_memory)
        solve(model, &problem, cost, seed);
    free(problem.x);
    free(problem.y);
    free(nodes);
    return has_memory ? VF_OK : vf_fail_memory(err);
}
