/* A flow algorithm is a schedule of stages, written once for all back ends. */
#ifndef VF_CORE_ANALYSES_FLOW_ALGORITHM_H
#define VF_CORE_ANALYSES_FLOW_ALGORITHM_H

#include "core/analyses/flow/field/stages.h"
#include "core/analyses/flow/settings.h"
#include "core/frame/pyramid.h"

/* What an algorithm needs for frames of one size. */
typedef struct {
    vf_levels levels;
    bool both_ways;    /* each pair is followed by its reverse: that of pair i is pair i ^ 1 */
    int largest_batch; /* 0 if any will do */
} vf_flow_needs;

/* The problem that an algorithm is planned for. */
typedef struct {
    const vf_flow_settings *settings;
    vf_size size;
    vf_levels levels; /* as it asked for */
    int fields;       /* the most in one batch */
    int every;        /* field i is that of pair i * every: 2 if reverses only help, else 1 */
    int planes;       /* in each level of the pyramid */
    int frames;       /* the most new ones in one batch */

    vf_byte_planes colour; /* the layout's, if it reads colour */
    /* If it is not NULL, plan leaves here where solve puts each field's confidences from 0 to 1. */
    vf_planes *confidence;
} vf_flow_problem;

typedef struct {
    size_t state_size;
    vf_flow_needs (*needs)(const vf_flow_settings *settings, vf_size size);
    /* Fills in the state, and returns where solve leaves its fields, and their scale. */
    vf_zoomed (*plan)(void *state, const vf_flow_problem *problem, vf_arena *arena);
    /* Enqueues what is done once for each frame, after its pyramid. NULL if there is nothing. */
    void (*prepare)(const void *state, vf_backend *be, const vf_pyramid *pyramid, vf_frames frames);
    /* Enqueues the stages for at least one pair. A field is finite, and depends on its two frames
     * alone. */
    void (*solve)(const void *state, vf_backend *be, const vf_pyramid *pyramid, vf_pairs pairs);
    /* Optional: fills and uploads its tables, once, before the first batch. */
    void (*start)(const void *state, vf_backend *be);
    bool reads_colour;
    bool gives_confidence; /* or else that comes from the round trip with the backward field */
} vf_flow_algorithm;

extern const vf_flow_algorithm vf_dense_inverse_search, vf_horn_schunck, vf_tv_l1, vf_learned_flow;

#endif
