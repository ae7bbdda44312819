/* The tensor analysis: each frame's planes, normalised and mapped. */
#ifndef VF_CORE_ANALYSES_TENSOR_TENSOR_H
#define VF_CORE_ANALYSES_TENSOR_TENSOR_H

#include "core/analyses/tensor/chain.h"
#include "core/graph/analysis.h"

typedef enum { VF_ORDER_RGB, VF_ORDER_BGR, VF_ORDER_GREY } vf_channel_order;

typedef struct {
    vf_channel_order order;
    double offset[3], scale[3]; /* in the order of the output's channels */
    vf_chain map;
    vf_dtype dtype; /* a float */
} vf_tensor_settings;

extern const vf_analysis vf_tensor_analysis;
extern const vf_output vf_tensor_output;

#endif
