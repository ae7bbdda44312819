#include <stdlib.h>
#include <string.h>

#include "cli/args/suggest.h"
#include "cli/vflow/command_line.h"
#include "cli/vflow/recorded_settings.h"
#include "cli/vflow/usage.h"
#include "core/analyses/detect/detect.h"
#include "core/analyses/flow/flow.h"
#include "test/support/random.h"
#include "test/support/suite.h"

static vf_config config;
static vf_error err;

/* Parses words that spaces separate into config, in place of what it held. */
static vf_status parse(const char *line)
{
    static char words[2048];
    static const char *argv[128];
    snprintf(words, sizeof words, "%s", line);
    int count = 0;
    for (char *word = strtok(words, " "); word; word = strtok(NULL, " "))
        argv[count++] = word;
    argv[count] = NULL;
    vf_config_free(&config);
    return vf_config_parse(argv, false, &config, &err);
}

static void accept(const char *line)
{
    ck_assert_msg(parse(line) == VF_OK, "%s: %s", line, err.message);
}

static const vf_analysis_settings *flow(void)
{
    return vf_analysis_in(&config.settings, &vf_flow_analysis);
}

static bool flow_has_format(const char *choice)
{
    return vf_writes_format(&config.settings, &vf_flow_analysis, choice);
}

static int flow_format_count(void)
{
    return __builtin_popcount(flow()->formats);
}

START_TEST(options_stand_anywhere_until_two_dashes)
{
    accept("--step 2 a.png --flow=x=y b.png --step=3 -- --quiet.png");
    ck_assert_int_eq(config.inputs.count, 3);
    ck_assert_str_eq(config.inputs.names[1], "b.png");
    ck_assert_str_eq(config.inputs.names[2], "--quiet.png");
    ck_assert_str_eq(flow()->destination, "x=y");
    ck_assert_int_eq(config.settings.step, 3);
}
END_TEST

START_TEST(defaults_follow_the_other_options)
{
    accept("a --flow d");
    ck_assert(flow_format_count() == 2 && flow_has_format("flo") && flow_has_format("color"));
    ck_assert_int_ge(config.threads, 1);
    accept("a --flow -");
    ck_assert(flow_format_count() == 1 && flow_has_format("flo"));
    accept("a --flow d --stack");
    ck_assert(flow_format_count() == 1 && flow_has_format("npy"));
    accept("a --measure flow");
    ck_assert_str_eq(config.output.json, "-");
    accept("a --measure flow --csv t");
    ck_assert(flow()->enabled && !config.output.json);
    accept("a --annotate d --threshold -1 --algo hs");
    ck_assert(flow()->enabled && !config.output.needs_pair);
    const vf_detect_settings *detect = VF_SETTINGS_OF(&config.settings, detect);
    ck_assert(vf_is_enabled(&config.settings, &vf_detect_analysis) && detect->models.count == 1);
    ck_assert_double_eq(detect->threshold, -1);
    accept("a --json - --device cuda:3");
    ck_assert(!flow()->enabled && config.device.gpus[0] == 3);
}
END_TEST

START_TEST(times_read_the_same_in_every_form)
{
    test_random random = { 1 };
    for (int i = 0; i < 200; i++) {
        const int hours = test_between(&random, 0, 200), minutes = test_between(&random, 0, 59);
        const double seconds = test_between(&random, 0, 59999) / 1000.0;
        const double want = 3600 * hours + 60 * minutes + seconds;
        char lines[3][80];
        snprintf(lines[0], 80, "a --json - --start %02d:%02d:%06.3f", hours, minutes, seconds);
        snprintf(lines[1], 80, "a --json - --start %d:%.3f", 60 * hours + minutes, seconds);
        snprintf(lines[2], 80, "a --json - --start %.3f", want);
        for (int form = 0; form < 3; form++) {
            accept(lines[form]);
            ck_assert_double_eq_tol(config.settings.selection.start, want, 1e-9);
        }
    }
}
END_TEST

static const struct {
    const char *line, *says;
} mistakes[] = {
    { "--json -", "no input" },
    { "a", "nothing to do" },
    { "a --flo d", "'--flo'; did you mean --flow?" },
    { "a -flow d", "did you mean --flow?" },
    { "a --flow_format=flo", "'--flow_format'; did you mean --flow-format?" },
    { "a --iter 3", "did you mean --iterations?" },
    { "a --zebra", "--help lists" },
    { "a --flow", "--flow needs a value" },
    { "a --flow --quiet", "--flow needs a value" },
    { "a --flow=", "expected a name" },
    { "a --quiet=1", "takes no value" },

    { "a --step 0", "from 1 to 1000, got '0'" },
    { "a --step 3x", "whole number" },
    { "a --step 1.5", "whole number" },
    { "a --frames 4294967297", "whole number" },
    { "a --alpha nan", "a number" },
    { "a --alpha 0x1", "a number" },
    { "a --fps 1/0", "a rate" },
    { "a --fps 0", "a rate" },
    { "a --start -1", "seconds or" },
    { "a --start 1:60", "seconds or" },
    { "a --start 1:60:00", "seconds or" },
    { "a --start 1:2:3:4", "seconds or" },
    { "a --start 1e10", "a time from" },
    { "a --algo dis,hs", "dis, hs, tvl1 or net" },
    { "a --flow-format flo,", "a list of flo, color, kitti, npy and xy" },
    { "a --size 64", "WxH" },
    { "a --size 16384x16384", "at most" },
    { "a --crop 8x8", "WxH+X+Y" },
    { "a --crop 0x8+0+0", "WxH+X+Y" },
    { "a --input-range 9:9", "LO below HI" },
    { "a --device cpu:0", "cuda:N" },
    { "a --device cuda:", "cuda:N" },
    { "a --region 0,0,9,9", "three or more" },
    { "a --region 0,0,9,9,0,9,1", "three or more" },
    { "a --region 0,0,9,9,0,9,", "three or more" },
    { "a --region =0,0,9,9,0,9", "a name" },
    { "a --region \xff=0,0,9,9,0,9", "UTF-8" },
    { "a --ignore x=0,0,9,9,0,9", "three or more" },
    { "a --region 2=0,0,9,9,0,9 --region 0,0,9,9,0,9", "two regions are called '2'" },

    { "a --json - --alpha 1", "--alpha needs --flow DIR or --measure flow" },
    { "a --flow d --alpha 1", "--alpha needs --algo hs" },
    { "a --flow d --algo tvl1 --alpha 1", "--alpha needs --algo hs" },
    { "a --flow d --warps 2", "--warps needs --algo hs or tvl1" },
    { "a --flow d --algo hs --preset best", "--preset needs --algo dis" },
    { "a --measure flow --backward", "--backward needs --flow DIR" },
    { "a --flow d --flow-dtype f16", "needs npy" },
    { "a --flow d --stack --flow-format flo", "--stack needs npy" },
    { "a --flow d --stack --bound 5", "--bound needs xy" },
    { "a --flow - --max-flow 5", "needs color" },
    { "a --flow - --stack", "--stack needs a directory" },
    { "a --flow - --occlusion", "--occlusion needs a directory" },
    { "a --flow - --flow-format flo,npy", "one --flow-format" },
    { "a --flow - --flow-format kitti", "one --flow-format" },
    { "a --flow d --track", "--track needs --detect DIR, --motion DIR, or --measure with either" },
    { "a --annotate d --detect-format csv", "--detect-format needs --detect DIR" },
    { "a --json - --region 0,0,9,9,0,9", "--region needs an analysis" },
    { "a --tensor t --region 0,0,9,9,0,9", "--region needs an analysis with numbers" },
    { "a --detect - --detect-format coco", "--detect - streams one --detect-format: csv" },
    { "a --detect d --scale-step 1", "from 1.01 to 2" },
    { "a --detect d --nms 1.1", "from 0 to 1" },
    { "a --detect d --min-height 7", "from 8 to" },
    { "a --detect d --min-height 50 --max-height 49", "at least --min-height" },
    { "a --annotate b.avi", "a .mp4 or .mkv file" },
    { "a --detect - --annotate -", "--detect and --annotate cannot both write to standard output" },
    { "a --annotate b.mp4 --csv b.mp4", "--annotate and --csv cannot both" },

    { "a --json - --every 1 --fps 2", "--every and --fps cannot" },
    { "a --json - --size 8x8 --short-side 8", "--size and --short-side cannot" },
    { "a --flow - --measure flow", "--flow and --measure cannot both write to standard output" },
    { "a --json t --csv t", "--json and --csv cannot both write to t" },
    { "a --json - --start 5 --end 0:05", "later than --start" },
    { "a --json - --end 0", "later than --start" },
};

START_TEST(mistakes_are_named)
{
    for (int i = 0; i < COUNT(mistakes); i++) {
        ck_assert_msg(parse(mistakes[i].line) == VF_ERR_USAGE, "took %s", mistakes[i].line);
        ck_assert_msg(strstr(err.message, mistakes[i].says), "%s: %s", mistakes[i].line,
                      err.message);
    }
}
END_TEST

START_TEST(regions_have_a_limit)
{
    char line[2048] = "a --measure flow";
    for (int count = 1; count <= VF_MAX_REGIONS + 1; count++) {
        const size_t used = strlen(line);
        snprintf(line + used, sizeof line - used, " --region 0,0,1,0,0,1");
        ck_assert_int_eq(parse(line), count <= VF_MAX_REGIONS ? VF_OK : VF_ERR_USAGE);
    }
}
END_TEST

START_TEST(any_two_letters_swapped_are_understood)
{
    for (const vf_option *option = vf_options(); option->name; option++)
        for (size_t at = 2; at + 1 < strlen(option->name); at++) {
            char typed[64];
            snprintf(typed, sizeof typed, "%s", option->name);
            typed[at] = option->name[at + 1];
            typed[at + 1] = option->name[at];
            /* One slip may lie between two options, as --stast does, so either will do. */
            const vf_option *meant = vf_suggest(vf_options(), typed, strlen(typed));
            ck_assert_msg(meant && strlen(meant->name) == strlen(typed), "%s", typed);
            ck_assert_msg(strncmp(meant->name, option->name, 5) == 0, "%s", typed);
        }
}
END_TEST

/* Under the sanitizers, this also shows that no value is read or stored out of bounds. */
START_TEST(any_text_is_taken_or_refused_by_name)
{
    static const char letters[] = "0011239,,,.:x+-=/e";
    test_random random = { 2 };
    for (const vf_option *option = vf_options(); option->name; option++)
        for (int i = 0; option->metavar && i < 300; i++) {
            char text[24] = "", line[128];
            for (int n = test_between(&random, 0, 23); n-- > 0;)
                text[n] = letters[test_between(&random, 0, sizeof letters - 2)];
            snprintf(line, sizeof line, "--help %s=%s", option->name, text);
            ck_assert_msg(parse(line) == VF_OK || strstr(err.message, option->name), "%s", line);
        }
}
END_TEST

static void assert_described(const char *line, const char *want)
{
    accept(line);
    json_t *settings = vf_describe_job(&config, (vf_size){ 1920, 1080 });
    char *text = json_dumps(settings, JSON_COMPACT | JSON_REAL_PRECISION(9));
    for (char *quote = text; (quote = strchr(quote, '"'));)
        *quote = '\'';
    ck_assert_str_eq(text, want);
    free(text);
    json_decref(settings);
}

START_TEST(settings_are_resolved_and_leave_out_what_does_not_apply)
{
    assert_described("a --flow d --threads 3 --quiet --device cpu",
                     "{'flow_format':['flo','color'],'max_flow':22.0,'backward':false,"
                     "'occlusion':false,'algo':'dis','preset':'balanced','every':1,'step':1,'"
                     "measure':['flow']}");
    assert_described("a --measure flow --algo hs --ignore 0,0,2,0,0,1.5",
                     "{'algo':'hs','alpha':0.2,'levels':5,'warps':3,'iterations':500,"
                     "'ignore':[{'points':[[0.0,0.0],[2.0,0.0],[0.0,1.5]]}],'every':1,'step':1,'"
                     "measure':['flow']}");
    assert_described("a --measure flow --algo tvl1",
                     "{'algo':'tvl1','levels':5,'warps':5,'iterations':300,'every':1,'step':1,'"
                     "measure':['flow']}");
    assert_described("a --json - --end 1:00 --fps 5/2 --crop 4x3+2+1 --size 8x6 --input-range 0:9",
                     "{'end':60.0,'every':1,'fps':2.5,'crop':'4x3+2+1','size':'8x6',"
                     "'input_range':'0:9','measure':[]}");
    assert_described("a --json - --input-range -0.5:2e3",
                     "{'every':1,'input_range':'-0.5:2000','measure':[]}");
}
END_TEST

START_TEST(the_table_is_consistent)
{
    for (const vf_option *option = vf_options(); option->name; option++) {
        ck_assert_msg(!option->affects_results || option->type->describe, "%s", option->name);
        bool excluded_exists = !option->excludes;
        for (const vf_option *other = vf_options(); other->name; other++) {
            ck_assert(other == option || strcmp(other->name, option->name) != 0);
            ck_assert_msg(other == option || other->offset != option->offset, "%s", other->name);
            excluded_exists |= option->excludes && strcmp(other->name, option->excludes) == 0;
        }
        ck_assert_msg(excluded_exists, "%s", option->name);
    }
}
END_TEST

START_TEST(help_fits_eighty_columns)
{
    char text[16384];
    FILE *out = fmemopen(text, sizeof text, "w");
    vf_print_help(out);
    ck_assert_int_eq(fclose(out), 0);
    for (const char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n"))
        ck_assert_msg(strlen(line) < 80, "%s", line);
}
END_TEST

TEST_CASE(options)
{
    tcase_add_test(tests, options_stand_anywhere_until_two_dashes);
    tcase_add_test(tests, defaults_follow_the_other_options);
    tcase_add_test(tests, times_read_the_same_in_every_form);
    tcase_add_test(tests, mistakes_are_named);
    tcase_add_test(tests, regions_have_a_limit);
    tcase_add_test(tests, any_two_letters_swapped_are_understood);
    tcase_add_test(tests, any_text_is_taken_or_refused_by_name);
    tcase_add_test(tests, settings_are_resolved_and_leave_out_what_does_not_apply);
    tcase_add_test(tests, the_table_is_consistent);
    tcase_add_test(tests, help_fits_eighty_columns);
}
