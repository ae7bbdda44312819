/* The stages that networks are made of. Each works on `count` images, sums in single precision,
 * and saturates what it stores. */
#ifndef VF_CORE_NN_STAGES_H
#define VF_CORE_NN_STAGES_H

#include "core/backend.h"
#include "core/nn/layer.h"

typedef enum { VF_NN_LINEAR, VF_NN_RELU, VF_NN_TANH, VF_NN_SILU } vf_nn_activation;

enum { VF_NN_ADDENDS = 2 };

/* out = activation(bias + the weights' correlation with in + those addends that are tensors). The
 * input is zero beyond its edges. x86 processors without FMA round each product, so they alone give
 * other bits than the other instruction sets. */
typedef struct {
    vf_nn_tensor in;
    vf_nn_layer layer;
    bool rectifies; /* the input passes through a ReLU first */
    vf_nn_tensor addends[VF_NN_ADDENDS];
    vf_nn_activation activation;
    vf_nn_tensor out;
    int count;
} vf_nn_convolution;

/* out(x, y) = in(x >> doublings, y >> doublings), plus addend(x, y) if that is a tensor. */
typedef struct {
    vf_nn_tensor in;
    int doublings;
    vf_nn_tensor addend, out;
    int count;
} vf_nn_sum;

/* out is the mean of each square of side by side cells of in. */
typedef struct {
    vf_nn_tensor in;
    int side;
    vf_nn_tensor out;
    int count;
} vf_nn_pooling;

/* Each cell's channels are divided by their Euclidean length, or by 1e-4 if that is more. */
typedef struct {
    vf_nn_tensor in, out;
    int count;
} vf_nn_normalisation;

/* A gated recurrent unit's last step. `gates` has twice the state's channels, first g and then p:
 * out = state + sigmoid(g + gate_bias) (tanh(p) - state). */
typedef struct {
    vf_nn_tensor state, gates;
    float gate_bias;
    vf_nn_tensor out;
    int count;
} vf_nn_gating;

typedef struct vf_nn_stages {
    void (*convolve)(vf_backend *be, const vf_nn_convolution *stage);
    void (*add)(vf_backend *be, const vf_nn_sum *stage);
    void (*pool)(vf_backend *be, const vf_nn_pooling *stage);
    void (*normalise)(vf_backend *be, const vf_nn_normalisation *stage);
    void (*gate)(vf_backend *be, const vf_nn_gating *stage);
} vf_nn_stages;

#endif
