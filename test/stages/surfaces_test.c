#include "core/frame/surfaces.h"

#include <stdlib.h>

#include "core/frame/ingest.h"
#include "test/stages/harness.h"
#include "test/stages/pictures.h"

typedef struct {
    vf_backend *be;
    vf_surfaces *surfaces;
    void *stream;
} keeper;

static keeper open_keeper(vf_backend *be)
{
    keeper k = { be, be->ops->open_surfaces(be), NULL };
    ck_assert_ptr_nonnull(k.surfaces);
    k.stream = k.surfaces->open_stream(k.surfaces);
    ck_assert_ptr_nonnull(k.stream);
    return k;
}

static void close_keeper(keeper k)
{
    k.surfaces->close_stream(k.surfaces, k.stream);
    k.surfaces->close(k.surfaces);
}

static vf_picture kept(keeper k, vf_picture picture)
{
    picture.surface = NULL;
    ck_assert(k.surfaces->keep(k.surfaces, k.stream, &picture));
    ck_assert_ptr_nonnull(picture.surface);
    return picture;
}

static void ingest_into(vf_backend *be, const vf_picture *picture, const vf_geometry *geometry,
                        int planes, vf_byte_planes out, int frame)
{
    vf_ingest ingest;
    vf_ingest_plan(&ingest, geometry, &(vf_framing){ 0 }, planes, &(vf_arena){ 0 });
    vf_ingest_picture(&ingest, be, picture, out, frame);
}

/* Each picture is ingested from an upload and then from a surface, which is released while the GPU
 * may still have to read it. Some have been copied within the GPU, as NVDEC's are. */
static void try_kinds(vf_backend *be, vf_size size, int planes, int first_kind, int kinds)
{
    vf_geometry geometry = { .size = size };
    const vf_byte_planes uploaded = harness_byte_planes(size, kinds * planes);
    const vf_byte_planes direct = harness_byte_planes(size, kinds * planes);
    const keeper k = open_keeper(be);
    harness_begin();
    for (int i = 0; i < kinds; i++) {
        test_picture source =
            test_random_picture(first_kind + i, test_size_around(size, &geometry.crop));
        ingest_into(be, &source.picture, &geometry, planes, uploaded, i);
        vf_picture on_gpu = kept(k, source.picture);
        test_picture_free(&source);
        if (harness_between(0, 1)) {
            vf_surface *first = on_gpu.surface;
            on_gpu = kept(k, on_gpu);
            k.surfaces->release(k.surfaces, first);
        }
        ingest_into(be, &on_gpu, &geometry, planes, direct, i);
        k.surfaces->release(k.surfaces, on_gpu.surface);
    }
    harness_finish();
    close_keeper(k);
    for (int plane = 0; plane < kinds * planes; plane++) {
        expect_byte_plane(direct, plane, harness_byte_image(uploaded, plane), 0);
        expect_byte_plane(uploaded, plane, harness_byte_image(direct, plane), 0);
    }
}

STAGE_TEST(every_kind_of_picture_is_ingested_as_from_an_upload)
{
    const vf_size small = { vf_min(size.width, 21), vf_min(size.height, 3) };
    try_kinds(be, small, VF_COLOUR_PLANES, 0, TEST_PICTURE_KINDS);
}

/* The 8-bit kinds from planar 4:2:0 to NV12. */
STAGE_TEST(large_pictures_are_too)
{
    try_kinds(be, size, harness_between(0, 1) ? 1 : VF_COLOUR_PLANES, 2, 7);
}

START_TEST(a_surface_is_used_again_only_after_its_release)
{
    enum { SIDE = 64, HELD = 40, ROUNDS = 400, MOST_SURFACES = 2 * HELD };
    static const uint8_t samples[SIDE * SIDE];
    const vf_picture picture = { .size = { SIDE, SIDE },
                                 .channels = { { samples, SIDE, 1 } },
                                 .depth = 8 };
    const keeper k = open_keeper(test_backend(_i));
    ck_assert_uint_gt(k.surfaces->room(k.surfaces), 0);

    vf_picture held[HELD] = { 0 };
    vf_surface *met[MOST_SURFACES] = { 0 };
    for (int round = 0; round < ROUNDS; round++) {
        const vf_picture next = kept(k, picture);
        for (int i = 0; i < vf_min(round, HELD); i++)
            ck_assert(labs((intptr_t)held[i].channels[0].data - (intptr_t)next.channels[0].data) >=
                      SIDE * SIDE);
        if (round >= HELD)
            k.surfaces->release(k.surfaces, held[round % HELD].surface);
        held[round % HELD] = next;

        int place = 0;
        while (place < MOST_SURFACES && met[place] && met[place] != next.surface)
            place++;
        ck_assert_int_lt(place, MOST_SURFACES);
        met[place] = next.surface;
    }
    for (int i = 0; i < HELD; i++)
        k.surfaces->release(k.surfaces, held[i].surface);
    close_keeper(k);
}
END_TEST

TEST_CASE(surfaces)
{
    ON_THE_CARD(tests, every_kind_of_picture_is_ingested_as_from_an_upload, large_pictures_are_too,
                a_surface_is_used_again_only_after_its_release);
}
