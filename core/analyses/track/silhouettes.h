/* Turns the motion mask into the shapes that are followed. Its connected parts lose what is far
 * thinner than their body, such as the streaks along edges when the camera sways, and the ghost
 * that trails behind what moves. Lengths are in cells. */
#ifndef VF_CORE_ANALYSES_TRACK_SILHOUETTES_H
#define VF_CORE_ANALYSES_TRACK_SILHOUETTES_H

#include "core/analyses/motion/mask.h"
#include "core/analyses/track/bounds.h"

/* Only the largest are kept, which bounds the time for a flood. */
enum { VF_MAX_SILHOUETTES = 128 };

typedef struct {
    const vf_body_cell *cells;
    int count;
    vf_bounds box;
    float changing; /* the share of its cells that change in this frame */
} vf_silhouette;

typedef struct {
    vf_size grid;
    vf_silhouette items[VF_MAX_SILHOUETTES]; /* largest first */
    size_t count;

    /* For each cell: */
    float *ages; /* the seconds since it last changed */
    uint16_t *thickness;
    uint8_t *marks;
    vf_body_cell *parts, *bodies;
} vf_silhouettes;

/* Returns false without memory. They must be freed either way. */
bool vf_silhouettes_init(vf_silhouettes *s, vf_size grid);
void vf_silhouettes_free(vf_silhouettes *s);

/* Takes every frame in order, with its cells' bits and the seconds since the one before. */
void vf_silhouettes_find(vf_silhouettes *s, const vf_motion_mask *mask, const uint8_t *bits,
                         double step);
/* The share of a box that is in the mask, and that has only just changed, in the mask or not. */
float vf_foreground_in(const vf_silhouettes *s, vf_bounds box);
float vf_activity_in(const vf_silhouettes *s, vf_bounds box);

#endif
