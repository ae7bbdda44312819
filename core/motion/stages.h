/* The stages that keep a model of the background, and find what differs from it. They work on one
 * frame, as a grid of cells; pixel.h has their formulas. Their results are the same bits on every
 * back end. */
#ifndef VF_CORE_MOTION_STAGES_H
#define VF_CORE_MOTION_STAGES_H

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

/* Makes a colour from the means of R, G and B over each cell of a frame. */
typedef struct {
    vf_byte_planes frame; /* VF_COLOUR_PLANES */
    int span;             /* at most 255 */
    vf_planes seen;
} vf_condense;

/* How the camera has changed since the model's last frame. */
typedef struct {
    int x, y;   /* the model's cell (0, 0) is now here */
    float gain; /* of the light */
    /* In grey levels, how much the light has changed lately. No gain describes that exactly, so the
     * model is the more lenient, and learns the faster. */
    float swing;
} vf_camera;

enum {
    VF_SHAKE = 16, /* shifts run from -VF_SHAKE to VF_SHAKE - 1 cells */
    VF_ZONE_SIDE = 3,
    VF_ZONES = VF_ZONE_SIDE * VF_ZONE_SIDE,
    VF_ZONE_POINTS = 12 * 12,
};
typedef int vf_shift_costs[2 * VF_SHAKE][2 * VF_SHAKE][VF_ZONES];

/* Updates the camera from a sample of points, and makes `now`: what is seen, moved to where the
 * model has it. What is out of sight gets the usual colour. The shift is the one at which the fine
 * detail fits best, if most zones agree that it beats none. The gain is the median ratio. */
typedef struct {
    vf_planes seen, model;
    float fading;             /* of the swing */
    vf_camera *camera, *copy; /* the first starts all zero; the second is only written */
    vf_planes now;
    vf_byte_planes detail; /* scratch, like the next */
    vf_shift_costs *costs;
} vf_steady;

/* What judge, outline and learn share. */
typedef struct {
    vf_planes now, model;
    const vf_camera *camera;
} vf_scene;

/* The planes of a verdict. Evidence of motion is positive above VF_NO_EVIDENCE; that of the frame
 * before must still be there, or 0. The others are 0 or 255. */
enum { VF_EVIDENCE, VF_FLICKER, VF_DIFFERS, VF_VERDICT_PLANES };
enum { VF_NO_EVIDENCE = 128, VF_EVIDENCE_ONE = 40 };

typedef struct {
    vf_scene scene;
    float deviations; /* a colour this far from every mode is no evidence either way */
    float youth;      /* a variance that stands in for what the model has yet to learn */
    vf_byte_planes verdict;
    vf_planes misfit; /* of the texture, squared */
} vf_judge;

/* Over the square of 2 radius + 1 cells around each, where the edge repeats. The mean is rounded.
 */
typedef enum { VF_MEAN, VF_LARGEST, VF_SMALLEST } vf_gathering;
enum { VF_MAX_RADIUS = 7 };
typedef struct {
    vf_byte_planes in, out;
    int radius;
    vf_gathering gathering;
} vf_gather;

/* out is 255 where the evidence exceeds the bias, and else 0. The more restless a cell, the more it
 * goes by the wide mean instead of the near one. */
typedef struct {
    vf_planes model;
    vf_byte_planes near, wide, out;
    float bias;
} vf_outline;

/* What the host learns of a cell: these bits, and its restlessness from 0 to VF_MOST_RESTLESS. */
enum {
    VF_CELL_IN_MASK = 1 << 0,
    VF_CELL_CHANGING = 1 << 1,
    VF_CELL_CHANGED_LATELY = 1 << 2,
    VF_CELL_DIFFERS = 1 << 3, /* from the model, if only as a shadow would */
    VF_CELL_RESTLESS_SHIFT = 4,
    VF_MOST_RESTLESS = 15,
};

/* Updates the model. The rates are shares of the way to go, from 0 to 1. */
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
    void (*condense)(vf_backend *be, const vf_condense *stage);
    void (*steady)(vf_backend *be, const vf_steady *stage);
    void (*judge)(vf_backend *be, const vf_judge *stage);
    void (*gather)(vf_backend *be, const vf_gather *stage);
    void (*outline)(vf_backend *be, const vf_outline *stage);
    void (*learn)(vf_backend *be, const vf_learn *stage);
} vf_motion_stages;

#endif
