/* The stages of Horn-Schunck flow. All planes of one stage have one size. Images mirror at their
 * borders, edge included. */
#ifndef VF_CORE_ANALYSES_FLOW_HS_STAGES_H
#define VF_CORE_ANALYSES_FLOW_HS_STAGES_H

#include "core/backend.h"
#include "core/planes.h"

/* Plane i of out is the second image of pair i, sampled bilinearly at x + flow. */
typedef struct {
    vf_pairs pairs;
    vf_planes images;
    vf_flow flow;
    vf_planes out;
} vf_hs_warp;

/* Brightness constancy for a step d of the flow, as x * d.u + y * d.v + t = 0. */
typedef struct {
    vf_planes x, y, t;
} vf_hs_terms;

/* With I the first image of each pair and J the warped second, the gradient g is the mean of
 * theirs by the stencil (1, -8, 0, 8, -1) / 12. The terms are (g, J - I) / sqrt(|g|^2 + alpha). */
typedef struct {
    vf_pairs pairs;
    vf_planes images, warped;
    float alpha; /* positive */
    vf_hs_terms out;
} vf_hs_linearise;

/* From d = 0, makes Jacobi sweeps of d = m - (x, y) * (x * m.u + y * m.v + t), where m is the mean
 * of the last sweep's four neighbours with the edge repeated. Then adds d to flow. */
typedef struct {
    vf_hs_terms terms;
    int count, sweeps; /* fields, and at least one sweep */
    vf_flow scratch[2];
    vf_flow flow;
} vf_hs_solve;

typedef struct vf_hs_stages {
    void (*warp)(vf_backend *be, const vf_hs_warp *stage);
    void (*linearise)(vf_backend *be, const vf_hs_linearise *stage);
    void (*solve)(vf_backend *be, const vf_hs_solve *stage);
} vf_hs_stages;

#endif
