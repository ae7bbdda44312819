/* A source that needs no file: grey frames of a drifting texture, with a part that moves the other
 * way and a little noise. No two frames are alike. */
#ifndef VF_TEST_SUPPORT_SOURCE_H
#define VF_TEST_SUPPORT_SOURCE_H

#include <stdatomic.h>

#include "core/graph/source.h"

typedef struct {
    vf_source source;
    int length;
    const vf_size *sizes;      /* of each frame, if the source's sizes vary */
    atomic_int read, released; /* frames */
} test_source;

void test_source_init(test_source *synthetic, vf_size size, int length);
uint8_t test_source_pixel(vf_size size, int frame, int x, int y);

#endif
