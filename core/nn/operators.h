/* The stages of core/nn/stages.h as steps of a pass. Each fills in the count, gives the stage a new
 * output unless it has one, and returns that output. */
#ifndef VF_CORE_NN_OPERATORS_H
#define VF_CORE_NN_OPERATORS_H

#include "core/nn/plan.h"
#include "core/nn/stages.h"

vf_nn_tensor vf_nn_convolve(vf_nn_pass *pass, vf_nn_convolution stage);
vf_nn_tensor vf_nn_add(vf_nn_pass *pass, vf_nn_sum stage);
vf_nn_tensor vf_nn_pool(vf_nn_pass *pass, vf_nn_pooling stage);
vf_nn_tensor vf_nn_normalise(vf_nn_pass *pass, vf_nn_normalisation stage);
vf_nn_tensor vf_nn_gate(vf_nn_pass *pass, vf_nn_gating stage);

#endif
