#include <stdlib.h>
#include <string.h>

#include "io/cameras.h"
#include "io/dates.h"
#include "test/support/files.h"
#include "test/support/suite.h"

static const char *const CAMERAS[][2] = {
    { "/cctv/door/a.mp4", "/cctv/door" },
    { "/cctv/door/2024-05-17/a.mp4", "/cctv/door" },
    { "/cctv/door/2024/05/17/14/a.mp4", "/cctv/door" },
    { "/cctv/door/2024/5/7/a.mp4", "/cctv/door" },
    { "/cctv/door/2024-05/17/a.mp4", "/cctv/door" },
    { "/cctv/door/17.05.2024/a.mp4", "/cctv/door" },
    { "/cctv/door/2024051714/a.mp4", "/cctv/door" },
    { "/cctv/20240517/door/a.mp4", "/cctv/door" },
    { "/cctv/2024-05-17/14/door/a.mp4", "/cctv/door" },
    { "/cctv/2024-05-17/1/a.mp4", "/cctv/1" },
    { "/cctv/2024-05-17/001/dav/14/a.dav", "/cctv/001/dav" },
    { "/cctv/12/2024-05-17/a.mp4", "/cctv/12" },
    { "/cctv/192.168.1.20/a.mp4", "/cctv/192.168.1.20" },
    { "/cctv/trip 2024/a.mp4", "/cctv/trip 2024" },
    { "https://host/door/a.mp4?from=a/b", "https://host/door" },
    { "a.mp4", "" },
};

START_TEST(a_camera_is_a_folder_less_its_dates)
{
    vf_camera_file file = { CAMERAS[_i][0], .date.is_known = true };
    ck_assert_int_eq(vf_find_cameras(&file, 1, &(vf_error){ 0 }), VF_OK);
    ck_assert_str_eq(file.camera, CAMERAS[_i][1]);
    free(file.camera);
}
END_TEST

/* Files below /c, and their cameras. */
static const char *const FOLDERS[][2] = {
    { "cam101_20240517_143000 cam102_20240517_143004 cam101_20240517_143100 cam102_20240517_143104",
      "/c/cam101 /c/cam102 /c/cam101 /c/cam102" },
    { "10.0.0.101_01_20240517143000123 10.0.0.102_01_20240517143000456 "
      "10.0.0.101_01_20240517143100789",
      "/c/10.0.0.101_01 /c/10.0.0.102_01 /c/10.0.0.101_01" },
    { "2024_0517_143000_001F 2024_0517_143000_002R 2024_0517_143100_003F 2024_0517_143100_004R",
      "/c/F /c/R /c/F /c/R" },
    { "101_20240517143000_F 102_20240517143000_R 103_20240517143100_F 104_20240517143100_R",
      "/c/F /c/R /c/F /c/R" },
    { "M01_20240517_143000_1A4F M02_20240517_143000_2B4F M01_20240517_143100_C3 "
      "M02_20240517_143100_7D",
      "/c/M01 /c/M02 /c/M01 /c/M02" },
    { "01-20240517143000 02-20240517143100 03-20240517143200", "/c /c /c" },
    { "20240517/ch1_235900 20240517/ch2_235900 20240518/ch1_010000 20240518/ch2_010000",
      "/c/ch1 /c/ch2 /c/ch1 /c/ch2" },
    { "20240517/14/145900 20240517/15/150000 20240518/14/140000", "/c /c /c" },
    { "20240517/01/143000 20240517/02/143000 20240517/01/143100 20240518/02/143000",
      "/c/01 /c/02 /c/01 /c/02" },
    { "ch1_01 ch1_02 ch2_01 ch2_02", "/c/ch1 /c/ch1 /c/ch2 /c/ch2" },
    { "cam01_8 cam01_9 cam01_10 cam01_11", "/c /c /c /c" },
    { "001_cam1 001_cam2 002_cam1 002_cam2", "/c/cam1 /c/cam2 /c/cam1 /c/cam2" },
    { "ch1_05-06-2024_14-30-00 ch1_13-06-2024_14-31-00 ch2_05-06-2024_14-30-00 "
      "ch2_05-06-2024_15-00-00",
      "/c/ch1 /c/ch1 /c/ch2 /c/ch2" },
    { "part8 part9 part10 part11", "/c /c /c /c" },
    { "20240517/a 20240518/a", "/c/20240517 /c/20240518" },
};

START_TEST(the_other_files_tell_cameras_from_counts)
{
    vf_camera_file files[8];
    size_t count = 0;
    for (char *names = (char *)text_of("%s", FOLDERS[_i][0]); names;) {
        const char *path = text_of("/c/%s.mp4", strsep(&names, " "));
        files[count++] = (vf_camera_file){ path, .date = vf_date_in_name(path).date };
    }
    ck_assert_int_eq(vf_find_cameras(files, count, &(vf_error){ 0 }), VF_OK);
    const char *cameras = "";
    for (size_t i = 0; i < count; i++) {
        cameras = text_of("%s %s", cameras, files[i].camera);
        free(files[i].camera);
    }
    ck_assert_str_eq(cameras + 1, FOLDERS[_i][1]);
}
END_TEST

TEST_CASE(cameras)
{
    tcase_add_loop_test(tests, a_camera_is_a_folder_less_its_dates, 0, COUNT(CAMERAS));
    tcase_add_loop_test(tests, the_other_files_tell_cameras_from_counts, 0, COUNT(FOLDERS));
}
