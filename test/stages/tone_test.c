#include "core/frame/ingest.h"
#include "core/frame/surfaces.h"
#include "test/oracle/frame.h"
#include "test/stages/harness.h"
#include "test/stages/pictures.h"

/* An HDR signal is rounded, after weights that are; a result is, after light that is. */
static const double signal_error = 0.5 / VF_SIGNAL_PEAK + 0.04 / 255, rounding = 0.5 + 0.15;

typedef struct {
    vf_ingest ingest;
    vf_byte_planes out;
} hdr_job;

static hdr_job plan_job(const vf_geometry *geometry, int planes, int frames)
{
    hdr_job job = { .out = harness_byte_planes(geometry->size, planes * frames) };
    vf_ingest_plan(&job.ingest, geometry, &(vf_framing){ 0 }, planes, harness_arena());
    return job;
}

static void claim_tables(const hdr_job *job)
{
    harness_result(job->ingest.tone_tables.device, sizeof(vf_tone_tables));
}

static test_picture random_hdr_picture(int kind, vf_size displayed)
{
    test_picture made = test_random_picture(kind, displayed);
    made.picture.transfer = harness_between(0, 1) ? VF_TRANSFER_HLG : VF_TRANSFER_PQ;
    made.picture.primaries = (vf_primaries)harness_between(0, VF_PRIMARIES_BT709);
    return made;
}

static void expect_between(vf_byte_planes out, int plane, const oracle_image bounds[2])
{
    const oracle_image got = harness_byte_image(out, plane);
    expect_byte_plane(out, plane, got, 0);
    EACH_PIXEL (got.size, x, y) {
        const double low = AT(bounds[0], x, y), high = AT(bounds[1], x, y);
        expect_near("tone", plane, x, y, AT(got, x, y), (low + high) / 2,
                    (high - low) / 2 + rounding);
    }
}

/* One job meets both curves, in every layout. */
EXACT_STAGE_TEST(hdr_follows_the_tone_curve)
{
    enum { PLANES = TEST_LAYOUTS * VF_COLOUR_PLANES };
    vf_geometry geometry = { .size = { vf_min(size.width, 37), vf_min(size.height, 3) } };
    const vf_size displayed = test_size_around(geometry.size, &geometry.crop);
    hdr_job grey = plan_job(&geometry, 1, TEST_LAYOUTS);
    hdr_job colour = plan_job(&geometry, VF_COLOUR_PLANES, TEST_LAYOUTS);
    oracle_image bounds[PLANES][2];
    harness_begin();
    for (int i = 0; i < TEST_LAYOUTS; i++) {
        test_picture source =
            random_hdr_picture(harness_between(0, TEST_DEPTHS - 1) * TEST_LAYOUTS + i, displayed);
        vf_ingest_picture(&grey.ingest, be, &source.picture, grey.out, i);
        vf_ingest_picture(&colour.ingest, be, &source.picture, colour.out, i);
        for (int plane = 0; plane < VF_COLOUR_PLANES; plane++)
            for (int upper = 0; upper < 2; upper++)
                bounds[i * VF_COLOUR_PLANES + plane][upper] = oracle_ingest_hdr(
                    &source.picture, geometry.crop, plane, upper ? signal_error : -signal_error);
        test_picture_free(&source);
    }
    harness_finish();
    claim_tables(&grey);
    claim_tables(&colour);
    for (int plane = 0; plane < PLANES; plane++)
        expect_between(colour.out, plane, bounds[plane]);
    for (int i = 0; i < TEST_LAYOUTS; i++)
        expect_byte_plane(grey.out, i, harness_byte_image(colour.out, i * VF_COLOUR_PLANES), 0);
}

EXACT_STAGE_TEST(an_input_range_takes_the_signal_as_it_is)
{
    const vf_geometry geometry = { { 0, 0, size.width, size.height }, size };
    const vf_range range = { 64, 940 };
    hdr_job job = plan_job(&geometry, VF_COLOUR_PLANES, 1);
    test_picture source = random_hdr_picture(TEST_P010, size);
    source.picture.range = range;
    HARNESS_RUN(vf_ingest_picture(&job.ingest, be, &source.picture, job.out, 0));
    for (int plane = 0; plane < VF_COLOUR_PLANES; plane++)
        expect_byte_plane(job.out, plane,
                          oracle_ingest(&source.picture, geometry.crop, range, plane), rounding);
    test_picture_free(&source);
}

/* Whole pictures in NVDEC's format. A GPU reads them from a surface, and must give the CPU's
 * bytes. */
EXACT_STAGE_TEST(hdr_in_a_surface_gives_the_same_bytes)
{
    const vf_geometry geometry = { { 0, 0, size.width, size.height }, size };
    hdr_job job = plan_job(&geometry, VF_COLOUR_PLANES, 1);
    test_picture source = random_hdr_picture(TEST_P010, size);
    vf_picture picture = source.picture;
    vf_surfaces *surfaces = be->ops->open_surfaces ? be->ops->open_surfaces(be) : NULL;
    void *stream = surfaces ? surfaces->open_stream(surfaces) : NULL;
    ck_assert(be->host_is_device || (stream && surfaces->keep(surfaces, stream, &picture)));
    HARNESS_RUN(vf_ingest_picture(&job.ingest, be, &picture, job.out, 0));
    if (surfaces) {
        surfaces->release(surfaces, picture.surface);
        surfaces->close_stream(surfaces, stream);
        surfaces->close(surfaces);
    }
    claim_tables(&job);
    for (int plane = 0; plane < VF_COLOUR_PLANES; plane++)
        expect_byte_plane(job.out, plane, harness_byte_image(job.out, plane), 0);
    test_picture_free(&source);
}

TEST_CASE(tone)
{
    ON_EVERY_BACKEND(tests, hdr_follows_the_tone_curve, an_input_range_takes_the_signal_as_it_is,
                     hdr_in_a_surface_gives_the_same_bytes);
}
