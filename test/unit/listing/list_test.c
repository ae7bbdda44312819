#include "test/unit/input/clips.h"
#include "test/unit/support/tree.h"

#define BYTES(text) text, sizeof(text) - 1
#define BOTH "a b=a b \xc3\xa9=\xc3\xa9"

static const struct {
    const char *data;
    size_t size;
    bool nul_separated;
    const char *jobs;
} lists[] = {
    { BYTES("a b\n\xc3\xa9\n"), false, BOTH },
    { BYTES("\n\na b\n \t\n\xc3\xa9"), false, BOTH },
    { BYTES("a b\r\n\r\n\xc3\xa9\r\n"), false, BOTH },
    { BYTES("\xef\xbb\xbf\"a b\"\r\n\"\xc3\xa9\""), false, BOTH },
    { BYTES("\xff\xfe"
            "a\0 \0b\0\r\0\n\0\xe9\0"),
      false, BOTH },
    { BYTES("\xfe\xff\0a\0 \0b\0\n\0\xe9\0\n"), false, BOTH },
    { BYTES("\0\0\xfe\xff\0\0\0a\0\0\0 \0\0\0b\0\0\0\n\0\0\0\xe9"), false, BOTH },
    { BYTES("\xfe\xff\x4e\x2d\xd8\x3d\xde\x00"), false, "\u4e2d\U0001f600=\u4e2d\U0001f600" },
    { BYTES("\xfe\xff\0a\0\n\0b\0\n\xd8\x3d\0c\0\n"), false,
      "input: list:3: this is not UTF-16BE, as the file's byte order mark says" },
    { BYTES("a b\0\0\xc3\xa9\0"), true, BOTH },
    { BYTES("\"a\"\0b\nc"), true, "\"a\"=\"a\" b\nc=b\nc" },
    { BYTES("\xe9\n\"\n#\n"), false, "\xe9=\xe9 \"=\" #=#" },
    { BYTES("  a b\t\r\n \"\xc3\xa9\" \n"), false, BOTH },
    { BYTES("\" a \"\n"), false, " a = a " },
    { BYTES(" a \0"), true, " a = a " },
    { BYTES("a.mp4"), false, "a.mp4=a" },
    { BYTES("2.png\na.mp4\n1.png\n"), false, "2.png[2.png,1.png]=2 a.mp4=a" },
    { BYTES("door=rtsp://a:b=c@h/1\nback yard = http://h/2?u=http://x\n"), false,
      "door[rtsp://a:b=c@h/1]=door back yard[http://h/2?u=http://x]=back yard" },
    { BYTES("a.1=rtsp://h/1\nvflow.json=rtsp://h/1\n"), false,
      "a.1[rtsp://h/1]=a.1 vflow.json[rtsp://h/1]=vflow.json_" },
    { BYTES("a=b.mp4\nhttp://h/c?u=http://x\n#d=rtsp://h/d\n..=rtsp://h/e\n"), false,
      "a=b.mp4=a=b http://h/c?u=http://x=c #d=rtsp://h/d=d ..=rtsp://h/e=e" },
    { BYTES("#rtsp://me:secret@a\ndoor rtsp://h/b?key=secret\n"), false,
      "#rtsp://me:secret@a=a door rtsp://h/b?key=secret=b" },
    { BYTES("door=rtsp://h/1\ndoor=rtsp://h/2\n"), false,
      "usage: door: two cameras have this name" },
    { BYTES(""), false, "input: list: lists no video or image" },
    { BYTES("\xff\xfe"), false, "input: list: lists no video or image" },
    { BYTES("\xff\xfe"
            "a\0b"),
      false, "input: list:1: this is not UTF-16LE, as the file's byte order mark says" },
    { BYTES("RIFF\0\0\0\0\0\0\0\0"), true,
      "input: list: is not a list of names: it holds binary data" },
    { BYTES("\0\0\0 ftypisom"), false,
      "input: list: is not a list of names: it holds NUL bytes (only --from with -0 takes those; "
      "save other text as UTF-8)" },
};

START_TEST(lists_are_read_as_people_save_them)
{
    write_bytes("list", lists[_i].data, lists[_i].size);
    const vf_listing_request request = { .from = "list", .nul_separated = lists[_i].nul_separated };
    ck_assert_str_eq(jobs_for(request, ""), lists[_i].jobs);
}
END_TEST

START_TEST(a_list_follows_the_names_and_may_hold_any_input)
{
    make_tree("in/a.mp4");
    write_text("list", "in\nz.mp4\nrtsp://host/door\n-\n");
    ck_assert_str_eq(jobs_for((vf_listing_request){ .from = "list" }, "z.mp4"),
                     "z.mp4=z in/a.mp4=a rtsp://host/door=door -=stdin");
}
END_TEST

START_TEST(blanks_stay_where_a_file_has_them)
{
    write_text(" a.mp4", "");
    write_text("list", " a.mp4\n b.mp4\n");
    ck_assert_str_eq(jobs_for((vf_listing_request){ .from = "list" }, ""), " a.mp4= a b.mp4=b");
}
END_TEST

static const char *jobs_from(const char *list, const char *names)
{
    return jobs_for((vf_listing_request){ .from = list }, names);
}

START_TEST(what_is_no_list_is_refused)
{
    make_tree("a.y4m in/");
    ck_assert_str_eq(jobs_from("no", ""), "input: no: No such file or directory");
    ck_assert_str_eq(jobs_from("in", ""), "input: in: Is a directory");
    assert_says(jobs_from("a.y4m", ""), "input: a.y4m: is a video or an image, not a list");
    assert_says(jobs_from("-", "-"), "usage: '-' is given twice");
    assert_says(jobs_of("- a.y4m -"), "usage: '-' is given twice");
}
END_TEST

TEST_CASE(list)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_loop_test(tests, lists_are_read_as_people_save_them, 0, COUNT(lists));
    tcase_add_test(tests, a_list_follows_the_names_and_may_hold_any_input);
    tcase_add_test(tests, blanks_stay_where_a_file_has_them);
    tcase_add_test(tests, what_is_no_list_is_refused);
}
