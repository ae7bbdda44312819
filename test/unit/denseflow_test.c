#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/denseflow/options.h"
#include "io/denseflow/listing.h"
#include "io/denseflow/packed.h"
#include "test/support/files.h"
#include "test/support/random.h"
#include "test/support/suite.h"

static vf_denseflow_config config;
static vf_error err;

static vf_status parse(const char *line)
{
    const char *words[32] = { 0 };
    char *rest = keep(strdup(line));
    for (int i = 0; rest; i++)
        words[i] = strsep(&rest, " ");
    return vf_denseflow_parse(words, &config, &err);
}

START_TEST(the_defaults_are_denseflows)
{
    ck_assert_int_eq(parse("a.mp4"), VF_OK);
    ck_assert_str_eq(config.tree.root, ".");
    ck_assert(config.tree.step == 0 && config.tree.bound == 32 && config.tree.type == VF_SAVE_JPG);
    ck_assert(!config.force && !config.class_folders && !config.frame_folders);
    ck_assert(!vf_runs_any(&config.run.settings, NULL));
}
END_TEST

START_TEST(every_name_takes_one_dash_or_two_and_the_input_stands_anywhere)
{
    static const char *const lines[] = {
        "a -o=x=y -s=-2 -b=9 -nw=3 -nh=4 -cf -if -st=png -f -v -a=tvl1 --threads 5",
        "--o=x=y --s=-2 --b=9 --nw=3 --nh=4 --cf=1 a --if=true --st=png --f=True --v -threads=5",
        ("-outputDir=x=y --step=-2 -bound=9 --newWidth=3 -newHeight=4 --classFolder -inputFrames "
         "--saveType=png -force --verbose -algorithm=tvl1 -newShort=0 --threads=5 -zoom=2 a"),
    };
    ck_assert_msg(parse(lines[_i]) == VF_OK, "%s", err.message);
    ck_assert_str_eq(config.input, "a");
    ck_assert_str_eq(config.tree.root, "x=y");
    ck_assert(config.tree.step == -2 && config.tree.bound == 9 && config.tree.type == VF_SAVE_PNG);
    ck_assert(vf_same_size(config.run.settings.framing.size, (vf_size){ 3, 4 }));
    ck_assert(config.force && config.class_folders && config.frame_folders && config.run.verbose);
    ck_assert(config.run.settings.step == 2 && config.run.threads == 5);
}
END_TEST

static const char *const refusals[][2] = {
    { "a -a tvl1", "-a=NAME" },
    { "-s 1 a", "-s=N" },
    { "a --device", "--device=NAME" },
    { "a b", "only one input" },
    { "a -f false", "only one input" },
    { "-s=1", "no input" },
    { "a -s=1.5", "whole number" },
    { "a -s=", "whole number" },
    { "a -s=-1001", "from -1000 to 1000" },
    { "a -b=0", "from 1" },
    { "a -nw=-1", "from 0" },
    { "a -f=yes", "true, false" },
    { "a -st=npy", "jpg, png or h5" },
    { "a -ns=256 -nw=340", "together" },
    { "a -nw=16384 -nh=16384", "pixels" },
    { "a -o=-", "directory" },
    { "a -a=farn", "-a=farn is not part of vflow" },
    { "a -a=brox", "--flow-format xy" },
    { "a -a=nv", "use -a=tvl1" },
    { "a -a=TVL1", "unknown algorithm" },
    { "a -s=1 -st=h5", "needs libhdf5" }, /* which these tests never link */
};

START_TEST(what_would_not_do_as_meant_is_refused)
{
    ck_assert_int_eq(parse(refusals[_i][0]), VF_ERR_USAGE);
    ck_assert_msg(strstr(err.message, refusals[_i][1]), "%s", err.message);
}
END_TEST

/* The folders of a list's jobs, with ! for one that has an error. */
static const char *folders_of(const char *list, bool class_folders)
{
    write_text("l.txt", list);
    vf_denseflow_listing listed;
    ck_assert_int_eq(vf_denseflow_list("l.txt", class_folders, &listed, &err), VF_OK);
    const char *folders = "";
    for (size_t i = 0; i < listed.listing.count; i++) {
        const vf_listed_job *job = &listed.listing.jobs[i];
        ck_assert_str_eq(job->inputs[0], job->name);
        folders = text_of("%s%s;", folders, job->error ? "!" : job->folder);
    }
    vf_denseflow_listing_free(&listed);
    return folders;
}

START_TEST(folders_are_class_and_stem_and_stay_below_the_root)
{
    const char *list =
        "/d/run/a.b.mp4\nrun//f.d/\nb\n./c.avi\n../e.avi\n/g h.avi\nx/.i\n..\n...mp4\n/";
    ck_assert_str_eq(folders_of(list, false), "a.b;f;b;c;e;g h;.i;!;!;!;");
    ck_assert_str_eq(folders_of(list, true), "run/a.b;run/f;b;c;e;g h;x/.i;!;!;!;");
}
END_TEST

START_TEST(blanks_end_a_name_only_if_the_file_has_them)
{
    write_text("b ", "");
    ck_assert_str_eq(folders_of("a \t\nb \n", false), "a;b ;");
}
END_TEST

START_TEST(a_folder_belongs_to_its_first_entry)
{
    const char *list = "x/b.mp4\nx/a.mp4\ny/b.mp4\nx/b.mp4\nx/a.avi\n";
    ck_assert_str_eq(folders_of(list, false), "b;a;!;!;");
    ck_assert_str_eq(folders_of(list, true), "x/b;x/a;y/b;!;");
}
END_TEST

static const struct {
    vf_size size;
    float longest[2];
    int bound[2];
} packings[] = {
    { { 37, 21 }, { 0, 3.9F }, { 4, 4 } },
    { { 37, 20 }, { 4, -12 }, { 12, 20 } },
    { { 37, 5 }, { -500, 500 }, { 44, 12 } }, /* the sides limit the bounds */
    { { 1100, 3 }, { 2000, 1 }, { 1020, 4 } },
};

START_TEST(a_png_packs_the_field_and_its_bounds)
{
    const vf_size size = packings[_i].size;
    const float *longest = packings[_i].longest;
    const int *bound = packings[_i].bound;
    float *field = keep(malloc(2 * vf_area(size) * sizeof *field));
    test_random random = { 1 };
    for (size_t i = 0; i < 2 * vf_area(size); i++)
        field[i] = longest[i % 2] * (i / 2 == 50 ? 1 : (float)test_uniform(&random, -1, 1));
    vf_file file = { .fd = memfd_create("png", 0), .positioned = true };
    vf_packed_write(&file, field, size);
    const bytes written = read_all(file.fd);

    png_image png = { .version = PNG_IMAGE_VERSION };
    ck_assert(png_image_begin_read_from_memory(&png, written.data, written.size));
    ck_assert(png.format == PNG_FORMAT_RGB && (int)png.width == size.width);
    uint8_t *rgb = keep(malloc(PNG_IMAGE_SIZE(png)));
    ck_assert(png_image_finish_read(&png, NULL, rgb, 0, NULL));
    for (int i = 0; i < size.width * size.height; i++) {
        bool right = rgb[3 * i] == bound[i / size.width > size.height / 2] / 4;
        for (int part = 0; part < 2; part++) {
            const double level = nearbyint(128 + 128.0 * field[2 * i + part] / bound[part]);
            right &= rgb[3 * i + 2 - part] == fmin(fmax(level, 0), 255);
        }
        if (!right)
            ck_abort_msg("pixel %d is wrong", i);
    }
}
END_TEST

TEST_CASE(denseflow)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_test(tests, the_defaults_are_denseflows);
    tcase_add_loop_test(tests, every_name_takes_one_dash_or_two_and_the_input_stands_anywhere, 0,
                        3);
    tcase_add_loop_test(tests, what_would_not_do_as_meant_is_refused, 0, COUNT(refusals));
    tcase_add_test(tests, folders_are_class_and_stem_and_stay_below_the_root);
    tcase_add_test(tests, blanks_end_a_name_only_if_the_file_has_them);
    tcase_add_test(tests, a_folder_belongs_to_its_first_entry);
    tcase_add_loop_test(tests, a_png_packs_the_field_and_its_bounds, 0, COUNT(packings));
}
