#include "core/graph/store.h"

#include <stdlib.h>
#include <string.h>

#include "test/support/suite.h"

/* The second use needs more room than the first. */
START_TEST(stored_results_outlast_what_they_pointed_to)
{
    vf_store store = { 0 };
    for (int count = 1; count <= 3; count += 2) {
        uint8_t pixels[] = "abcdefghi";
        vf_detection found[] = { { .box.x = 1 }, { .box.x = 2 }, { .box.x = 3 } };
        float tensor[] = { 4, 5 };
        vf_result results[] = {
            { .geometry.size = { 1, 1 },
              .picture = pixels,
              .detect = { .items = found, .count = 1 } },
            { .geometry.size = { 5, 5 } },
            { .geometry.size = { 1, 2 },
              .picture = pixels + 3,
              .tensor = tensor,
              .tensor_bytes = sizeof tensor,
              .detect = { .items = found + 1, .count = 2 } },
        };
        ck_assert_int_eq(vf_store_results(&store, results, count, &(vf_error){ 0 }), VF_OK);
        memset(pixels, 0, sizeof pixels);
        memset(tensor, 0, sizeof tensor);
        memset(found, 0, sizeof found);

        ck_assert_mem_eq(results[0].picture, "abc", 3);
        ck_assert_float_eq(results[0].detect.items[0].box.x, 1);
        if (count == 1)
            continue;
        ck_assert(!results[1].picture && !results[1].tensor && !results[1].detect.items);
        ck_assert_mem_eq(results[2].picture, "defghi", 6);
        ck_assert_float_eq(((const float *)results[2].tensor)[1], 5);
        ck_assert_float_eq(results[2].detect.items[1].box.x, 3);
    }
    free(store.memory);
}
END_TEST

TEST_CASE(store)
{
    tcase_add_test(tests, stored_results_outlast_what_they_pointed_to);
}
