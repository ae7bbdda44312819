/* The flow itself: right, and the same however it is asked for. */
#include <stdlib.h>
#include <sys/resource.h>

#include "test/cli/clip.h"
#include "test/cli/program.h"
#include "test/cli/results.h"

static const char *const algorithms[] = {
    "--preset fast",
    "--preset balanced",
    "--preset best",
    "--algo hs --levels 3 --iterations 100",
    "--algo tvl1 --warps 2 --iterations 30",
};

START_TEST(a_pan_is_found)
{
    write_clip("pan.y4m", (texture_clip){ .frames = 3, .u = 2.5, .v = -1.25 });
    vflow(text_of("pan.y4m --flow out %s", algorithms[_i]));
    assert_pan(read_flo("out/flow_000000.flo"), 2.5, -1.25, 0.2);
    assert_pan(read_flo("out/flow_000001.flo"), 2.5, -1.25, 0.2);
}
END_TEST

START_TEST(still_footage_is_white)
{
    write_clip("still.y4m", (texture_clip){ .frames = 2 });
    vflow(text_of("still.y4m --flow out %s", algorithms[_i]));
    assert_pan(read_flo("out/flow_000000.flo"), 0, 0, 0.01);
    const picture colours = read_png("out/flow_000000.png");
    float darkest = 255;
    for (int i = 0; i < WIDTH * HEIGHT * 3; i++)
        darkest = colours.values[i] < darkest ? colours.values[i] : darkest;
    ck_assert_float_ge(darkest, 250);
}
END_TEST

START_TEST(threads_change_no_byte)
{
    write_clip("pan.y4m", (texture_clip){ .frames = 12, .u = 1.5, .v = 0.5, .still_from = 80 });
    static const int threads[] = { 1, 2, 7 };
    for (int i = 0; i < COUNT(threads); i++) {
        vflow(text_of("pan.y4m --flow %d --json %d.json --threads %d %s", i, i, threads[i],
                      algorithms[_i]));
        ck_assert(same_files("0.json", text_of("%d.json", i)));
        for (int pair = 0; pair < 22; pair++) {
            const char *name = text_of("flow_%06d.%s", pair / 2, pair % 2 ? "png" : "flo");
            ck_assert(same_files(text_of("0/%s", name), text_of("%d/%s", i, name)));
        }
    }
}
END_TEST

START_TEST(a_pair_does_not_depend_on_those_before_it)
{
    write_clip("pan.y4m", (texture_clip){ .frames = 6, .u = 1.5, .v = 0.5, .still_from = 80 });
    vflow(text_of("pan.y4m --flow all %s", algorithms[_i]));
    vflow(text_of("pan.y4m --flow late --start 0.3 %s", algorithms[_i]));
    ck_assert(!exists("late/flow_000002.flo"));
    ck_assert(same_files("all/flow_000003.flo", "late/flow_000003.flo"));
    ck_assert(same_files("all/flow_000004.flo", "late/flow_000004.flo"));
}
END_TEST

START_TEST(each_setting_of_the_solver_counts)
{
    static const char *const variants[] = {
        "--algo hs",
        "--algo hs --alpha 0.01",
        "--algo hs --levels 2",
        "--algo hs --warps 1",
        "--algo hs --iterations 10",
        "--algo tvl1",
        "--algo tvl1 --levels 2",
        "--algo tvl1 --warps 1",
        "--algo tvl1 --iterations 10",
        "--preset fast",
        "--preset balanced",
        "--preset best",
    };
    write_clip("pan.y4m", (texture_clip){ .frames = 2, .u = 1.5, .still_from = 64 });
    bytes fields[COUNT(variants)];
    for (int i = 0; i < COUNT(variants); i++) {
        fields[i] = vflow(text_of("pan.y4m --flow - %s", variants[i])).out;
        for (int j = 0; j < i; j++)
            ck_assert_msg(!same_bytes(fields[i], fields[j]), "%s = %s", variants[i], variants[j]);
    }
}
END_TEST

START_TEST(step_pairs_frames_that_lie_further_apart)
{
    write_clip("pan.y4m", (texture_clip){ .frames = 5, .u = 1, .v = 0.5 });
    vflow("pan.y4m --flow out --flow-format flo --step 3");
    ck_assert_str_eq(listing("out"), "flow_000000.flo flow_000001.flo vflow.json");
    assert_pan(read_flo("out/flow_000001.flo"), 3, 1.5, 0.2);
}
END_TEST

START_TEST(backward_flow_is_that_of_the_frames_reversed)
{
    const texture_clip scene = { .u = 3, .v = -1 };
    write_image("a.pgm", scene, 0, 255);
    write_image("b.pgm", scene, 1, 255);
    vflow(text_of("a.pgm b.pgm --flow both --backward %s", algorithms[_i]));
    vflow(text_of("b.pgm a.pgm --flow reversed %s", algorithms[_i]));
    assert_pan(read_flo("both/flow_000000.flo"), 3, -1, 0.2);
    assert_pan(read_flo("both/backward_000000.flo"), -3, 1, 0.2);
    ck_assert(same_files("both/backward_000000.flo", "reversed/flow_000000.flo"));
}
END_TEST

START_TEST(what_leaves_the_frame_is_occluded)
{
    write_clip("pan.y4m", (texture_clip){ .frames = 2, .u = 5 });
    vflow("pan.y4m --flow out --flow-format flo --occlusion");
    ck_assert_str_eq(listing("out"), "flow_000000.flo occlusion_000000.png vflow.json");
    const picture mask = read_png("out/occlusion_000000.png");
    ck_assert_int_eq(mask.channels, 1);
    for (int y = 10; y < HEIGHT - 10; y++) {
        ck_assert_float_eq(value_at(mask, WIDTH - 2, y, 0), 255);
        ck_assert_float_eq(value_at(mask, WIDTH / 2, y, 0), 0);
    }
}
END_TEST

/* Were results to pile up, the longer clip's would take 39 MB more. */
START_TEST(memory_does_not_grow_with_the_clip)
{
    setenv("ASAN_OPTIONS", "quarantine_size_mb=0", 1);
    write_clip("long.y4m", (texture_clip){ .frames = 800, .u = 1 });
    const char *arguments =
        "long.y4m --flow - --json /dev/null --threads 2 --algo hs --iterations 1";
    const long half = vflow(text_of("%s --frames 400 >/dev/null", arguments)).peak_kb;
    const long whole = vflow(text_of("%s >/dev/null", arguments)).peak_kb;
    ck_assert_int_lt(whole, half + 10000);
}
END_TEST

START_TEST(a_small_stack_limit_is_enough)
{
    write_clip("a.y4m", (texture_clip){ .frames = 3, .u = 1 });
    struct rlimit usual;
    ck_assert_int_eq(getrlimit(RLIMIT_STACK, &usual), 0);
    ck_assert_int_eq(setrlimit(RLIMIT_STACK, &(struct rlimit){ 512 << 10, usual.rlim_max }), 0);
    vflow("a.y4m --flow out --json - --threads 2");
    setrlimit(RLIMIT_STACK, &usual);
    assert_pan(read_flo("out/flow_000001.flo"), 1, 0, 0.2);
}
END_TEST

PROGRAM_CASE(flow)
{
    tcase_add_loop_test(tests, a_pan_is_found, 0, COUNT(algorithms));
    tcase_add_loop_test(tests, still_footage_is_white, 0, COUNT(algorithms));
    tcase_add_loop_test(tests, threads_change_no_byte, 0, COUNT(algorithms));
    tcase_add_loop_test(tests, a_pair_does_not_depend_on_those_before_it, 0, COUNT(algorithms));
    tcase_add_test(tests, each_setting_of_the_solver_counts);
    tcase_add_test(tests, step_pairs_frames_that_lie_further_apart);
    tcase_add_loop_test(tests, backward_flow_is_that_of_the_frames_reversed, 0, COUNT(algorithms));
    tcase_add_test(tests, what_leaves_the_frame_is_occluded);
    tcase_add_test(tests, memory_does_not_grow_with_the_clip);
    tcase_add_test(tests, a_small_stack_limit_is_enough);
}
