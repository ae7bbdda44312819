/* The harness's tensors, in the precision of the back end under test. */
#ifndef VF_TEST_STAGES_TENSORS_H
#define VF_TEST_STAGES_TENSORS_H

#include "test/oracle/nn.h"
#include "test/stages/harness.h"

/* A cell has many channels, so the harness's sizes are folded into smaller ones. */
vf_size harness_cells(vf_size size, vf_size most);

/* At times a slice of a wider tensor, and at times with its images out of order. */
vf_nn_tensor harness_tensor(const vf_backend *be, vf_size size, int channels, int count);
/* Its values are halves on every back end. */
vf_nn_tensor harness_random_tensor(const vf_backend *be, vf_size size, int channels, int count,
                                   double reach);
float harness_random_half(double reach);

oracle_tensor harness_cells_of(const vf_backend *be, vf_nn_tensor tensor, int image);

/* Claims and compares want's channels, from `channel` on. A GPU's may also be rounded to halves. */
void expect_channels(const vf_backend *be, vf_nn_tensor got, int image, int channel,
                     oracle_tensor want, double tolerance);

#endif
