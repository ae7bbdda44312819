/* Detectors from ONNX files. */
#include <stdlib.h>

#include "test/cli/program.h"
#include "test/cli/results.h"
#include "test/cli/spots.h"
#include "test/cli/tiny_yolo.h"

#define HEADER "input,frame,time,x,y,w,h,score,class,label,track\n"
#define FIND "a.ppm --detect - --model m.onnx"

/* A black picture with a red and a blue square of this side, centred at so many times it. */
static void write_squares(const char *path, int width, int height, int side, const int at[2][2])
{
    FILE *out = fopen(path, "we");
    fprintf(out, "P6 %d %d 255\n", width, height);
    for (int i = 0; i < 3 * width * height; i++) {
        const int x = i / 3 % width + side / 2, y = i / 3 / width + side / 2,
                  *centre = at[i % 3 / 2];
        fputc(i % 3 != 1 && x / side == centre[0] && y / side == centre[1] ? 255 : 0, out);
    }
    ck_assert_int_eq(fclose(out), 0);
}

static void set_scene(tiny_yolo model)
{
    write_squares("a.ppm", 64, 64, 8, (const int[2][2]){ { 2, 3 }, { 6, 5 } });
    write_tiny_yolo("m.onnx", model);
}

static void expect_box(json_t *records, int index, int number, double x, double y, double side)
{
    json_t *box = value_of(records, text_of("1.detections.%d", index));
    ck_assert_double_eq(number_of(box, "class"), number);
    ck_assert_double_eq_tol(number_of(box, "score"), 0.9, 0.005);
    ck_assert_double_eq_tol(number_of(box, "x"), x, 0.05);
    ck_assert_double_eq_tol(number_of(box, "y"), y, 0.05);
    ck_assert_double_eq_tol(number_of(box, "w"), side, 0.05);
    ck_assert_double_eq_tol(number_of(box, "h"), side, 0.05);
}

/* The padding's grey scores just over 0.4. The two squares score alike, so each is asked for alone.
 */
static json_t *find_class(int number, const char *options)
{
    json_t *records = parse_records(
        vflow(text_of("a.ppm --measure detect --model m.onnx --threshold 0.5 --classes %d %s",
                      number, options))
            .out.data);
    ck_assert_uint_eq(json_array_size(value_of(records, "1.detections")), 1);
    return records;
}

START_TEST(each_family_has_its_letterbox_colours_and_boxes)
{
    write_tiny_yolo("m.onnx", (tiny_yolo){ .family = (tiny_family)_i });
    write_squares("a.ppm", 128, 96, 16, (const int[2][2]){ { 2, 3 }, { 6, 1 } });
    expect_box(find_class(0, ""), 0, 0, 16, 32, 32);
    expect_box(find_class(1, ""), 0, 1, 80, 0, 32);
}
END_TEST

START_TEST(nodes_may_be_out_of_order)
{
    set_scene((tiny_yolo){ TINY_YOLOV8, .has_late_cast = true });
    expect_box(find_class(1, ""), 0, 1, 40, 32, 16);
}
END_TEST

START_TEST(layers_may_be_wider_than_the_engine_takes)
{
    set_scene((tiny_yolo){ TINY_YOLOV8, .width = 2056 });
    expect_box(find_class(1, ""), 0, 1, 40, 32, 16);
}
END_TEST

START_TEST(the_emulated_gpu_finds_the_same)
{
    set_scene((tiny_yolo){ .family = (tiny_family)_i });
    const outcome got = finish_vflow(
        start_emulated("", "a.ppm --measure detect --model m.onnx --classes 1 --device cuda"));
    ck_assert_msg(got.status == 0, "%s", got.err);
    expect_box(parse_records(got.out.data), 0, 1, 40, 32, 16);
}
END_TEST

START_TEST(another_size_runs_where_the_graph_allows)
{
    write_tiny_yolo("m.onnx", (tiny_yolo){ .family = TINY_YOLOX });
    write_squares("a.ppm", 128, 96, 8, (const int[2][2]){ { 13, 9 }, { 1, 1 } });
    expect_box(find_class(0, "--model-size 128x96"), 0, 0, 96, 64, 16);
    vflow_refuses(2, "multiples of 32", FIND " --model-size 100");
    write_tiny_yolo("m.onnx", (tiny_yolo){ .family = TINY_YOLOV8 });
    vflow_refuses(2, "m.onnx: it runs at 64x64, but not at --model-size 96x96",
                  FIND " --model-size 96");
    vflow_refuses(2, "--model-size needs --model FILE.onnx", "a.ppm --detect - --model-size 96");
}
END_TEST

START_TEST(names_come_from_the_file_the_model_or_coco)
{
    set_scene((tiny_yolo){ TINY_YOLOV8, .classes = 80 });
    assert_contains(vflow(FIND).out.data, ",79,\"toothbrush\",");
    set_scene((tiny_yolo){ TINY_YOLOV8, .names = "{0: \"men's, room\", 1: '=2\\'\"'}" });
    assert_contains(vflow(FIND " --classes \"men's, room\"").out.data, ",0,\"men's, room\",");
    assert_contains(vflow(FIND).out.data, ",1,\"'=2'\"\"\",");

    write_text("names.txt", "\xef\xbb\xbf red fox \r\n\r\nb\xc3\xa4r\r\n");
    assert_contains(vflow(FIND " --labels names.txt --classes 'red fox, b\xc3\xa4r'").out.data,
                    ",0,\"red fox\",");
    write_bytes("names.txt",
                "\xff\xfe"
                "a\0\r\0\xe4\0",
                8);
    assert_contains(vflow(FIND " --labels names.txt").out.data, ",1,\"\xc3\xa4\",");
    write_text("names.txt", "a\nb\nc\n");
    vflow_refuses(1, "names.txt: it has 3 names, one a line, but m.onnx has 2",
                  FIND " --labels names.txt");
    write_text("names.txt", "a\n\033[2J\n");
    vflow_refuses(1, "names.txt:2: a label must", FIND " --labels names.txt");
    set_scene((tiny_yolo){ TINY_YOLOV8, .names = "['a', '\\x1b[2J']" });
    vflow_refuses(1, "m.onnx: class 1: a label must", FIND);
}
END_TEST

START_TEST(labels_are_read_as_people_save_them)
{
    static const struct {
        const char *name, *text, *second;
    } files[] = {
        { "a.txt", "0 fox\n1\troe deer\n", "roe deer" },
        { "a.txt", "0: fox\n\n1: deer", "deer" },
        { "a.csv", "0,fox\r\n1,\"deer, \"\"roe\"\"\"\r\n", "deer, \"\"roe\"\"" },
        { "a.txt", "1 euro\n2 euro\n", "2 euro" },
        { "a.txt", "0\n1\n", "1" },
        { "a.yaml", "nc: 2\nnames: [fox, 'roe deer']\n", "roe deer" },
        { "a.YML", "path: x\nnames:\n  0: fox\n  1: deer # roe\n", "deer" },
        { "a.json", "{\"0\": \"fox\", \"1\": \"deer\"}", "deer" },
    };
    set_scene((tiny_yolo){ .family = TINY_YOLOV8 });
    for (int i = 0; i < COUNT(files); i++) {
        write_text(files[i].name, files[i].text);
        assert_contains(vflow(text_of(FIND " --labels %s", files[i].name)).out.data,
                        text_of(",1,\"%s\",", files[i].second));
    }
    vflow_refuses(2, "did you mean 'deer'?", FIND " --labels a.json --classes Deer");
    write_text("a.yaml", "names:\n  1: deer\n  0: fox\n");
    vflow_refuses(1, "a.yaml:2: expected the name of class 0", FIND " --labels a.yaml");
    write_text("a.yaml", "");
    vflow_refuses(1, "a.yaml: it names 0, but m.onnx has 2", FIND " --labels a.yaml");
}
END_TEST

START_TEST(classes_count_through_all_models)
{
    set_scene((tiny_yolo){ .family = TINY_YOLOV5 });
    write_spot_model("spot.yml", "spot", -1.5);
    assert_contains(vflow("a.ppm --detect - " FIND_SPOTS " --model m.onnx --classes 1").out.data,
                    ",2,\"1\",");
    write_spots("a.y4m", "x");
    assert_contains(vflow("a.y4m --detect - --model m.onnx --classes spot " FIND_SPOTS).out.data,
                    ",2,\"spot\",");
    ck_assert_str_eq(vflow(FIND " --threshold 0.95").out.data, HEADER);
    ck_assert_str_eq(vflow(FIND " --min-height 17").out.data, HEADER);
    vflow_refuses(2, "scores are from 0 to 1", FIND " --threshold=-1");
    vflow_refuses(2, "--classes: no model finds 'cat', only '0', '1'", FIND " --classes 0,cat");
}
END_TEST

/* A blue square crosses a corner of a frame that is too large for the whole to show it, while a red
 * one stands still. */
START_TEST(require_searches_what_moves_for_any_of_its_labels)
{
    write_tiny_yolo("m.onnx", (tiny_yolo){ TINY_YOLOX, .classes = 100 });
    for (int i = 0; i < 14; i++)
        write_squares(text_of("%d.ppm", i), 256, 256, 12,
                      (const int[2][2]){ { 2, 2 }, { i < 4 ? -1 : 6 + i, 18 } });
#define EVENTS "%d.ppm --input-fps 10 --motion - --model m.onnx --threshold 0.5 --require "
    assert_contains(vflow(EVENTS "7,99").out.data, ",\"99\",,");
    ck_assert_int_eq(count_lines(vflow(EVENTS "0").out.data), 1);

    /* Once the event is confirmed, most frames are not searched, however large the batches. */
#define RECORDS "%d.ppm --input-fps 10 --measure motion --model m.onnx --threshold 0.5 --require 99"
    json_t *one = parse_records(vflow(RECORDS " --threads 1").out.data);
    json_t *many = parse_records(vflow(RECORDS " --threads 4").out.data);
    int searched = 0;
    for (int i = 1; i <= 14; i++) {
        json_t *found = value_of(one, text_of("%d.detections", i));
        searched += json_is_array(found);
        ck_assert(json_equal(json_array_get(one, (size_t)i), json_array_get(many, (size_t)i)));
    }
    ck_assert_msg(searched >= 3 && searched <= 5, "%d frames were searched", searched);
    vflow_refuses(2, "--require: --classes leaves out '99'", EVENTS "0,99 --classes 0");
    vflow_refuses(2, "and 92 more; add one with --model", EVENTS "0,deer");
}
END_TEST

START_TEST(resuming_notices_other_labels)
{
    set_scene((tiny_yolo){ .family = TINY_YOLOX });
    write_text("names.txt", "a\nb\n");
    vflow("a.ppm --detect out --model m.onnx --quiet");
    vflow("a.ppm --detect out --model m.onnx --quiet --resume");
    vflow_refuses(1, "--model was a network",
                  "a.ppm --detect out --model m.onnx --resume --labels names.txt");
}
END_TEST

static const char *const causes[] = {
    [FLAWLESS] = "m.onnx: not an ONNX model, or one that is truncated",
    [FLAW_OPERATOR] = "m.onnx: the operator 'HardSwish' is not supported",
    [FLAW_CYCLE] = "the graph has a cycle",
    [FLAW_EXTERNAL] = "m.onnx: its weights are in another file",
    [FLAW_HUGE_SHAPE] = "and the limit is 268435456",
    [FLAW_NAN] = "a weight is not a number",
    [FLAW_NO_DETECTOR] = "m.onnx: not a YOLO detector",
    [FLAW_NESTING] = "m.onnx: the operator '' is not supported",
};

START_TEST(a_bad_model_is_refused_with_its_cause)
{
    set_scene((tiny_yolo){ TINY_YOLOV8, .flaw = (tiny_flaw)_i });
    const bytes file = read_file("m.onnx");
    if (_i == FLAWLESS)
        write_bytes("m.onnx", file.data, file.size / 2);
    vflow_refuses(1, causes[_i], "a.ppm --detect out --model m.onnx");
    ck_assert(!exists("out"));
}
END_TEST

PROGRAM_CASE(onnx)
{
    tcase_add_loop_test(tests, each_family_has_its_letterbox_colours_and_boxes, 0, TINY_FAMILIES);
    tcase_add_test(tests, nodes_may_be_out_of_order);
    tcase_add_test(tests, layers_may_be_wider_than_the_engine_takes);
    if (has_emulated_vflow())
        tcase_add_loop_test(tests, the_emulated_gpu_finds_the_same, 0, TINY_FAMILIES);
    tcase_add_test(tests, another_size_runs_where_the_graph_allows);
    tcase_add_test(tests, names_come_from_the_file_the_model_or_coco);
    tcase_add_test(tests, labels_are_read_as_people_save_them);
    tcase_add_test(tests, classes_count_through_all_models);
    tcase_add_test(tests, require_searches_what_moves_for_any_of_its_labels);
    tcase_add_test(tests, resuming_notices_other_labels);
    tcase_add_loop_test(tests, a_bad_model_is_refused_with_its_cause, 0, FLAW_NESTING + 1);
}
