/* The crossings analysis: a row for each track that crosses one of the settings' lines. */
#ifndef VF_CORE_ANALYSES_CROSSINGS_CROSSINGS_H
#define VF_CORE_ANALYSES_CROSSINGS_CROSSINGS_H

#include "core/analyses/crossings/counter.h"
#include "core/graph/analysis.h"

typedef struct {
    int64_t to[VF_SIDES];
} vf_line_totals;

extern const vf_analysis vf_crossings_analysis;
extern const vf_output vf_line_totals_output; /* so far, for each line */

/* Refuses a line that nothing in the analysed frame could cross, with VF_ERR_INPUT. */
vf_status vf_check_lines(const vf_settings *settings, const vf_geometry *geometry, vf_error *err);

/* In overlay.c: each line with its name, and on either side an arrow with the count so far. */
vf_status vf_draw_lines(vf_canvas canvas, const vf_result *result, const vf_settings *settings,
                        vf_error *err);

#endif
