#include "test/cli/rings.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

#include "test/support/files.h"
#include "test/support/random.h"
#include "test/support/suite.h"

enum { BARS = 8, RING_CATEGORY = 7, OTHER_CATEGORY = 2 };

typedef uint8_t canvas[SCENE_SIDE][SCENE_SIDE];

ring ring_in(int number)
{
    test_random random = { (uint64_t)number << 32 };
    const int side = test_between(&random, 24, 30);
    const int x = test_between(&random, 8, SCENE_SIDE - 8 - side);
    return (ring){ x, test_between(&random, 8, SCENE_SIDE - 8 - side), side };
}

static void draw_clutter(canvas pixels, test_random *random)
{
    memset(pixels, test_between(random, 40, 120), sizeof(canvas));
    for (int bar = 0; bar < BARS; bar++) {
        const double angle = test_uniform(random, 0, 2 * M_PI);
        const double offset = test_uniform(random, 0, SCENE_SIDE / 2.0);
        const int shade = test_between(random, 0, 180);
        for (int y = 0; y < SCENE_SIDE; y++)
            for (int x = 0; x < SCENE_SIDE; x++)
                if (fabs((x - SCENE_SIDE / 2.0) * cos(angle) + (y - SCENE_SIDE / 2.0) * sin(angle) -
                         offset) < 2)
                    pixels[y][x] = (uint8_t)shade;
    }
}

static void draw_ring(canvas pixels, ring where)
{
    const double radius = where.side / 2.0;
    for (int y = 0; y < where.side; y++)
        for (int x = 0; x < where.side; x++) {
            const double distance = hypot(x + 0.5 - radius, y + 0.5 - radius) / radius;
            if (distance > 0.6 && distance < 1)
                pixels[where.y + y][where.x + x] = 240;
        }
}

static void write_picture(const char *folder, int number, ring where)
{
    test_random random = { (uint64_t)number };
    canvas pixels;
    draw_clutter(pixels, &random);
    draw_ring(pixels, where);
    mkdir(folder, 0777);
    FILE *out = fopen(text_of("%s/%d.pgm", folder, number), "w");
    ck_assert_ptr_nonnull(out);
    fprintf(out, "P5 %d %d 255\n", SCENE_SIDE, SCENE_SIDE);
    fwrite(pixels, sizeof pixels, 1, out);
    ck_assert_int_eq(fclose(out), 0);
}

void write_clutter(const char *folder, int first, int count)
{
    for (int number = first; number < first + count; number++)
        write_picture(folder, number, (ring){ 0 });
}

void write_crops(const char *folder, int first, int count)
{
    enum { MARGIN = (SCENE_SIDE - CROP_RING) / 2 };
    for (int number = first; number < first + count; number++)
        write_picture(folder, number, (ring){ MARGIN, MARGIN, CROP_RING });
}

static json_t *annotation(int number, int category, ring where)
{
    return json_pack("{si si s[iiii]}", "image_id", number, "category_id", category, "bbox",
                     where.x, where.y, where.side, where.side);
}

void write_rings(const char *folder, int first, int count)
{
    const char *table = "image,x,y,w,h\n";
    json_t *images = json_array(), *annotations = json_array();
    for (int number = first; number < first + count; number++) {
        const ring where = ring_in(number);
        write_picture(folder, number, where);
        table = text_of("%s%s/%d.pgm,%d,%d,%d,%d\n", table, folder, number, where.x, where.y,
                        where.side, where.side);
        json_array_append_new(
            images, json_pack("{si ss}", "id", number, "file_name", text_of("%d.pgm", number)));
        json_array_append_new(annotations, annotation(number, RING_CATEGORY, where));
        json_array_append_new(annotations, annotation(number, OTHER_CATEGORY, (ring){ 0, 0, 20 }));
    }
    write_text(text_of("%s.csv", folder), table);
    json_t *coco = json_pack("{so so s[{si ss}{si ss}]}", "images", images, "annotations",
                             annotations, "categories", "id", OTHER_CATEGORY, "name", "corner",
                             "id", RING_CATEGORY, "name", "ring");
    ck_assert_int_eq(json_dump_file(coco, text_of("%s.json", folder), 0), 0);
    json_decref(coco);
}
