/* A detector for one kind of object: a HOG descriptor, the linear SVM that scores it, and perhaps
 * trees that score the SVM's candidates again. Valid as C11 and as CUDA C++. */
#ifndef VF_CORE_ANALYSES_DETECT_MODEL_H
#define VF_CORE_ANALYSES_DETECT_MODEL_H

#include "core/label.h"
#include "core/maths.h"
#include "core/shapes.h"
#include "core/status.h"

enum {
    VF_MAX_WINDOW = 512,    /* pixels on a side */
    VF_MAX_BLOCK = 64,      /* the same, also for the block stride */
    VF_MAX_BLOCK_CELLS = 4, /* on a side */
    VF_MAX_BINS = 36,
    VF_MAX_WEIGHTS = 1 << 18,
    VF_MAX_TREES = 1 << 14,
};

/* Models are scaled so that 0 is a good threshold, and no useful score is below this. */
#define VF_LOWEST_SCORE (-1.0F)

typedef enum { VF_NORM_L2_HYS, VF_NORM_L2, VF_NORM_L1 } vf_norm;
/* "l2-hys", "l2", "l1" and NULL. */
extern const char *const vf_norm_names[];

typedef struct {
    vf_size window, block, stride, cell; /* the stride is that of the blocks */
    int bins;
    bool is_signed; /* the bins cover 360 degrees, not 180 */
    bool gamma;     /* gradients are of the samples' square roots */
    bool colour;    /* each pixel takes the strongest gradient of R, G and B, not that of grey */
    float sigma;    /* of the Gaussian that weighs a block's pixels */
    vf_norm norm;
    float clip; /* of L2-Hys */
} vf_hog;

/* Trees look at a window as squares of VF_SQUARE pixels, each with a byte in every channel. */
enum { VF_SQUARE = 4, VF_DIRECTION_CHANNELS = 6, VF_CHANNELS = VF_DIRECTION_CHANNELS + 4 };
enum { VF_TREE_DEPTH = 3, VF_LEAVES = 1 << VF_TREE_DEPTH, VF_TREE_GROUP = 32 };

typedef struct {
    uint8_t x, y, channel;
} vf_probe;

/* Tests whether a - b, or a alone where the two probes are the same, exceeds the threshold. The
 * alignment lets a GPU load it at once. */
typedef struct __attribute__((aligned(8))) {
    vf_probe a, b;
    int16_t threshold;
} vf_split;

/* Split i leads to node 2i + 2 if its test holds, and else to 2i + 1. The leaves follow the splits.
 */
typedef struct {
    vf_split splits[VF_LEAVES - 1];
    int16_t leaves[VF_LEAVES];
} vf_tree;

/* A window is a candidate if the SVM gives it at least `entry`. It is dropped if, after any group
 * of trees, the sum of its leaves so far is below that group's floor. Otherwise its score is
 * (svm_gain * the SVM's + leaf_gain * the sum) + offset. */
typedef struct {
    int count; /* a multiple of VF_TREE_GROUP; 0 leaves the SVM's scores as they are */
    vf_tree *trees;
    int *floors;
    float entry, svm_gain, leaf_gain, offset;
    /* An enlarged frame shows less than it seems to. If a detection is z times lower than the
     * model's object, its score's lead over VF_LOWEST_SCORE is divided by z^doubt. */
    float doubt;
} vf_forest;

typedef struct {
    char label[VF_MAX_LABEL + 1];
    vf_hog hog;
    vf_box object;  /* within the window */
    int min_height; /* of the objects that are looked for by default */
    bool antialias; /* frames are halved first where they shrink by 2 or more; OpenCV's are not */
    /* In OpenCV's order, slowest first: block x, block y, cell x, cell y, bin. */
    float *weights;
    float bias;
    vf_forest forest;
} vf_model;

/* In a block. */
VF_PIXEL vf_size vf_hog_cells(const vf_hog *hog)
{
    const vf_size cells = { hog->block.width / hog->cell.width,
                            hog->block.height / hog->cell.height };
    return cells;
}

VF_PIXEL int vf_hog_block_features(const vf_hog *hog)
{
    return vf_hog_cells(hog).width * vf_hog_cells(hog).height * hog->bins;
}

/* In an area that holds at least one. */
VF_PIXEL vf_size vf_hog_blocks(const vf_hog *hog, vf_size area)
{
    const vf_size blocks = { (area.width - hog->block.width) / hog->stride.width + 1,
                             (area.height - hog->block.height) / hog->stride.height + 1 };
    return blocks;
}

/* Of a window. */
VF_PIXEL int vf_hog_features(const vf_hog *hog)
{
    const vf_size blocks = vf_hog_blocks(hog, hog->window);
    return blocks.width * blocks.height * vf_hog_block_features(hog);
}

/* Fails with VF_ERR_INPUT unless the sizes, whatever they hold, fit each other and the limits, and
 * with trees also suit those. *culprit, if not NULL, then gets the member that is most to blame. */
vf_status vf_hog_check(const vf_hog *hog, bool with_trees, const void **culprit, vf_error *err);

/* Frees the weights, trees and floors, and clears the model. */
void vf_model_free(vf_model *model);

#endif
