/* Pictures of noise, stored in the many ways that decoders store them. */
#ifndef VF_TEST_STAGES_PICTURES_H
#define VF_TEST_STAGES_PICTURES_H

#include "core/frame/picture.h"

typedef struct {
    vf_picture picture;
    struct {
        uint8_t *data; /* from the first sample to the last, so that a sanitizer sees overreads */
        size_t bytes;
    } planes[3];
} test_picture;

/* Each kind is one layout at one depth. All else about the picture is random. */
enum { TEST_LAYOUTS = 17, TEST_DEPTHS = 6, TEST_PICTURE_KINDS = TEST_LAYOUTS * TEST_DEPTHS };
enum { TEST_P010 = 3 * TEST_LAYOUTS + 8 };

int test_depth_of(int kind);
test_picture test_random_picture(int kind, vf_size displayed);
/* Wipes the samples too, so that a back end that reads them late gives a wrong result. */
void test_picture_free(test_picture *picture);

/* A picture's size, and a random place in it for a crop of the given size. */
vf_size test_size_around(vf_size inner, vf_rect *crop);

#endif
