#include "core/analyses/tensor/chain.h"

#include "core/analyses/tensor/activations.h"

int vf_link_choices(const vf_link *link)
{
    return vf_activations[link->activation].axiswise ? link->count - 1 : 1;
}

int vf_chain_variants(const vf_chain *chain)
{
    int variants = 1;
    for (int i = 0; i < chain->count; i++)
        variants *= vf_link_choices(&chain->links[i]);
    return variants;
}

static double apply_link(const vf_link *link, const double *given, int choice, double x)
{
    const vf_activation *activation = &vf_activations[link->activation];
    if (activation->unary)
        return activation->unary(x);
    /* Rounded as x is, a threshold of 0.2 equals an x of 0.2. */
    float parameters[VF_MAX_PARAMETERS] = { 0 };
    if (activation->axiswise)
        parameters[0] = (float)given[1 + choice];
    else
        for (int i = 0; i < link->count; i++)
            parameters[i] = (float)given[i];
    return activation->tuned(x, parameters);
}

float vf_chain_apply(const vf_chain *chain, int variant, float x)
{
    for (const vf_link *link = chain->links; link < chain->links + chain->count; link++) {
        const int choices = vf_link_choices(link);
        x = (float)apply_link(link, chain->parameters + link->first, variant % choices, x);
        variant /= choices;
    }
    return x;
}
