/* Splits vf_tvl1_solve for one pair into a series of passes over its pixels. The stopping
 * rule says in advance which iteration it will measure next, so one pass can make several. */
#ifndef VF_CORE_ANALYSES_FLOW_TVL1_PASSES_H
#define VF_CORE_ANALYSES_FLOW_TVL1_PASSES_H

#include "core/analyses/flow/tvl1/pixel.h"

typedef enum {
    VF_PASS_LINEARISE, /* makes the terms from the flow */
    VF_PASS_ITERATE, /* makes the other side from this one, and sums the last iteration's change */
    VF_PASS_RETURN,  /* copies the flow to side 0 */
    VF_PASS_NONE
} vf_pass_type;

typedef struct {
    vf_pass_type type;
    int side, iterations;
    bool first; /* p is 0, whatever the side holds */
} vf_tvl1_pass;

/* The back end makes at most `fused` iterations in a pass. */
VF_PIXEL vf_tvl1_pass vf_tvl1_next_pass(const vf_tvl1_solve *s, vf_tvl1_state state, int fused)
{
    const vf_pass_type within = state.check ? VF_PASS_ITERATE : VF_PASS_LINEARISE;
    const vf_pass_type after = state.side ? VF_PASS_RETURN : VF_PASS_NONE;
    const vf_tvl1_pass pass = { state.warp < s->warps ? within : after, state.side,
                                vf_min(state.check - state.made, fused), state.total == 0 };
    return pass;
}

/* The iterations until the next measure, or 0 if this one ends the warp. */
VF_PIXEL int vf_tvl1_run_after(const vf_tvl1_solve *s, int made, unsigned long long change)
{
    const unsigned long long pixels = (unsigned)(s->images.width * s->images.height);
    const unsigned long long enough = (pixels << VF_CHANGE_BITS) / 10000;
    return change <= enough ? 0 : vf_min((int)(change / enough | 1) + 1, s->iterations - made);
}

VF_PIXEL vf_tvl1_state vf_tvl1_advance(const vf_tvl1_solve *s, vf_tvl1_state state,
                                       vf_tvl1_pass pass, unsigned long long change)
{
    if (pass.type == VF_PASS_LINEARISE) {
        state.check = vf_min(2, s->iterations);
        return state;
    }
    state.side = !state.side;
    state.made += pass.iterations;
    state.total += pass.iterations;
    if (pass.type == VF_PASS_ITERATE && state.made == state.check) {
        state.check += vf_tvl1_run_after(s, state.made, change);
        if (state.made == state.check) {
            state.warp++;
            state.made = state.check = 0;
        }
    }
    return state;
}

#endif
