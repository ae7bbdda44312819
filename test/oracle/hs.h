/* The stages of core/analyses/flow/hs/stages.h, and Horn-Schunck flow as a whole. */
#ifndef VF_TEST_ORACLE_HS_H
#define VF_TEST_ORACLE_HS_H

#include "core/analyses/flow/settings.h"
#include "test/oracle/image.h"

typedef struct {
    oracle_image x, y, t;
} oracle_hs_terms;

oracle_image oracle_hs_warp(oracle_image second, oracle_flow flow);
oracle_hs_terms oracle_hs_linearise(oracle_image first, oracle_image warped, double alpha);
/* Adds the step to flow. */
void oracle_hs_solve(oracle_hs_terms terms, int sweeps, oracle_flow flow);

/* The frames run from 0 to 255. */
oracle_flow oracle_horn_schunck(oracle_image first, oracle_image second,
                                const vf_flow_settings *settings);

#endif
