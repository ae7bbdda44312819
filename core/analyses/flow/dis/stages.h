/* The stages of Dense Inverse Search. Their results are the same bits on every back end.
 *
 * An image is continued beyond its edges by repeating them, and sampled bilinearly between pixels.
 * So is a grid. Below, I is the first image of a pair and J the second; sat(a) is a limited to 0-1.
 *
 * The grid of a w x h image has ceil(w / 4) x ceil(h / 4) cells. The patch of cell (i, j) is the
 * 8 x 8 pixels from (4 i - 2, 4 j - 2), with its centre at (4 i + 1.5, 4 j + 1.5). A grid's vectors
 * are in pixels of the image. Under a vector, the patch's *depth* is the least of X, Y, w - 1 - X
 * and h - 1 - Y, where (X, Y) is its centre plus the vector.
 *
 * For 64 values p, let p' be p less its mean, n(p) = 1 / sqrt(sum p'^2 + 16) and N(p) = n(p) p'.
 * With T the patch in I, and W(w) the same pixels moved by w in J:
 *
 *   cost(w) = sum (N(W(w)) - N(T))^2, or 0.25 where the depth is negative.
 *
 * Rounding can move a cost by 0.01 where W is flat and its mean lies far from that of T.
 *
 * To *try* a list of vectors is to take the first of those that cost least, and to let it replace
 * the patch's vector w if it costs less than cost(w) - 0.001.
 *
 * To *align* w is to make up to 6 Gauss-Newton steps. Let g be the gradient of I over the patch by
 * the stencil (-1, 0, 1) / 2, less its mean and times n(T), and H = sum g g^T. A step leads to
 * c = w - (H + 0.002 Id)^-1 sum g (N(W(w)) - N(T)). Aligning ends, without that step, if w or c has
 * negative depth, if |c - w| < 0.05, or unless cost(c) < (1 - 0.4 still(w)) cost(w). Here
 * still(w) = sat(1 - 10 |w|^2): a patch at rest sets off only for more than noise gains by chance.
 */
#ifndef VF_CORE_ANALYSES_FLOW_DIS_STAGES_H
#define VF_CORE_ANALYSES_FLOW_DIS_STAGES_H

#include "core/backend.h"
#include "core/planes.h"

enum {
    VF_DIS_PATCH = 8,
    VF_DIS_STRIDE = 4,
    /* Every `images` below holds so many repeats of its edges in memory, on all four sides. */
    VF_DIS_MARGIN = 16,
    VF_DIS_MAX_DISTANCE = 4,
    VF_DIS_FIT_PLANES = 19,
    VF_DIS_MAX_SWEEPS = 8,
};

/* Writes each listed plane of images, margins included, by filtering in along both axes. Pixel x is
 * (1, 2, 1) / 4 times pixels x - 1 to x + 1. With `halve` it is (1, 3, 3, 1) / 8 times pixels
 * 2 x - 1 to 2 x + 2, and the sides are half those of in, rounded down. in needs no margins. */
typedef struct {
    vf_frames frames;
    vf_planes in;
    bool halve;
    vf_planes images;
} vf_dis_reduce;

/* On a grid: each patch's vector, and the cost of that vector. */
typedef struct {
    vf_flow flow;
    vf_planes cost;
} vf_dis_matches;

/* On a grid, of each T: its mean, sum N(T)^2, and det H / (trace H + 1e-9). Rounding can leave the
 * last two just below 0, which then counts as 0. */
typedef struct {
    vf_planes brightness, contrast, texture;
} vf_dis_looks;

/* The prior of cell (i, j) is twice `coarse`, a grid of any size, at (i / 2 - 1/4, j / 2 - 1/4).
 * From it each patch tries prior + 2 (a, b), for b and within it a from -reach to reach, and then
 * aligns. */
typedef struct {
    vf_pairs pairs;
    vf_planes images;
    vf_flow coarse;
    int reach;
    vf_dis_matches out;
    vf_dis_looks looks; /* written too */
} vf_dis_seed;

/* Each patch starts from its match in `in`, whose cost it takes as given, and keeps it if that is
 * below `good`. Otherwise it gets eight offers: looking left, right, up and down in turn, the
 * vector a of `in` that lies `distance` cells away, and then 2 a - b, where b lies twice as far. It
 * tries those that are more than 0.5, in the 1-norm, from its own vector and from every earlier
 * offer, tried or not. If one replaces its own, it aligns. */
typedef struct {
    vf_pairs pairs;
    vf_planes images;
    vf_dis_matches in;
    int distance; /* 1 to VF_DIS_MAX_DISTANCE */
    float good;
    vf_dis_matches out;
} vf_dis_spread;

/* Judges an even count of grids, where grid k ^ 1 is the reverse of grid k. With w the vector of
 * cell x, and r the reverse grid at x + w / 4, take the product of
 *
 *   sat(1 - |w + r|^2 / (0.25 + 0.002 |w|^2))^2     it leads back to where it began,
 *   sat(2 - cost / (0.15 contrast + 1e-6))          to something alike,
 *   sat((depth + 0.5) / rim)^2                      inside the image,
 *   firm / (firm + 0.1)                             and is pinned down.
 *
 * firm is what the texture exceeds the grain by, or else 0. The grain is the texture that noise may
 * account for. With the prior p of vf_dis_seed, and faint = noise (1 - contrast) / 16, which is
 * noise n(T)^2, it is the lesser of
 *
 *   1.5 cost + faint still(p)     noise shows in the cost, unless a codec has copied it along,
 *   faint / (1 + |p|^2)           but the cost of a bold or moving patch has other causes.
 *
 * The rim is 1/16 of the image's shorter side, and at most 8. Noise reaches 0.02 by chance, so the
 * trust t is what exceeds that, or else 0. Then weight = t + 1e-6, and out = (t w + 1e-6 p) /
 * weight. */
typedef struct {
    int count;
    vf_size size; /* of the images */
    vf_dis_matches in;
    vf_dis_looks looks;
    vf_flow coarse;
    float noise; /* the most that it adds to a patch's sum of squares */
    vf_flow out;
    vf_planes weight;
} vf_dis_check;

/* Replaces vectors of little weight by an affine fit to those around them.
 *
 * Adjacent cells whose brightness differs by d have the link 0.8 / (1 + (d / 5)^2). Cell q counts
 * at cell p with its weight times all links on the path along q's row and then p's column. With E
 * the mean over all q by those counts, a and the slope s minimise E (a + s . (q - p) - in(q))^2 +
 * 0.05 |s|^2, for u and for v. Then out(p) = a + sat(weight(p) / 0.25) (in(p) - a). */
typedef struct {
    int count;
    vf_flow in;
    vf_planes weight, brightness; /* weights are positive */
    vf_planes scratch;            /* VF_DIS_FIT_PLANES for each grid */
    vf_flow out;
} vf_dis_fit;

/* The last two stages make pairs.count / every fields: field k is that of pair k * every. */

/* A pixel x lies in four patches, counting those of cells beyond the grid. Its vector is the mean
 * of theirs, w, by the weights tent / (1 + |J(x + w) - I(x)|)^2. Across a patch, tent is the
 * product of (1, 3, 5, 7, 7, 5, 3, 1) along both axes. There is a grid for every pair. */
typedef struct {
    vf_pairs pairs;
    int every;
    vf_planes images;
    vf_flow grid;
    vf_flow out;
} vf_dis_densify;

/* One step of variational refinement from the field w = in: it asks for equal gradients in both
 * images, and for a field that is smooth except at their edges.
 *
 * Let K(x) = J(x + w(x)), an image like any other. z is the gradient of K - I by (-1, 0, 1) / 2.
 * M is the Hessian of (K + I) / 2: by (1, -2, 1) on its diagonal, and by (-1, 0, 1) / 2 along both
 * axes off it. With m = 1 + half the sum of the squares of M's four elements, the data weight is
 * k = 1 / sqrt(m (|z|^2 + 0.04 m)), or 0 where x + w lies beyond the outermost pixels' centres.
 *
 * A pixel x and its neighbour y to the right, or below, have the link
 * smoothness / (sqrt(|D|^2 + 0.0001) (1 + |I(y) - I(x)| / 10)), where D holds the differences of u
 * and of v from x to both those neighbours. No link crosses the image's edge.
 *
 * With A = k M^2 + 0.001 Id, the new field f is to satisfy, summing over each pixel's four links,
 *
 *   (A + Id sum link) f(x) = A w(x) - k M z + sum link f(y).
 *
 * From f = w, each sweep moves f(x) 1.7 times the way to the solution of its own equation: first
 * wherever the sum of the coordinates is even, and then wherever it is odd. */
typedef struct {
    vf_pairs pairs;
    int every;
    vf_planes images;
    vf_flow in;
    float smoothness; /* positive */
    int sweeps;       /* 1 to VF_DIS_MAX_SWEEPS */
    vf_flow out;
} vf_dis_refine;

typedef struct vf_dis_stages {
    void (*reduce)(vf_backend *be, const vf_dis_reduce *stage);
    void (*seed)(vf_backend *be, const vf_dis_seed *stage);
    void (*spread)(vf_backend *be, const vf_dis_spread *stage);
    void (*check)(vf_backend *be, const vf_dis_check *stage);
    void (*fit)(vf_backend *be, const vf_dis_fit *stage);
    void (*densify)(vf_backend *be, const vf_dis_densify *stage);
    void (*refine)(vf_backend *be, const vf_dis_refine *stage);
} vf_dis_stages;

VF_PIXEL vf_size vf_dis_grid_size(vf_size image)
{
    const vf_size grid = { vf_divide_up(image.width, VF_DIS_STRIDE),
                           vf_divide_up(image.height, VF_DIS_STRIDE) };
    return grid;
}

/* The images inside planes that are larger by the margin on every side. */
VF_PIXEL vf_planes vf_dis_within_margins(vf_planes planes)
{
    planes.data = vf_row(planes, 0, VF_DIS_MARGIN) + VF_DIS_MARGIN;
    planes.width -= 2 * VF_DIS_MARGIN;
    planes.height -= 2 * VF_DIS_MARGIN;
    return planes;
}

#endif
