#include "core/analyses/list.h"

/* clang-format off */
/* In the order of the help. Each is the vf_NAME_analysis of core/analyses/NAME/. */
#define ANALYSES(X) \
    X(picture) X(flow) X(transitions) X(detect) X(diff) X(motion) X(events) X(heatmap) \
    X(track) X(crossings) X(tensor) X(camera) X(shots) X(summary) X(annotate)
/* clang-format on */

#define DECLARE(name) extern const vf_analysis vf_##name##_analysis;
#define LIST(name) &vf_##name##_analysis,

ANALYSES(DECLARE)
const vf_analysis *const vf_analyses[] = { ANALYSES(LIST) NULL };

_Static_assert(sizeof vf_analyses / sizeof(void *) <= VF_MAX_ANALYSES,
               "the settings hold them all");
