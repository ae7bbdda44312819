/* What released versions wrote must always open. Each command here is the one that made its files
 * in test/fixtures/, which is read from the root of the source tree. */
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "test/cli/program.h"
#include "test/cli/results.h"

static const char *const finished[] = {
    "clip.mp4 --size 6x4 --every 2 --flow flow",
    "a.png b.png --size 6x4 --tensor tensor --stack",
    ("clip.mp4 --fps 1.5 --model ball.yml --track --region left=0,0,24,0,24,32,0,32 "
     "--detect mixed --motion mixed --motion-format events,stills,clips,masks "
     "--json mixed.jsonl --csv mixed.csv"),
    "cut.mp4 --size 6x4 --diff partial",
    "clip.mp4 --measure diff --json records.jsonl",
    "clip.mp4 --measure diff --csv table.csv",
    "clip.mp4 --measure diff --json /dev/null --annotate seen.mp4",
};

/* As the fixtures record them. Git keeps no times. */
static const struct timespec of_inputs = { 1700000000, 500000000 },
                             of_video = { 1798552108, 168663211 };

static char *versions[2];
static const char *copied; /* one of those */

__attribute__((constructor)) static void find_fixtures(void)
{
    versions[0] = realpath("test/fixtures/1", NULL);
    versions[1] = realpath("test/fixtures/2", NULL);
}

static int copy_entry(const char *path, const struct stat *about, int type, struct FTW *position)
{
    (void)about;
    if (position->level == 0)
        return 0;
    const char *name = path + strlen(copied) + 1;
    if (type == FTW_D)
        return mkdir(name, 0777);
    const bytes content = read_file(path);
    const struct timespec time = strcmp(name, "seen.mp4") == 0 ? of_video : of_inputs;
    const int file = creat(name, 0666);
    ck_assert_int_eq(write(file, content.data, content.size), (ssize_t)content.size);
    ck_assert_int_eq(futimens(file, (struct timespec[]){ time, time }), 0);
    return close(file);
}

static void copy_fixtures(int version)
{
    copied = versions[version - 1];
    ck_assert_msg(copied, "run this from the root of the source tree");
    ck_assert_int_eq(nftw(copied, copy_entry, 8, FTW_PHYS), 0);
}

START_TEST(finished_jobs_count_as_done)
{
    const char *command = finished[_i % COUNT(finished)];
    copy_fixtures(1 + _i / COUNT(finished));
    const outcome run =
        vflow_exits(strstr(command, "cut.mp4") ? 3 : 0, text_of("%s --resume --verbose", command));
    assert_contains(run.err, "already done");
}
END_TEST

START_TEST(a_killed_job_is_finished)
{
    copy_fixtures(1);
    vflow("clip.mp4 --size 6x4 --flow killed --flow-format flo --resume");
    ck_assert_str_eq(listing("killed"), "flow_000000.flo flow_000001.flo flow_000002.flo "
                                        "flow_000003.flo flow_000004.flo vflow.json");
}
END_TEST

START_TEST(a_table_keeps_its_columns_while_any_of_its_rows_stay)
{
    copy_fixtures(1);
    const bytes earlier = read_file("table.csv");
    ck_assert_int_eq(link("clip.mp4", "more.mp4"), 0);
    vflow("more.mp4 --measure diff --csv table.csv --resume");
    const char *table = read_file("table.csv").data;
    ck_assert_mem_eq(table, earlier.data, earlier.size);
    const char *row = table + earlier.size, *same = strstr(table, "\"clip.mp4\"");
    ck_assert_mem_eq(strchr(row, ','), strchr(same, ','), strcspn(strchr(same, ','), "\n") + 1);
    for (int i = 0; i < 2; i++) {
        const char *again = text_of("%s.mp4 --measure diff --csv table.csv --resume --verbose",
                                    i ? "more" : "clip");
        assert_contains(vflow_exits(0, again).err, "already done");
    }

    vflow("clip.mp4 more.mp4 --measure diff --csv table.csv --quiet");
    assert_contains(read_file("table.csv").data, ",detections,cut,camera_dx,");
}
END_TEST

START_TEST(rows_that_outlive_a_failure_get_the_new_column)
{
    copy_fixtures(1);
    const char *row = strchr(read_file("table.csv").data, '\n') + 1;
    ck_assert_int_eq(rename("clip.mp4", "more.mp4"), 0);
    write_text("clip.mp4", "no video");
    vflow_exits(3, "clip.mp4 more.mp4 --measure diff --csv table.csv --resume --overwrite");
    const char *table = read_file("table.csv").data;
    assert_contains(table, ",detections,cut,camera_dx,");
    assert_contains(table, text_of("%.*s,,,,,,,\n", (int)strcspn(row, "\n"), row));
    ck_assert_int_eq(count_lines(table), 1 + 2 * count_lines(row));
}
END_TEST

START_TEST(running_again_replaces_the_outputs_listed_files_and_no_others)
{
    copy_fixtures(1);
    write_text("mixed/mask_000001.png", "in a gap of the list");
    vflow("clip.mp4 --frames 1 --motion mixed --motion-format events");
    ck_assert_str_eq(listing("mixed"),
                     "detect_000000.png detect_000002.png detect_000003.png detect_000004.png "
                     "detections.csv events.csv mask_000001.png vflow.json");
}
END_TEST

/* Single windows at the models' own size, so that only the models decide. */
START_TEST(models_give_their_recorded_scores)
{
    copy_fixtures(1);
    const outcome run = vflow("balls.png --model ball.yml --model linear.yml --measure detect "
                              "--nms 1 --threshold=-1 --min-height 12 --max-height 12");
    json_t *got = value_of(parse_records(run.out.data), "1.detections");
    json_t *want = value_of(parse_records(read_file("scores.jsonl").data), "1.detections");
    ck_assert_uint_gt(json_array_size(want), 0);
    ck_assert_uint_eq(json_array_size(got), json_array_size(want));
    const char *const fields[] = { "x", "y", "w", "h", "score", "class", "label" };
    for (size_t i = 0; i < json_array_size(want); i++)
        for (int j = 0; j < COUNT(fields); j++) {
            const char *path = text_of("%zu.%s", i, fields[j]);
            ck_assert_msg(json_equal(value_of(got, path), value_of(want, path)),
                          "%s differs in %.1000s", path, run.out.data);
        }
}
END_TEST

PROGRAM_CASE(fixtures)
{
    tcase_add_loop_test(tests, finished_jobs_count_as_done, 0, COUNT(versions) * COUNT(finished));
    tcase_add_test(tests, a_killed_job_is_finished);
    tcase_add_test(tests, rows_that_outlive_a_failure_get_the_new_column);
    tcase_add_test(tests, a_table_keeps_its_columns_while_any_of_its_rows_stay);
    tcase_add_test(tests, running_again_replaces_the_outputs_listed_files_and_no_others);
    tcase_add_test(tests, models_give_their_recorded_scores);
}
