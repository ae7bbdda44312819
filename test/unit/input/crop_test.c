/* The crop that a container states. */
#include <libavutil/intreadwrite.h>
#include <stdio.h>
#include <stdlib.h>

#include "test/support/random.h"
#include "test/support/suite.h"
#include "test/unit/input/clips.h"

/* Each sample of the made clip's first frame. */
static int luma_at(int x, int y)
{
    return 64 + (x * x / 16 + 3 * y) % 128;
}

/* Puts a clap box into the first track's sample entry. The index is last, so no offset changes. */
static void add_clean_aperture(const char *name, vf_rect shown)
{
    enum { BOX_BYTES = 40 };
    const bytes old = read_file(name);
    char *file = keep(malloc(old.size + BOX_BYTES)), *end = mempcpy(file, old.data, old.size);
    char *type = file;
    static const char *const parents[] = { "moov", "trak", "mdia", "minf", "stbl", "stsd", "avc1" };
    for (int i = 0; i < COUNT(parents); i++) {
        type = memmem(type, (size_t)(end - type), parents[i], 4);
        ck_assert_ptr_nonnull(type);
        AV_WB32(type - 4, AV_RB32(type - 4) + BOX_BYTES);
    }
    char *box = type - 4 + AV_RB32(type - 4) - BOX_BYTES;
    memmove(box + BOX_BYTES, box, (size_t)(end - box));
    const int32_t right = 2 * shown.x + shown.width - CLIP_WIDTH;
    const int32_t down = 2 * shown.y + shown.height - CLIP_HEIGHT;
    const int32_t words[] = {
        BOX_BYTES, (int32_t)AV_RB32("clap"), shown.width, 1, shown.height, 1, right, 2, down, 2
    };
    for (int i = 0; i < COUNT(words); i++, box += 4)
        AV_WB32(box, (uint32_t)words[i]);
    write_bytes(name, file, old.size + BOX_BYTES);
}

static void assert_shows(const char *name, vf_rect shown, bool turned)
{
    const reading *r = read_whole(name);
    assert_intact(r, 1);
    ck_assert_int_eq(r->source.size.width, turned ? shown.height : shown.width);
    ck_assert_int_eq(r->source.size.height, turned ? shown.width : shown.height);
    ck_assert_int_eq(r->frames[0].corner, luma_at(shown.x, shown.y));
}

static vf_rect random_crop(int seed)
{
    test_random random = { (uint64_t)seed };
    const int x = (int)test_uniform(&random, 0, 20), y = (int)test_uniform(&random, 0, 20);
    return (vf_rect){ x, y, (int)test_uniform(&random, 1, CLIP_WIDTH - x),
                      (int)test_uniform(&random, 1, CLIP_HEIGHT - y) };
}

START_TEST(a_clean_aperture_is_applied_before_turning)
{
    make_clip((clip){ "a.mov", "libx264", "qp=0", 1, .degrees = _i % 2 * 90 });
    add_clean_aperture("a.mov", random_crop(_i));
    assert_shows("a.mov", random_crop(_i), _i % 2);
}
END_TEST

START_TEST(an_aperture_outside_the_picture_is_ignored)
{
    static const vf_rect wrong[] = {
        { 0, 0, 0, 10 }, { -2, 0, 30, 30 }, { 40, 0, 30, 30 }, { 0, 0, 1 << 30, 30 }
    };
    make_clip((clip){ "a.mov", "libx264", "qp=0", .frames = 1 });
    add_clean_aperture("a.mov", wrong[_i]);
    assert_shows("a.mov", (vf_rect){ 0, 0, CLIP_WIDTH, CLIP_HEIGHT }, false);
}
END_TEST

/* One raw grey frame. Parents have a size of one byte, or an unknown one. */
START_TEST(matroskas_pixel_crop_is_applied)
{
    static const char header[] = "\x1a\x45\xdf\xa3\x8b\x42\x82\x88matroska"
                                 "\x18\x53\x80\x67\xff"                             /* segment */
                                 "\x15\x49\xa9\x66\x87\x2a\xd7\xb1\x83\x0f\x42\x40" /* info */
                                 "\x16\x54\xae\x6b\xb8\xae\xb6" /* tracks, track */
                                 "\xd7\x81\1\x83\x81\1\x86\x8eV_UNCOMPRESSED"
                                 "\xe0\x9e\xb0\x81\x40\xba\x81\x30\x2e\xb5\x24\x84Y800";
    static const char cluster[] = "\x1f\x43\xb6\x75\xff\xe7\x81\0\xa3\x4c\x04\x81\0\0\x80";
    const vf_rect shown = random_crop(_i);
    FILE *file = fopen("a.mkv", "wb");
    fwrite(header, 1, sizeof header - 1, file);
    fprintf(file, "\x54\xcc\x81%c\x54\xbb\x81%c\x54\xdd\x81%c\x54\xaa\x81%c", shown.x, shown.y,
            CLIP_WIDTH - shown.x - shown.width, CLIP_HEIGHT - shown.y - shown.height);
    fwrite(cluster, 1, sizeof cluster - 1, file);
    for (int i = 0; i < CLIP_WIDTH * CLIP_HEIGHT; i++)
        fputc(luma_at(i % CLIP_WIDTH, i / CLIP_WIDTH), file);
    ck_assert_int_eq(fclose(file), 0);
    assert_shows("a.mkv", shown, false);
}
END_TEST

TEST_CASE(input_crop)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_loop_test(tests, a_clean_aperture_is_applied_before_turning, 0, 6);
    tcase_add_loop_test(tests, an_aperture_outside_the_picture_is_ignored, 0, 4);
    tcase_add_loop_test(tests, matroskas_pixel_crop_is_applied, 0, 4);
}
