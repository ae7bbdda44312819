#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/path.h"
#include "test/unit/input/clips.h"
#include "test/unit/support/tree.h"

START_TEST(videos_and_folders_of_images_are_jobs)
{
    make_tree("in/v10.MP4 in/v2.mkv in/notes.txt in/mp4 in/a.mp in/a. in/a.mp4.part in/.hidden.mp4 "
              "in/.git/a.mp4 in/empty/ "
              "in/a.avi/b/c.y4m in/s/10.png in/s/2.JPG in/s/1.png in/s/._1.png");
    ck_assert_int_eq(mkfifo("in/pipe.mp4", 0666), 0);
    assert_jobs("in/", "in/a.avi/b/c.y4m=a.avi/b/c in/s[in/s/1.png,in/s/2.JPG,in/s/10.png]=s "
                       "in/v2.mkv=v2 in/v10.MP4=v10");
    assert_jobs("in/s", "in/s[in/s/1.png,in/s/2.JPG,in/s/10.png]=");
    assert_jobs("in/.git", "in/.git/a.mp4=a");
    assert_jobs("in/empty", "input: in/empty: holds no video or image");
}
END_TEST

START_TEST(thumbnails_and_deleted_files_are_no_jobs)
{
    make_tree("in/a.insv in/b.360 in/@eaDir/a.insv/M.jpg in/#recycle/old.mp4 in/@Recycle/old.mp4 "
              "in/$Recycle.Bin/S-1/old.mp4 in/recycle/c.mp4 in/@home/d.mp4");
    assert_jobs("in", "in/@home/d.mp4=@home/d in/a.insv=a in/b.360=b in/recycle/c.mp4=recycle/c");
    assert_jobs("in/#recycle", "in/#recycle/old.mp4=old");
}
END_TEST

START_TEST(natural_order_is_a_strict_order)
{
    const char *names[] = { "",      "0",   "00",  "1",       "09",
                            "9",     "010", "10",  "10a",     "99999999999999999999",
                            "B",     "a",   "a-1", "a1",      "a01b2",
                            "a1b10", "a2",  "a_1", "\xc3\xa9" };
    for (int i = 0; i < COUNT(names); i++)
        for (int j = 0; j < COUNT(names); j++) {
            const int order = vf_natural_order(names[i], names[j]);
            ck_assert_msg((order < 0) == (i < j) && (order > 0) == (i > j), "'%s' and '%s'",
                          names[i], names[j]);
        }
}
END_TEST

static const char *const timed_names[] = {
    "0.0 0.05 0.1 0.15 0.2",
    "t0s t0.25s t0.5s t0.75s t1s t1.25s t10.5s",
    "1 1.5 2 2.5",
    "17.5 17.533333 17.566667 17.6",
    "v1.10_3.95_cam1 v1.10_4.0_cam1 v1.10_4.05_cam1 v1.10_4.1_cam1",
    "12.30.01.05 12.30.01.1 12.30.01.15 12.30.02.0",
    "17.9000000 17.42000000 17.108000000 18.8000000", /* nanoseconds */
    "17.5 17.38 17.71 17.104 17.137",                 /* milliseconds */
    "1.8 1.9 1.10 1.11 2.1",
    "1.01 1.99 1.100 1.101",
};

START_TEST(times_as_names_sort_as_numbers)
{
    const char *expected = "";
    char *rest = keep(strdup(timed_names[_i]));
    for (const char *name; (name = strsep(&rest, " "));) {
        make_tree(text_of("in/%s.png", name));
        expected = text_of("%s,in/%s.png", expected, name);
    }
    assert_jobs("in", text_of("in[%s]=", expected + 1));
}
END_TEST

#define WRITE(name, text) write_bytes(name, text, sizeof(text) - 1)
#define GIF_START "GIF89a\1\0\1\0\0\0\0"
#define GIF_IMAGE ",\0\0\0\0\1\0\1\0\0\2\1x\0"

START_TEST(an_animation_is_a_video)
{
    make_tree("in/");
    WRITE("in/a.gif", GIF_START GIF_IMAGE ";");
    WRITE("in/b.GIF", GIF_START GIF_IMAGE GIF_IMAGE ";");
    WRITE("in/c.webp", "RIFF....WEBPVP8X\x0a\0\0\0\x10");
    WRITE("in/d.webp", "RIFF....WEBPVP8X\x0a\0\0\0\x12");
    assert_jobs("in", "in/b.GIF=b in/d.webp=d in[in/a.gif,in/c.webp]=");
    assert_jobs("in/a.gif in/b.GIF in/c.webp", "in/a.gif[in/a.gif,in/c.webp]=a in/b.GIF=b");
}
END_TEST

START_TEST(links_are_followed_until_they_loop)
{
    make_tree("beside.mp4 far/f.mp4 far/back>../in far/up>.. in/real/r.mp4 in/alias>real "
              "in/self>. in/up>.. in/real/top>/ in/out>../far in/again>../far "
              "in/link.mp4>real/r.mp4");
    assert_jobs("in", "in/link.mp4=link in/real/r.mp4=real/r in/again/f.mp4=again/f");
}
END_TEST

START_TEST(what_is_reached_twice_is_one_job)
{
    make_tree("in/a.mp4 in/sub/b.mp4 alias>in");
    assert_jobs("in alias in/sub ./in/a.mp4 alias/sub/../a.mp4", "in/a.mp4=a in/sub/b.mp4=sub/b");
    assert_jobs("in/a.mp4 in", "in/a.mp4=a in/sub/b.mp4=sub/b");
    assert_jobs("no/x.mp4 no/x.mp4 y.mp4", "no/x.mp4=x y.mp4=y");
    ck_assert_int_eq(link("in/a.mp4", "in/hard.mp4"), 0);
    assert_jobs("in", "in/a.mp4=a in/hard.mp4=hard in/sub/b.mp4=sub/b");
}
END_TEST

START_TEST(a_broken_link_to_a_video_is_accounted_for)
{
    make_tree("in/gone.mp4>nothing in/gone.txt>nothing in/loop.mp4>loop.mp4");
    assert_jobs("in", "in/gone.mp4=gone!cannot open: No such file or directory "
                      "in/loop.mp4=loop!cannot open: Too many levels of symbolic links");
}
END_TEST

/* Permissions do not stop root, but a path that is too long stops everyone. */
START_TEST(an_unreadable_directory_is_accounted_for)
{
    const char *name = text_of("%0200d", 0), *top = "in";
    make_tree(text_of("in/%s/a.mp4 in/b.mp4", name));
    while (strlen(top) < PATH_MAX - 100)
        top = text_of("%s/./././././././././.", top);
    ck_assert(strstr(jobs_of(top), "0!cannot read this directory: File name too long"));
    ck_assert(strstr(jobs_of(top), "/b.mp4=b"));
}
END_TEST

/* Whatever the output is to the input, results change nothing, with vflow.json or without. */
START_TEST(results_are_not_inputs)
{
    const char *outputs[] = { "in/out", "in", ".", "in/", "alias", "in/s/out" };
    const vf_listing_request request =
        with_names((vf_listing_request){ .outputs = { outputs[_i / 2] } }, "in");
    make_tree("in/a.mp4 in/a/b.mp4 in/in.mp4 in/1.png in/2.png in/s/1.png in/s/2.png alias>in");
    const char *before = jobs_for(request, "in");

    vf_listing made;
    vf_error err;
    ck_assert_int_eq(vf_listing_make(&request, &made, &err), VF_OK);
    ck_assert_uint_eq(made.count, 5);
    const char *files[] = { "vflow.json", "flow_000000.png", "backward_x_1000000.jpg",
                            ".flow_000001.png.vflow-part" };
    for (size_t job = 0; job < made.count; job++)
        for (int i = _i % 2; i < COUNT(files); i++)
            make_tree(text_of("%s/%s/%s", request.outputs[0], made.jobs[job].folder, files[i]));
    vf_listing_free(&made);
    ck_assert_str_eq(jobs_for(request, "in"), before);
}
END_TEST

START_TEST(results_of_other_runs_are_known_by_their_manifest)
{
    make_tree("in/old/vflow.json in/old/flow_000000.png in/old/mine.mp4 in/set/flow_000000.png");
    assert_jobs("in", "in/old/mine.mp4=old/mine in/set[in/set/flow_000000.png]=set");
    ck_assert_str_eq(jobs_for((vf_listing_request){ .outputs = { "in/old" } }, "in"),
                     "in/set[in/set/flow_000000.png]=set");
}
END_TEST

TEST_CASE(search)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_test(tests, videos_and_folders_of_images_are_jobs);
    tcase_add_test(tests, thumbnails_and_deleted_files_are_no_jobs);
    tcase_add_test(tests, natural_order_is_a_strict_order);
    tcase_add_loop_test(tests, times_as_names_sort_as_numbers, 0, COUNT(timed_names));
    tcase_add_test(tests, an_animation_is_a_video);
    tcase_add_test(tests, links_are_followed_until_they_loop);
    tcase_add_test(tests, what_is_reached_twice_is_one_job);
    tcase_add_test(tests, a_broken_link_to_a_video_is_accounted_for);
    tcase_add_test(tests, an_unreadable_directory_is_accounted_for);
    tcase_add_loop_test(tests, results_are_not_inputs, 0, 12);
    tcase_add_test(tests, results_of_other_runs_are_known_by_their_manifest);
}
