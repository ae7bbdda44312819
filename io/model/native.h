/* The layout of vflow's own model files, for their reader and their writer. */
#ifndef VF_IO_MODEL_NATIVE_H
#define VF_IO_MODEL_NATIVE_H

#include "io/model/keys.h"

#define VF_MODEL_FORMAT_KEY "vflow_model"
enum { VF_MODEL_FORMAT = 1 };

/* The keys of a fixed size: at the top, and under hog, forest and svm. */
extern const vf_key vf_top_keys[], vf_hog_keys[], vf_forest_keys[], vf_svm_keys[];

#endif
