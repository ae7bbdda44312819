#include <stdlib.h>
#include <unistd.h>

#include "test/support/random.h"
#include "test/unit/support/tree.h"

static const char *const layouts[][2] = {
    { "a.mp4", "a.mp4=" },
    { "b.png a.png b.png", "b.png[b.png,a.png,b.png]=" },
    { "b.png x/v.1.mp4 a.png -", "b.png[b.png,a.png]=b x/v.1.mp4=v.1 -=stdin" },
    { "f/%03d.png g/%d.png", "f/%03d.png=f g/%d.png=g" },
    { "f/l%d.png f/r%d.png", "f/l%d.png=f/l%d.png f/r%d.png=f/r%d.png" },
    { "a.mp4 a.mov b.mov", "a.mp4=a.mp4 a.mov=a.mov b.mov=b" },
    { "a.mp4 a.mov a.mp4.mkv a", "a.mp4=a.mp4 a.mov=a.mov a.mp4.mkv=a.mp4.mkv a=a" },
    { "x/a.mp4 y/a.mp4", "x/a.mp4=x/a y/a.mp4=y/a" },
    { "x/s/a.mp4 y/s/a.mp4 y/t/a.mp4", "x/s/a.mp4=x/s/a y/s/a.mp4=y/s/a y/t/a.mp4=t/a" },
    { "x/a.mp4 x/a.mov y/a.mp4", "x/a.mp4=x/a.mp4 x/a.mov=x/a.mov y/a.mp4=y/a" },
    { "x/y/../a.mp4 z//./a.mp4", "x/y/../a.mp4=x/a z//./a.mp4=z/a" },
    { "...mp4 ..mp4 .mp4", "...mp4=...mp4 ..mp4=..mp4 .mp4=.mp4" },
    { "vflow.json.mp4 flow.npy.mp4", "vflow.json.mp4=vflow.json.mp4 flow.npy.mp4=flow.npy.mp4" },
    { "flow_000007.flo.ts flow_7.flo.ts",
      "flow_000007.flo.ts=flow_000007.flo.ts flow_7.flo.ts=flow_7.flo" },
    { "vflow.json/a.mp4 x/a.mp4", "vflow.json/a.mp4=vflow.json_/a x/a.mp4=x/a" },
};

START_TEST(folders_follow_the_names)
{
    assert_jobs(layouts[_i][0], layouts[_i][1]);
}
END_TEST

START_TEST(directories_collide_like_files)
{
    make_tree("train/a.mp4 train/b.mp4 train/b/1.png train/1.png test/a.mp4 test/1.png");
    assert_jobs("train test", "train/a.mp4=train/a train/b[train/b/1.png]=b train/b.mp4=b.mp4 "
                              "train[train/1.png]=train test/a.mp4=test/a test[test/1.png]=test");
}
END_TEST

START_TEST(a_folder_avoids_the_inputs_beside_it)
{
    make_tree("a.mp4 a.mov b.mp4 b.mp4.mkv");
    ck_assert_str_eq(jobs_for((vf_listing_request){ .outputs = { "." } }, "."),
                     "./a.mov=a.mov_ ./a.mp4=a.mp4_ ./b.mp4=b ./b.mp4.mkv=b.mp4.mkv_");
}
END_TEST

static const char *const urls[][2] = {
    { "https://host/films/a.mp4?key=secret#t=1", "a" },
    { "rtsp://me:secret@10.0.0.7:554", "10.0.0.7_554" },
    { "rtsp://me:se/c@r#et@host/", "host" },
    { "rtsp://me:sec?ret@host/live", "live" },
    { "http://host/a?mail=me@secret", "a" },
    { "rtsp://host/user=me&password=secret", "user" },
    { "https://secret@host", "host" },
    { "http://host/../../a\tb:c", "a_b_c" },
    { "http://host/..", "stream" },
};

START_TEST(a_url_lends_its_folder_no_secret)
{
    ck_assert_str_eq(jobs_of(text_of("%s z.mp4", urls[_i][0])),
                     text_of("%s=%s z.mp4=z", urls[_i][0], urls[_i][1]));
}
END_TEST

START_TEST(urls_that_look_alike_are_told_apart)
{
    assert_jobs("rtsp://a/live rtsp://b/live", "rtsp://a/live=a/live rtsp://b/live=b/live");
    assert_jobs("http://h/v?2 http://h/v?1", "http://h/v?2=h/v~2 http://h/v?1=h/v");
    const char *url = text_of("http://h/%0300d/%0300d", 1, 2);
    assert_jobs(text_of("%s z", url), text_of("%s=%0200d z=z", url, 0));
}
END_TEST

static const char *jobs_below(const char *root, const char *names)
{
    return jobs_for((vf_listing_request){ .root = root }, names);
}

START_TEST(a_root_fixes_the_folders)
{
    make_tree("r/x/a.mp4 r/x/1.png r/away>../rest rest/b.mp4 alias>r");
    ck_assert_str_eq(jobs_below("r", "r/x/a.mp4"), "r/x/a.mp4=x/a");
    ck_assert_str_eq(jobs_below("./r/", "r/x"), "r/x/a.mp4=x/a r/x[r/x/1.png]=x");
    ck_assert_str_eq(jobs_below("r", "r/x/%d.png"), "r/x/%d.png=x/%d");
    ck_assert_str_eq(jobs_below("r", "r/away/b.mp4"), "r/away/b.mp4=away/b");
    ck_assert_str_eq(jobs_below("alias", "r/x/a.mp4"), "r/x/a.mp4=x/a");
    ck_assert_str_eq(jobs_below("r", "alias/x/a.mp4 r/gone.mp4"),
                     "alias/x/a.mp4=x/a r/gone.mp4=gone");
    ck_assert_str_eq(jobs_below(text_of("%s/r", (char *)keep(getcwd(NULL, 0))), "r/x/a.mp4"),
                     "r/x/a.mp4=x/a");
    ck_assert_str_eq(jobs_below("/", "/../no/a.mp4"), "/../no/a.mp4=no/a");

    ck_assert_str_eq(jobs_below("r", "r/x rest/b.mp4"), "usage: rest/b.mp4: is not below --root r");
    ck_assert_str_eq(jobs_below("r", "r/../c.mp4"), "usage: r/../c.mp4: is not below --root r");
    ck_assert_str_eq(jobs_below("no", "r"), "usage: --root no: No such file or directory");
    ck_assert_str_eq(jobs_below("r/x/a.mp4", "r"), "usage: --root r/x/a.mp4: Not a directory");
}
END_TEST

static vf_listing must_list(vf_listing_request request)
{
    vf_listing made;
    vf_error err;
    ck_assert_msg(vf_listing_make(&request, &made, &err) == VF_OK, "%s", err.message);
    return made;
}

static bool is_batch(vf_listing_request request, const char *names)
{
    vf_listing made = must_list(with_names(request, names));
    const bool result = made.is_batch;
    vf_listing_free(&made);
    return result;
}

START_TEST(only_one_job_named_directly_is_no_batch)
{
    make_tree("in/a.mp4");
    write_text("list", "a.mp4");
    ck_assert(!is_batch((vf_listing_request){ 0 }, "a.png b.png"));
    ck_assert(is_batch((vf_listing_request){ 0 }, "in"));
    ck_assert(is_batch((vf_listing_request){ .from = "list" }, ""));
    ck_assert(is_batch((vf_listing_request){ .shard = { 0, 2 } }, "a.mp4 b.mp4"));
}
END_TEST

enum { MOST_NAMES = 60 };

#define PICK(random, array) ((array)[test_between(random, 0, COUNT(array) - 1)])

/* Few and awkward parts, so that most names collide. No two are the same text. */
static int random_names(test_random *random, const char **names)
{
    const char *starts[] = { "", "", "/no/", "../../no/", "http://h/", "http://u:p@h/" };
    const char *parts[] = { "a", "a", "a.mp4", "a~2", "x/..", ".", "vflow.json", "vflow.json_" };
    const char *endings[] = { ".mp4", ".mov", ".mp4.mov", ".mp4?1", ".mp4?2", "..mp4", "/%d.png" };
    int count = 0;
    for (int tries = test_between(random, 2, MOST_NAMES); tries; tries--) {
        const char *name = text_of("%snone/", PICK(random, starts));
        for (int depth = test_between(random, 0, 2); depth; depth--)
            name = text_of("%s%s/", name, PICK(random, parts));
        name = text_of("%s%s", name, PICK(random, parts));
        names[count] = text_of("%s%s", name, PICK(random, endings));
        int same = 0;
        while (strcmp(names[same], names[count]) != 0)
            same++;
        count += same == count;
    }
    return count;
}

START_TEST(folders_are_unique_and_stay_inside)
{
    test_random random = { (uint64_t)_i };
    const char *names[MOST_NAMES];
    const int count = random_names(&random, names);
    vf_listing made = must_list((vf_listing_request){ names, count, .root = _i % 2 ? "/" : NULL });
    ck_assert_uint_eq(made.count, (size_t)count);
    for (int i = 0; i < count; i++) {
        const char *folder = made.jobs[i].folder, *path = text_of("/%s/", folder);
        ck_assert_msg(!strstr(path, "/../") && !strstr(path, "/./") && !strstr(path, "//") &&
                          !strstr(path, "/vflow.json/"),
                      "%s has %s", names[i], folder);
        for (int j = 0; j < i; j++)
            ck_assert_msg(strcmp(folder, made.jobs[j].folder) != 0, "%s twice", folder);
    }
    vf_listing_free(&made);
}
END_TEST

static void shuffle(test_random *random, const char **names, int count)
{
    for (int i = 1; i < count; i++) {
        const int other = test_between(random, 0, i);
        const char *name = names[i];
        names[i] = names[other];
        names[other] = name;
    }
}

/* Each shard gets the names in an order of its own, as on machines with different locales. */
START_TEST(shards_split_the_jobs_evenly_and_keep_their_folders)
{
    test_random random = { (uint64_t)_i };
    const char *names[MOST_NAMES];
    const int count = random_names(&random, names), shards = test_between(&random, 2, 9);
    vf_listing whole = must_list((vf_listing_request){ names, .count = count });
    int taken[MOST_NAMES] = { 0 };
    for (int k = 0; k < shards; k++) {
        shuffle(&random, names, count);
        vf_listing part = must_list((vf_listing_request){ names, count, .shard = { k, shards } });
        ck_assert_int_eq((int)part.count, count / shards + (k < count % shards));
        for (size_t i = 0; i < part.count; i++)
            for (int j = 0; j < count; j++)
                taken[j] += part.jobs[i].name == whole.jobs[j].name &&
                            strcmp(part.jobs[i].folder, whole.jobs[j].folder) == 0;
        vf_listing_free(&part);
    }
    for (int j = 0; j < count; j++)
        ck_assert_msg(taken[j] == 1, "%s is in %d shards", whole.jobs[j].name, taken[j]);
    vf_listing_free(&whole);
}
END_TEST

TEST_CASE(job_folders)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_loop_test(tests, folders_follow_the_names, 0, COUNT(layouts));
    tcase_add_test(tests, directories_collide_like_files);
    tcase_add_test(tests, a_folder_avoids_the_inputs_beside_it);
    tcase_add_loop_test(tests, a_url_lends_its_folder_no_secret, 0, COUNT(urls));
    tcase_add_test(tests, urls_that_look_alike_are_told_apart);
    tcase_add_test(tests, a_root_fixes_the_folders);
    tcase_add_test(tests, only_one_job_named_directly_is_no_batch);
    tcase_add_loop_test(tests, folders_are_unique_and_stay_inside, 0, 20);
    tcase_add_loop_test(tests, shards_split_the_jobs_evenly_and_keep_their_folders, 0, 20);
}
