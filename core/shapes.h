/* Coordinates start at the top left corner, with x to the right and y down. */
#ifndef VF_CORE_SHAPES_H
#define VF_CORE_SHAPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The largest frame that vflow takes, as decoded and as analysed. */
enum { VF_MAX_SIDE = 16384, VF_MAX_PIXELS = 1 << 27 };

typedef struct {
    int width, height;
} vf_size;

typedef struct {
    int x, y, width, height;
} vf_rect;

/* Pixel (x, y) is the box { x, y, 1, 1 }. */
typedef struct {
    float x, y, width, height;
} vf_box;

typedef struct {
    double x, y;
} vf_point;

/* Pixel (x, y) is inside when its centre (x + 1/2, y + 1/2) is, by the even-odd rule. */
typedef struct {
    const char *name;
    const vf_point *points;
    int count;
} vf_polygon;

/* The sample values of black and white, from -VF_MAX_SAMPLE to VF_MAX_SAMPLE. */
typedef struct {
    double low, high;
} vf_range;

#define VF_MAX_SAMPLE 1e38

static inline bool vf_range_in_use(vf_range range)
{
    return range.low < range.high;
}

static inline size_t vf_area(vf_size size)
{
    return (size_t)size.width * (size_t)size.height;
}

static inline bool vf_same_size(vf_size a, vf_size b)
{
    return a.width == b.width && a.height == b.height;
}

static inline bool vf_size_allowed(vf_size size)
{
    return size.width <= VF_MAX_SIDE && size.height <= VF_MAX_SIDE &&
           vf_area(size) <= VF_MAX_PIXELS;
}

#endif
