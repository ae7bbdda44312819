#include <png.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <uchar.h>
#include <unistd.h>

#include "core/pool.h"
#include "io/labels/labels.h"
#include "test/unit/input/clips.h"
#include "test/unit/listing/tree.h"

static uint8_t sample(int x, int y, int colour)
{
    return (uint8_t)(7 * x + 31 * y + 90 * colour);
}

static void make_image(const char *name, int width, int height)
{
    uint8_t *pixels = keep(malloc(3 * vf_area((vf_size){ width, height })));
    for (int i = 0; i < 3 * width * height; i++)
        pixels[i] = sample(i / 3 % width, i / 3 / width, i % 3);
    png_image image = { .version = PNG_IMAGE_VERSION,
                        .width = (png_uint_32)width,
                        .height = (png_uint_32)height,
                        .format = PNG_FORMAT_RGB };
    ck_assert(png_image_write_to_file(&image, name, 0, pixels, 0, NULL));
}

static void make_images(void)
{
    enter_scratch();
    make_tree("set/sub/notes.txt");
    make_image("set/a.png", 40, 30);
    make_image("set/sub/b, c.png", 20, 50);
}

/* "path WxH [box]...; " for each image, or the refusal. */
static const char *describe(vf_status status, vf_images *images, const vf_error *err)
{
    if (status != VF_OK) {
        ck_assert(status == VF_ERR_INPUT && !images);
        return text_of("%s", err->message);
    }
    const char *category = vf_labels_category(images);
    const char *text = category ? text_of("%s: ", category) : "";
    for (int i = 0; i < images->count; i++) {
        const vf_labelled *item = &images->items[i];
        text = text_of("%s%s %dx%d", text, vf_labels_path(images, i), item->size.width,
                       item->size.height);
        for (int j = 0; j < item->box_count; j++) {
            const vf_box box = item->boxes[j];
            text = text_of("%s [%g %g %g %g]", text, box.x, box.y, box.width, box.height);
        }
        text = text_of("%s; ", text);
    }
    vf_labels_close(images);
    return text;
}

static const char *labels_for(vf_labels_request request)
{
    vf_images *images;
    vf_error err;
    const vf_status status = vf_labels_open(&request, &images, &err);
    return describe(status, images, &err);
}

static const char *labels_in(const char *text, const char *category)
{
    write_text("set/l", text);
    return labels_for((vf_labels_request){ .path = "set/l", .category = category });
}

static const char *negatives_in(const char *folder)
{
    vf_images *images;
    vf_error err;
    const vf_status status = vf_negatives_open(folder, &images, &err);
    return describe(status, images, &err);
}

#define HEADER "image,x,y,w,h\n"
#define BOTH "set/a.png 40x30 [1.5 2 10 20] [-3 4 8 9]; set/sub/b, c.png 20x50; "

static const char *const SPELLINGS[] = {
    HEADER "a.png,1.5,2,10,20\n\"sub/b, c.png\",,,,\na.png,-3,4,8,9\n",
    HEADER "a.png,1.5,2,1e1,20.0\n./a.png,-3,+4,8,9\n\"sub/b, c.png\"",
    "\xef\xbb\xbf\"Image\",\"X\",\"Y\",\"W\",\"H\"\r\n\r\n\"a.png\",\"1,5\",\" 2 "
    "\",10,20\r\n,,,,\r\n"
    "a.png,-3,4,8,9,,\r\n\"sub\\b, c.png\",,,,\r\n",
    "sep=;\nCars, 2nd "
    "try;;\n\nh;w;note;y;x;image\n20;10;\"a;\nb\";2;1,500;a.png\n9;8;;4;-3;.\\a.png\n"
    ";;;;;sub/b, c.png\n",
    "image\tx\ty\tw\th\ra.png\t1.5\t2\t10\t20\ra.png\t-3\t4\t8\t9\rsub/b, c.png\t\t\t\t\r",
    ",image, x, y, w, h\n0, a.png, 1.5, 2, 10, 20\n1, a.png, -3, 4, 8, 9\n2, \"sub/b, c.png\"\n",
    "image;x;y;w;h\na.png;1.5;2.000;10;20\na.png;-3;4;8;9\nsub/b, c.png\n",
};

START_TEST(tables_read_as_spreadsheets_save_them)
{
    ck_assert_str_eq(labels_in(SPELLINGS[_i], NULL), BOTH);
}
END_TEST

#define COCO(images, annotations)                                                                  \
    "{\"images\": [" images "],\n\"categories\": [{\"id\": 0, \"name\": \"unused\"}, "             \
    "{\"id\": 1, \"name\": \"car\"}, {\"id\": 2, \"name\": \"bus\"}],\n"                           \
    "\"annotations\": [" annotations "]}"
#define A "{\"id\": 7, \"file_name\": \"a.png\", \"width\": 40, \"height\": 30}"
#define B "{\"id\": \"b\", \"file_name\": \"sub\\\\b, c.png\"}"
#define MARK(image, category, rest)                                                                \
    "{\"image_id\": " #image ", \"category_id\": " #category ", \"bbox\": " rest "}"
#define CARS MARK(7, 1, "[1.5, 2, 10, 20]") "," MARK("7", 1.0, "[-3, 4, 8, 9], \"iscrowd\": 0")
#define BUS MARK("b", 2, "[1, 2, 3, 4]")

START_TEST(coco_gives_one_category)
{
    ck_assert_str_eq(labels_in(COCO(A "," B, CARS), NULL), "car: " BOTH);
    ck_assert_str_eq(labels_in(COCO(A "," B, BUS "," CARS), "car"), "car: " BOTH);
    ck_assert_str_eq(labels_in(COCO(A "," B, BUS "," CARS), "bus"),
                     "bus: set/a.png 40x30; set/sub/b, c.png 20x50 [1 2 3 4]; ");
    ck_assert_str_eq(labels_in(COCO(A, CARS), "van"),
                     "set/l: no annotation has the category 'van'; the categories are: unused, "
                     "car, bus");
}
END_TEST

START_TEST(coco_leaves_out_crowds_and_slivers)
{
#define CROWD MARK(7, 1, "[1, 2, 3, 4], \"iscrowd\": 1")
#define SLIVER MARK("b", 1, "[1, 2, 3, 0]")
    ck_assert_str_eq(labels_in(COCO(A "," B, CROWD "," SLIVER "," CARS), NULL), "car: " BOTH);
}
END_TEST

START_TEST(coco_may_have_numbers_as_strings)
{
#define QUOTED MARK(7, 1, "[\"1.5\", \"2\", 10, \"20\"]")
#define QUOTED_CROWD MARK(7, 1, "[1, 2, 3, 4], \"iscrowd\": \"1\"")
    ck_assert_str_eq(labels_in(COCO(A, QUOTED "," QUOTED_CROWD), NULL),
                     "car: set/a.png 40x30 [1.5 2 10 20]; ");
}
END_TEST

START_TEST(a_table_may_be_a_spreadsheets_unicode_text)
{
    static const char16_t text[] = u"\ufeffimage\tx\ty\tw\th\r\n\u00e9.png\t1\t2\t3\t4\r\n";
    make_image("set/\xc3\xa9.png", 9, 9);
    write_bytes("set/l", text, sizeof text - sizeof *text);
    ck_assert_str_eq(labels_for((vf_labels_request){ .path = "set/l" }),
                     "set/\xc3\xa9.png 9x9 [1 2 3 4]; ");
}
END_TEST

static const struct {
    const char *text, *message;
} FAULTS[] = {
    { "", ":1: expected a header with the columns image, x, y, w and h" },
    { "a.png,1,2,3,4\n" HEADER, ":1: expected a header" },
    { "\nimage;x;y;w;height\n",
      ":2: expected a header with the columns image, x, y, w and h, but h" },
    { "image,x,y,w,h,X\n", ":1: two columns are named x" },
    { HEADER "a.png\n", ": the file has no boxes" },
    { HEADER "\r\n\r\na.png,1,2,3", ":4: h: expected a number, got ''" },
    { "image,x,y,w,h,z\na.png,1,2,3,4,\"\n\n\"\na.png,1,2px,3,4", ":5: y: expected a number, got" },
    { HEADER "a.png,nan,2,3,4", ":2: x: expected a number" },
    { HEADER "a.png,0x1,2,3,4", ":2: x: expected a number" },
    { HEADER "a.png,1e99,2,3,4", ":2: the box at (1e+99, 2) lies outside" },
    { HEADER "a.png,\"1,234\",2,3,4", ":2: x: '1,234' may be 1.234 or 1234" },
    { "image;x;y;w;h\na.png;1.234;2;3;4", ":2: x: '1.234' may be 1.234 or 1234" },
    { HEADER "a.png,1,5,2,3,4", ":2: the row has 6 cells, and the header 5" },
    { HEADER "a.png,0.5,0.5,0.1,0.2", ":2: the box is 0.1x0.2, and its sides must be from 1" },
    { HEADER "a.png,9,9,-3,4", ":2: the box is -3x4" },
    { HEADER ",1,2,3,4", ":2: the image's name is missing" },
    { HEADER "./,1,2,3,4", ":2: the image's name is missing" },
    { HEADER "\"a.png,1,2,3,4\na.png,1,2,3,4\n", ":2: a quote is never closed" },
    { HEADER "a\".png,1,2,3,4\n", ":2: a quote is out of place" },
    { HEADER "a.png,1,2,3,4\na.png,38,2,4,4",
      ":3: the box's centre (40, 4) lies outside set/a.png" },
    { HEADER "a.png,1,2,3,4\nz.png", ":3: set/z.png: cannot open: No such file" },
    { HEADER "\xe9.png,1,2,3,4", ":2: set/\xe9.png: no such image, and its name is not UTF-8" },
    { "\xef\xbb\xbf" HEADER "\xe9.png",
      ":2: this is not UTF-8, as the file's byte order mark says" },
    { COCO(A, MARK(7, 1, "[1, 2, 3, \"4px\"]")), ": annotations[0]: \"bbox\" must be" },
    { HEADER "l,1,2,3,4", ":2: set/l: is not an image" },
    { "{\"images\":\n[", ":2: the file is cut short" },
    { "{\"images\":\n[,]}", ":2: invalid JSON at column 2" },
    { "[" BUS "]", ": not COCO annotations: the list \"images\" is missing" },
    { COCO(A "," A, CARS), ": images[1]: the id 7 is used twice" },
    { COCO("{\"id\": 7}", CARS), ": images[0]: \"file_name\" is missing" },
    { COCO(A, BUS), ": annotations[0]: the image_id b is unknown" },
    { COCO(A, MARK(7, 5, "[]")), ": annotations[0]: the category_id 5 is unknown" },
    { COCO(A, MARK(7, 1, "[1, 2, 3, 4, 5]")), ": annotations[0]: \"bbox\" must be" },
    { COCO(A, MARK(7, 1, "[1, 2, -3, 4]")), ": annotations[0]: the box is -3x4" },
    { COCO(A, CARS "," MARK(7, 1, "[1, 99, 3, 4]")), ": annotations[2]: the box's centre" },
    { COCO(A "," B, CARS "," BUS),
      ": annotations[2]: there are several categories; choose one with --category: unused, car" },
    { COCO("{\"id\": 7, \"file_name\": \"a.png\", \"width\": 30, \"height\": 40}", CARS),
      ": images[0]: set/a.png is 40x30, but was labelled at 30x40" },
};

START_TEST(faults_are_named_with_their_places)
{
    for (int i = 0; i < COUNT(FAULTS); i++) {
        const char *expected = text_of("set/l%s", FAULTS[i].message);
        ck_assert_str_eq(text_of("%.*s", (int)strlen(expected), labels_in(FAULTS[i].text, NULL)),
                         expected);
    }
}
END_TEST

START_TEST(files_past_the_limits_are_refused)
{
    const vf_labels_request request = { .path = "set/l" };
    ck_assert_str_eq(labels_in(text_of(HEADER "%05000d,1,2,3,4", 0), NULL),
                     "set/l:2: the image's name is too long");
    write_bytes("set/l", "i\0m\0", 4);
    assert_says(labels_for(request), "set/l:1: not text in UTF-8");
    ck_assert_int_eq(truncate("set/l", (512 << 20) + 1), 0);
    ck_assert_str_eq(labels_for(request), "set/l: the file is larger than the limit of 512 MiB");
}
END_TEST

START_TEST(images_may_lie_elsewhere)
{
    const char *absolute = keep(realpath("set/a.png", NULL));
    write_text("l", text_of(HEADER "\"b, c.png\",1,2,3,4\n%s\n", absolute));
    ck_assert_str_eq(labels_for((vf_labels_request){ .path = "l", .images = "set/sub" }),
                     text_of("set/sub/b, c.png 20x50 [1 2 3 4]; %s 40x30; ", absolute));
}
END_TEST

START_TEST(crops_have_their_object_in_the_centre)
{
    ck_assert_str_eq(labels_for((vf_labels_request){ .path = "set" }),
                     "set/a.png 40x30 [0 0 40 30]; set/sub/b, c.png 20x50 [0 0 20 50]; ");
    ck_assert_str_eq(labels_for((vf_labels_request){ .path = "set/", .box = { 9, 30 } }),
                     "set/a.png 40x30 [15.5 0 9 30]; set/sub/b, c.png 20x50 [5.5 10 9 30]; ");
    ck_assert_str_eq(labels_for((vf_labels_request){ .path = "set", .box = { 9, 31 } }),
                     "set/a.png: the crop is 40x30, too small for a box of 9x31");
}
END_TEST

START_TEST(negatives_are_the_images_below_a_folder)
{
    make_tree("n/clip.mp4 n/._2.png n/Thumbs.db n/3/up>.. empty/notes.txt");
    make_image("n/10.png", 1, 1);
    make_image("n/2.PNG", 2, 1);
    make_image("n/3/a\\b.png", 3, 1);
    ck_assert_str_eq(negatives_in("n"), "n/2.PNG 2x1; n/3/a\\b.png 3x1; n/10.png 1x1; ");
    ck_assert_str_eq(negatives_in("empty"), "empty: the folder holds no images");
    ck_assert_str_eq(negatives_in("none"),
                     "none: cannot read this directory: No such file or directory");
    make_tree("n/4.jpg");
    ck_assert_str_eq(negatives_in("n"), "n/4.jpg: is empty");
}
END_TEST

static vf_images *open_negatives(const char *folder)
{
    vf_images *images;
    vf_error err;
    ck_assert_msg(vf_negatives_open(folder, &images, &err) == VF_OK, "%s", err.message);
    return images;
}

enum { PITCH = 64, PLANE = PITCH * PITCH, LOADS = 16 };

typedef struct {
    _Alignas(PITCH) uint8_t pixels[LOADS][VF_COLOUR_PLANES * PLANE];
    const vf_images *images;
    vf_status statuses[LOADS];
    vf_error errors[LOADS];
} loads;

static vf_byte_planes frame_of(loads *l, int index)
{
    const vf_size size = l->images->items[index % l->images->count].size;
    return (vf_byte_planes){ l->pixels[index], size.width, size.height, PITCH, PLANE };
}

static void load_one(void *context, int index)
{
    loads *l = context;
    l->statuses[index] =
        l->images->load(l->images, index % l->images->count, frame_of(l, index), &l->errors[index]);
}

static void assert_pixels(vf_byte_planes frame, bool transposed)
{
    int wrong = 0;
    for (int i = 0; i < frame.width * frame.height; i++) {
        const int x = i % frame.width, y = i / frame.width;
        static const double shares[] = { 0.299, 0.587, 0.114 };
        double grey = 0;
        for (int c = 0; c < 3; c++) {
            const uint8_t expected = transposed ? sample(y, x, c) : sample(x, y, c);
            wrong += vf_byte_row(frame, VF_RED + c, y)[x] != expected;
            grey += shares[c] * expected;
        }
        wrong += fabs(vf_byte_row(frame, VF_GREY, y)[x] - grey) > 0.6;
    }
    ck_assert_int_eq(wrong, 0);
}

START_TEST(threads_load_frames_at_once)
{
    static loads l;
    vf_images *images = open_negatives("set");
    l.images = images;
    vf_pool *pool;
    ck_assert_int_eq(vf_pool_open(4, &pool, l.errors), VF_OK);
    vf_pool_for(pool, LOADS, load_one, &l);
    vf_pool_close(pool);
    for (int i = 0; i < LOADS; i++) {
        ck_assert_msg(l.statuses[i] == VF_OK, "%s", l.errors[i].message);
        assert_pixels(frame_of(&l, i), false);
    }
    vf_labels_close(images);
}
END_TEST

START_TEST(images_are_turned_as_exif_says)
{
    enum { AFTER_HEADER = 33 };
    static const char transposing[] = "\0\0\0\x16"
                                      "eXIfMM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x05\0\0"
                                      "CRC!";
    const bytes png = read_file("set/a.png");
    char *turned = keep(malloc(png.size + sizeof transposing));
    char *next = mempcpy(turned, png.data, AFTER_HEADER);
    next = mempcpy(next, transposing, sizeof transposing - 1);
    next = mempcpy(next, png.data + AFTER_HEADER, png.size - AFTER_HEADER);
    write_bytes("set/a.png", turned, (size_t)(next - turned));

    static loads l;
    vf_images *images = open_negatives("set");
    l.images = images;
    ck_assert(images->items->size.width == 30 && images->items->size.height == 40);
    load_one(&l, 0);
    ck_assert_msg(*l.statuses == VF_OK, "%s", l.errors->message);
    assert_pixels(frame_of(&l, 0), true);
    vf_labels_close(images);
}
END_TEST

START_TEST(an_image_that_has_changed_does_not_load)
{
    static loads l;
    vf_images *images = open_negatives("set");
    l.images = images;
    make_image("set/a.png", 41, 30);
    ck_assert_int_eq(truncate("set/sub/b, c.png", 100), 0);
    load_one(&l, 0);
    load_one(&l, 1);
    ck_assert(l.statuses[0] == VF_ERR_INPUT && l.statuses[1] == VF_ERR_INPUT);
    ck_assert_str_eq(l.errors[0].message, "set/a.png: is no longer 40x30");
    assert_says(l.errors[1].message, "set/sub/b, c.png: is damaged");
    vf_labels_close(images);
}
END_TEST

TEST_CASE(labels)
{
    tcase_add_checked_fixture(tests, make_images, leave_scratch);
    tcase_add_loop_test(tests, tables_read_as_spreadsheets_save_them, 0, COUNT(SPELLINGS));
    tcase_add_test(tests, coco_gives_one_category);
    tcase_add_test(tests, a_table_may_be_a_spreadsheets_unicode_text);
    tcase_add_test(tests, coco_may_have_numbers_as_strings);
    tcase_add_test(tests, coco_leaves_out_crowds_and_slivers);
    tcase_add_test(tests, faults_are_named_with_their_places);
    tcase_add_test(tests, files_past_the_limits_are_refused);
    tcase_add_test(tests, images_may_lie_elsewhere);
    tcase_add_test(tests, crops_have_their_object_in_the_centre);
    tcase_add_test(tests, negatives_are_the_images_below_a_folder);
    tcase_add_test(tests, threads_load_frames_at_once);
    tcase_add_test(tests, images_are_turned_as_exif_says);
    tcase_add_test(tests, an_image_that_has_changed_does_not_load);
}
