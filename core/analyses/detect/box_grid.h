/* A spatial index of boxes. Each octave of size has a uniform grid, which lists its boxes by their
 * centres. A search visits all the boxes that it asks for and some around them, in no set order. */
#ifndef VF_CORE_ANALYSES_DETECT_BOX_GRID_H
#define VF_CORE_ANALYSES_DETECT_BOX_GRID_H

#include "core/analyses/detect/detection.h"

typedef struct vf_box_grid vf_box_grid;

/* An empty grid that suits the boxes of this list, with room for as many. NULL without memory. */
vf_box_grid *vf_box_grid_open(const vf_detections *list);
/* Takes NULL. */
void vf_box_grid_close(vf_box_grid *grid);

/* Boxes are numbered from 0 as they are added. */
void vf_box_grid_add(vf_box_grid *grid, vf_box box);

/* Returns true to end the search, which then returns true as well. */
typedef bool vf_box_visitor(void *context, size_t number);

/* Visits the boxes that intersect this one. */
bool vf_box_grid_visit_intersecting(const vf_box_grid *grid, vf_box box, vf_box_visitor *visit,
                                    void *context);
/* Visits the boxes whose IoU with this one is above a half. */
bool vf_box_grid_visit_similar(const vf_box_grid *grid, vf_box box, vf_box_visitor *visit,
                               void *context);

#endif
