/* Frames of test/support/source.h, as the oracle takes them. */
#ifndef VF_TEST_ORACLE_FILM_H
#define VF_TEST_ORACLE_FILM_H

#include "test/oracle/image.h"
#include "test/support/source.h"

static inline oracle_image oracle_film_frame(vf_size size, int frame)
{
    const oracle_image image = oracle_new_image(size);
    EACH_PIXEL (size, x, y)
        AT(image, x, y) = test_source_pixel(size, frame, x, y);
    return image;
}

#endif
