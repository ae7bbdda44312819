/* How alike the thumbnails of frames are. Black bars count for nothing. All sums are of integers,
 * so every device and batch size gives the same answers. */
#ifndef VF_CORE_ANALYSES_TRANSITIONS_COMPARE_H
#define VF_CORE_ANALYSES_TRANSITIONS_COMPARE_H

#include "core/frame/thumbnails.h"

typedef struct {
    uint8_t *pixels; /* without padding */
    vf_size size;
    vf_rect lit;
} vf_thumbnail;

/* Fills one whose pixels are allocated. */
void vf_thumbnail_set(vf_thumbnail *thumbnail, vf_planes images, int plane);

/* The part of two frames that is no black bar. */
vf_rect vf_picture_box(const vf_thumbnail *a, const vf_thumbnail *b);

/* Means over a box, in grey levels. Detail is the length of the gradient, in the 1-norm. */
double vf_mean_brightness(const vf_thumbnail *a, vf_rect box);
double vf_mean_detail(const vf_thumbnail *a, vf_rect box);
double vf_mean_difference(const vf_thumbnail *a, const vf_thumbnail *b, vf_rect box);

/* The share of two frames' detail that neither motion nor a change of exposure explains: 0 for the
 * same picture, and over 0.5 for unrelated ones. Motion is a shift of up to a third of the picture,
 * and a little more for each block. */
size_t vf_mismatch_scratch_bytes(vf_size size);
double vf_mismatch(const vf_thumbnail *a, const vf_thumbnail *b, vf_rect box, uint8_t *scratch);

/* The share of the difference from a to b that lies in pixels which a third frame has in the middle
 * half of the way. It is near 1 amid a dissolve, and near 0 amid a wipe. The way leaves out
 * `brightening` grey levels. */
double vf_halfway_share(const vf_thumbnail *a, const vf_thumbnail *between, const vf_thumbnail *b,
                        vf_rect box, int brightening);

/* The share of detail that lies in blocks where a third frame has about as much as an even mix of a
 * and b would. Unrelated details add up as noise does. */
double vf_mixed_share(const vf_thumbnail *a, const vf_thumbnail *between, const vf_thumbnail *b,
                      vf_rect box);

#endif
