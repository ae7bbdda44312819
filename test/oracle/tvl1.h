/* The stages of core/analyses/flow/tvl1/stages.h, and TV-L1 flow as a whole. */
#ifndef VF_TEST_ORACLE_TVL1_H
#define VF_TEST_ORACLE_TVL1_H

#include "core/analyses/flow/settings.h"
#include "test/oracle/image.h"

oracle_image oracle_tvl1_rescale(oracle_image in, vf_size size, double step_x, double step_y,
                                 double gain);
/* Along x in u, and along y in v. */
oracle_flow oracle_tvl1_gradient(oracle_image image);
/* Improves the flow on one level, and returns the iterations made in all warps. */
int oracle_tvl1_solve(oracle_image first, oracle_image second, int warps, int iterations,
                      oracle_flow flow);

/* The frames run from 0 to 255. */
oracle_flow oracle_tvl1(oracle_image first, oracle_image second, const vf_flow_settings *settings);

#endif
