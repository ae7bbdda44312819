/* The stages of the learned flow that are not the engine's. cli/train/flow/ defines the same maths.
 *
 * Each works on `count` images. A field's vectors are in its own cells, and those that one stage
 * gives to the next are finite. To *sample* a map is to interpolate it bilinearly, with zeros
 * beyond its edges. The stages that fill an update's input each write only their own channels. */
#ifndef VF_CORE_FLOW_NET_STAGES_H
#define VF_CORE_FLOW_NET_STAGES_H

#include "core/backend.h"
#include "core/nn/tensor.h"

enum {
    VF_NET_INPUTS = 16,          /* channels of the network's input */
    VF_NET_MATCH_FEATURES = 128, /* channels that are matched across the whole frame */
    VF_NET_MAX_OCTAVES = 3,
    VF_NET_MAX_RADIUS = 3,
    VF_NET_RING = 8, /* candidates in a ring */
    VF_NET_MAX_CANDIDATES = 48,
    VF_NET_CELL = 4, /* pixels to a side of the finest cells */
    VF_NET_CELL_PIXELS = VF_NET_CELL * VF_NET_CELL,
    VF_NET_ALIGNMENT_CUES = 9,
    VF_NET_PENALTY_SLACK = 32,
    VF_NET_BLOCK = 4,
    VF_NET_STILL_PLANES = 4,
};

/* Output i along one axis is the sum over t < taps of weights[t * length + i] * input first[i] + t,
 * where length is that of the output. Its inputs all exist. */
typedef struct {
    const int *first;
    const float *weights;
    int taps;
} vf_net_filter;

/* Filters the red, green and blue of the listed frames down the columns and then along the rows,
 * and limits them to 0-1. Planes 3 i, 3 i + 1 and 3 i + 2 of out get frame i's Y, Cb and Cr:
 * Y = 0.299 R + 0.587 G + 0.114 B, Cb = 0.564 (B - Y), Cr = 0.713 (R - Y). */
typedef struct {
    const int *frames;
    int count;
    vf_byte_planes in; /* VF_COLOUR_PLANES for each frame */
    vf_net_filter x, y;
    vf_planes scratch; /* three for each frame, as wide as in and as high as out */
    vf_planes out;
} vf_net_resize;

/* With m() the mean over 9x9 pixels and edges repeated: d = Y - m(Y), the contrast
 * c = m(|d|) + 2 / 255, and p = d / c, limited to 4 either way. Each 2x2 pixels make a cell of
 * `input`: their four p, their four 4 Y - 2, 10 times their mean Cb and Cr, 3.5 + the log of their
 * mean c, and zeros. Plane frames[i] of `smoothed` is p under a 3x3 binomial filter. */
typedef struct {
    const int *frames;
    int count;
    vf_planes in;      /* as vf_net_resize leaves them; the sides are even */
    vf_planes scratch; /* three for each frame */
    vf_nn_tensor input;
    vf_planes smoothed;
} vf_net_prepare;

/* Compares each cell of `first` with every cell of `second` by their dot product. `best` gets the
 * highest. Unless penalties is NULL, `flow` gets the vector to the cell whose product less its
 * penalty is highest: the first in reading order, if several are. The penalty of a vector (u, v) is
 * penalties[|v| * (2 width + VF_NET_PENALTY_SLACK) + width - u]. */
typedef struct {
    vf_nn_tensor first, second; /* of VF_NET_MATCH_FEATURES channels */
    int count;
    vf_planes best;
    const float *penalties;
    vf_flow flow;
} vf_net_match;

/* The vectors that an update chooses from: [image][y][x][candidate]. */
typedef struct {
    vf_vector *data;
    int width, height, each;
} vf_net_candidates;

/* A cell's candidates are: no motion; its vector in `matched`, if that exists; rings; and its own
 * vector. A ring has 2 flow(a n) - flow(b n) for the eight neighbouring directions n in reading
 * order, with the edge repeated and limited to 1e6. Ring i's a and b are hexadecimal digit i of
 * `near` and `far`, from the right.
 *
 * From `channel` on, out gets asinh(2 d) / 2 for u and v of each candidate's difference d from the
 * cell's own vector, and then zeros to its end. */
typedef struct {
    vf_flow flow, matched;
    int count;
    unsigned near, far;
    vf_net_candidates candidates;
    vf_nn_tensor out;
    int channel;
} vf_net_propose;

/* Samples the dot products of a cell of `first` with those of second[k], which is pooled 2^k times.
 * With the cell at c and its vector w, window k has the whole steps up to radii[k] around
 * (c + w + 1/2) / 2^k - 1/2, in reading order. The first channels of out get 3 times: window 0,
 * second[0] at c + each of the first `tested` candidates, and the other windows. */
typedef struct {
    vf_nn_tensor first, second[VF_NET_MAX_OCTAVES]; /* of 32, 64 or 128 channels */
    int count;
    int octaves, radii[VF_NET_MAX_OCTAVES];
    vf_net_candidates candidates;
    int tested;
    vf_nn_tensor out;
} vf_net_correlate;

/* A target that has a better match elsewhere suggests an occlusion. If flow has the size of `best`,
 * three channels get 3 times: best at c, and best_reverse sampled at c + flow and at c + matched.
 * If it is twice as large, one gets 3 best_reverse sampled at (c + flow + 1/2) / 2 - 1/2. */
typedef struct {
    vf_flow flow, matched;
    int count;
    vf_planes best, best_reverse;
    vf_nn_tensor out;
    int channel;
} vf_net_match_cues;

/* What a cell's 4x4 pixels say about its vector. With (x, y) the first image's central differences,
 * edge repeated, and [] the mean over the cell: xx = [x x] + 0.01, xy = [x y], yy = [y y] + 0.01.
 * The channels are log(xx) / 2 + 1.5, log(yy) / 2 + 1.5 and 2 xy / (xx + yy). Then twice, with r
 * the first image less the second, sampled first along the vector and then in place: asinh(3 s) for
 * both parts of the Lucas-Kanade step s = (xx xy; xy yy)^-1 ([x r], [y r]), and
 * log([r r] + 1e-4) / 3 + 1. */
typedef struct {
    const int *first, *second; /* planes of images */
    int count;
    vf_planes images;
    vf_flow flow;
    vf_nn_tensor out;
    int channel;
} vf_net_alignment_cues;

/* `head` has a logit for each candidate, then a vector s and a vector l. With p their softmax and w
 * the last candidate, flow = w + sum p (candidate - w) + (1 - p[0]) (s + sinh(l / 2)) / 4, where l
 * is limited to 6 either way. */
typedef struct {
    vf_nn_tensor head;
    int count;
    vf_net_candidates candidates;
    vf_flow flow;
} vf_net_choose;

/* Channel 16 k + i of `head` is for pixel i of a cell, in reading order. For k < 9 these are logits
 * for the 3x3 vectors around the cell, with the edge repeated: the pixel gets 4 times their mean by
 * the softmax. Its confidence is the sigmoid of k = 9. The outputs may end before the cells do. */
typedef struct {
    vf_nn_tensor head;
    int count;
    vf_flow flow;
    vf_flow out;
    vf_planes confidence;
} vf_net_upsample;

/* On large plain surfaces the network has nothing to follow, and guesses. This sets vectors to zero
 * where the frames show no motion. It looks at *blocks* of 4x4 pixels of the images, with the edge
 * repeated. A block has a mean a in the first image and b in the second, and a variance n of its
 * pixels' differences.
 *
 * It is in a black bar if a <= 24, and all a and b in its row or in its column are within 2 of its
 * a. It is unchanged if over the 9x9 blocks around it, the variance of a - b is under 1/4 plus an
 * eighth of the mean n: white noise gives a fifteenth. Vectors become zero in bars, and in
 * unchanged blocks where their confidence is under 0.8. */
typedef struct {
    const int *first, *second; /* planes of images */
    int count;
    vf_planes images;  /* from 0 to 255 */
    vf_planes scratch; /* VF_NET_STILL_PLANES for each pair, with an element for each block */
    vf_planes confidence;
    vf_flow flow;
    float x, y; /* the images' pixels to one of the flow's */
} vf_net_keep_still;

typedef struct vf_net_stages {
    void (*resize)(vf_backend *be, const vf_net_resize *stage);
    void (*prepare)(vf_backend *be, const vf_net_prepare *stage);
    void (*match)(vf_backend *be, const vf_net_match *stage);
    void (*propose)(vf_backend *be, const vf_net_propose *stage);
    void (*correlate)(vf_backend *be, const vf_net_correlate *stage);
    void (*match_cues)(vf_backend *be, const vf_net_match_cues *stage);
    void (*alignment_cues)(vf_backend *be, const vf_net_alignment_cues *stage);
    void (*choose)(vf_backend *be, const vf_net_choose *stage);
    void (*upsample)(vf_backend *be, const vf_net_upsample *stage);
    void (*keep_still)(vf_backend *be, const vf_net_keep_still *stage);
} vf_net_stages;

#endif
