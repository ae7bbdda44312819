#include <libavutil/intreadwrite.h>

#include "io/input/image/image.h"
#include "test/support/suite.h"
#include "test/unit/input/clips.h"

/* The seeds of the fuzz target are 96x64. Their top left quarter is (200, 100, 50), or 200 if they
 * are grey, and the rest is 30. */
static bytes seed(const char *name)
{
    const bytes file = read_file(text_of("test/fuzz/image/%s", name));
    enter_scratch();
    return file;
}

static const char *const names[] = { "colour.heic", "colour.avif", "deep.avif", "grey.avif" };

START_TEST(a_photo_has_its_colours_under_any_name)
{
    const bytes file = seed(names[_i]);
    write_bytes(names[_i], file.data, file.size);
    write_bytes("a.jpg", file.data, file.size);
    const reading *r = read_request(
        (vf_input_request){ .names = (const char *[]){ names[_i], "a.jpg" }, .count = 2 });
    assert_intact(r, 2);
    ck_assert(vf_same_size(r->source.size, (vf_size){ 96, 64 }));
    for (int n = 0; n < 2; n++)
        ck_assert_double_eq_tol(level_of(&r->frames[n].picture, r->frames[n].corner), 200, 4);
    ck_assert(!vf_image_is_video(names[_i]));
}
END_TEST

static char *box_in(bytes file, const char *type)
{
    char *at = memmem(file.data, file.size, type, 4);
    ck_assert_ptr_nonnull(at);
    return at;
}

/* The property that gives the depth, which libheif does without, makes room for a rotation. */
START_TEST(a_photo_is_turned)
{
    const bytes file = seed("colour.avif");
    const char quarter_anticlockwise[] = { 'i', 'r', 'o', 't', 1 };
    memcpy(box_in(file, "pixi"), quarter_anticlockwise, sizeof quarter_anticlockwise);
    write_bytes("a.avif", file.data, file.size);
    const reading *r = read_whole("a.avif");
    assert_intact(r, 1);
    ck_assert(vf_same_size(r->source.size, (vf_size){ 64, 96 }));
    ck_assert_int_lt(r->frames[0].corner, 40);
    vf_size size;
    ck_assert_int_eq(vf_image_measure("a.avif", &size, &(vf_error){ 0 }), VF_OK);
    ck_assert(vf_same_size(size, r->source.size));
}
END_TEST

START_TEST(a_bad_photo_gets_its_true_cause)
{
    const bytes file = seed(names[_i]);
    write_bytes("a.heic", file.data, file.size - 10);
    assert_refused(read_whole("a.heic"), "cut short");
    for (uint32_t side = 20000; side < 1000000; side *= 10) {
        AV_WB32(box_in(file, "ispe") + 8, side);
        AV_WB32(box_in(file, "ispe") + 12, side);
        write_bytes("a.heic", file.data, file.size);
        assert_refused(read_whole("a.heic"), "too large");
    }
}
END_TEST

TEST_CASE(input_heif)
{
    tcase_add_checked_fixture(tests, NULL, leave_scratch);
    tcase_add_loop_test(tests, a_photo_has_its_colours_under_any_name, 0, COUNT(names));
    tcase_add_test(tests, a_photo_is_turned);
    tcase_add_loop_test(tests, a_bad_photo_gets_its_true_cause, 0, 2);
}
