/* Pictures pass through a ring on their way to a GPU. */
#include <stdlib.h>
#include <string.h>

#include "core/frame/ingest.h"
#include "test/stages/backends.h"

enum { PICTURES = 255, BALLAST = 4 << 20 };

/* Each picture is all its own number, of which one pixel is kept. Ballast makes the GPU lag. */
static void send_pictures(vf_backend *be, vf_size size)
{
    vf_mirror blocks;
    vf_error err;
    ck_assert_int_eq(be->ops->reserve(be, 2 * BALLAST, 2 * BALLAST, &blocks, &err), VF_OK);
    vf_arena arena = { .blocks = blocks };
    const vf_byte_planes out = vf_arena_byte_planes(&arena, (vf_size){ 1, 1 }, PICTURES);
    const vf_mirror ballast = { (char *)blocks.device + BALLAST, (char *)blocks.host + BALLAST };
    const vf_geometry geometry = { .crop = { size.width - 1, size.height - 1, 1, 1 },
                                   .size = { 1, 1 } };
    vf_ingest ingest;
    vf_ingest_plan(&ingest, &geometry, &(vf_framing){ 0 }, 1, &arena);

    uint8_t *pixels = malloc(vf_area(size));
    const vf_picture picture = { .size = size,
                                 .model = VF_MODEL_GREY,
                                 .channels = { { pixels, size.width, 1 } },
                                 .depth = 8,
                                 .full_range = true };
    for (int i = 0; i < PICTURES; i++) {
        memset(pixels, i, vf_area(size));
        be->ops->upload(be, ballast, BALLAST);
        vf_ingest_picture(&ingest, be, &picture, out, i);
    }
    free(pixels);
    be->ops->download(be, blocks, BALLAST);
    ck_assert(be->ops->drain(be));
    for (int i = 0; i < PICTURES; i++)
        ck_assert_int_eq(
            ((uint8_t *)blocks.host)[vf_byte_row(out, i, 0) - (uint8_t *)blocks.device], i);
}

/* Small ones are read on the host, and large ones copied. */
START_TEST(no_picture_is_overwritten_before_the_gpu_has_read_it)
{
    send_pictures(test_backend(_i), (vf_size){ 64, 8 });
    send_pictures(test_backend(_i), (vf_size){ 1024, 520 });
}
END_TEST

TEST_CASE(upload)
{
    ON_THE_CARD(tests, no_picture_is_overwritten_before_the_gpu_has_read_it);
}
