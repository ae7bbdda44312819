/* The stages of core/analyses/flow/dis/stages.h. Images come without margins. */
#ifndef VF_TEST_ORACLE_DIS_H
#define VF_TEST_ORACLE_DIS_H

#include "test/oracle/image.h"

typedef struct {
    oracle_image first, second;
} oracle_pair;

/* `unsure` is 1 where a decision was so close that floats may take it the other way. */
typedef struct {
    oracle_flow flow;
    oracle_image cost, unsure;
} oracle_dis_matches;

typedef struct {
    oracle_image brightness, contrast, texture;
} oracle_dis_looks;

/* `unsure` is 1 where trust only just begins, so that rounding moves the vector a long way. */
typedef struct {
    oracle_flow flow;
    oracle_image weight, unsure;
} oracle_dis_checked;

oracle_image oracle_dis_reduce(oracle_image in, bool halve);

oracle_dis_looks oracle_dis_look(oracle_image first);
oracle_dis_matches oracle_dis_seed(oracle_pair pair, oracle_flow coarse, int reach);
oracle_dis_matches oracle_dis_spread(oracle_pair pair, oracle_dis_matches in, int distance,
                                     double good);

oracle_dis_checked oracle_dis_check(vf_size image, oracle_dis_matches in, oracle_flow reverse,
                                    oracle_dis_looks looks, oracle_flow coarse, double noise);
oracle_flow oracle_dis_fit(oracle_flow in, oracle_image weight, oracle_image brightness);

oracle_flow oracle_dis_densify(oracle_pair pair, oracle_flow grid);
oracle_flow oracle_dis_refine(oracle_pair pair, oracle_flow in, double smoothness, int sweeps);

#endif
