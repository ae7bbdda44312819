/* The stages that every flow algorithm shares: from its coarse fields to what the user gets.
 *
 * Stacks of vf_vector and of bytes are of `size`, with no padding. */
#ifndef VF_CORE_ANALYSES_FLOW_FIELD_STAGES_H
#define VF_CORE_ANALYSES_FLOW_FIELD_STAGES_H

#include "core/backend.h"
#include "core/planes.h"

/* Fields whose pixels each span x by y of a stage's output. To enlarge one is to sample it
 * bilinearly at (position + 1/2) / span - 1/2 on each axis, with the edge repeated, and to multiply
 * u and v by the spans. These are not ratios of sizes, since a pyramid drops odd last pixels. */
typedef struct {
    vf_flow flow;
    float x, y;
} vf_zoomed;

/* Enlarges count fields to the size of out. */
typedef struct {
    vf_zoomed in;
    vf_flow out;
    int count;
} vf_enlarge;

/* The same, into vectors. */
typedef struct {
    vf_zoomed in;
    vf_size size;
    int count;
    vf_vector *out;
} vf_expand;

/* Three bytes for each vector, by the Middlebury colour wheel with `scale` pixels at its rim. A
 * vector r times as long, for r > 1, has the rim's colour times 0.15 + 1.8 / (2 + r). */
typedef struct {
    const vf_vector *in;
    vf_size size;
    int count;
    float scale;
    uint8_t *out;
} vf_paint;

/* With f the forward vector at x, and b the backward field sampled bilinearly at x + f with the
 * edge repeated: 255 where |f + b|^2 > 0.01 (|f|^2 + |b|^2) + 0.5, or where x + f lies more than
 * half a pixel outside the outermost pixels' centres; 0 elsewhere. */
typedef struct {
    const vf_vector *forward, *backward;
    vf_size size;
    int count;
    uint8_t *out;
} vf_occlude;

typedef struct {
    float u, v, length; /* sums */
    float longest;
} vf_flow_sums;

/* Sums each row of each field, enlarged to size, over the pixels of each area that have a mask of
 * 1, or over all of them if masks is NULL: out[(field * areas + area) * size.height + y]. The order
 * of the additions is the back end's, and fixed. */
typedef struct {
    vf_zoomed in;
    vf_size size;
    int count;
    const uint8_t *masks;
    int areas;
    vf_flow_sums *out;
} vf_measure;

typedef struct {
    float brightness, detail; /* what the flow leaves unexplained */
    float first, second;      /* how much detail each image has */
    float lit, shared, stark; /* counts of pixels */
} vf_match_sums;

/* How well each field explains its pair. The field is enlarged to the images' size, by spans
 * that may be under 1. With w its vector at x, let A(d) be the first image at x + d and B(d) the
 * second at x + w + d, bilinear and with the edge repeated; a and b are their differences from
 * d = 0 to d = (1, 0) and to d = (0, 1). A pixel is *lit* if either image exceeds 24 there.
 *
 * The outline of black bars is the same in every shot, so it is to count for little: k is 1 if x is
 * lit, and so are x + (-1, 0), (2, 0), (0, -1) and (0, 2), and otherwise 0.03.
 *
 * out[field * images.height + y] sums along row y, in the 1-norm: brightness |A(0) - B(0)|, detail
 * k |a - b|, first k |a| and second k |b|. Without the flow, it counts the lit pixels, as shared
 * those at which both images exceed 24, and as stark those at which they differ by more than 90. */
typedef struct {
    vf_zoomed in;
    vf_pairs pairs;
    vf_planes images;
    vf_match_sums *out;
} vf_match_frames;

typedef struct vf_field_stages {
    void (*enlarge)(vf_backend *be, const vf_enlarge *stage);
    void (*expand)(vf_backend *be, const vf_expand *stage);
    void (*paint)(vf_backend *be, const vf_paint *stage);
    void (*occlude)(vf_backend *be, const vf_occlude *stage);
    void (*measure)(vf_backend *be, const vf_measure *stage);
    void (*match)(vf_backend *be, const vf_match_frames *stage);
} vf_field_stages;

#endif
