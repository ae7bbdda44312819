#include "core/analyses/detect/model.h"

#include <stdlib.h>

const char *const vf_norm_names[] = { "l2-hys", "l2", "l1", NULL };

static bool is_within(vf_size size, vf_size most)
{
    return size.width >= 1 && size.width <= most.width && size.height >= 1 &&
           size.height <= most.height;
}

static bool divides(vf_size part, vf_size whole)
{
    return whole.width % part.width == 0 && whole.height % part.height == 0;
}

static vf_size square(int side)
{
    return (vf_size){ side, side };
}

/* Returns from the calling function unless the rule holds. */
#define REQUIRE(rule, member, ...)                                                                 \
    do {                                                                                           \
        *culprit = &hog->member;                                                                   \
        if (!(rule))                                                                               \
            return vf_fail(err, VF_ERR_INPUT, __VA_ARGS__);                                        \
    } while (0)

static vf_status check_sizes(const vf_hog *hog, const void **culprit, vf_error *err)
{
    REQUIRE(is_within(hog->window, square(VF_MAX_WINDOW)), window,
            "the window's sides must be from 1 to %d pixels", VF_MAX_WINDOW);
    REQUIRE(is_within(hog->block, square(VF_MAX_BLOCK)) && is_within(hog->block, hog->window),
            block, "a block's sides must be from 1 to %d pixels, and fit in the window",
            VF_MAX_BLOCK);
    REQUIRE(is_within(hog->cell, hog->block) && divides(hog->cell, hog->block) &&
                is_within(vf_hog_cells(hog), square(VF_MAX_BLOCK_CELLS)),
            cell, "a block must be from 1 to %d whole cells on a side", VF_MAX_BLOCK_CELLS);
    REQUIRE(is_within(hog->stride, square(VF_MAX_BLOCK)), stride,
            "the block stride must be from 1 to %d pixels", VF_MAX_BLOCK);
    const vf_size rest = { hog->window.width - hog->block.width,
                           hog->window.height - hog->block.height };
    REQUIRE(divides(hog->stride, rest), window,
            "the window must be a block and a whole number of block strides on a side");
    return VF_OK;
}

static vf_status check(const vf_hog *hog, bool with_trees, const void **culprit, vf_error *err)
{
    VF_TRY(check_sizes(hog, culprit, err));
    REQUIRE(hog->bins >= 2 && hog->bins <= VF_MAX_BINS, bins, "there must be from 2 to %d bins",
            VF_MAX_BINS);
    REQUIRE(vf_hog_features(hog) <= VF_MAX_WEIGHTS, window,
            "the window has %d features, and the limit is %d", vf_hog_features(hog),
            VF_MAX_WEIGHTS);
    REQUIRE(hog->sigma > 0 && isfinite(hog->sigma), sigma, "the blocks' sigma must be above 0");
    REQUIRE(hog->clip > 0 && isfinite(hog->clip), clip, "the L2-Hys limit must be above 0");
    if (!with_trees)
        return VF_OK;
    REQUIRE(divides(square(VF_SQUARE), hog->stride) && divides(square(VF_SQUARE), hog->window),
            stride, "trees need a window and a block stride that are multiples of %d", VF_SQUARE);
    REQUIRE(!hog->colour, colour, "trees need the gradients of grey");
    return VF_OK;
}

vf_status vf_hog_check(const vf_hog *hog, bool with_trees, const void **culprit, vf_error *err)
{
    const void *unwanted;
    return check(hog, with_trees, culprit ? culprit : &unwanted, err);
}

void vf_model_free(vf_model *model)
{
    free(model->weights);
    free(model->forest.trees);
    free(model->forest.floors);
    *model = (vf_model){ 0 };
}
