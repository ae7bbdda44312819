/* A network's operators, on one image. */
#ifndef VF_TEST_ORACLE_NN_H
#define VF_TEST_ORACLE_NN_H

#include "core/nn/stages.h"
#include "core/nn/weights.h"
#include "test/oracle/image.h"

typedef struct {
    vf_size size;
    int channels;
    double *values;
} oracle_tensor;

/* The first of a cell's channels. */
#define CELL(t, x, y) ((t).values + ((y) * (t).size.width + (x)) * (t).channels)

/* It starts as zeros, and lasts as images do. */
oracle_tensor oracle_new_tensor(vf_size size, int channels);

oracle_tensor oracle_convolve(oracle_tensor in, vf_nn_shape shape, vf_nn_weights weights);
oracle_tensor oracle_activate(oracle_tensor in, vf_nn_activation activation);
oracle_tensor oracle_saturate(oracle_tensor in);
oracle_tensor oracle_add(oracle_tensor a, oracle_tensor b);
/* Repeats each cell so many times each way. */
oracle_tensor oracle_repeat_cells(oracle_tensor in, int times);
oracle_tensor oracle_pool(oracle_tensor in, int side);
oracle_tensor oracle_normalise(oracle_tensor in);
oracle_tensor oracle_gate(oracle_tensor state, oracle_tensor gates, double gate_bias);

#endif
