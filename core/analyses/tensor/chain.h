/* Activations, and chains of them. All that vflow gives a chain is made from bytes, so the host
 * works out a chain for each of the 256 values, and a device only looks them up. */
#ifndef VF_CORE_ANALYSES_TENSOR_CHAIN_H
#define VF_CORE_ANALYSES_TENSOR_CHAIN_H

#include "core/status.h"

enum { VF_MAX_LINKS = 32, VF_MAX_CHAIN_PARAMETERS = 1024 };
/* A variant is one choice of a slope for each axiswise link. */
enum { VF_MAX_VARIANTS = 1024 };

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

/* Reads NAME[:NUMBER...][,NAME...]. Fails with VF_ERR_USAGE and the cause, which names no option.
 */
vf_status vf_chain_parse(const char *text, vf_chain *chain, vf_error *err);

/* The chain with every parameter, as text that parses to the same; empty if it has no links. The
 * caller frees it. NULL if memory ran out. */
char *vf_chain_text(const vf_chain *chain);

/* How many slopes the link chooses from: 1 unless it is axiswise. */
int vf_link_choices(const vf_link *link);
int vf_chain_variants(const vf_chain *chain);

/* Each link is computed in double precision, from float32 parameters, and rounded to float32. The
 * first link's choice is the lowest digit of `variant`. */
float vf_chain_apply(const vf_chain *chain, int variant, float x);

#endif
