/* The stages that keep a model of the background, and find what differs from it. They work on one
 * frame, as a grid of cells whose edge repeats. Their results are the same bits on every back end.
 *
 * A colour is (Y, Cb, Cr). Video has less noise in its chroma, so distances count that double:
 *
 *   d(a, b) = (aY - bY)^2 + 4 (aCb - bCb)^2 + 4 (aCr - bCr)^2
 *
 * Variances are means of d. Below, c is a cell's colour now and u its usual one, sat(a) is a
 * limited to 0-1, a+ is max(a, 0), and to move a towards b by r is to add r (b - a) to it.
 *
 * The camera has a gain g and a swing s. Each colour that is read from the model is first *relit*:
 * Y becomes g (Y + 8) - 8, within 0 to 255, and Cb and Cr g times as much, within -128 to 128.
 * A variance of L = 9 + (0.03 cY)^2 + (s / 2)^2 is allowed on top of any that was learnt. */
#ifndef VF_CORE_ANALYSES_MOTION_STAGES_H
#define VF_CORE_ANALYSES_MOTION_STAGES_H

#include "core/backend.h"
#include "core/planes.h"

/* A colour is three planes: Y from 0 to 255, and Cb and Cr around 0. */
enum { VF_Y, VF_CB, VF_CR, VF_COMPONENTS };

/* A cell remembers a few colours that it often has. Each mode is these planes. */
enum { VF_MODES = 4, VF_MODE_VARIANCE = VF_COMPONENTS, VF_MODE_WEIGHT, VF_MODE_PLANES };

/* The planes of the model, which starts all zero. */
enum {
    VF_USUAL = VF_MODES * VF_MODE_PLANES,         /* the colour and variance of the heaviest mode */
    VF_TEXTURE_NOISE = VF_USUAL + VF_MODE_WEIGHT, /* the usual square of the texture's misfit */
    VF_RESTLESSNESS, /* how much the neighbourhood flickers, even when calm */
    VF_HABIT,        /* its mean flicker over a long time, with bursts cut down */
    VF_ANCHOR,       /* the colour when the cell last changed */
    VF_STILL_TIME = VF_ANCHOR + VF_COMPONENTS, /* seconds since then */
    VF_MODEL_PLANES,
};

/* From the means of R, G and B over each cell of a frame, makes BT.601's
 * Y = 0.299 R + 0.587 G + 0.114 B, Cb = 0.564 (B - Y) and Cr = 0.713 (R - Y). */
typedef struct {
    vf_byte_planes frame; /* VF_COLOUR_PLANES */
    int span;             /* at most 255 */
    vf_planes seen;
} vf_downsample;

/* How the camera has changed since the model's last frame. */
typedef struct {
    int x, y;   /* the model's cell (0, 0) is now here */
    float gain; /* of the light */
    /* In grey levels, how much the light has changed lately. No gain describes that exactly, so the
     * model is the more lenient, and learns the faster. */
    float swing;
} vf_camera;

/* The swing of a picture that has nothing in common with the model, and the widest of all. */
#define VF_NEW_SCENE 128.0F

enum {
    VF_SHAKE = 16, /* shifts run from -VF_SHAKE to VF_SHAKE - 1 cells */
    VF_ZONE_SIDE = 3,
    VF_ZONES = VF_ZONE_SIDE * VF_ZONE_SIDE,
    VF_ZONE_POINTS = 12 * 12,
};
typedef int vf_shift_costs[2 * VF_SHAKE][2 * VF_SHAKE][VF_ZONES];

/* Updates the camera, and makes `now`: what is seen, moved to where the model has it. What is out
 * of sight gets u. The camera is measured at points spread evenly over each zone, VF_SHAKE cells or
 * more from the edge. A grid with a side under 4 VF_SHAKE has no such margin, and never shifts.
 *
 * Shift: a cell's *detail* is its Y less the mean of the four that lie 3 cells from it, rounded and
 * limited to -12 to 12. A shift costs the sum of |seen detail at point + shift - usual detail at
 * point|. The first of the cheapest, by rows, is taken if in most zones it costs under 0.9 of what
 * no shift does.
 *
 * Gain: g is the median of (cY + 8) / (uY + 8) before relighting, in 256ths, from 1/4 to under 4.
 *
 * Swing: s becomes fading s + (g - 1) mean(uY + 8), again before relighting, and at most
 * VF_NEW_SCENE in size. It is VF_NEW_SCENE if either holds:
 *   - Under a third of the points have |cY - uY| + 2 |cCb - uCb| + 2 |cCr - uCr| < 32.
 *   - Colour has gone or come, as with night vision. Let k and k' be |Cb| + |Cr| now and before,
 *     not relit. Among the points where either exceeds 4, the |k - k'|, rounded down, add up to
 *     more than the number of all points, and over 9 in 10 have k < 0.8 min(g, 1) k', or have
 *     0.8 k > max(g, 1) k' and are over half of all points. */
typedef struct {
    vf_planes seen, model;
    float fading;             /* of the swing */
    vf_camera *camera, *copy; /* the first starts all zero; the second is only written */
    vf_planes now;
    vf_byte_planes detail; /* scratch, like the next */
    vf_shift_costs *costs;
} vf_stabilise;

/* What classify, binarise and learn share. */
typedef struct {
    vf_planes now, model;
    const vf_camera *camera;
} vf_scene;

/* The planes of classify's scores. Evidence of motion is positive above VF_NO_EVIDENCE; that of the
 * frame before must still be there, or 0. The others are 0 or 255. */
enum { VF_EVIDENCE, VF_FLICKER, VF_DIFFERS, VF_SCORE_PLANES };
enum { VF_NO_EVIDENCE = 128, VF_EVIDENCE_ONE = 40 };

/* Evidence comes from an unusual colour, unless a shadow or a light explains it, and from a texture
 * that is not the usual one in that light. Let G and H be the gradients of cY and of uY before
 * relighting, by the stencil (-1, 0, 1) / 2. Mode i has colour m_i, variance v_i and weight w_i,
 * the heaviest weighs W, and v is the usual variance.
 *
 *   light   = (cY + 4) / (uY + 4)
 *   misfit  = |G - min(light, 1.5) g H|^2
 *   slip    = 0.09 |H|^2, or 0.5 |H|^2 if the camera has shifted
 *   noise   = 4 + (0.02 uY)^2 + prior_variance + (s / 2)^2 + the texture's noise
 *   kept    = sat(|H|^2 / (|H|^2 + noise) - misfit / (|H|^2 + 0.001))
 *   z^2     = the least of d(c, m_i) / (v_i + L + slip) + 40 ((1 - w_i / 0.7 W)+)^2
 *   colour  = max((z - deviations) / 1.5, -1)
 *   hue^2   = d(c, (cY, light uCb, light uCr)) / (9 + (s / 2)^2 + 0.3 v)
 *   unlit   = -0.3 - 1.5 kept sat(colour) + (0.8 hue - 1)+
 *             + 10 (0.5 - light)+ + 10 (light - 1.15 - kept / 2)+
 *   texture = (sqrt(misfit / (noise + slip)) - 2 deviations / 3)+
 *
 * The evidence is min(colour, unlit) + texture, limited to -3 to 1.4, in units of VF_EVIDENCE_ONE
 * from VF_NO_EVIDENCE and rounded. A cell flickers if its evidence has become or ceased to be
 * positive, and differs if colour > 0. */
typedef struct {
    vf_scene scene;
    float deviations;     /* a colour this far from every mode is no evidence either way */
    float prior_variance; /* a variance that stands in for what the model has yet to learn */
    vf_byte_planes scores;
    vf_planes misfit; /* of the texture, squared */
} vf_classify;

/* The mean, dilation or erosion over the square of 2 radius + 1 cells around each, where the edge
 * repeats. The mean is rounded.
 */
typedef enum { VF_MEAN, VF_LARGEST, VF_SMALLEST } vf_box_filter_op;
enum { VF_MAX_RADIUS = 7 };
typedef struct {
    vf_byte_planes in, out;
    int radius;
    vf_box_filter_op op;
} vf_box_filter;

/* out is 255 where the evidence exceeds the bias, and else 0. The more restless a cell, the more it
 * goes by the wide mean: the evidence is `near`, moved towards `wide` less 0.2 units by
 * unrest(restlessness), where unrest(a) = sat(50 a - 0.3). */
typedef struct {
    vf_planes model;
    vf_byte_planes near, wide, out;
    float bias;
} vf_binarise;

/* What the host learns of a cell: these bits, and its restlessness from 0 to VF_MOST_RESTLESS. */
enum {
    VF_CELL_IN_MASK = 1 << 0,
    VF_CELL_CHANGING = 1 << 1,
    VF_CELL_CHANGED_LATELY = 1 << 2,
    VF_CELL_DIFFERS = 1 << 3, /* from the model, if only as a shadow would */
    VF_CELL_RESTLESS_SHIFT = 4,
    VF_MOST_RESTLESS = 15,
};

/* Updates the model, which is left relit. Rates run from 0 to 1. A cell's rate r is masked_rate if
 * it is in the mask and has changed in the last 4 seconds, and else `rate`. After a wide swing the
 * mask is no longer trusted: with upset = sat(|s| / 30) and lost = (2 upset - 1)+, colours move by
 * at least `lost`, and outside the mask also by at least upset / 2 and drift_rate.
 *
 * Modes: the *match* is the heaviest mode in use with d(c, m_i) < 9 (v_i + L), or in a new scene
 * with any d. All weights move towards 0 by r, but the match's towards 1. By r over its new weight,
 * its colour moves towards c and its variance towards d, up to 200. Without a match, the lightest
 * mode is replaced by c, with variance 100 and weight r. The heaviest mode becomes the usual one.
 *
 * The texture's noise n moves towards min(misfit, 9 (n + 4)) by r, and outside the mask by at least
 * drift_rate.
 *
 * With f = flicker / 255, and rise = flicker_rate, or a tenth of that in the mask, restlessness
 * moves up towards f by rise, and down by 0.2. The habit then moves by rise / 10 towards
 * min(f, max(0.2 / seconds, 1) restlessness). The host learns unrest(max(restlessness, 3 habit)).
 *
 * A cell is *changing* if d(c, anchor) > 16 (min(v, 50) + L). Then, or outside the mask, its anchor
 * becomes c, and otherwise moves towards c by max(lost, drift_rate). So the slowest creep adds up.
 * It has changed lately if it was changing less than 4 seconds ago. */
typedef struct {
    vf_scene scene;
    vf_byte_planes mask, flicker, differs; /* the flicker is a mean */
    vf_planes misfit;
    float seconds;           /* since the frame before */
    float rate, masked_rate; /* of the modes' weights */
    float drift_rate;        /* the least, outside the mask, of their colours and of the noise */
    float flicker_rate;      /* of rising restlessness */
    uint8_t *cells;          /* without padding */
} vf_learn;

typedef struct vf_motion_stages {
    void (*downsample)(vf_backend *be, const vf_downsample *stage);
    void (*stabilise)(vf_backend *be, const vf_stabilise *stage);
    void (*classify)(vf_backend *be, const vf_classify *stage);
    void (*box_filter)(vf_backend *be, const vf_box_filter *stage);
    void (*binarise)(vf_backend *be, const vf_binarise *stage);
    void (*learn)(vf_backend *be, const vf_learn *stage);
} vf_motion_stages;

#endif
