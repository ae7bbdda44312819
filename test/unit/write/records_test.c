#include <csv.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/text.h"
#include "test/support/random.h"
#include "test/support/suite.h"
#include "test/unit/write/rig.h"

static rig records_job(const char *json, const char *csv)
{
    rig r = rig_job();
    r.wanted = (vf_write_settings){ .json = json, .csv = csv, .needs_pair = true };
    rig_flow(&r)->destination = NULL;
    return r;
}

START_TEST(records_are_as_documented)
{
    rig r = records_job("json", "csv");
    r.source.fps = 30000.0 / 1001;
    r.first_number = 10000000;
    /* The fingerprint is the MD5 of "in.mp4" and "5 1000000000 7", each with its NUL. */
    const struct timespec modified = { 1000000000, 7 };
    ck_assert_int_eq(utimensat(AT_FDCWD, "in.mp4", (struct timespec[]){ modified, modified }, 0),
                     0);
    r.settings.regions = (vf_polygons){ { { .name = "=a,\"b\"" } }, 1 };
    ck_assert_int_eq(rig_run(&r, 1), VF_OK);

    char *json = read_file("json").data;
    for (char *quote = strchr(json, '"'); quote; quote = strchr(quote, '"'))
        *quote = '\'';
    const char *path = keep(realpath("in.mp4", NULL));
    const vf_digest digest = vf_digest_of(path);
    const char *expected =
        text_of("{'type':'start','format':2,'input':'in.mp4','path':'%s','sample':['%s'],"
                "'fingerprint':'28b194f86fba0bc55a44a0f69171773e','width':5,'height':3,"
                "'device':'cpu','settings':{'algo':'dis'},'given':['algo'],'fps':29.97003}\n"
                "{'type':'frame','input':'in.mp4','frame':10000000,'time':333666.666667,"
                "'flow':{'mean_u':-0.25,'mean_v':0.0,'mean':0.333333,'max':7.9,'top5':6.5,"
                "'cut':false,'seconds':0.0},"
                "'regions':{'=a,\\'b\\'':{'flow':{'mean_u':1.0,'mean_v':2.0,'mean':3.0,'max':4.0,"
                "'top5':3.5}}}}\n"
                "{'type':'frame','input':'in.mp4','frame':10000001,'time':333666.700033,"
                "'regions':{'=a,\\'b\\'':{}}}\n"
                "{'type':'end','input':'in.mp4','frames':2,'status':'ok','csv_crc32':94245681}\n",
                path, digest.text);
    ck_assert_str_eq(json, expected);
    ck_assert_str_eq(
        read_file("csv").data,
        "input,frame,time,region,flow_mean,flow_mean_u,flow_mean_v,flow_max,diff_mean,diff_changed,"
        "motion_share,detections,cut,camera_dx,camera_dy,camera_zoom,camera_roll,camera_share,"
        "camera_residual\n"
        "\"in.mp4\",10000000,333666.666667,,0.333333,-0.250000,0.000000,7.900000,,,,,0,,,,,,\n"
        "\"in.mp4\",10000000,333666.666667,\"'=a,\"\"b\"\"\",3.000000,1.000000,2.000000,4.000000,,,"
        ",,0,,,,,,\n"
        "\"in.mp4\",10000001,333666.700033,,,,,,,,,,,,,,,,\n"
        "\"in.mp4\",10000001,333666.700033,\"'=a,\"\"b\"\"\",,,,,,,,,,,,,,,\n");
}
END_TEST

START_TEST(without_flow_there_are_only_times)
{
    rig r = records_job("json", NULL);
    for (int i = 0; i < r.settings.analysis_count; i++)
        r.settings.analyses[i].enabled = false;
    ck_assert_int_eq(rig_run(&r, 1), VF_OK);
    ck_assert(strstr(read_file("json").data, "\"frame\":0,\"time\":0.0}\n"));
}
END_TEST

START_TEST(earlier_records_outlive_a_fruitless_run)
{
    rig r = records_job("json", "csv");
    write_text("json", "earlier\n");
    write_text("csv", "earlier\n");
    r.wanted.overwrite = true;
    ck_assert_int_eq(rig_run(&r, 0), VF_OK);
    rig_flow(&r)->destination = "in.mp4";
    ck_assert_int_eq(rig_run(&r, 1), VF_ERR_OUTPUT);
    ck_assert_str_eq(read_file("json").data, "earlier\n");
    ck_assert_str_eq(read_file("csv").data, "earlier\n");

    r.wanted.json = "new";
    ck_assert_int_eq(rig_run(&r, 1), VF_ERR_OUTPUT);
    ck_assert(strstr(read_file("new").data, "\"failed\",\"error\":\"in.mp4: Not a directory\"}\n"));

    rig over = records_job("json", "csv"), fresh = records_job("json2", "csv2");
    over.wanted.overwrite = true;
    ck_assert(rig_run(&over, 2) == VF_OK && rig_run(&fresh, 2) == VF_OK);
    ck_assert_str_eq(read_file("json").data, read_file("json2").data);
    ck_assert_str_eq(read_file("csv").data, read_file("csv2").data);
}
END_TEST

START_TEST(records_may_lie_in_a_folder_yet_to_be_made)
{
    rig r = rig_job();
    r.wanted.json = "out/records";
    ck_assert(rig_run(&r, 2) == VF_OK && rig_run(&r, 1) == VF_OK);
    ck_assert_str_eq(listing("out"), "flow_000000.flo records vflow.json");

    r.wanted.json = "missing/records";
    ck_assert_int_eq(rig_run(&r, 2), VF_ERR_OUTPUT);
    ck_assert_str_eq(r.err.message, "missing/records: No such file or directory");
    ck_assert_str_eq(listing("out"), "flow_000000.flo records vflow.json");
}
END_TEST

START_TEST(a_fifo_gets_each_record_at_once)
{
    ck_assert_int_eq(mkfifo("fifo", 0666), 0);
    const int reader = open("fifo", O_RDONLY | O_NONBLOCK);
    rig r = records_job("fifo", NULL);
    char text[1024] = "";
    ck_assert_int_eq(rig_open(&r), VF_OK);
    ck_assert_int_eq(rig_feed(&r, 1, 1), VF_OK);
    ck_assert_int_gt(read(reader, text, sizeof text - 1), 0);
    ck_assert(strstr(text, "\"seconds\":0.0}}\n"));

    signal(SIGPIPE, SIG_IGN);
    close(reader);
    ck_assert_int_eq(rig_feed(&r, 1, 1), VF_ERR_CLOSED_PIPE);
    ck_assert_int_eq(rig_close(&r, VF_JOB_FAILED), VF_ERR_CLOSED_PIPE);
}
END_TEST

START_TEST(standard_output_is_appended_to_and_claimed_once)
{
    write_text("log", "earlier\n");
    const int usual = dup(STDOUT_FILENO), log = open("log", O_WRONLY | O_APPEND);
    dup2(log, STDOUT_FILENO);
    rig once = records_job(NULL, "/dev/stdout"), twice = records_job("-", "/dev/stdout");
    const vf_status first = rig_run(&once, 1), second = rig_run(&twice, 1);
    dup2(usual, STDOUT_FILENO);
    ck_assert(close(usual) == 0 && close(log) == 0);
    ck_assert_int_eq(first, VF_OK);
    ck_assert_int_eq(second, VF_ERR_USAGE);
    ck_assert_mem_eq(read_file("log").data, "earlier\ninput,", 14);
}
END_TEST

START_TEST(records_replace_no_input_and_no_other_output)
{
    rig r = records_job(NULL, "./in.mp4");
    ck_assert_int_eq(rig_run(&r, 1), VF_ERR_OUTPUT);
    ck_assert_str_eq(read_file("in.mp4").data, "video");
    r = records_job("both", "./both");
    ck_assert_int_eq(rig_run(&r, 1), VF_ERR_USAGE);
    r = rig_job();
    r.wanted.json = "out/vflow.json";
    ck_assert_int_eq(rig_run(&r, 1), VF_ERR_USAGE);
}
END_TEST

START_TEST(a_full_disk_leaves_whole_records)
{
    rig r = records_job("json", NULL);
    ck_assert_int_eq(rig_open(&r), VF_OK);
    const bytes start = read_file("json");
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ start.size + 10, usual.rlim_max });
    const vf_status status = rig_feed(&r, 1, 1);
    setrlimit(RLIMIT_FSIZE, &usual);
    ck_assert_int_eq(status, VF_ERR_OUTPUT);
    ck_assert_int_eq(rig_close(&r, VF_JOB_FAILED), VF_ERR_OUTPUT);
    ck_assert(r.err.ends_batch);
    ck_assert_str_eq(read_file("json").data, start.data);
}
END_TEST

START_TEST(only_invalid_bytes_are_replaced)
{
    json_t *text = vf_json_text("\u00e9\U0001f3a5\uffff|\xe9t|\xc0\xaf|\xed\xa0\x80|\xe2\x82");
    ck_assert_str_eq(json_string_value(text),
                     "\u00e9\U0001f3a5\uffff|\ufffdt|\ufffd\ufffd|\ufffd\ufffd\ufffd|\ufffd\ufffd");
    json_decref(text);
}
END_TEST

static void keep_cell(void *cell, size_t size, void *cells)
{
    json_array_append_new(cells, json_stringn(cell, size));
}

/* Jansson takes only valid UTF-8, so it checks the CSV's cells too. */
START_TEST(any_bytes_make_one_harmless_cell)
{
    static const char alphabet[] = "=+-@\t\r\n\",' a\x01\x80\xbf\xc3\xe0\xed\xf0\xf4\x90\xf8\xff";
    test_random random = { 1 };
    for (int round = 0; round < 2000; round++) {
        char raw[8] = "", csv[64] = "";
        for (int i = test_between(&random, 1, 6); i >= 0; i--)
            raw[i] = alphabet[test_between(&random, 0, sizeof alphabet - 2)];
        FILE *out = fmemopen(csv, sizeof csv, "w");
        ck_assert(vf_csv_text(out, raw) && fclose(out) == 0);

        json_t *cells = json_array(), *text = vf_json_text(raw);
        struct csv_parser parser;
        csv_init(&parser, CSV_STRICT);
        csv_parse(&parser, csv, strlen(csv), keep_cell, NULL, cells);
        csv_fini(&parser, keep_cell, NULL, cells);
        csv_free(&parser);
        ck_assert(text && json_array_size(cells) == 1);
        const char *cell = json_string_value(json_array_get(cells, 0));
        ck_assert(!strchr("=+-@\t\r", cell[0]));
        ck_assert_str_eq(cell + (cell[0] == '\'' && raw[0] != '\''), json_string_value(text));
        json_decref(cells);
        json_decref(text);
    }
}
END_TEST

TEST_CASE(records)
{
    tcase_add_checked_fixture(tests, rig_enter, leave_scratch);
    tcase_add_test(tests, records_are_as_documented);
    tcase_add_test(tests, without_flow_there_are_only_times);
    tcase_add_test(tests, earlier_records_outlive_a_fruitless_run);
    tcase_add_test(tests, records_may_lie_in_a_folder_yet_to_be_made);
    tcase_add_test(tests, a_fifo_gets_each_record_at_once);
    tcase_add_test(tests, standard_output_is_appended_to_and_claimed_once);
    tcase_add_test(tests, records_replace_no_input_and_no_other_output);
    tcase_add_test(tests, a_full_disk_leaves_whole_records);
    tcase_add_test(tests, only_invalid_bytes_are_replaced);
    tcase_add_test(tests, any_bytes_make_one_harmless_cell);
}
