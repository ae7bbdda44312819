/* What may pass is never damage: the input fails, and the frames before that are the right ones. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "test/support/suite.h"
#include "test/unit/input/clips.h"

/* FFmpeg allocates with posix_memalign(). Its large blocks are counted here, and those from the
 * first to before the last number are refused. */
enum { LARGE_BLOCK = 2048 };
static atomic_int large_blocks, first_refused, last_refused;

int posix_memalign(void **block, size_t alignment, size_t size) // NOLINT(*-parameter-name)
{
    const int number = size >= LARGE_BLOCK ? large_blocks++ : -1;
    if (number >= first_refused && number < last_refused)
        return errno = ENOMEM;
    static int (*next)(void **, size_t, size_t);
    if (!next)
        *(void **)&next = dlsym(RTLD_NEXT, "posix_memalign");
    return next(block, alignment, size);
}

static const reading *read_refusing(vf_input_request request, int first, int count)
{
    large_blocks = 0;
    first_refused = first;
    last_refused = first + count;
    const reading *r = read_request(request);
    last_refused = 0;
    return r;
}

static void assert_right_so_far(const reading *r, const reading *whole)
{
    ck_assert_msg(!r->damage, "%s", r->damage);
    ck_assert_msg(r->status == VF_OK || !r->err.damaged, "%s", r->err.message);
    reading *start = keep(malloc(sizeof *start));
    *start = *whole;
    if (r->status != VF_OK && r->count < whole->count)
        start->count = r->count;
    assert_same_frames(r, start);
}

static const struct {
    clip clip;
    int threads;
} hungry[] = {
    { { "a.mp4", "libx264", "g=6,bf=2", .frames = 12, .scale = 2 }, 1 },
    { { "a.mkv", "libx264", "g=6,bf=2,preset=veryfast", .frames = 10, .scale = 4 }, 2 },
    { { "a.mp4", "libx265", "preset=ultrafast,x265-params=log-level=none:pools=1", .frames = 8,
        .scale = 2 },
      1 },
    { { "a.avi", "mpeg4", "bf=2", .frames = 8, .scale = 2 }, 1 },
};

/* Memory runs out at each block in turn, for a moment and for good. */
static void starve(vf_input_request request, int frames)
{
    const reading *whole = read_refusing(request, 0, 0);
    assert_intact(whole, frames);
    int failures = 0;
    for (int i = 0, blocks = large_blocks; i < 2 * blocks; i++) {
        const reading *r = read_refusing(request, i / 2, i % 2 ? 1 : 1 << 30);
        assert_right_so_far(r, whole);
        if (r->count && r->status != VF_OK)
            ck_assert_msg(r->status == VF_ERR_MEMORY, "block %d: %s", i / 2, r->err.message);
        failures += r->status == VF_ERR_MEMORY;
    }
    ck_assert_int_gt(failures, 0);
}

START_TEST(a_video_without_memory_is_not_damaged)
{
    const clip c = hungry[_i].clip;
    make_clip(c);
    starve((vf_input_request){ .names = &c.name, .threads = hungry[_i].threads }, c.frames);
}
END_TEST

/* Makes 1.jpg and so on, and returns their pattern. */
static const char *make_images(int count)
{
    for (int n = 1; n <= count; n++) {
        make_clip((clip){ "a.mjpeg", "mjpeg", .frames = 1, .scale = 2 });
        ck_assert_int_eq(rename("a.mjpeg", text_of("%d.jpg", n)), 0);
    }
    return "%d.jpg";
}

/* In place of libjpeg, FFmpeg would give other pixels. */
START_TEST(images_without_memory_are_not_damaged)
{
    const char *pattern = make_images(3);
    starve((vf_input_request){ .names = &pattern, .as_opencv = _i }, 3);
}
END_TEST

/* Reads so many frames, calls the function, and reads on. */
static const reading *read_disturbed(const char *name, int frames,
                                     void (*disturb)(const char *name))
{
    return read_request_with((vf_input_request){ .names = &name }, frames, disturb);
}

/* Has each further read of the file fail, as when a share drops. */
static void break_reading(const char *name)
{
    struct stat file, open_file;
    ck_assert_int_eq(stat(name, &file), 0);
    int descriptor = 0;
    while (fstat(descriptor, &open_file) || open_file.st_ino != file.st_ino)
        ck_assert_int_lt(++descriptor, 1024);
    ck_assert_int_eq(dup2(open(".", O_RDONLY), descriptor), descriptor);
    ck_assert_int_eq(rename(name, "away"), 0);
}

START_TEST(a_read_error_is_no_damage)
{
    const char *name = (const char *[]){ "a.mp4", "a.mkv", "a.avi", "a.nut" }[_i];
    make_clip((clip){ name, "mpeg4", "bf=3,b=8000000,qmax=2", .frames = 80, .scale = 5 });
    const reading *whole = read_whole(name);
    for (int frames = 1; frames < 40; frames += 6) {
        const reading *r = read_disturbed(name, frames, break_reading);
        ck_assert_int_eq(r->status, VF_ERR_INPUT);
        assert_says(r->err.message, "cannot be read after frame");
        assert_says(r->err.message, strerror(EISDIR));
        assert_right_so_far(r, whole);
        ck_assert_int_eq(rename("away", name), 0);
    }
}
END_TEST

static void remove_an_image(const char *pattern)
{
    (void)pattern;
    ck_assert_int_eq(unlink("3.jpg"), 0);
}

static void use_up_descriptors(const char *pattern)
{
    (void)pattern;
    struct rlimit limit;
    ck_assert_int_eq(getrlimit(RLIMIT_NOFILE, &limit), 0);
    limit.rlim_cur = 64;
    ck_assert_int_eq(setrlimit(RLIMIT_NOFILE, &limit), 0);
    while (dup(STDERR_FILENO) >= 0)
        continue;
}

START_TEST(an_image_out_of_reach_is_no_damage)
{
    const reading *whole = read_whole(make_images(4));
    const reading *r = read_disturbed("%d.jpg", 2, _i ? use_up_descriptors : remove_an_image);
    if (_i)
        close(63);
    ck_assert_int_eq(r->status, VF_ERR_INPUT);
    ck_assert_str_eq(r->err.message,
                     text_of("3.jpg: cannot open: %s", strerror(_i ? EMFILE : ENOENT)));
    ck_assert_int_eq(r->count, 2);
    assert_right_so_far(r, whole);
}
END_TEST

TEST_CASE(input_failure)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    for (int i = 0; i < COUNT(hungry); i++)
        if (can_write_or_skip(hungry[i].clip.name, hungry[i].clip.encoder))
            tcase_add_loop_test(tests, a_video_without_memory_is_not_damaged, i, i + 1);
    tcase_add_loop_test(tests, images_without_memory_are_not_damaged, 0, 2);
    tcase_add_loop_test(tests, a_read_error_is_no_damage, 0, 4);
    tcase_add_loop_test(tests, an_image_out_of_reach_is_no_damage, 0, 2);
}
