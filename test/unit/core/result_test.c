#include "core/graph/result.h"

#include <string.h>

#include "test/support/suite.h"

static const vf_output image = { .name = "image", .type = VF_IMAGE, .channels = 3 };
static const vf_output rows = { .name = "rows", .type = VF_ROWS, .struct_bytes = sizeof(int) };

START_TEST(a_value_exists_once_it_is_added_to_and_then_grows)
{
    vf_result result = { 0 };
    vf_error err;
    ck_assert_ptr_null(vf_data_of(&result, &rows));
    ck_assert_int_eq(vf_result_add(&result, &rows, NULL, 0, &err), VF_OK);
    ck_assert_ptr_nonnull(vf_data_of(&result, &rows));
    ck_assert_int_eq(vf_result_add(&result, &rows, (int[]){ 1 }, 1, &err), VF_OK);
    ck_assert_int_eq(vf_result_add(&result, &rows, (int[]){ 2, 3 }, 2, &err), VF_OK);

    const vf_value value = vf_value_of(&result, &rows);
    ck_assert_uint_eq(value.count, 3);
    ck_assert_mem_eq(value.data, ((int[]){ 1, 2, 3 }), 3 * sizeof(int));
    vf_result_free(&result);
}
END_TEST

START_TEST(a_detached_result_outlasts_what_it_pointed_to)
{
    uint8_t pixels[] = "abcdef";
    int found[] = { 4, 5 };
    vf_result result = { .values = { { &image, pixels, 1, .bytes = 6 } }, .value_count = 1 };
    vf_error err;
    ck_assert_int_eq(vf_result_add(&result, &rows, found, 2, &err), VF_OK);
    ck_assert_int_eq(vf_result_detach(&result, &err), VF_OK);
    memset(pixels, 0, sizeof pixels);
    memset(found, 0, sizeof found);

    ck_assert_mem_eq(vf_data_of(&result, &image), "abcdef", 6);
    ck_assert_int_eq(((const int *)vf_data_of(&result, &rows))[1], 5);
    vf_result_free(&result);
}
END_TEST

TEST_CASE(result)
{
    tcase_add_test(tests, a_value_exists_once_it_is_added_to_and_then_grows);
    tcase_add_test(tests, a_detached_result_outlasts_what_it_pointed_to);
}
