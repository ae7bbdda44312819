/* The stages of a search for objects. Each works on all the scales of a pass, of one frame. Their
 * results are the same bits on every back end, so sums of floats are taken in the order given here,
 * from 0, with every product rounded. */
#ifndef VF_CORE_ANALYSES_DETECT_STAGES_H
#define VF_CORE_ANALYSES_DETECT_STAGES_H

#include "core/analyses/detect/model.h"
#include "core/backend.h"
#include "core/planes.h"

enum { VF_MAX_OCTAVES = 12, VF_MAX_PASS_SCALES = 64, VF_TAP_ONE = 256 };

/* Of a window that the trees dropped or never saw. */
#define VF_NO_SCORE (-INFINITY)

/* For each of `count` planes, out is the mean of each 2x2 pixels of in, rounded half up. Its sides
 * are half of in's, rounded up; past the edge, the edge repeats. */
typedef struct {
    vf_byte_planes in, out;
    int count;
} vf_octave;

/* (VF_TAP_ONE - weight) of sample low and `weight` of the next, which exists unless weight is 0. */
typedef struct {
    uint16_t low, weight;
} vf_tap;

/* Planes first to first + count - 1 of an octave, resampled into planes 0 to count - 1 of out, with
 * a tap for each of its columns and rows. The sum is exact, and then rounded half up. */
typedef struct {
    int octave, first, count;
    const vf_tap *x, *y;
    vf_byte_planes out;
} vf_view;

/* One size of the frame. Its area, which includes the padding, holds at least one window. */
typedef struct {
    vf_size area;
    /* Grey, or R, G and B: the area and a border of 1, so its pixel (x, y) is at (x + 1, y + 1). */
    vf_view picture;
    /* A plane for each feature of a block, and an element for each of vf_hog_blocks(area). The
     * planes' rows alternate: the stride is the length of a row, and the pitch that of them all. */
    vf_planes blocks;
    /* Window (x, y) has its score at first_window + y * windows.width + x. */
    vf_size windows;
    size_t first_window;

    /* The rest is for trees only. Each has an element for each whole square of the area. */
    vf_view colours;         /* R, G and B */
    vf_byte_planes channels; /* VF_CHANNELS planes, whose rows alternate like the blocks' */
    /* Scratch of VF_DIRECTION_CHANNELS + 1 floats for each element of a plane of `channels`, its
     * rows' padding included. */
    void *edges;
} vf_scale;

/* From 1 to VF_MAX_PASS_SCALES scales, whose windows follow each other in the scores. */
typedef struct {
    const vf_scale *on_device, *on_host;
    int count;
} vf_scales;

/* Makes each scale's picture, and its colours unless their count is 0. */
typedef struct {
    vf_scales scales;
    vf_byte_planes octaves[VF_MAX_OCTAVES];
} vf_zoom;

/* Makes each scale's blocks from its picture.
 *
 * 1. A pixel's gradient is (right - left, below - above), of the samples or with gamma of their
 *    square roots. In colour it is the longest of the three, and of equals the last.
 * 2. Its length is split between bins floor(t) and floor(t) + 1, modulo bins, the second getting
 *    the share t - floor(t). t = bins * angle / span - 1/2, where angle is atan2(y, x) modulo span,
 *    and span is 2 pi if is_signed and else pi. The angle may be off by 2e-4.
 * 3. Feature (a * cells.height + b) * bins + k of a block is the sum over its columns i, from the
 *    left, of across[a * block.width + i] times the sum over its rows j, from the top, of
 *    down[b * block.height + j] times the pixel's part for bin k. What wraps round from the last
 *    bin to the first is summed apart, and added at the end.
 * 4. With n features h, summed in order: L2 multiplies them by 1 / (sqrt(sum h^2) + 0.1 n), and L1
 *    by 1 / (sqrt(sum h) + 0.1 n). L2-Hys is L2, then min(h, clip), then 1 / (sqrt(sum h^2) +
 *    0.001). */
typedef struct {
    vf_scales scales;
    vf_hog hog;
    const float *across, *down; /* not negative, and 0 beyond a cell's reach */
} vf_describe;

/* Whether a block's pixel is less than a cell's side from the centre of that cell, along an axis.
 */
VF_PIXEL bool vf_cell_reaches(int side, int cell, int pixel)
{
    const int half_pixels = 2 * pixel + 1 - (2 * cell + 1) * side;
    return -2 * side < half_pixels && half_pixels < 2 * side;
}

/* Window (x, y) has its first block at (x * step.width, y * step.height), and `span` of them. Its
 * score is bias + the sum over its rows of blocks j, from the top, of the sum over features f, and
 * for each over columns i, of weights[(j * features + f) * span.width + i] times that element. */
typedef struct {
    vf_scales scales;
    vf_size span, step;
    int features;
    const float *weights;
    float bias;
    float *scores;
} vf_score;

/* Makes each scale's channels from its grey picture and its colours.
 *
 * 1. With a pixel's Sobel gradient (x, y), whose weights are 1, 2, 1, sum over each square
 *    p0 = |x|, p1 = |2x + y|, p2 = |x + 2y|, p3 = |y|, p4 = |2y - x| and p5 = |2x - y|.
 * 2. The square's edges in six directions are p1 + p5 - 4 p0, 3 p0 + p2 - 2 p1, 3 p3 + p1 - 2 p2,
 *    p2 + p4 - 4 p3, 3 p3 + p5 - 2 p4 and 3 p0 + p4 - 2 p5. This splits each gradient between the
 *    two nearest directions. Its strength is their sum.
 * 3. To blur is to sum 3x3 squares with the weights 1, 2, 1 along each axis, where the outermost
 *    squares repeat. A square's gain is VF_EDGE_GAIN / (blurred strength + VF_EDGE_FLOOR), and each
 *    of its edges becomes the whole part of edge * gain, both in floats.
 * 4. Channels 0 to 5 are those, blurred, / 32. Channel 6 is the sum of all six, blurred, / 64. With
 *    the blurred colours, 7 is (R + 2G + B) / 64, 8 is (R - G + 2048) / 16, and 9 is
 *    (R + G - 2B + 4096) / 32. Each is rounded down and limited to 0-255. */
enum { VF_EDGE_GAIN = 6144, VF_EDGE_FLOOR = 4096 };
typedef struct {
    vf_scales scales;
} vf_channels;

/* Replaces the SVM's scores by the forest's, or by VF_NO_SCORE. Window (x, y) has its first square
 * at (x * step.width, y * step.height), and `span` of them. */
typedef struct {
    vf_scales scales;
    vf_size span, step;
    vf_forest forest;
    float *scores;
    unsigned *scratch; /* one for each window of these scales, and one more */
} vf_rescore;

typedef struct vf_detect_stages {
    void (*octave)(vf_backend *be, const vf_octave *stage);
    void (*zoom)(vf_backend *be, const vf_zoom *stage);
    void (*describe)(vf_backend *be, const vf_describe *stage);
    void (*score)(vf_backend *be, const vf_score *stage);
    void (*channels)(vf_backend *be, const vf_channels *stage);
    void (*rescore)(vf_backend *be, const vf_rescore *stage);
} vf_detect_stages;

#endif
