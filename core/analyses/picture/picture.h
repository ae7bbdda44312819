/* The analysed frame itself, for whatever draws on it. */
#ifndef VF_CORE_ANALYSES_PICTURE_PICTURE_H
#define VF_CORE_ANALYSES_PICTURE_PICTURE_H

#include "core/graph/analysis.h"

extern const vf_output vf_picture_output;

/* Copies the result's picture to rgb, to be drawn on. */
vf_canvas vf_picture_canvas(const vf_result *result, uint8_t *rgb);

#endif
