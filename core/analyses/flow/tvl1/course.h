/* The course of vf_tvl1_solve for one pair, as a series of passes over its pixels. The stopping
 * rule says in advance which iteration it will measure next, so one pass can make several. */
#ifndef VF_CORE_ANALYSES_FLOW_TVL1_COURSE_H
#define VF_CORE_ANALYSES_FLOW_TVL1_COURSE_H

#include "core/analyses/flow/tvl1/pixel.h"

typedef enum {
    VF_PASS_LINEARISE, /* makes the terms from the flow */
    VF_PASS_ITERATE, /* makes the other side from this one, and sums the last iteration's change */
    VF_PASS_RETURN,  /* copies the flow to side 0 */
    VF_PASS_NONE
} vf_pass_kind;

typedef struct {
    vf_pass_kind kind;
    int side, iterations;
    bool first; /* p is 0, whatever the side holds */
} vf_tvl1_pass;

/* The back end makes at most `fused` iterations in a pass. */
VF_PIXEL vf_tvl1_pass vf_tvl1_next_pass(const vf_tvl1_solve *s, vf_tvl1_course course, int fused)
{
    const vf_pass_kind within = course.check ? VF_PASS_ITERATE : VF_PASS_LINEARISE;
    const vf_pass_kind after = course.side ? VF_PASS_RETURN : VF_PASS_NONE;
    const vf_tvl1_pass pass = { course.warp < s->warps ? within : after, course.side,
                                vf_min(course.check - course.made, fused), course.total == 0 };
    return pass;
}

/* The iterations until the next measure, or 0 if this one ends the warp. */
VF_PIXEL int vf_tvl1_run_after(const vf_tvl1_solve *s, int made, unsigned long long change)
{
    const unsigned long long pixels = (unsigned)(s->images.width * s->images.height);
    const unsigned long long enough = (pixels << VF_CHANGE_BITS) / 10000;
    return change <= enough ? 0 : vf_min((int)(change / enough | 1) + 1, s->iterations - made);
}

VF_PIXEL vf_tvl1_course vf_tvl1_advance(const vf_tvl1_solve *s, vf_tvl1_course course,
                                        vf_tvl1_pass pass, unsigned long long change)
{
    if (pass.kind == VF_PASS_LINEARISE) {
        course.check = vf_min(2, s->iterations);
        return course;
    }
    course.side = !course.side;
    course.made += pass.iterations;
    course.total += pass.iterations;
    if (pass.kind == VF_PASS_ITERATE && course.made == course.check) {
        course.check += vf_tvl1_run_after(s, course.made, change);
        if (course.made == course.check) {
            course.warp++;
            course.made = course.check = 0;
        }
    }
    return course;
}

#endif
