/* Dates in names and tags. */
#include <libavutil/dict.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "io/dates.h"
#include "test/support/files.h"
#include "test/support/random.h"
#include "test/support/suite.h"

#define USUAL "2024-05-17T14:30:05.000"

/* "" is no date. */
static const struct {
    const char *name, *date;
} names[] = {
    { "VID_20240517_143005.mp4", USUAL },
    { "ch01_20240517143005.mp4", USUAL },
    { "192.168.1.64_01_20240517143005123.mp4", "2024-05-17T14:30:05.123" },
    { "NVR_ch1_main_20240517143005_20240517143505.dav", USUAL },
    { "RecM01_20240517_143005_143505_6D28808_1A468F9.mp4", USUAL },
    { "2024_0517_143005_001F.MP4", USUAL },
    { "2024-05-17_14-30-05-front.mp4", USUAL },
    { "2024.05.17-14.30.05.mkv", USUAL },
    { "cam2-2024-05-17-14h30m05s.mp4", USUAL },
    { "2024-05-17T14:30:05.25.mp4", "2024-05-17T14:30:05.250" },
    { "20240517T143005Z.mp4", USUAL "Z" },
    { "2024-05-17T14-30-05-0500.mp4", USUAL "-05:00" },
    { "20240517-143005-0500.mp4", USUAL },
    { "2024-05-17_14-30-05+05:45.mp4", USUAL "+05:45" },
    { "PXL_20240517_143005000.mp4", USUAL "Z" },
    { "Yard 5-17-2024, 14.30.05 GMT+2 - 5-17-2024, 14.35.05 GMT+2.mp4", USUAL "+02:00" },
    { "WhatsApp Video 2024-05-17 at 14.30.05.mp4", USUAL },
    { "Screen Recording 2024-05-17 at 2.30.05\u202fPM.mov", USUAL },
    { "2024-05-17 12.30.05 AM.mov", "2024-05-17T00:30:05.000" },
    { "17-05-2024_14-30-05.mp4", USUAL },
    { "17052024_143005.mp4", USUAL },
    { "17-May-2024 14.30.05.mp4", USUAL },
    { "05-05-2024_14-30-05.mp4", "2024-05-05T14:30:05.000" },
    { "2024-05-17_14-30.mp4", "2024-05-17T14:30:00.000" },
    { "2024-05-17/14-30-05.mp4", USUAL },
    { "2024-05-17/14-30.mp4", "2024-05-17T14:30:00.000" },
    { "20240517/cam1_143005.mp4", USUAL },
    { "20240517/000005.mp4", "2024-05-17T00:00:05.000" },
    { "2024/05/17/143005.mp4", USUAL },
    { "2024-05-17/001/dav/14/14.30.05-14.35.00[M][0@0][0].dav", USUAL },
    { "2024-05-17/14/yard/30.05.mp4", USUAL },
    { "2024051714/30M05S_1715956205.mp4", USUAL },
    { "2024Y05M17D14H/30M05S.mp4", USUAL },
    { "2023-01-01/2024-05-17_14-30-05.mp4", USUAL },
    { "192.168.1.20_2024-05-17_14-30-05.mp4", USUAL },
    { "cam_01_01_2024-05-17_14-30-05.mp4", USUAL },
    { "17-05-2024_10-11-12_10-15-00.mp4", "2024-05-17T10:11:12.000" },
    { "2024-05-17_14-30_01.mp4", "2024-05-17T14:30:00.000" },
    { "May 17, 2024 at 2.30.05 PM.mp4", USUAL },
    { "14-30-05_2024-05-17.mp4", USUAL },
    { "2024-05-17_01_14-30-05.mp4", USUAL },
    { "2024-05-17_ch1_14-30-05.mp4", USUAL },
    { "2024-05-17/cam_01_14-30-05.mp4", USUAL },
    { "2024-05-17/01_14-30-05.mp4", USUAL },
    { "2024-05-17/cam-14-10-05-14-11-05.mp4", "2024-05-17T14:10:05.000" },
    { "2023-05-17/230517_143005.mp4", "2023-05-17T14:30:05.000" },
    { "2024-05-17/24-05-17_14-30-05.mp4", USUAL },
    { "2024-06-05/05-06-2024_14-30-05.mp4", "2024-06-05T14:30:05.000" },
    { "2024-05-17/17-05-24_14-30-05.mp4", USUAL },

    { "cam_01_01_2024_05_17_14_30_05.mp4", "" },
    { "2024-05-17/ch_1_14_30_05.mp4", "" },
    { "10.10.10.10_20240517.mp4", "" },
    { "05-06-2024_14-30-05.mp4", "" },
    { "2024-05-17/05-06-2024_14-30-05.mp4", "" },
    { "24-05-17_14-30-05.mp4", "" },
    { "VID-20240517-WA0001.mp4", "" },
    { "20240517_0001.mp4", "" },
    { "2024-05-17/GX010123.MP4", "" },
    { "2024-05-17/clip_000012.mp4", "" },
    { "2024-05-17/IMG_1234.MOV", "" },
    { "20240230_143005.mp4", "" },
    { "20240517_253005.mp4", "" },
    { "920240517143005.mp4", "" },
    { "1715956205.mp4", "" },
    { "14-30-05.mp4", "" },
};

static const char *shown(vf_date date, vf_date_text *text)
{
    *text = vf_date_iso(date);
    return date.is_known ? text->text : "";
}

START_TEST(a_name_gives_its_one_reading_or_none)
{
    vf_date_text text;
    char path[256];
    snprintf(path, sizeof path, "/nowhere/%s", names[_i].name);
    const char *date = shown(vf_date_in_name(path).date, &text);
    ck_assert_msg(strcmp(date, names[_i].date) == 0, "%s gave '%s'", path, date);
}
END_TEST

START_TEST(other_files_tell_a_count_from_a_time_after_midnight)
{
    vf_date_text text;
    ck_assert_int_eq(mkdir("2024-05-17", 0700), 0);
    static const char *const files[] = { "cam_000005",  "cam_000105", "clip_001233",
                                         "clip_001234", "000001",     "000002" };
    for (int i = 0; i < COUNT(files); i++)
        write_text(text_of("2024-05-17/%s.mp4", files[i]), "");
    for (int i = 0; i < COUNT(files); i++) {
        const vf_date date = vf_date_in_name(text_of("2024-05-17/%s.mp4", files[i])).date;
        ck_assert_str_eq(shown(date, &text), i < 2 ? text_of("2024-05-17T00:0%d:05.000", i) : "");
    }
}
END_TEST

START_TEST(any_date_reads_back)
{
    test_random random = { 1 };
    for (int i = 0; i < 5000; i++) {
        const bool has_zone = test_between(&random, 0, 1);
        const vf_date date = { test_uniform(&random, 7e8, 4e9), true, has_zone,
                               has_zone * 900 * test_between(&random, -48, 56) };
        const vf_date_text text = vf_date_iso(date);
        const char *rest = text.text;
        vf_date read;
        ck_assert_msg(vf_scan_date(&rest, &read) && !*rest, "%s", text.text);
        ck_assert_str_eq(vf_date_iso(read).text, text.text);
        const vf_date_text name =
            vf_date_format(date, i % 2 ? "c1_%Y%m%d%H%M%S.ts" : "%F %H.%M.%S.3gp");
        ck_assert_msg(fabs(vf_date_in_name(name.text).date.seconds - date.seconds) < 1, "%s",
                      name.text);
    }
}
END_TEST

START_TEST(tags_keep_the_zone_and_an_unset_clock_is_none)
{
    vf_date_text text;
    AVDictionary *tags = NULL;
    av_dict_set(&tags, "creation_time", "1970-01-01T00:00:00.000000Z", 0);
    av_dict_set(&tags, "date", "2024", 0);
    ck_assert_str_eq(shown(vf_date_in_tags(tags), &text), "");
    av_dict_set(&tags, "creation_time", "2024-05-17T14:30:05.000000Z", 0);
    ck_assert_str_eq(shown(vf_date_in_tags(tags), &text), USUAL "Z");
    av_dict_set(&tags, "com.apple.quicktime.creationdate", "2024-05-17T14:30:05-0700", 0);
    ck_assert_str_eq(shown(vf_date_in_tags(tags), &text), USUAL "-07:00");
    av_dict_free(&tags);
}
END_TEST

TEST_CASE(dates)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_loop_test(tests, a_name_gives_its_one_reading_or_none, 0, COUNT(names));
    tcase_add_test(tests, other_files_tell_a_count_from_a_time_after_midnight);
    tcase_add_test(tests, any_date_reads_back);
    tcase_add_test(tests, tags_keep_the_zone_and_an_unset_clock_is_none);
}
