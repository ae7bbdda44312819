/* The planner, with made-up analyses: "blank" makes an image, "count" a number from each frame's
 * index, and "twice" doubles that number. Each test says what they read. */
#include <string.h>

#include "core/graph/analysis.h"
#include "core/graph/pipeline.h"
#include "test/stages/backends.h"
#include "test/support/source.h"

enum { FRAMES = 7, BATCH = 3 };
enum { BLANK, COUNTER, DOUBLER, ANALYSES };
static const vf_size size = { 9, 6 };

static const vf_output image = { "image", VF_IMAGE, VF_PER_FRAME, .channels = 1 };
static const vf_output number = { "number", VF_NUMBERS, .struct_bytes = sizeof(int64_t) };
static const vf_output doubled = { "doubled", VF_NUMBERS, .struct_bytes = sizeof(int64_t) };

static struct trial {
    vf_inputs reads[ANALYSES];
    vf_sink sink;
    const vf_device_ops *honest_ops;
    char order[64];    /* the initials of the analyses, as they enqueue the first batch */
    int early_numbers; /* that "twice" found when it enqueued */
    int images;        /* that the sink got */
    size_t downloaded; /* bytes */
} t;

static void note(char initial, const vf_batch *batch)
{
    if (batch->count && batch->results->index == 0)
        t.order[strlen(t.order)] = initial;
}

static void connect_blank(const vf_settings *settings, const vf_inputs *wanted, vf_inputs *inputs)
{
    (void)settings, (void)wanted;
    vf_inputs_merge(inputs, &t.reads[BLANK]);
}

static void connect_count(const vf_settings *settings, const vf_inputs *wanted, vf_inputs *inputs)
{
    (void)settings, (void)wanted;
    vf_inputs_merge(inputs, &t.reads[COUNTER]);
}

static void connect_twice(const vf_settings *settings, const vf_inputs *wanted, vf_inputs *inputs)
{
    (void)settings, (void)wanted;
    vf_inputs_merge(inputs, &t.reads[DOUBLER]);
}

static void enqueue_blank(void *state, const vf_layout *layout, vf_backend *be,
                          const vf_batch *batch)
{
    (void)state;
    note('b', batch);
    void *out = vf_batch_buffer(batch, &image);
    if (out && batch->count)
        be->ops->clear(be, out, (size_t)batch->count * vf_area(layout->size));
}

static void enqueue_count(void *state, const vf_layout *layout, vf_backend *be,
                          const vf_batch *batch)
{
    (void)state, (void)layout, (void)be;
    note('c', batch);
    ck_assert(!vf_inputs_read(&t.reads[COUNTER], &image) || vf_batch_buffer(batch, &image));
}

static void enqueue_twice(void *state, const vf_layout *layout, vf_backend *be,
                          const vf_batch *batch)
{
    (void)state, (void)layout, (void)be;
    note('t', batch);
    for (int i = 0; i < batch->count; i++)
        t.early_numbers += vf_data_of(&batch->results[i], &number) != NULL;
}

static vf_status collect_count(void *state, const vf_layout *layout, const vf_batch *batch,
                               vf_error *err)
{
    (void)state, (void)layout;
    for (vf_result *r = batch->results; r < batch->results + batch->count; r++) {
        ck_assert(vf_inputs_read(&t.reads[COUNTER], &image) != VF_ON_HOST || vf_data_of(r, &image));
        VF_TRY(vf_result_add(r, &number, &r->index, 1, err));
    }
    return VF_OK;
}

static vf_status collect_twice(void *state, const vf_layout *layout, const vf_batch *batch,
                               vf_error *err)
{
    (void)state, (void)layout;
    for (vf_result *r = batch->results; r < batch->results + batch->count; r++) {
        const vf_value value = vf_value_of(r, &number);
        ck_assert_uint_eq(value.count, 1);
        VF_TRY(vf_result_add(r, &doubled, &(int64_t){ 2 * *(int64_t *)value.data }, 1, err));
    }
    return VF_OK;
}

static const vf_analysis analyses[ANALYSES] = {
    { "blank", .outputs = (const vf_output *const[]){ &image, NULL }, .connect = connect_blank,
      .enqueue = enqueue_blank },
    { "count", .outputs = (const vf_output *const[]){ &number, NULL }, .connect = connect_count,
      .enqueue = enqueue_count, .collect = collect_count },
    { "twice", .outputs = (const vf_output *const[]){ &doubled, NULL }, .connect = connect_twice,
      .enqueue = enqueue_twice, .collect = collect_twice },
};

static vf_status commit(vf_sink *sink, const vf_result *result, void *work, vf_error *err)
{
    (void)work, (void)err;
    t.images += vf_data_of(result, &image) != NULL;
    if (vf_inputs_read(&sink->inputs, &doubled))
        ck_assert_int_eq(*(const int64_t *)vf_data_of(result, &doubled), 2 * result->index);
    return VF_OK;
}

static void download(vf_backend *be, vf_mirror mirror, size_t bytes)
{
    t.downloaded += bytes;
    t.honest_ops->download(be, mirror, bytes);
}

/* "count" reads the image and "twice" the number as given, and with 0 not at all. */
static void set_up(unsigned image_reading, unsigned number_reading, const vf_output *for_sink)
{
    t = (struct trial){ .sink.commit = commit, .reads[BLANK].frames = VF_READS_GREY };
    if (image_reading)
        vf_inputs_add(&t.reads[COUNTER], &image, image_reading);
    if (number_reading)
        vf_inputs_add(&t.reads[DOUBLER], &number, number_reading);
    if (for_sink)
        vf_inputs_add(&t.sink.inputs, for_sink, VF_ON_HOST);
}

/* The analyses that are listed, and those that are enabled, go by their initials. */
static void run(vf_backend *be, const char *listed, const char *enabled)
{
    const vf_analysis *list[ANALYSES + 1] = { NULL };
    for (const vf_analysis *a = analyses; a < analyses + ANALYSES; a++)
        list[strchr(listed, *a->name) - listed] = a;
    vf_settings settings = { 0 };
    vf_settings_init(&settings, list);
    for (int i = 0; i < ANALYSES; i++)
        settings.analyses[i].enabled = strchr(enabled, listed[i]) != NULL;

    test_source film;
    test_source_init(&film, size, FRAMES);
    const vf_job job = { .settings = &settings,
                         .geometry = { { 0, 0, size.width, size.height }, size },
                         .source = &film.source,
                         .sinks = (vf_sink *[]){ &t.sink },
                         .sink_count = 1,
                         .share = { .host = 1, .device = 1 },
                         .largest_batch = BATCH };
    vf_device_ops ops = *be->ops;
    ops.download = download;
    t.honest_ops = be->ops;
    be->ops = &ops;
    vf_job_report report = { 0 };
    vf_error err;
    const vf_status status = vf_run(&job, be, test_pool(), &report, &err);
    be->ops = t.honest_ops;
    ck_assert_msg(status == VF_OK, "%s: %s", be->name, err.message);
    ck_assert_int_eq(report.frames, FRAMES);
}

START_TEST(the_order_follows_what_is_read_and_not_the_list)
{
    static const char *const lists[] = { "bct", "btc", "cbt", "ctb", "tbc", "tcb" };
    for (int i = 0; i < COUNT(lists); i++) {
        set_up(VF_ON_HOST, VF_ON_HOST, &doubled);
        run(test_backend(_i), lists[i], "");
        ck_assert_str_eq(t.order, "bct");
    }
}
END_TEST

START_TEST(only_what_is_enabled_or_read_runs)
{
    static const struct {
        unsigned image_reading;
        const vf_output *for_sink;
        const char *enabled, *ran;
    } cases[] = { { VF_ON_HOST, NULL, "", "" },
                  { VF_ON_HOST, NULL, "b", "b" },
                  { VF_ON_HOST, NULL, "c", "bc" },
                  { VF_ON_HOST, &image, "", "b" },
                  { 0, &doubled, "", "ct" } };
    for (int i = 0; i < COUNT(cases); i++) {
        set_up(cases[i].image_reading, VF_ON_HOST, cases[i].for_sink);
        run(test_backend(_i), "tcb", cases[i].enabled);
        ck_assert_str_eq(t.order, cases[i].ran);
    }
}
END_TEST

START_TEST(what_is_read_only_on_the_device_is_not_downloaded)
{
    set_up(VF_ON_DEVICE, 0, &number);
    run(test_backend(_i), "bct", "");
    ck_assert_str_eq(t.order, "bc");
    ck_assert_uint_eq(t.downloaded, 0);
    ck_assert_int_eq(t.images, 0);

    set_up(VF_ON_DEVICE, 0, &image);
    run(test_backend(_i), "bct", "c");
    ck_assert_uint_eq(t.downloaded, FRAMES * vf_area(size));
    ck_assert_int_eq(t.images, FRAMES);
}
END_TEST

/* "count" then needs its own input early too. */
START_TEST(values_are_there_at_enqueue_only_on_request)
{
    set_up(VF_ON_HOST, VF_BEFORE_ENQUEUE, &doubled);
    run(test_backend(_i), "tcb", "");
    ck_assert_int_eq(t.early_numbers, FRAMES);

    set_up(VF_ON_HOST, VF_ON_HOST, &doubled);
    run(test_backend(_i), "tcb", "");
    ck_assert_int_eq(t.early_numbers, 0);
}
END_TEST

TEST_CASE(planner)
{
    ON_EVERY_BACKEND(tests, the_order_follows_what_is_read_and_not_the_list,
                     only_what_is_enabled_or_read_runs,
                     what_is_read_only_on_the_device_is_not_downloaded,
                     values_are_there_at_enqueue_only_on_request);
}
