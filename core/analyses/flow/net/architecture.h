/* The flow network's layers, as cli/train/flow/network.py has them, and a set of their weights. */
#ifndef VF_CORE_FLOW_NET_ARCHITECTURE_H
#define VF_CORE_FLOW_NET_ARCHITECTURE_H

#include "core/analyses/flow/net/stages.h"
#include "core/nn/weights.h"

/* Cells of 16, 8 and 4 pixels. */
enum { VF_NET_COARSE, VF_NET_MIDDLE, VF_NET_FINE, VF_NET_LEVELS };
enum { VF_NET_HALVINGS = 4, VF_NET_MAX_DEPTH = 2, VF_NET_MAX_LAYERS = 80 };

typedef struct {
    int stride;                    /* pixels to a cell */
    int context, features, hidden; /* channels */
    int depth;                     /* halvings in the update's U-Net */
    int octaves, radii[VF_NET_MAX_OCTAVES];
    unsigned near, far; /* see vf_net_propose */
    int candidates, tested;
    int cues;
} vf_net_level;

extern const vf_net_level vf_net_levels[VF_NET_LEVELS];

/* The channels of an update's input that hold correlations. Its cues and candidates follow. */
int vf_net_correlations(const vf_net_level *level);

/* Below, an int is a layer's number. */
typedef struct {
    int first, second;
} vf_net_residual;

typedef struct {
    int halve;
    vf_net_residual residuals[2];
    int residual_count;
} vf_net_halving;

typedef struct {
    int start, context, read, spread;
    vf_net_halving down[VF_NET_MAX_DEPTH];
    vf_net_residual body;
    int gate, head;
} vf_net_update_layers;

typedef struct {
    char name[48]; /* its module's in PyTorch */
    vf_nn_shape shape;
    bool is_normed; /* it was trained with batch normalisation, in place of a bias */
} vf_net_layer;

typedef struct {
    vf_net_layer layers[VF_NET_MAX_LAYERS];
    int count;

    int stem;
    vf_net_halving down[VF_NET_HALVINGS];
    int up[VF_NET_LEVELS], context[VF_NET_LEVELS], features[VF_NET_LEVELS];
    vf_net_update_layers updates[VF_NET_LEVELS];
    int detail, body, head; /* the upsampler */
} vf_net_architecture;

void vf_net_describe(vf_net_architecture *architecture);

/* By the layers' numbers, with the normalisation folded in. */
typedef struct vf_net_weights {
    vf_nn_weights layers[VF_NET_MAX_LAYERS];
    float values[]; /* what those point to */
} vf_net_weights;

#endif
