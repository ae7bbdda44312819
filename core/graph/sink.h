/* Where the pipeline's results go. */
#ifndef VF_CORE_GRAPH_SINK_H
#define VF_CORE_GRAPH_SINK_H

#include "core/graph/result.h"

enum { VF_MAX_SINKS = 64 };

/* A sink sees the result of every selected frame. The result and its values stay valid from encode
 * until commit or discard. */
typedef struct vf_sink vf_sink;
struct vf_sink {
    vf_inputs inputs;

    /* Optional: the slow part, on any thread and for several frames at once, in any order. It
     * publishes nothing. What it leaves in *work, which starts NULL, goes to exactly one call of
     * commit or discard. A failure leaves nothing behind. */
    vf_status (*encode)(vf_sink *sink, const vf_result *result, void **work, vf_error *err);
    /* Publishes one frame: in frame order, and for each frame in the order of the job's sinks, on
     * the thread that runs the job. Disposes of work even if it fails. */
    vf_status (*commit)(vf_sink *sink, const vf_result *result, void *work, vf_error *err);
    /* Disposes of work, never NULL, that will not be committed because the job has stopped. */
    void (*discard)(vf_sink *sink, void *work);
    /* Optional: takes the result that follows the last frame, however the job ended. */
    vf_status (*finish)(vf_sink *sink, const vf_result *last, vf_error *err);
};

#endif
