/* The stages of TV-L1 flow, in the variant of OpenCV's CUDA module. Images run from 0 to 255 and
 * repeat their edges. The results are the same bits on every back end. */
#ifndef VF_CORE_ANALYSES_FLOW_TVL1_STAGES_H
#define VF_CORE_ANALYSES_FLOW_TVL1_STAGES_H

#include "core/backend.h"
#include "core/planes.h"

/* Pixel (i, j) of out is gain times `in`, sampled bilinearly at (i * x, j * y). With no table of
 * frames, their count is of the first planes. */
typedef struct {
    vf_frames frames;
    vf_planes in, out;
    float x, y, gain;
} vf_tvl1_rescale;

/* An image and its gradient at one pixel, together since they are sampled together. */
typedef struct __attribute__((aligned(16))) {
    float value, x, y, unused;
} vf_texel;

/* Texels reach so far beyond each edge of their image that sampling needs no limits. */
enum { VF_TEXEL_MARGIN = 3 };

VF_PIXEL vf_size vf_texels_size(vf_size image)
{
    const vf_size size = { image.width + 2 * VF_TEXEL_MARGIN, image.height + 2 * VF_TEXEL_MARGIN };
    return size;
}

/* Makes the texels of each pair's second image, with their margin and no other padding. The
 * gradient is half the central difference. The margin repeats the texels at the edge. */
typedef struct {
    vf_pairs pairs;
    vf_planes images;
    vf_texel *out;
} vf_tvl1_differentiate;

/* The flow w, and the dual vectors p of its two components. */
enum { VF_U, VF_V, VF_PU_X, VF_PU_Y, VF_PV_X, VF_PV_Y, VF_TVL1_UNKNOWNS };
/* Brightness constancy near the flow of one warp, as c + g . w = 0. */
enum { VF_G_X, VF_G_Y, VF_C, VF_TVL1_TERMS };

/* How far one pair has come on one level. */
typedef struct {
    int warp;
    int made;  /* iterations in this warp */
    int check; /* the change is next measured when `made` reaches this; 0 before the warp begins */
    int side;  /* of the unknowns, which holds their present values */
    int total; /* iterations in all warps */
} vf_tvl1_state;

/* What the workers on one pair share. */
typedef struct {
    vf_tvl1_state state;
    int workers, untaken, unfinished; /* for a back end that shares passes out in tiles */
    unsigned long long change;        /* in the present pass */
} vf_tvl1_progress;

/* Improves each pair's flow on one level. With lambda = 0.15, theta = 0.3 and tau = 0.25, and from
 * p = 0, it does this `warps` times.
 *
 * Sample the texels at x + w with the Catmull-Rom bicubic kernel, giving J and g. With I the first
 * image, c = J - g . w - I. Then iterate:
 *
 *   1. s = -(c + g . w) / max(|g|^2, 2^-23), limited to +-lambda theta.
 *   2. w += s g + theta div p, by backward differences with p = 0 outside.
 *   3. For each component u of w, p = (p + (tau / theta) grad u) / (1 + (tau / theta) |grad u|), by
 *      forward differences that are 0 in the last column and row.
 *
 * The second iteration measures e, the mean over the pixels of step 2's squared length in units of
 * 0.01^2. The warp ends with that iteration if e <= 1. If not, the next to measure is the first
 * even one that is more than e later. The warp also ends after `iterations`.
 *
 * All planes have one size, and the unknowns and terms are laid out alike. */
typedef struct {
    vf_pairs pairs;
    vf_planes images;
    const vf_texel *texels;
    int warps, iterations; /* each at least 1 */
    /* The flow comes and goes in side 0. The rest is scratch, as are the terms. */
    vf_planes unknowns[2][VF_TVL1_UNKNOWNS], terms[VF_TVL1_TERMS];
    vf_tvl1_progress *progress; /* for each pair; it must be all zero, and keeps the final state */
} vf_tvl1_solve;

typedef struct vf_tvl1_stages {
    void (*rescale)(vf_backend *be, const vf_tvl1_rescale *stage);
    void (*differentiate)(vf_backend *be, const vf_tvl1_differentiate *stage);
    void (*solve)(vf_backend *be, const vf_tvl1_solve *stage);
} vf_tvl1_stages;

#endif
