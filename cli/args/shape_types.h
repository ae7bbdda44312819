/* The types of value that measure a picture, each beside the C type that it fills. */
#ifndef VF_CLI_ARGS_SHAPE_TYPES_H
#define VF_CLI_ARGS_SHAPE_TYPES_H

#include "core/options/option.h"

extern const vf_option_type vf_size_type;  /* vf_size, from WxH */
extern const vf_option_type vf_rect_type;  /* vf_rect, from WxH+X+Y */
extern const vf_option_type vf_range_type; /* vf_range, from LO:HI within min and max */

/* vf_polygons, which gains one each time that the option is given. A region or line may be given a
 * name, and is otherwise called by its position from 1. */
extern const vf_option_type vf_polygon_type; /* from X,Y,X,Y,... or WxH+X+Y */
extern const vf_option_type vf_region_type;  /* from the same, after any NAME= */
extern const vf_option_type vf_line_type;    /* from [NAME=]X1,Y1,X2,Y2 */

#endif
