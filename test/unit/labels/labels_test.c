#include <png.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <uchar.h>
#include <unistd.h>

#include "core/pool.h"
#include "io/labels/labels.h"
#include "test/unit/input/clips.h"
#include "test/unit/support/tree.h"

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
        for (int j = 0; j < item->crowd_count; j++)
            text = text_of("%s crowd at %g", text, item->crowds[j].x);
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
                     "set/l: no box has the category 'van'; the categories are: car");
}
END_TEST

START_TEST(coco_keeps_crowds_apart_and_leaves_out_slivers)
{
#define CROWD MARK(7, 1, "[1, 2, 3, 4], \"iscrowd\": 1")
#define SLIVER MARK("b", 1, "[1, 2, 3, 0]")
    ck_assert_str_eq(
        labels_in(COCO(A "," B, CROWD "," SLIVER "," CARS), NULL),
        "car: set/a.png 40x30 [1.5 2 10 20] [-3 4 8 9] crowd at 1; set/sub/b, c.png 20x50; ");
    ck_assert_str_eq(labels_in(COCO(A, CROWD), NULL), "set/l: no single object has a box");
}
END_TEST

START_TEST(coco_may_have_numbers_as_strings)
{
#define QUOTED MARK(7, 1, "[\"1.5\", \"2\", 10, \"20\"]")
#define QUOTED_CROWD MARK(7, 1, "[1, 2, 3, 4], \"iscrowd\": \"1\"")
    ck_assert_str_eq(labels_in(COCO(A, QUOTED "," QUOTED_CROWD), NULL),
                     "car: set/a.png 40x30 [1.5 2 10 20] crowd at 1; ");
}
END_TEST

#define ONE_CAR "set/a.png 40x30 [10 6 20 12]; "

static const char *const HEADERS[] = {
    "image,x,y,width,height,class\na.png,10,6,20,12,car",
    "filename,width,height,class,xmin,ymin,xmax,ymax\na.png,40,30,car,10,6,30,18",
    "filename,width,height,name,x_min,y_min,x_max,y_max\na.png,21,13,car,10,6,30,18",
    "filename,width,height,class,xmin,ymin,xmax,ymax\na.png,NaN,30,car,10,6,30,18",
    "Image Path;X1;Y1;X2;Y2;Label\na.png;10;6;30;18;car",
    "file,x0,y0,x1,y1,category\na.png,10,6,30,18,car",
    "path,Left (px),Top (px),Right (px),Bottom (px),class_id,class_name\na.png,10,6,30,18,3,car",
    "label_name,bbox_x,bbox_y,bbox_w,bbox_h,image_name,width,height\ncar,10,6,20,12,a.png,40,30",
    "image,class,x_center,y_center,w,h\na.png,car,20,12,20,12",
    "image,class,cx,cy,width,height\na.png,car,0.5,0.4,0.5,0.4",
    "ImageID,LabelName,XMin,XMax,YMin,YMax,IsGroupOf\na,car,0.25,0.75,0.2,0.6,0",
};

START_TEST(the_usual_headers_give_the_same_box)
{
    for (int i = 0; i < COUNT(HEADERS); i++)
        ck_assert_str_eq(labels_in(HEADERS[i], NULL), "car: " ONE_CAR);
}
END_TEST

START_TEST(a_table_keeps_its_classes_apart)
{
    const char *table =
        "image,x,y,w,h,class,iscrowd\na.png,10,6,20,12,car\na.png,1,2,3,4,cafe\u0301\n"
        "a.png,5,5,9,9,car,1\na.png,2,2,2,2,bus";
    assert_says(labels_in(table, NULL), "choose with --category: car, caf\u00e9, bus");
    ck_assert_str_eq(labels_in(table, "car"), "car: set/a.png 40x30 [10 6 20 12] crowd at 5; ");
    ck_assert_str_eq(labels_in(table, "bus,caf\u00e9"),
                     "bus,caf\u00e9: set/a.png 40x30 [1 2 3 4] [2 2 2 2]; ");
    assert_says(labels_in(table, "bus,ca"), "no box has the category 'ca'");
}
END_TEST

START_TEST(a_class_may_be_typed_in_several_ways)
{
#define CLASSED "image,x,y,w,h,class\n"
#define ROW "a.png,1,2,3,4,"
    const char *table = CLASSED ROW "Car\n" ROW "car.\n" ROW "\uff43\uff41\uff52";
    ck_assert_str_eq(labels_in(table, NULL),
                     "Car: set/a.png 40x30 [1 2 3 4] [1 2 3 4] [1 2 3 4]; ");
    ck_assert_str_eq(labels_in(table, "car"),
                     "car: set/a.png 40x30 [1 2 3 4] [1 2 3 4] [1 2 3 4]; ");
    ck_assert_str_eq(labels_in(CLASSED ROW "A\n" ROW "a", "a"), "a: set/a.png 40x30 [1 2 3 4]; ");
}
END_TEST

START_TEST(a_file_of_another_format_is_told_so)
{
    static const char *const files[][3] = {
        { "data.yaml", "names: [car]", "give the folder of the images" },
        { "a.xml", "<annotations/>", "XML labels are not read" },
        { "a.json", "// \"a\"\n{}", "a.json:1: invalid JSON" },
    };
    for (int i = 0; i < COUNT(files); i++) {
        write_text(files[i][0], files[i][1]);
        assert_says(labels_for((vf_labels_request){ .path = files[i][0] }), files[i][2]);
    }
}
END_TEST

START_TEST(coco_may_give_a_polygon_for_a_box)
{
#define OUTLINED MARK(7, 1, "[], \"segmentation\": [[10, 9, 15, 6, 12, 7], [30, 18, 20, 9, 11, 9]]")
    ck_assert_str_eq(labels_in(COCO(A, OUTLINED), NULL), "car: " ONE_CAR);
}
END_TEST

static const char *file_for(const char *labels, const char *name)
{
    write_text(labels, text_of(HEADER "%s,1,2,3,4", name));
    return labels_for((vf_labels_request){ .path = labels });
}

START_TEST(a_name_finds_the_one_file_that_it_can_mean)
{
    make_tree("set/annotations/x set/images/day/x set/images/night/x");
    make_image("set/images/cafe\u0301.png", 9, 9);
    make_image("set/images/day/1.png", 9, 9);
    make_image("set/images/night/1.png", 9, 9);
    const char *const names[] = { "images/caf\u00e9.png", "CAF\u00c9.PNG", "cafe\u0301",
                                  "../../media/upload/4/caf\u00e9.png",
                                  "C:\\Users\\me\\caf\u00e9.png" };
    for (int i = 0; i < COUNT(names); i++)
        assert_says(file_for("set/l", names[i]), "set/images/cafe\u0301.png 9x9");
    assert_says(file_for("set/annotations/l", "/srv/night/1.png"), "set/images/night/1.png 9x9");
    assert_says(file_for("set/l", "1.png"),
                "may be set/images/day/1.png or set/images/night/1.png");
}
END_TEST

static const char *yolo_in(const char *folder, const char *category)
{
    return labels_for((vf_labels_request){ .path = folder, .category = category });
}

START_TEST(yolo_files_beside_the_images_are_their_labels)
{
    const char *const lines[] = { "1 0.5 0.4 0.5 0.4",
                                  "\xef\xbb\xbf\r\n1.0\t0,5 0,4  0,5 0,4 0,9\r\n",
                                  "1 .25 .3 .5 .2 .75 .6\n1 .5 .5 .001 .5\n" };
    for (int i = 0; i < COUNT(lines); i++) {
        write_text("set/a.txt", lines[i]);
        ck_assert_str_eq(yolo_in("set", NULL), "1: " ONE_CAR "set/sub/b, c.png 20x50; ");
    }
    write_text("set/classes.txt", "bus\r\ncar \r\n");
    write_text("set/sub/b, c.txt", "0 0.5 0.5 1 1");
    assert_says(yolo_in("set", NULL),
                "set: there are several categories; choose with --category: bus, car");
    ck_assert_str_eq(yolo_in("set", "car"), "car: " ONE_CAR "set/sub/b, c.png 20x50; ");

    write_text("set/a.txt", "\n1 20 12 20 12");
    assert_says(yolo_in("set", NULL), "set/a.txt:2: a YOLO box is in fractions");
    write_text("set/a.txt", "a red car");
    assert_says(yolo_in("set", NULL), "set/a.txt:1: expected a number of a YOLO label, got 'a'");
}
END_TEST

START_TEST(a_yolo_data_set_has_its_labels_in_a_parallel_folder)
{
    make_tree("y/images/train/x y/labels/train/x");
    make_image("y/images/train/e\u0301.png", 40, 30);
    write_text("y/labels/train/\u00e9.txt", "1 0.5 0.4 0.5 0.4 0.3 0.3");
    write_text("y/data.yaml", _i ? "names: [bus, car]\nkpt_shape: [1, 2]"
                                 : "kpt_shape: [1, 2]\nnames:\n  1: car\n  0: bus\n");
    const char *const expected = "car: y/images/train/e\u0301.png 40x30 [10 6 20 12]; ";
    const char *const folders[] = { "y", "y/images/train/", "y/labels/train", "y/labels" };
    for (int i = 0; i < COUNT(folders); i++)
        ck_assert_str_eq(yolo_in(folders[i], NULL), expected);
    ck_assert_int_eq(rename("y/labels", "y/texts"), 0);
    ck_assert_str_eq(labels_for((vf_labels_request){ .path = "y/texts", .images = "y/images" }),
                     expected);
    ck_assert_int_eq(rename("y/texts", "y/labels"), 0);
    write_text("y/data.yaml", "names: [[[[[[[[[[[[[[[[[[[[");
    assert_says(yolo_in("y", NULL), "data.yaml:1: values are nested more than 16 deep");
}
END_TEST

START_TEST(scenes_with_other_labels_are_not_taken_for_crops)
{
    write_text("set/_annotations.csv", HEADER "a.png,1,2,3,4");
    assert_says(yolo_in("set", NULL), "give set/_annotations.csv, or --box");
    write_text("set/a.xml", "<annotation><object><bndbox></bndbox></object></annotation>");
    assert_says(yolo_in("set", NULL), "set/a.xml: Pascal VOC labels are not read");
    assert_says(labels_for((vf_labels_request){ .path = "set", .box = { 2, 2 } }), "[19 14 2 2]");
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
    { "", ":1: expected a header such as image,x,y,w,h" },
    { "a.png,1,2,3,4\n" HEADER, ":1: expected a header" },
    { "\nimage;x;y;w;high\n",
      ":2: expected a header such as image,x,y,w,h or filename,xmin,ymin,xmax,ymax, but h is" },
    { "file,width,height,xmin,ymin,xmax,ymx\n",
      ":1: expected a header such as image,x,y,w,h or filename,xmin,ymin,xmax,ymax, but ymax is" },
    { "file,width,height,xmin,ymin,xmax,ymax\na.png,80,60,1,2,3,4",
      ":2: set/a.png is 40x30, but was labelled at 80x60" },
    { HEADER "other/b.png,1,2,3,4", ":2: set/other/b.png: cannot open" },
    { HEADER "\"other/b, c.png\",1,2,3,4", ":2: set/other/b, c.png: cannot open" },
    { HEADER "day/a.png,1,2,3,4\nnight/a.png",
      ":3: day/a.png and night/a.png would both be set/a.png" },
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
      ": there are several categories; choose with --category: car, bus" },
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
                                      "\x3b\x69\x1d\x0b";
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
    tcase_add_test(tests, coco_keeps_crowds_apart_and_leaves_out_slivers);
    tcase_add_test(tests, the_usual_headers_give_the_same_box);
    tcase_add_test(tests, a_table_keeps_its_classes_apart);
    tcase_add_test(tests, a_class_may_be_typed_in_several_ways);
    tcase_add_test(tests, a_file_of_another_format_is_told_so);
    tcase_add_test(tests, coco_may_give_a_polygon_for_a_box);
    tcase_add_test(tests, a_name_finds_the_one_file_that_it_can_mean);
    tcase_add_test(tests, yolo_files_beside_the_images_are_their_labels);
    tcase_add_loop_test(tests, a_yolo_data_set_has_its_labels_in_a_parallel_folder, 0, 2);
    tcase_add_test(tests, scenes_with_other_labels_are_not_taken_for_crops);
    tcase_add_test(tests, faults_are_named_with_their_places);
    tcase_add_test(tests, files_past_the_limits_are_refused);
    tcase_add_test(tests, images_may_lie_elsewhere);
    tcase_add_test(tests, crops_have_their_object_in_the_centre);
    tcase_add_test(tests, negatives_are_the_images_below_a_folder);
    tcase_add_test(tests, threads_load_frames_at_once);
    tcase_add_test(tests, images_are_turned_as_exif_says);
    tcase_add_test(tests, an_image_that_has_changed_does_not_load);
}
