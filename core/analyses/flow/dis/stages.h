/* The stages of Dense Inverse Search. Their results are the same bits on every back end.
 *
 * An image is continued beyond its edges by repeating them, and sampled bilinearly between pixels.
 * So is a grid. Below, I is the first image of a pair and J the second; sat(a) is a limited to 0-1,
 * and limit(w, l) is the vector w, shortened to the length l if it is longer.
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
    VF_DIS_FIT_PLANES = 21,
    VF_DIS_MAX_SWEEPS = 8,
    VF_DIS_MAX_SAMPLES = 1024,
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
 * last two just below 0, which then counts as 0. Later stages take n(T)^2 to be
 * max(1 - contrast, 1e-6) / 16. */
typedef struct {
    vf_planes brightness, contrast, texture;
} vf_dis_looks;

/* On a grid, of the difference d = W(0) - T between the two images at each patch: sum d'^2, which
 * counts as 0 if rounding leaves it below; the mean of d; and the motion that would explain it if
 * it were small, -0.9 (H + 0.002 Id)^-1 sum g n(T) d. The 0.9 makes up for the stencil's low
 * gradients. */
typedef struct {
    vf_planes squares, mean;
    vf_flow step;
} vf_dis_differences;

/* The prior of cell (i, j) is twice `coarse`, a grid of any size, at (i / 2 - 1/4, j / 2 - 1/4).
 * From it each patch tries prior + 2 (a, b), for b and within it a from -reach to reach, and then
 * aligns. */
typedef struct {
    vf_pairs pairs;
    vf_planes images;
    vf_flow coarse;
    int reach;
    vf_dis_matches out;
    vf_dis_looks looks;             /* written too */
    vf_dis_differences differences; /* likewise */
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

/* What holds for a whole pair on one level. */
typedef struct {
    float noise;    /* what noise adds to a patch's sum d'^2 */
    float flicker;  /* and to 64 times the square of its mean d */
    float exposure; /* the mean d that the patches have in common */
    float drift;    /* the speed of a slow motion that is widespread, or 0 */
    float panning;  /* from 0 to 1: most of the picture moves, as when the camera does */
    float black;    /* the brightness up to which a patch may belong to a black bar */
} vf_dis_statistics;

/* Estimates each grid's statistics from its cells (k a, k b), where k is the least spacing for
 * which cells / k^2 is at most VF_DIS_MAX_SAMPLES. Sums are over those samples, and S is their
 * number.
 *
 * A sample's *partner* is the cell 3 to its right and 3 below, whose patch shares no pixel with it.
 * Its residual is r = cost / n(T)^2, limited to 0-squares. It *moves* by m, the product of
 *
 *   sat(4 (0.45 - (r + 6) / (min(squares, 2 contrast / n(T)^2) + 6)))   w explains the difference,
 *   sat(max(2 - |w - partner's w|^2 / 2, squares / 1000 - 1))           which is not just noise.
 *
 * Noise shows best in faint patches and not at all in blank ones, so the first three are means by
 * the weights contrast n(T)^2, with 1e-9 added to the weights' sum:
 *
 *   noise      of (1 - m) min(1.5 r, squares), since a search fits some of the noise too,
 *   flicker    of (1 - m) 64 min(shift, 2)^2, where shift = min(|mean|, |mean - coarse exposure|),
 *   exposure   of the mean.
 *
 * Noise makes the steps of distant patches disagree, and a slow pan or zoom makes them agree. A
 * cell is a *landmark* by sat(2 - 8 |w|^2) sat(1 - squares n(T)^2 / (texture + 1e-6)). Let l be the
 * product of that for a sample and for its partner, or 0 if that lies beyond the grid,
 * and a be l times the dot product of their steps. Then, with L = sum l,
 *
 *   speed = sqrt(max(sum a - 3 sqrt(sum a^2), 0) / (L + 1e-9)),
 *   drift = speed sat(L / (0.02 S) - 1).
 *
 * Where noise outweighs the texture no cell moves or is a landmark, but a pan still turns most
 * steps one way. So each of the P samples whose partner lies within the grid has a vote v, the dot
 * product of limit(step / 0.15, 1) for the two. Panning is the greatest of the coarse one and
 *
 *   sat(10 (sum m / S - 0.25 - 2 / sqrt(S)))             for a fast pan,
 *   sat(L / (0.1 S) - 1) sat(speed / 0.11 - 1)           for a slow one,
 *   sat(10 ((sum v - 2 sqrt(P)) / (P + 1e-9) - 0.2))     for a faint one.
 *
 * The fewer the samples, the more of them a single object covers.
 *
 * black = min(sum brightness / (2 S) - 8, 24): a bar is darker than even a dim picture. */
typedef struct {
    int count;
    vf_dis_matches in;
    vf_dis_looks looks;
    vf_dis_differences differences;
    const vf_dis_statistics *coarse; /* of the level before, or zeros */
    vf_dis_statistics *out;
} vf_dis_estimate;

/* On a grid, for vf_dis_fit. */
typedef struct {
    vf_flow flow;
    vf_planes weight; /* positive */
    vf_planes change; /* a cell is *unchanged* by sat(2 - change) */
    vf_planes area;   /* what the cell adds to a still region, in cells */
} vf_dis_checked;

/* Checks an even count of grids, where grid k ^ 1 is the reverse of grid k. With w the vector of
 * cell x, and r the reverse grid at x + w / 4, take the product of
 *
 *   sat(1 - |w + r|^2 / (0.25 + 0.002 |w|^2))^2     it leads back to where it began,
 *   sat(2 - cost / (0.15 contrast + 1e-6))          to something alike,
 *   sat((depth + 0.5) / rim)^2                      inside the image,
 *   firm / (firm + 0.1)                             and is pinned down.
 *
 * firm is what the texture exceeds the grain by, or else 0. The grain is the texture that noise may
 * account for. With the prior p of vf_dis_seed, and faint = (0.7 noise + 3) n(T)^2, it is the
 * lesser of
 *
 *   1.5 cost + faint still(p)     noise shows in the cost, unless a codec has copied it along,
 *   faint / (1 + |p|^2)           but the cost of a bold or moving patch has other causes.
 *
 * The rim is 1/16 of the image's shorter side, and at most 8. Noise reaches 0.02 by chance, so the
 * trust t is what exceeds that, or else 0. Then weight = t + 1e-6, and flow = (t c + 1e-6 p) /
 * weight. A drift is too slow to align to, so c = w + limit(step - w, 3 drift still(w)).
 *
 * change = (squares + 64 min(|mean|, |mean - exposure|)^2) / tolerance. The tolerance is
 * 2.5 noise + 3 flicker (1 - panning) + 8, moved towards 1 by
 * panning sat((brightness - black) / 8): a sky pans with the camera, unless it is exactly the same
 * or as dark as a black bar.
 *
 * area = unchanged (0.2 + 0.8 still(flow) + beyond). A region goes on beyond the frame, so `beyond`
 * is 1/16 of the grid's width in its outermost columns, plus 1/16 of its height in such rows. */
typedef struct {
    int count;
    vf_size size; /* of the images */
    vf_dis_matches in;
    vf_dis_looks looks;
    vf_dis_differences differences;
    vf_flow coarse;
    const vf_dis_statistics *statistics;
    vf_dis_checked out;
} vf_dis_check;

/* Replaces vectors of little weight by an affine fit to those around them, or by rest.
 *
 * Adjacent cells whose brightness differs by d have the link 0.8 / (1 + (d / 5)^2). Cell q counts
 * at cell p with its weight times all links on the path along q's row and then p's column. With E
 * the mean over all q by those counts, a and the slope s minimise E (a + s . (q - p) - in(q))^2 +
 * 0.05 |s|^2, for u and for v.
 *
 * The areas of all q are summed along the same paths, with each link also times 0.25 + unchanged,
 * of the cell that it leads away from. still = sat(that sum / (0.015 cells) - 1): a large region
 * that has not changed is at rest, while a small one is the textureless inside of something that
 * may move.
 *
 * With m = E in, let b be a less any part of it that points against m, and
 *
 *   fill = limit(b, (1 - still) (1 + panning) |m| + still 2 drift sat(8 change)).
 *
 * Only a moving camera's flow grows on towards the frame's edges, where nothing can be matched.
 * Then out(p) = fill + sat(weight(p) / 0.25) (in(p) - fill), with components under 1e-5 as 0,
 * and resting(p) = still unchanged. */
typedef struct {
    int count;
    vf_dis_checked in;
    vf_planes brightness;
    const vf_dis_statistics *statistics;
    vf_planes scratch; /* VF_DIS_FIT_PLANES for each grid */
    vf_flow out;
    vf_planes resting;
} vf_dis_fit;

/* The last two stages make pairs.count / every fields: field k is that of pair k * every. */

/* A pixel x lies in four patches, counting those of cells beyond the grid. Its vector is the mean
 * of theirs, w, by the weights tent (1 + 300 resting) / (1 + |J(x + w) - I(x)|)^2. Across a patch,
 * tent is the product of (1, 3, 5, 7, 7, 5, 3, 1) along both axes. There is a grid for every pair.
 */
typedef struct {
    vf_pairs pairs;
    int every;
    vf_planes images;
    vf_flow grid;
    vf_planes resting;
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
 * Noise is not to move what is at rest, so hold = 0.001 + (20 + 2 sqrt(noise)) sat(1 - 1000 |w|^2).
 * With A = k M^2 + hold Id, the new field f is to satisfy, summing over each pixel's four links,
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
    const vf_dis_statistics *statistics; /* of every pair */
    float smoothness;                    /* positive */
    int sweeps;                          /* 1 to VF_DIS_MAX_SWEEPS */
    vf_flow out;
} vf_dis_refine;

typedef struct vf_dis_stages {
    void (*reduce)(vf_backend *be, const vf_dis_reduce *stage);
    void (*seed)(vf_backend *be, const vf_dis_seed *stage);
    void (*spread)(vf_backend *be, const vf_dis_spread *stage);
    void (*estimate)(vf_backend *be, const vf_dis_estimate *stage);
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
