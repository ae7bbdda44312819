#include <stdlib.h>

#include "io/report/camera.h"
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
    char *camera = vf_camera_of(CAMERAS[_i][0]);
    ck_assert_str_eq(camera, CAMERAS[_i][1]);
    free(camera);
}
END_TEST

TEST_CASE(report_cameras)
{
    tcase_add_loop_test(tests, a_camera_is_a_folder_less_its_dates, 0, COUNT(CAMERAS));
}
