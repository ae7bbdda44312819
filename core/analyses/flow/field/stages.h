/* The stages that every flow algorithm shares: from its coarse fields to what the user gets.
 *
 * Stacks of vf_vector and of bytes are of `size`, with no padding. */
#ifndef VF_CORE_ANALYSES_FLOW_FIELD_STAGES_H
#define VF_CORE_ANALYSES_FLOW_FIELD_STAGES_H

#include "core/backend.h"
#include "core/planes.h"
#include "core/settings.h"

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

/* A confidence from the same f and b: 255 / (1 + 1.8 |f + b|^1.5), rounded. On rendered scenes,
 * that is how often DIS's vectors are within a pixel of the truth. */
typedef vf_occlude vf_round_trip;

/* Enlarges confidences from 0 to 1 as fields are enlarged, and rounds 255 times each. */
typedef struct {
    vf_planes in;
    float x, y; /* spans */
    vf_size size;
    int count;
    uint8_t *out;
} vf_expand_confidence;

enum { VF_QUANTILES = 3, VF_LATTICE_SIDE = 64 };

/* Lengths that about 4, 5 and 6 % of an area's vectors exceed. */
typedef struct {
    float at[VF_QUANTILES];
} vf_quantiles;

typedef struct {
    float u, v, length; /* sums */
    float longest;
    float excess[VF_QUANTILES]; /* sums of how far a length exceeds each quantile, or of 0 */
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
    vf_quantiles *quantiles; /* [field * areas + area] */
    vf_flow_sums *out;
} vf_measure;

/* Writes the quantiles that a measure reads, and not its sums. Along a side of n pixels of an
 * area's bounds, which may be empty, a lattice has m = min(n, VF_LATTICE_SIDE) points, at (2i + 1)
 * n / 2m rounded down. If N of them have a mask of 1, quantile k is the length at the one of those
 * that has N (4 + k) / 100, rounded down, before it in descending order; or 0 if N is 0. */
typedef struct {
    vf_measure measure;
    vf_rect bounds[1 + VF_MAX_REGIONS];
} vf_rank;

typedef struct vf_field_stages {
    void (*enlarge)(vf_backend *be, const vf_enlarge *stage);
    void (*expand)(vf_backend *be, const vf_expand *stage);
    void (*paint)(vf_backend *be, const vf_paint *stage);
    void (*occlude)(vf_backend *be, const vf_occlude *stage);
    void (*measure)(vf_backend *be, const vf_measure *stage);
    void (*rank)(vf_backend *be, const vf_rank *stage);
    void (*round_trip)(vf_backend *be, const vf_round_trip *stage);
    void (*expand_confidence)(vf_backend *be, const vf_expand_confidence *stage);
} vf_field_stages;

#endif
