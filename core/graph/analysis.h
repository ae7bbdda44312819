/* An analysis, as the pipeline sees it. */
#ifndef VF_CORE_GRAPH_ANALYSIS_H
#define VF_CORE_GRAPH_ANALYSIS_H

#include "core/frame/areas.h"
#include "core/graph/result.h"
#include "core/pool.h"

/* What a job's analyses are planned for. It stays in place for the whole job. If the source's
 * sizes vary, each change of size releases the analyses and begins them again from nothing. */
typedef struct {
    const vf_settings *settings;
    const vf_geometry *geometry;
    vf_size size;        /* of the analysed frame */
    size_t batch_pixels; /* the back end's */
    vf_pool *pool;
    unsigned products;
    int batch; /* the most new frames, and the most results, in a batch */
    int slots;
    int planes; /* grey is a ring of so many frames */
    vf_byte_planes grey;
    /* The same ring as VF_COLOUR_PLANES planes for each frame, if an analysis needs colour. */
    vf_byte_planes colour;
    vf_areas areas;
    double source_aspect; /* width over height of the source's pixels; 0 means 1 */
} vf_layout;

/* The tables are at the same addresses in every batch. */
typedef struct {
    int slot;
    vf_frames fresh;    /* that no earlier batch has seen; with pairs, ahead of the results */
    vf_pairs pairs;     /* pair i starts at the frame of result i */
    vf_pairs both_ways; /* each of those, followed by its reverse */
    int count;
    vf_result *results;
} vf_batch;

/* The planes of a result's frame, during the analysis of its batch. */
static inline vf_byte_planes vf_colour_frame(const vf_layout *layout, const vf_result *result)
{
    vf_byte_planes frame = layout->colour;
    frame.data = vf_byte_row(frame, (int)(result->index % layout->planes) * VF_COLOUR_PLANES, 0);
    return frame;
}

enum { VF_NEEDS_GREY = 1 << 0, VF_NEEDS_COLOUR = 1 << 1, VF_NEEDS_PAIRS = 1 << 2 };

typedef struct {
    /* VF_NEEDS_ bits; none if it is not to run. */
    unsigned (*needs)(const vf_settings *settings, unsigned products);
    size_t (*state_size)(const vf_settings *settings);
    /* Carves its memory out of the arena, and allocates nothing. It may be called many times. */
    void (*plan)(void *state, const vf_layout *layout, vf_arena *arena);
    /* Optional: fills and pushes its tables, once, before the first batch. */
    vf_status (*start)(void *state, vf_backend *be, vf_error *err);
    /* Enqueues the work on a batch, and the fetching of its products into the slot's memory. */
    void (*analyse)(void *state, vf_backend *be, const vf_batch *batch);
    /* Completes the results once that work is done. Batches come in order, but on another thread
     * than analyse's, which may be some batches ahead. */
    vf_status (*decide)(void *state, const vf_batch *batch, vf_error *err);
    /* Optional: frees what start and decide allocated, if they ran. The state began all zero. */
    void (*release)(void *state);
} vf_analysis;

extern const vf_analysis vf_picture_analysis, vf_flow_analysis, vf_diff_analysis,
    vf_tensor_analysis, vf_motion_analysis, vf_detect_analysis;

#endif
