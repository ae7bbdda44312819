/* The search of a job's frames with one YOLO network: letterboxing, its passes, and its boxes. */
#ifndef VF_CORE_ANALYSES_DETECT_YOLO_SEARCH_H
#define VF_CORE_ANALYSES_DETECT_YOLO_SEARCH_H

#include "core/analyses/detect/detection.h"
#include "core/analyses/detect/yolo/network.h"

typedef struct {
    vf_yolo_network *network;
    double pixel_aspect;
    int images; /* the most in a pass */
    vf_nn_plan plan;
    void *memory;
    vf_mirror weights; /* on a GPU; the CPU reads the network's own */
    const void *packed;
} vf_yolo_search;

/* The part of a frame that is searched. */
typedef struct {
    vf_byte_planes frame;
    vf_rect part;
} vf_yolo_picture;

void vf_yolo_search_plan(vf_yolo_search *search, vf_yolo_network *network, double pixel_aspect,
                         int batch, vf_arena *arena);
/* Called once between planning and the first frame. Fails only without memory. */
vf_status vf_yolo_search_start(vf_yolo_search *search, vf_backend *be, vf_error *err);
/* Enqueues giving each picture the network's rows of predictions. */
void vf_yolo_search_run(const vf_yolo_search *search, vf_backend *be,
                        const vf_yolo_picture *pictures, int count, vf_yolo_prediction *out);

/* The part of a frame that shows `moving` with a margin, and that the network does not enlarge. */
vf_rect vf_yolo_part_around(const vf_yolo_search *search, vf_rect moving, vf_size frame);

/* Adds the boxes of one picture that score at least `least`, best first, in the frame's pixels and
 * with the network's own classes. One that overlaps a better one of its class by an IoU above `iou`
 * is dropped. `found` starts empty. Fails only without memory. */
vf_status vf_yolo_pick(const vf_yolo_search *search, const vf_yolo_prediction *predictions,
                       vf_rect part, float least, float iou, vf_detections *found, vf_error *err);

#endif
