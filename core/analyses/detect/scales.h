/* The geometry of a search's scales. */
#ifndef VF_CORE_ANALYSES_DETECT_SCALES_H
#define VF_CORE_ANALYSES_DETECT_SCALES_H

#include "core/analyses/detect/search.h"

/* Sets the search's stride, padding and scales, from its model and frame. */
void vf_scales_choose(vf_search *search, vf_search_range range);

vf_size vf_scale_area(const vf_search *search, int index);
vf_size vf_octave_size(vf_size frame, int octave);

/* All of a scale but its first window. Its taps are filled in if `tables` has memory. */
vf_scale vf_scale_lay_out(const vf_search *search, int index, vf_arena *tables, vf_arena *scratch);

#endif
