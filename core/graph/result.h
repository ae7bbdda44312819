/* What the pipeline knows of one selected frame. */
#ifndef VF_CORE_GRAPH_RESULT_H
#define VF_CORE_GRAPH_RESULT_H

#include "core/analyses/detect/detection.h"
#include "core/analyses/motion/mask.h"
#include "core/frame/geometry.h"
#include "core/graph/source.h"
#include "core/settings.h"

/* The large parts of a result. Each is computed and fetched only if a sink asks for it. */
enum {
    VF_PRODUCT_FLOW = 1 << 0,
    VF_PRODUCT_FLOW_COLOUR = 1 << 1,
    VF_PRODUCT_BACKWARD = 1 << 2,
    VF_PRODUCT_BACKWARD_COLOUR = 1 << 3,
    VF_PRODUCT_OCCLUSION = 1 << 4,
    VF_PRODUCT_NUMBERS = 1 << 5,
    VF_PRODUCT_PICTURE = 1 << 6,
    VF_PRODUCT_DIFF = 1 << 7,
    VF_PRODUCT_TENSOR = 1 << 8,
    /* The colours as pixels or deflated, whichever suits the back end. */
    VF_PRODUCT_FLOW_PNG = 1 << 9,
    VF_PRODUCT_BACKWARD_PNG = 1 << 10,
};

typedef enum { VF_FORWARD, VF_BACKWARD, VF_DIRECTIONS } vf_direction;

/* Over the pixels of an area, less the ignored ones; all zero if that leaves none. */
typedef struct {
    double mean_u, mean_v;
    double mean, max; /* of the vectors' length */
} vf_flow_numbers;

/* A zlib stream of a picture's filtered rows, as a PNG file holds it. */
typedef struct {
    const uint8_t *data;
    size_t bytes;
} vf_deflated;

/* Pictures have the analysed frame's size and no padding. What nobody asked for is NULL. */
typedef struct {
    const float *field[VF_DIRECTIONS];    /* u, v for each pixel; always finite */
    const uint8_t *colour[VF_DIRECTIONS]; /* r, g, b for each pixel */
    vf_deflated deflated[VF_DIRECTIONS];  /* the same picture */
    const uint8_t *occlusion;             /* 255 where the first frame's pixel is hidden, else 0 */
    bool cut;                             /* the frames show different scenes; with the numbers */
    vf_flow_numbers whole, regions[VF_MAX_REGIONS];
} vf_flow_result;

/* Best first. A detection lies in a region, or is ignored, if the centre of its box does. */
typedef struct {
    const vf_detection *items;
    size_t count, in_region[VF_MAX_REGIONS];
    bool skipped; /* the frame was not searched, since nothing stirs in it */
} vf_detect_result;

/* Over the pixels of an area, less the ignored ones; all zero if that leaves none. */
typedef struct {
    double mean;    /* in grey levels */
    double changed; /* the share above the threshold */
} vf_diff_numbers;

typedef struct {
    const uint8_t *picture; /* a byte for each pixel, without padding */
    vf_diff_numbers whole, regions[VF_MAX_REGIONS];
} vf_diff_result;

/* In seconds: how long it may take to be sure that something small moves. */
enum { VF_MOTION_LOOKBACK = 10 };

/* What stops stays in the mask for a few seconds, in case it only pauses, but no longer stirs. */
typedef struct {
    double share; /* of the area's pixels, less the ignored ones, that are in the mask */
    bool stirs;   /* something in the mask here is changing */
    /* If so, since when: this frame, or an earlier one for what has only now proved to move. */
    vf_stamp since;
    double view; /* how well the frame shows it: the share, less for what is cut off or blurred */
} vf_motion_numbers;

typedef struct {
    vf_motion_mask mask;
    const vf_rect *boxes; /* around the mask's connected parts, from the top down */
    size_t box_count;
    vf_motion_numbers whole, regions[VF_MAX_REGIONS];
} vf_motion_result;

typedef struct {
    vf_stamp stamp;
    vf_geometry geometry;
    const uint8_t *picture; /* the analysed frame: r, g, b for each pixel */
    int64_t index;          /* among the selected frames, from 0 */
    bool has_pair; /* it is the first frame of a pair; otherwise `flow` and `diff` are all zero */
    double pair_seconds; /* from this frame to the second of its pair */
    vf_flow_result flow;
    vf_detect_result detect;
    vf_diff_result diff;
    vf_motion_result motion;
    const void *tensor; /* planes without padding, of the settings' type */
    size_t tensor_bytes;
} vf_result;

#endif
