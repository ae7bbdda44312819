/* The flow network as planned for one job, and its two passes. */
#ifndef VF_CORE_FLOW_NET_NETWORK_H
#define VF_CORE_FLOW_NET_NETWORK_H

#include "core/analyses/flow/net/architecture.h"
#include "core/nn/operators.h"

/* What is kept of each frame in the ring, for both of its pairs. */
typedef struct {
    vf_planes pixels;
    vf_nn_tensor contexts[VF_NET_LEVELS];
    vf_nn_tensor features[VF_NET_LEVELS][VF_NET_MAX_OCTAVES];
    vf_nn_tensor detail; /* for the upsampler */
} vf_net_encodings;

typedef struct {
    vf_net_architecture architecture;
    vf_nn_layer layers[VF_NET_MAX_LAYERS];
    int steps[VF_NET_LEVELS]; /* updates at each level */

    vf_byte_planes colour;
    vf_net_filter x, y; /* from there to the size of encodings.pixels */
    vf_net_encodings encodings;

    const float *penalties;
    vf_flow matched;
    vf_planes best, best_reverse;
    vf_flow flow[VF_NET_LEVELS];
    vf_flow out;
    vf_planes confidence;
} vf_net;

/* Each table has an entry for each of the pass's images. */
void vf_net_encode(const vf_net *net, vf_nn_pass *pass, const int *frames);
/* Leaves the fields in net->out. */
void vf_net_estimate(const vf_net *net, vf_nn_pass *pass, const int *first, const int *second);

#endif
