#ifndef VF_CORE_TRAIN_BOOST_H
#define VF_CORE_TRAIN_BOOST_H

#include "core/train/samples.h"

/* A sum of leaves is half of the log-odds, times this. */
enum { VF_LEAF_ONE = 256 };

/* Learns all of the forest's trees afresh, by Real AdaBoost (Friedman, Hastie and Tibshirani,
 * 2000). Both sets have samples. Gives the median of the positives' sums of leaves, which is at
 * least 1. */
vf_status vf_boost(vf_model *model, const vf_samples *positives, const vf_samples *negatives,
                   uint64_t seed, const vf_train_context *context, int *typical_sum, vf_error *err);

#endif
