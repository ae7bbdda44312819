/* Which files of two folders, f and t, go together. An empty file counts as one field. */
#include "io/field/pairing.h"

#include "test/unit/support/tree.h"

static const struct {
    const char *tree, *pairs;
} cases[] = {
    /* by name, in natural order */
    { "f/10.flo f/9.npy f/extra.flo t/9.png t/10.PNG t/11.png t/notes.txt t/.hidden.flo",
      "f/9.npy=t/9.png f/10.flo=t/10.PNG =t/11.png " },
    { "f/a/x.flo f/b/x.flo f/b/y.flo t/b/x.flo t/b/y.flo t/c/x.flo",
      "f/b/x.flo=t/b/x.flo f/b/y.flo=t/b/y.flo =t/c/x.flo " },
    /* vflow's formats of one field, and its backward flow */
    { "f/kitti_000000.png f/flow_000000.npy f/flow_000000.flo f/backward_000000.flo t/gt.png",
      "f/flow_000000.flo=t/gt.png " },
    { "f/kitti_000000.png f/kitti_000001.png t/flow_000001.flo t/backward_kitti_000001.png",
      "f/kitti_000001.png=t/flow_000001.flo " },
    { "f/backward_000000.flo t/gt.png", "f/backward_000000.flo=t/gt.png " },
    /* Sintel counts from 1 */
    { "f/s/flow_000000.flo f/s/flow_000001.flo t/s/frame_0001.flo t/s/frame_0002.flo",
      "f/s/flow_000000.flo=t/s/frame_0001.flo f/s/flow_000001.flo=t/s/frame_0002.flo " },
    /* no guessing */
    { "f/flow_000000.flo t/frame_0001.flo t/frame_0002.flo",
      "=t/frame_0001.flo =t/frame_0002.flo " },
    { "f/a.flo f/b.flo t/c.flo t/d.flo", "=t/c.flo =t/d.flo " },
    { "f/flow_000000.flo f/flow_000001.flo t/flow_000002.flo t/flow_000003.flo",
      "=t/flow_000002.flo =t/flow_000003.flo " },
    /* KITTI and Middlebury, with a folder for each pair on one side */
    { "f/0_10/flow_000000.flo f/1_10/a.flo f/1_10/b.flo t/0_10.png t/1_10.png",
      "f/0_10/flow_000000.flo=t/0_10.png =t/1_10.png " },
    { "f/m/Venus.flo f/m/Urban/flow_000000.flo t/m/Venus/flow10.flo t/m/Urban/flow10.flo",
      "f/m/Urban/flow_000000.flo=t/m/Urban/flow10.flo f/m/Venus.flo=t/m/Venus/flow10.flo " },
    /* links are followed, but not in circles */
    { "f/s/a.flo f/s/loop>.. real/a.flo t/s>../real", "f/s/a.flo=t/s/a.flo " },
};

static vf_field_list list_of(const char *path)
{
    vf_field_list list;
    vf_error err;
    ck_assert_msg(vf_field_list_make(&list, path, NULL, &err) == VF_OK, "%s", err.message);
    vf_field_list_drop_backward(&list);
    return list;
}

START_TEST(fields_pair_by_name_order_or_folder)
{
    make_tree(cases[_i].tree);
    vf_field_list flows = list_of("f"), truths = list_of("t/");
    const vf_listed_field *matches[8] = { 0 };
    vf_pair_fields(&flows, &truths, matches);
    const char *pairs = "";
    for (size_t i = 0; i < truths.count; i++)
        pairs =
            text_of("%s%s=%s ", pairs, matches[i] ? matches[i]->path : "", truths.fields[i].path);
    ck_assert_str_eq(pairs, cases[_i].pairs);
    vf_field_list_free(&flows);
    vf_field_list_free(&truths);
}
END_TEST

TEST_CASE(flow_pairing)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_loop_test(tests, fields_pair_by_name_order_or_folder, 0, COUNT(cases));
}
