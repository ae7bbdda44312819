#include "cli/memory.h"

#include <math.h>
#include <sys/stat.h>

#include "test/support/files.h"
#include "test/support/suite.h"

static void expect_memory(double limit, double available)
{
    const vf_memory memory = vf_cgroup_memory("groups", ".");
    ck_assert_msg(memory.limit == limit && memory.available == available, "got %g and %g",
                  memory.limit, memory.available);
}

START_TEST(the_tightest_limit_on_the_way_up_counts)
{
    expect_memory(INFINITY, INFINITY);
    write_text("groups", "0::/slice/job\n");
    ck_assert(mkdir("slice", 0777) == 0 && mkdir("slice/job", 0777) == 0);
    write_text("slice/job/memory.max", "max\n");
    expect_memory(INFINITY, INFINITY);
    write_text("slice/memory.max", "9000\n");
    write_text("memory.max", "10000\n");
    expect_memory(9000, 9000);
    write_text("slice/job/memory.high", "7000\n");
    expect_memory(9000, 7000);
}
END_TEST

START_TEST(what_others_use_is_not_available_but_caches_are)
{
    write_text("groups", "0::/\n");
    write_text("memory.max", "9000\n");
    write_text("memory.current", "8000\n");
    write_text("memory.stat",
               "anon 1000\ninactive_file 4000\nactive_file 2000\nslab_reclaimable 500\n");
    expect_memory(9000, 7500);
}
END_TEST

START_TEST(a_container_of_version_1_sees_its_limit_at_the_top)
{
    write_text("groups", "5:memory:/docker/1f\n4:cpu,cpuacct:/docker/1f\n0::/\n");
    ck_assert_int_eq(mkdir("memory", 0777), 0);
    write_text("memory/memory.limit_in_bytes", "9223372036854771712\n");
    expect_memory(INFINITY, INFINITY);
    write_text("memory/memory.usage_in_bytes", "3000\n");
    write_text("memory/memory.stat", "hierarchical_memory_limit 9000\ntotal_inactive_file 2000\n");
    expect_memory(9000, 8000);
    write_text("memory/memory.limit_in_bytes", "5000\n");
    expect_memory(5000, 4000);
}
END_TEST

TEST_CASE(cgroup_memory)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_test(tests, the_tightest_limit_on_the_way_up_counts);
    tcase_add_test(tests, what_others_use_is_not_available_but_caches_are);
    tcase_add_test(tests, a_container_of_version_1_sees_its_limit_at_the_top);
}
