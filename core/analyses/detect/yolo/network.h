/* A YOLO detector as a list of steps for one size of picture. io/onnx/ makes it, and all jobs share
 * it. */
#ifndef VF_CORE_ANALYSES_DETECT_YOLO_NETWORK_H
#define VF_CORE_ANALYSES_DETECT_YOLO_NETWORK_H

#include "core/analyses/detect/yolo/stages.h"
#include "core/label.h"
#include "core/nn/plan.h"

enum { VF_MAX_CLASSES = 4096, VF_YOLO_MAX_SIDE = 4096, VF_YOLO_SIDE_MULTIPLE = 32 };

/* YOLO11 has the inputs and outputs of YOLOv8. */
typedef enum { VF_YOLOX, VF_YOLOV5, VF_YOLOV8 } vf_yolo_family;

/* A part of a buffer, or of the constants if that is 0: as a tensor and as an array, each without
 * its address. */
typedef struct {
    bool is_present;
    int buffer;
    size_t offset; /* in elements */
    vf_nn_tensor tensor;
    vf_yolo_array array;
} vf_yolo_operand;

typedef enum {
    VF_STEP_CONVOLVE,  /* b is an addend */
    VF_STEP_DEPTHWISE, /* b is the weights */
    VF_STEP_SUM,
    VF_STEP_MAX_POOL,
    VF_STEP_ELEMENTWISE,
    VF_STEP_SOFTMAX,
    VF_STEP_PRODUCT,
} vf_yolo_step_type;

typedef struct {
    vf_yolo_step_type type;
    vf_yolo_operand a, b, out;
    vf_nn_shape shape;
    float *weights; /* of a convolution, and after them its biases */
    bool has_silu;
    int doublings, reach;
    vf_yolo_function function;
    int sizes[VF_YOLO_AXES];
} vf_yolo_step;

typedef struct {
    size_t elements; /* for each image */
    bool is_tensor;
} vf_yolo_buffer;

typedef struct {
    vf_yolo_family family;
    vf_size size;
    int rows, classes;
    /* If the boxes are still relative to cells, the strides of the finest and the coarsest grid. */
    int first_stride, last_stride;
    vf_label *labels;
    uint32_t crc32; /* of the file */

    vf_yolo_operand input, output;
    vf_yolo_step *steps;
    int step_count;
    vf_yolo_buffer buffers[1 + VF_NN_MAX_BUFFERS]; /* from 1, in the order of their first use */
    float *constants;
    size_t constant_count;
    void *packed[2]; /* see vf_yolo_packed() */
} vf_yolo_network;

/* The constants and all weights as a GPU or the CPU reads them. They are packed at the first call,
 * from any thread. NULL without memory. */
const void *vf_yolo_packed(vf_yolo_network *network, bool for_cpu);
size_t vf_yolo_packed_bytes(const vf_yolo_network *network, bool for_cpu);

/* A pass has two parts. The first gives the tensor that the caller fills with pictures. The
 * second runs the steps, with the packed weights at this address of the back end, and gives the
 * output. The caller then reads that, before any other pass. */
vf_nn_tensor vf_yolo_input(const vf_yolo_network *network, vf_nn_pass *pass);
vf_yolo_array vf_yolo_forward(const vf_yolo_network *network, const void *packed, vf_nn_pass *pass);

/* Takes NULL. */
void vf_yolo_network_free(vf_yolo_network *network);

#endif
