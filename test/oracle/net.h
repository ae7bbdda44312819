/* The learned flow's own stages, on one image. Candidates are a tensor of u and v for each. */
#ifndef VF_TEST_ORACLE_NET_H
#define VF_TEST_ORACLE_NET_H

#include "test/oracle/nn.h"

/* Resizes by a cubic filter, and repeats the last column and row up to `padded`. */
oracle_image oracle_net_resize(oracle_image in, vf_size size, vf_size padded);
/* Turns red, green and blue from 0 to 255 into Y, Cb and Cr, in place. */
void oracle_net_colours(const oracle_image planes[3]);
oracle_tensor oracle_net_input(const oracle_image planes[3], oracle_image *smoothed);

/* The dot product of a cell of first with one of second, which is 0 if there is none. */
double oracle_net_dot(oracle_tensor first, int x, int y, oracle_tensor second, int to_x, int to_y);
/* Each cell's highest dot product, less a penalty of so many times log(1 + distance / 4). */
oracle_image oracle_net_highest(oracle_tensor first, oracle_tensor second, double penalty);

/* matched may be NULL. Each ring is its a and b. */
oracle_tensor oracle_net_candidates(oracle_flow flow, const oracle_flow *matched,
                                    const int (*rings)[2], int ring_count);
oracle_tensor oracle_net_differences(oracle_tensor candidates, int channels);
oracle_tensor oracle_net_correlate(oracle_tensor first, const oracle_tensor *second,
                                   const int *radii, int octaves, oracle_tensor candidates,
                                   int tested);
oracle_tensor oracle_net_match_cues(oracle_flow flow, oracle_flow matched, oracle_image best,
                                    oracle_image best_reverse);
oracle_tensor oracle_net_alignment_cues(oracle_image first, oracle_image second, oracle_flow flow);
oracle_flow oracle_net_choose(oracle_tensor head, oracle_tensor candidates);
oracle_flow oracle_net_upsample(oracle_tensor head, oracle_flow flow, vf_size size,
                                oracle_image *confidence);
/* The confidence that the vectors in each block need, or NaN where that is too close to call. */
oracle_image oracle_net_needed(oracle_image first, oracle_image second);

#endif
