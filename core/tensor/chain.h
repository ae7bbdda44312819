/* Activations, and chains of them. All that vflow gives a chain is made from bytes, so the host
 * works out a chain for each of the 256 values, and a device only looks them up. */
#ifndef VF_CORE_TENSOR_CHAIN_H
#define VF_CORE_TENSOR_CHAIN_H

enum { VF_MAX_LINKS = 32, VF_MAX_CHAIN_PARAMETERS = 1024 };

typedef struct {
    int activation;   /* its row of the table */
    int first, count; /* its parameters among the chain's, with the defaults filled in */
} vf_link;

/* All zero, it changes nothing. */
typedef struct {
    vf_link links[VF_MAX_LINKS];
    int count;
    double parameters[VF_MAX_CHAIN_PARAMETERS];
} vf_chain;

#endif
