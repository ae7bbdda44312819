#include "io/regions.h"

#include <stdlib.h>
#include <unistd.h>

#include "test/support/files.h"
#include "test/support/suite.h"

static vf_error err;

static vf_status read_into(vf_polygons *regions)
{
    const int before = regions->count;
    const vf_status status = vf_regions_read("r.txt", regions, &err);
    for (int i = before; i < regions->count; i++) {
        keep((void *)regions->items[i].points);
        if (regions->items[i].name)
            keep((void *)regions->items[i].name);
    }
    return status;
}

static void assert_refused(vf_polygons regions, const char *message)
{
    ck_assert_int_eq(read_into(&regions), VF_ERR_USAGE);
    ck_assert_str_eq(err.message, message);
}

static void assert_points(const vf_polygon *polygon, const vf_point *wanted)
{
    for (int i = 0; i < polygon->count; i++)
        ck_assert(polygon->points[i].x == wanted[i].x && polygon->points[i].y == wanted[i].y);
}

static const char *const SPELLINGS[] = {
    "0 0 10 0 10 20\n1 2 3 4 5 6 7 1000000\n",
    "\xef\xbb\xbf"
    "0 0 10 0 10 20\r\n1 2 3 4 5 6 7 1000000\r\n",
    "0\t0\t10\t0\t10\t20\r1 2 3 4 5 6 7 1000000",
    "\n \n[(0, 0), (10, 0), (10, 20)]  \n,,,\n1/2 3/4 005,6 7\xc2\xa0"
    "1000000,\n\n",
};

START_TEST(every_spelling_gives_the_same_regions)
{
    write_text("r.txt", SPELLINGS[_i]);
    vf_polygons regions = { 0 };
    ck_assert_msg(read_into(&regions) == VF_OK, "%s", err.message);
    static const vf_point first[] = { { 0, 0 }, { 10, 0 }, { 10, 20 } };
    static const vf_point second[] = { { 1, 2 }, { 3, 4 }, { 5, 6 }, { 7, 1000000 } };
    ck_assert(regions.count == 2 && regions.items[0].count == 3 && regions.items[1].count == 4);
    assert_points(&regions.items[0], first);
    assert_points(&regions.items[1], second);
    ck_assert_str_eq(regions.items[1].name, "2");
}
END_TEST

#define NOT_A_NUMBER "r.txt:1: expected a whole number from 0 to 1000000, got "

static const char *const REFUSALS[][2] = {
    { "", "r.txt: has no regions" },
    { " \r\n()\n", "r.txt: has no regions" },
    { "\r\n\r\n1 2 3 4",
      "r.txt:3: a region needs three or more points on one line, and this has 2" },
    { "1 2 3 4 5 6\r1 2 3 4 5 6 7", "r.txt:2: the last point has an x but no y" },
    { "1 2 3 4 5 6 # door", "r.txt:1: a region file cannot have comments" },
    { "1 2 3 -4 5 6", NOT_A_NUMBER "'-4'" },
    { "1 2 3 4.5 5 6", NOT_A_NUMBER "'4.5'" },
    { "1 2 3 1000001 5 6", NOT_A_NUMBER "'1000001'" },
    { "1 2 3 18446744073709551617 5 6", NOT_A_NUMBER "'18446744073709551617'" },
    { "1 2;3 4;5 6", NOT_A_NUMBER "'2;3'" },
};

START_TEST(a_refusal_names_the_line_and_the_cause)
{
    write_text("r.txt", REFUSALS[_i][0]);
    assert_refused((vf_polygons){ 0 }, REFUSALS[_i][1]);
}
END_TEST

START_TEST(regions_join_those_given_before)
{
    write_text("r.txt", "1 2 3 4 5 6\n");
    assert_refused((vf_polygons){ { { .name = "2" } }, 1 }, "r.txt:1: two regions are called '2'");
    vf_polygons regions = { 0 };
    for (int i = 0; i < VF_MAX_REGIONS; i++)
        ck_assert_int_eq(read_into(&regions), VF_OK);
    ck_assert_str_eq(regions.items[VF_MAX_REGIONS - 1].name, "32");
    assert_refused(regions, "r.txt:1: there can be at most 32 regions");
}
END_TEST

START_TEST(other_files_are_refused)
{
    assert_refused((vf_polygons){ 0 }, "r.txt: No such file or directory");
    write_text("r.txt", "1 2 3 4 5 6\n");
    ck_assert_int_eq(truncate("r.txt", 1 << 20), 0);
    assert_refused((vf_polygons){ 0 }, "r.txt: is not plain text; save it as UTF-8");
    ck_assert_int_eq(truncate("r.txt", (1 << 20) + 1), 0);
    assert_refused((vf_polygons){ 0 }, "r.txt: the file is larger than the limit of 1 MiB");
}
END_TEST

TEST_CASE(region_files)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_loop_test(tests, every_spelling_gives_the_same_regions, 0, COUNT(SPELLINGS));
    tcase_add_loop_test(tests, a_refusal_names_the_line_and_the_cause, 0, COUNT(REFUSALS));
    tcase_add_test(tests, regions_join_those_given_before);
    tcase_add_test(tests, other_files_are_refused);
}
