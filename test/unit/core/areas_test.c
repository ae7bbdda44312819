#include <string.h>

#include "core/frame/areas.h"
#include "test/oracle/areas.h"
#include "test/oracle/image.h"
#include "test/support/random.h"
#include "test/support/suite.h"

enum { MAX_POINTS = 9, MAX_SIDE = 60, MAX_POLYGONS = 3 };

static void copy(vf_backend *be, vf_mirror mirror, size_t bytes)
{
    (void)be;
    memcpy(mirror.device, mirror.host, bytes);
}

/* The masks last until the next call. */
static vf_areas areas_of(const vf_settings *settings, const vf_geometry *geometry)
{
    static uint8_t device[1 << 15], host[1 << 15];
    memset(device, 0xa5, sizeof device);
    memset(host, 0xa5, sizeof host);
    vf_arena arena = { .blocks = { device, host } };
    vf_areas areas;
    vf_areas_plan(&areas, settings, geometry->size, &arena);
    ck_assert_uint_le(arena.device_bytes, sizeof device);
    vf_areas_start(&areas, settings, geometry,
                   &(vf_backend){ .ops = &(vf_device_ops){ .upload = copy } });
    return areas;
}

/* They cross themselves, and reach past the frame. */
static void random_polygons(test_random *random, int count, vf_point points[][MAX_POINTS],
                            vf_polygons *polygons)
{
    polygons->count = count;
    for (int i = 0; i < count; i++) {
        polygons->items[i] = (vf_polygon){ "", points[i], test_between(random, 3, MAX_POINTS) };
        for (int p = 0; p < MAX_POINTS; p++) {
            points[i][p].x = test_uniform(random, -20, MAX_SIDE + 40);
            points[i][p].y = test_uniform(random, -20, MAX_SIDE + 40);
        }
    }
}

static vf_geometry random_geometry(test_random *random)
{
    vf_geometry geometry;
    geometry.crop.x = test_between(random, 0, 20);
    geometry.crop.y = test_between(random, 0, 20);
    geometry.size.width = geometry.crop.width = test_between(random, 1, MAX_SIDE);
    geometry.size.height = geometry.crop.height = test_between(random, 1, MAX_SIDE);
    if (test_between(random, 0, 2)) {
        geometry.size.width = test_between(random, 1, MAX_SIDE);
        geometry.size.height = test_between(random, 1, MAX_SIDE);
    }
    return geometry;
}

START_TEST(masks_match_the_oracle)
{
    test_random random = { (uint64_t)_i };
    vf_point regions[MAX_POLYGONS][MAX_POINTS], ignored[MAX_POLYGONS][MAX_POINTS];
    vf_settings settings = { 0 };
    const int region_count = test_between(&random, 0, MAX_POLYGONS);
    random_polygons(&random, region_count, regions, &settings.regions);
    random_polygons(&random, test_between(&random, !region_count, 2), ignored, &settings.ignored);
    const vf_geometry geometry = random_geometry(&random);

    const vf_areas areas = areas_of(&settings, &geometry);
    ck_assert_int_eq(areas.count, 1 + region_count);
    const uint8_t *mask = areas.masks.device;
    for (int area = 0; area < areas.count; area++) {
        size_t pixels = 0;
        EACH_PIXEL (geometry.size, x, y) {
            if (*mask != oracle_in_area(&settings, &geometry, area, x, y))
                ck_abort_msg("area %d has %d at (%d, %d)", area, *mask, x, y);
            pixels += *mask++;
        }
        ck_assert_uint_eq(areas.pixels[area], pixels);
    }
}
END_TEST

static const vf_geometry plain = { { 0, 0, 20, 10 }, { 20, 10 } };

START_TEST(the_whole_frame_needs_no_mask)
{
    const vf_areas areas = areas_of(&(vf_settings){ 0 }, &plain);
    ck_assert_int_eq(areas.count, 1);
    ck_assert_uint_eq(areas.pixels[0], 200);
    ck_assert_ptr_null(areas.masks.device);
}
END_TEST

/* The shared edge runs through pixels' centres. */
START_TEST(neighbours_share_no_pixel_and_miss_none)
{
    static const vf_point upper[] = { { 0, 0 }, { 10, 0 }, { 10, 10 } };
    static const vf_point lower[] = { { 0, 0 }, { 0, 10 }, { 10, 10 } };
    const vf_settings settings = { .regions = { { { "a", upper, 3 }, { "b", lower, 3 } }, 2 } };
    const vf_areas areas = areas_of(&settings, &plain);
    const uint8_t *a = (uint8_t *)areas.masks.device + 200, *b = a + 200;
    EACH_PIXEL (plain.size, x, y)
        ck_assert_int_eq(*a++ + *b++, x < 10);
}
END_TEST

TEST_CASE(areas)
{
    tcase_add_loop_test(tests, masks_match_the_oracle, 0, 40);
    tcase_add_test(tests, the_whole_frame_needs_no_mask);
    tcase_add_test(tests, neighbours_share_no_pixel_and_miss_none);
}
