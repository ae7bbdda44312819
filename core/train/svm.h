#ifndef VF_CORE_TRAIN_SVM_H
#define VF_CORE_TRAIN_SVM_H

#include "core/train/samples.h"

/* Sets the model's weights and bias. Both sets have samples. It reseeds rand(), on which liblinear
 * draws. */
vf_status vf_fit_svm(vf_model *model, const vf_samples *positives, const vf_samples *negatives,
                     double cost, uint64_t seed, vf_error *err);

#endif
