/* What --detect writes, and how its folders are shared and resumed. */
#include <sys/stat.h>
#include <unistd.h>

#include "test/cli/program.h"
#include "test/cli/results.h"
#include "test/cli/spots.h"

#define HEADER "input,frame,time,x,y,w,h,score,class,label,track\n"

static void set_scene(const char *frames)
{
    write_spots("a.y4m", frames);
    write_spot_model("spot.yml", "spot", -1.5);
}

/* As the only element of an array. */
static json_t *read_json(const char *path)
{
    const bytes text = read_file(path);
    for (char *c = text.data; c + 1 < text.data + text.size; c++)
        if (*c == '\n')
            *c = ' ';
    return parse_records(text.data);
}

static ino_t inode_of(const char *path)
{
    struct stat file;
    ck_assert_int_eq(stat(path, &file), 0);
    return file.st_ino;
}

typedef struct {
    const char *csv, *mot, *coco;
    bool is_tracked;
} tables;

/* Adds the rows that a record's detection stands for. */
static void add_rows(tables *want, int frame, json_t *box)
{
    const double x = number_of(box, "x"), y = number_of(box, "y"), score = number_of(box, "score");
    const char *sides = text_of("%.2f,%.2f", number_of(box, "w"), number_of(box, "h"));
    const int class = (int)number_of(box, "class");
    const int track = (int)json_integer_value(value_of(box, "track"));
    ck_assert(x <= spot_left(frame) + SPOT && x + 16 >= spot_left(frame));
    ck_assert(y <= SPOT_TOP + SPOT && y + 16 >= SPOT_TOP);
    ck_assert_str_eq(string_of(box, "label"), class ? "mark" : "spot");

    want->csv = text_of("%s\"a.y4m\",%d,%.6f,%.2f,%.2f,%s,%.4f,%d,\"%s\",%s\n", want->csv, frame,
                        frame / 10.0, x, y, sides, score, class, string_of(box, "label"),
                        track ? text_of("%d", track) : "");
    if (track || !want->is_tracked)
        want->mot = text_of("%s%d,%d,%.2f,%.2f,%s,%.4f,-1,-1,-1\n", want->mot, frame + 1,
                            track ? track : -1, x + 1, y + 1, sides, score);
    want->coco = text_of("%s%s\n{\"image_id\":%d,\"category_id\":%d,\"bbox\":[%.2f,%.2f,%s],"
                         "\"score\":%.4f}",
                         want->coco, *want->coco ? "," : "", frame, class + 1, x, y, sides, score);
}

START_TEST(every_format_has_the_records_detections)
{
    set_scene("-xx-x");
    write_spot_model("mark.yml", "mark", -1.25);
    json_t *records =
        parse_records(vflow(text_of("a.y4m " FIND_SPOTS " --model mark.yml --detect out --json - "
                                    "--detect-format png,csv,mot,coco %s",
                                    _i ? "--track" : ""))
                          .out.data);
    tables want = { HEADER, "", "", _i };
    for (int frame = 0; frame < 5; frame++) {
        json_t *boxes = value_of(records, text_of("%d.detections", frame + 1));
        ck_assert(json_is_array(boxes));
        ck_assert_int_eq(json_array_size(boxes) > 0, frame % 3 != 0);
        for (size_t i = 0; i < json_array_size(boxes); i++)
            add_rows(&want, frame, json_array_get(boxes, i));
    }
    ck_assert_int_eq(json_is_null(value_of(records, "3.detections.0.track")), !_i);
    assert_contains(want.csv, ",1,\"mark\",");
    ck_assert_str_eq(read_file("out/detections.csv").data, want.csv);
    ck_assert_str_eq(read_file("out/mot.txt").data, want.mot);
    ck_assert_str_eq(read_file("out/coco.json").data, text_of("[%s\n]\n", want.coco));
    ck_assert_str_eq(listing("out"),
                     text_of("coco.json detect_000001.png detect_000002.png "
                             "detect_000004.png detections.csv mot.txt %svflow.json",
                             _i ? "tracks.csv " : ""));
}
END_TEST

START_TEST(mot_has_no_box_that_is_not_yet_tracked)
{
    set_scene("xxxx");
    vflow("a.y4m " FIND_SPOTS " --detect out --detect-format csv,mot --track");
    int tracked = -1, untracked = 0;
    for (const char *end = read_file("out/detections.csv").data; (end = strchr(end, '\n')); end++)
        ++*(end[-1] == ',' ? &untracked : &tracked);
    ck_assert(tracked > 0 && untracked > 0);
    ck_assert_int_eq(count_lines(read_file("out/mot.txt").data), tracked);
}
END_TEST

START_TEST(coco_results_name_their_images)
{
    static const char *const images[][2] = {
        { "000000000139.pgm", "139,\"file_name\":\"000000000139.pgm\",\"frame\":0," },
        { "12345678901234567890.pgm", "\"12345678901234567890\"," },
        { "COCO_val2014_000000000285.pgm", "285," },
        { "caf\u00e9_7.pgm", "\"caf\\u00E9_7\",\"file_name\":\"caf\\u00E9_7.pgm\",\"frame\":3," },
    };
    set_scene("x");
    ck_assert_int_eq(mkdir("in", 0777), 0);
    for (int i = 0; i < COUNT(images); i++)
        write_spot_image(text_of("in/%s", images[i][0]), SCENE_WIDTH, SCENE_HEIGHT);
    vflow("in " FIND_SPOTS " --detect all --detect-format coco --quiet");
    for (int i = 0; i < COUNT(images); i++)
        assert_contains(read_file("all/coco.json").data, text_of("{\"image_id\":%s", images[i][1]));
    vflow("in/000000000139.pgm " FIND_SPOTS " --detect one --detect-format coco");
    assert_contains(read_file("one/coco.json").data, "{\"image_id\":139,");
}
END_TEST

START_TEST(regions_and_tables_count_detections)
{
    set_scene("x");
    const outcome run = vflow("a.y4m " FIND_SPOTS " --measure detect --csv t.csv --json - "
                              "--region l=0,0,60,0,60,48,0,48 --region r=60,0,96,0,96,48,60,48");
    json_t *records = parse_records(run.out.data);
    const int found = (int)json_array_size(value_of(records, "1.detections"));
    ck_assert_int_gt(found, 0);
    ck_assert_int_eq((int)number_of(records, "1.regions.l.detections"), found);
    ck_assert_int_eq((int)number_of(records, "1.regions.r.detections"), 0);
    const char *table = read_file("t.csv").data;
    assert_contains(table, text_of("0.000000,,,,,,,,,%d,", found));
    assert_contains(table, text_of("\"l\",,,,,,,,%d,", found));
    assert_contains(table, "\"r\",,,,,,,,0,");
}
END_TEST

START_TEST(finding_nothing_is_a_result)
{
    set_scene("xx");
    vflow("a.y4m " FIND_SPOTS " --detect out");
    vflow("a.y4m " FIND_SPOTS " --detect out --threshold 9 --detect-format png,csv,mot,coco");
    ck_assert_str_eq(listing("out"), "coco.json detections.csv mot.txt vflow.json");
    ck_assert_str_eq(read_file("out/detections.csv").data, HEADER);
    ck_assert_str_eq(read_file("out/coco.json").data, "[\n]\n");

    const char *pictures = "a.y4m " FIND_SPOTS " --detect out --threshold 9 --detect-format png";
    vflow(pictures);
    ck_assert_str_eq(listing("out"), "vflow.json");
    assert_contains(vflow_exits(0, text_of("%s --resume --verbose", pictures)).err, "already done");
}
END_TEST

START_TEST(a_batch_streams_one_table)
{
    set_scene("x-");
    write_spots("b.y4m", "-x");
    const char *a = vflow("a.y4m " FIND_SPOTS " --detect -").out.data;
    const char *b = vflow("b.y4m " FIND_SPOTS " --detect -").out.data;
    assert_contains(b, HEADER "\"b.y4m\",1,");
    ck_assert_str_eq(vflow("a.y4m b.y4m " FIND_SPOTS " --detect - --jobs 1 --quiet").out.data,
                     text_of("%s%s", a, b + strlen(HEADER)));
    ck_assert_str_eq(vflow("a.y4m " FIND_SPOTS " --detect - --shard 1/2 --quiet").out.data, HEADER);
    assert_contains(vflow_on_terminal("a.y4m " FIND_SPOTS " --detect -").err, "\"a.y4m\",0,");
}
END_TEST

START_TEST(images_keep_their_sizes)
{
    set_scene("");
    write_spot_image("1.pgm", 50, 40);
    write_spot_image("2.pgm", 71, 63);
    vflow("1.pgm 2.pgm " FIND_SPOTS " --detect out --annotate out");
    ck_assert_int_eq(read_png("out/detect_000000.png").width, 50);
    ck_assert_int_eq(read_png("out/detect_000001.png").width, 71);
    ck_assert_int_eq(read_png("out/frame_000001.png").height, 63);
    assert_contains(read_file("out/detections.csv").data, "\n\"2.pgm\",1,");
}
END_TEST

START_TEST(a_bad_model_stops_all_work)
{
    set_scene("x");
    write_text("bad.yml", "%YAML:1.0\n");
    vflow_refuses(1, "bad.yml", "a.y4m a.y4m --model spot.yml --model bad.yml --detect out");
    vflow_refuses(2, "spot.yml, which is 8x8",
                  "a.y4m --model spot.yml --window-stride 12 --detect out");
    vflow_refuses(1, "is an input", "a.y4m --model spot.yml --detect out --csv ./spot.yml");
    ck_assert(!exists("out"));
}
END_TEST

START_TEST(one_directory_is_one_folder_however_it_is_spelt)
{
    set_scene("x-");
    write_spot_model("spot.yml", "spot", -0.1);
    ck_assert_int_eq(symlink("out", "link"), 0);
    const outcome run =
        vflow_exits(0, "a.y4m " FIND_SPOTS " --flow out --flow-format flo "
                       "--detect ./out/ --annotate link --track --threshold 1.5 --verbose");
    ck_assert_str_eq(listing("out"), "detect_000000.png detections.csv flow_000000.flo "
                                     "frame_000000.png frame_000001.png tracks.csv vflow.json");
    const int found = count_lines(read_file("out/detections.csv").data) - 1;
    assert_contains(run.err,
                    text_of("; %d detections in %d tracks; wrote 6 files (", found, found));
    assert_contains(run.err, ") to out/\n");

    vflow("a.y4m " FIND_SPOTS " --detect out --detect-format mot");
    ck_assert_str_eq(listing("out"),
                     "flow_000000.flo frame_000000.png frame_000001.png mot.txt vflow.json");
    vflow_refuses(2, "keeps that name",
                  "a.y4m " FIND_SPOTS " --detect out --csv out/detections.csv");
}
END_TEST

START_TEST(a_job_with_no_pair_for_flow_replaces_nothing)
{
    set_scene("xx");
    vflow("a.y4m " FIND_SPOTS " --flow f --detect d");
    const bytes table = read_file("d/detections.csv");
    vflow_refuses(1, "at least 2 frames", "a.y4m " FIND_SPOTS " --flow f --detect d --start 0.1");
    ck_assert(same_bytes(read_file("d/detections.csv"), table));
}
END_TEST

START_TEST(a_refusal_by_one_folder_changes_none)
{
    set_scene("xx");
    ck_assert_int_eq(mkdir("d", 0777), 0);
    write_text("d/detections.csv", "mine");
    vflow_refuses(1, "in the way", "a.y4m " FIND_SPOTS " --flow new/f --detect d --annotate new/a");
    ck_assert(!exists("new"));
    ck_assert_str_eq(listing("d"), "detections.csv");
}
END_TEST

/* Tracks and tables depend on the frames before, also those whose pictures are kept. */
START_TEST(resuming_restores_any_file_and_keeps_the_rest)
{
    static const char *const files[] = { "d/detect_000004.png", "d/detections.csv", "d/coco.json",
                                         "f/flow_000001.flo", "a/frame_000004.png" };
    const char *command = "a.y4m " FIND_SPOTS " --flow f --detect d --annotate a --resume "
                          "--detect-format png,csv,coco --track";
    set_scene("xx-xx");
    vflow(command);
    const bytes lost = read_file(files[_i]), manifest = read_file("d/vflow.json");
    const char *other = files[(_i + 1) % COUNT(files)];
    ck_assert_int_eq(link(other, "other"), 0);
    ck_assert_int_eq(unlink(files[_i]), 0);
    vflow(command);
    ck_assert(same_bytes(read_file(files[_i]), lost));
    ck_assert(same_bytes(read_file("d/vflow.json"), manifest));
    ck_assert(inode_of(other) == inode_of("other"));
}
END_TEST

START_TEST(resuming_notices_the_model_and_the_destinations)
{
    set_scene("xx");
    vflow("a.y4m " FIND_SPOTS " --flow f --detect d");
    ck_assert_str_eq(string_of(read_json("d/vflow.json"), "0.settings.model.0.label"), "spot");
    ck_assert_str_eq(string_of(read_json("f/vflow.json"), "0.holds.0"), "flow");
    vflow("a.y4m " FIND_SPOTS " --flow f --detect f --resume");
    ck_assert(same_files("f/detections.csv", "d/detections.csv"));

    write_spot_model("spot.yml", "spot", -1.4);
    vflow_refuses(1, "--model was", "a.y4m " FIND_SPOTS " --flow f --detect f --resume");
}
END_TEST

PROGRAM_CASE(detect)
{
    tcase_add_loop_test(tests, every_format_has_the_records_detections, 0, 2);
    tcase_add_test(tests, mot_has_no_box_that_is_not_yet_tracked);
    tcase_add_test(tests, coco_results_name_their_images);
    tcase_add_test(tests, regions_and_tables_count_detections);
    tcase_add_test(tests, finding_nothing_is_a_result);
    tcase_add_test(tests, a_batch_streams_one_table);
    tcase_add_test(tests, images_keep_their_sizes);
    tcase_add_test(tests, a_bad_model_stops_all_work);
    tcase_add_test(tests, one_directory_is_one_folder_however_it_is_spelt);
    tcase_add_test(tests, a_job_with_no_pair_for_flow_replaces_nothing);
    tcase_add_test(tests, a_refusal_by_one_folder_changes_none);
    tcase_add_loop_test(tests, resuming_restores_any_file_and_keeps_the_rest, 0, 5);
    tcase_add_test(tests, resuming_notices_the_model_and_the_destinations);
}
