/* The stages that YOLO networks need beside those of core/nn/stages.h. Each works on `count`
 * images and computes in single precision. Valid as C11 and as CUDA C++. */
#ifndef VF_CORE_ANALYSES_DETECT_YOLO_STAGES_H
#define VF_CORE_ANALYSES_DETECT_YOLO_STAGES_H

#include "core/nn/stages.h"

enum { VF_YOLO_INPUT_CHANNELS = 16, VF_YOLO_PADDING = 114 };

/* Resizes the part `from` of a frame bilinearly, without antialiasing, to the part `to` of the
 * network's picture, rounds it to whole levels and fills the rest with VF_YOLO_PADDING. All is then
 * multiplied by `scale`. A cell of `out` holds 2x2 pixels: colour c of pixel (dx, dy) is channel
 * 6 dx + 3 dy + c, and the last four are zero. It writes one image. */
typedef struct {
    vf_byte_planes frame;
    vf_rect from, to;
    bool is_bgr;
    float scale;
    vf_nn_tensor out;
    int image;
} vf_yolo_letterbox;

/* A 3x3 convolution of each channel by itself, with a border of zeros. */
typedef struct {
    vf_nn_tensor in;
    const float *weights; /* [tap][channel], and the biases as a tenth tap */
    int stride;
    bool has_silu;
    vf_nn_tensor out;
    int count;
} vf_yolo_depthwise;

/* out(x, y) is the maximum of the cells of `in` that lie within `reach` along both axes. */
typedef struct {
    vf_nn_tensor in;
    int reach;
    vf_nn_tensor out;
    int count;
} vf_yolo_max_pool;

enum { VF_YOLO_AXES = 5, VF_YOLO_MAX_DEPTH = 8192 };

/* Any view of memory, for attention and for decoding boxes, where halves would be too coarse. */
typedef struct {
    void *data;
    bool is_tensor; /* its elements are those of a vf_nn_tensor, and not floats */
    size_t image_stride;
    int strides[VF_YOLO_AXES];
} vf_yolo_array;

typedef enum {
    VF_YOLO_COPY,
    VF_YOLO_SIGMOID,
    VF_YOLO_EXP,
    VF_YOLO_ADD,
    VF_YOLO_SUBTRACT,
    VF_YOLO_MULTIPLY,
    VF_YOLO_DIVIDE,
} vf_yolo_function;

/* elementwise: out = function(a, b), saturated if it is a tensor.
 * softmax:     out is that of a along the last axis.
 * product:     out is the sum of a b along the last axis, which has at most VF_YOLO_MAX_DEPTH
 *              elements. Axis 2 counts the rows of a, and axis 3 the columns of b. */
typedef struct {
    vf_yolo_function function;
    int sizes[VF_YOLO_AXES];
    vf_yolo_array a, b, out;
    int count;
} vf_yolo_arrays;

typedef struct {
    float box[4]; /* as the network gives it */
    float score;
    int best_class;
} vf_yolo_prediction;

/* Each row of `in`, whose last two axes count, has a box, perhaps an objectness, and a probability
 * for each class. Its score is that of the first best class, times the objectness. */
typedef struct {
    vf_yolo_array in;
    int rows, classes;
    bool has_objectness;
    vf_yolo_prediction *out;
    int count;
} vf_yolo_classification;

typedef struct vf_yolo_stages {
    void (*letterbox)(vf_backend *be, const vf_yolo_letterbox *stage);
    void (*depthwise)(vf_backend *be, const vf_yolo_depthwise *stage);
    void (*max_pool)(vf_backend *be, const vf_yolo_max_pool *stage);
    void (*elementwise)(vf_backend *be, const vf_yolo_arrays *stage);
    void (*softmax)(vf_backend *be, const vf_yolo_arrays *stage);
    void (*product)(vf_backend *be, const vf_yolo_arrays *stage);
    void (*classify)(vf_backend *be, const vf_yolo_classification *stage);
} vf_yolo_stages;

#endif
