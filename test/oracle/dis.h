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

typedef struct {
    oracle_image squares, mean;
    oracle_flow step;
} oracle_dis_differences;

/* What the search leaves for the stages after it. */
typedef struct {
    oracle_dis_matches matches;
    oracle_dis_looks looks;
    oracle_dis_differences differences;
} oracle_dis_searched;

typedef struct {
    double noise, flicker, exposure, drift, panning, black;
} oracle_dis_statistics;

/* `unsure` is 1 where trust only just begins, so that rounding moves the vector a long way. */
typedef struct {
    oracle_flow flow;
    oracle_image weight, change, area, unsure;
} oracle_dis_checked;

/* `unsure` is 1 where the mean vector is so short that rounding turns it. */
typedef struct {
    oracle_flow flow;
    oracle_image resting, unsure;
} oracle_dis_filled;

oracle_image oracle_dis_reduce(oracle_image in, bool halve);

oracle_dis_looks oracle_dis_look(oracle_image first);
oracle_dis_differences oracle_dis_differ(oracle_pair pair);
oracle_dis_matches oracle_dis_seed(oracle_pair pair, oracle_flow coarse, int reach);
oracle_dis_matches oracle_dis_spread(oracle_pair pair, oracle_dis_matches in, int distance,
                                     double good);

oracle_dis_statistics oracle_dis_estimate(oracle_dis_searched in, oracle_dis_statistics coarse);
oracle_dis_checked oracle_dis_check(vf_size image, oracle_dis_searched in, oracle_flow reverse,
                                    oracle_flow coarse, oracle_dis_statistics pair);
oracle_dis_filled oracle_dis_fit(oracle_dis_checked in, oracle_image brightness,
                                 oracle_dis_statistics pair);

oracle_flow oracle_dis_densify(oracle_pair pair, oracle_flow grid, oracle_image resting);
oracle_flow oracle_dis_refine(oracle_pair pair, oracle_flow in, double noise, double smoothness,
                              int sweeps);

#endif
