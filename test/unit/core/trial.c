#include "test/unit/core/trial.h"

#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/analyses/flow/flow.h"
#include "core/cpu/cpu.h"
#include "core/maths.h"
#include "test/oracle/film.h"
#include "test/oracle/hs.h"
#include "test/support/settings.h"
#include "test/support/suite.h"

enum { LAST_SINK = TRIAL_SINKS - 1 };
static const vf_size size = { 9, 6 };

static struct trial {
    trial_plan plan;
    trial_outcome outcome;
    vf_settings settings;

    test_source film;
    vf_source honest_source;
    const vf_device_ops *honest_ops;
    sem_t may_send;
    atomic_bool cancelled;
    atomic_int interrupt;
    int batches;

    vf_sink sinks[TRIAL_SINKS];
    atomic_int committed[TRIAL_SINKS], undisposed;
} t;

static bool strikes(trial_fault fault, int64_t at)
{
    return t.plan.fault == fault && t.plan.fault_at == at;
}

static vf_status read_frame(vf_source *source, vf_frame *frame, vf_error *err)
{
    if (source->live && t.film.read > t.settings.step && !t.cancelled)
        sem_wait(&t.may_send);
    if (source->live && t.cancelled)
        return vf_fail(err, VF_ERR_INPUT, "cancelled");
    if (strikes(FAULT_READ, t.film.read))
        return vf_fail(err, VF_ERR_INPUT, "cannot read");

    VF_TRY(t.honest_source.read(source, frame, err));
    frame->bytes = t.plan.frame_bytes;
    t.outcome.most_held = vf_max(t.outcome.most_held, t.film.read - t.film.released);
    t.outcome.most_ahead = vf_max(t.outcome.most_ahead, t.film.read - t.committed[LAST_SINK]);
    return VF_OK;
}

static void cancel(vf_source *source)
{
    (void)source;
    t.cancelled = true;
    sem_post(&t.may_send);
}

/* Work is a copy of the result, to show at its commit that it is the right one. */
static vf_status encode(vf_sink *sink, const vf_result *result, void **work, vf_error *err)
{
    if (sink == &t.sinks[LAST_SINK] && strikes(FAULT_ENCODE, result->index))
        return vf_fail(err, VF_ERR_OUTPUT, "cannot encode");
    if (result->index % 7 == 0)
        usleep(200); /* lets later frames overtake */
    vf_result *copy = malloc(sizeof *copy);
    *copy = *result;
    *work = copy;
    t.undisposed++;
    return VF_OK;
}

static void discard(vf_sink *sink, void *work)
{
    (void)sink;
    ck_assert_ptr_nonnull(work);
    free(work);
    t.undisposed--;
}

static int frames_to_come(void)
{
    return t.plan.fault == FAULT_READ ? t.plan.fault_at : t.plan.length;
}

static void expect_result(const vf_result *result, int frame)
{
    const int second = frame + t.settings.step;
    ck_assert_int_eq(result->stamp.number, frame);
    ck_assert_int_eq(result->has_pair, !t.plan.without_flow && second < frames_to_come());
    const float *field = vf_data_of(result, &vf_field_outputs[VF_FORWARD]);
    ck_assert_int_eq(field != NULL, result->has_pair);
    ck_assert_ptr_null(vf_data_of(result, &vf_field_outputs[VF_BACKWARD]));
    if (!result->has_pair)
        return;
    const oracle_flow got = oracle_flow_from(field, size);
    const oracle_flow want =
        oracle_horn_schunck(oracle_film_frame(size, frame), oracle_film_frame(size, second),
                            VF_SETTINGS_OF(&t.settings, flow));
    ck_assert_double_lt(oracle_largest(oracle_distances(got, want)), 1e-4);
    oracle_free_images();
}

static vf_status commit(vf_sink *sink, const vf_result *result, void *work, vf_error *err)
{
    const int which = (int)(sink - t.sinks), frame = t.committed[LAST_SINK];
    ck_assert(result->index == frame && t.committed[which] == frame);
    ck_assert(which == 0 || t.committed[which - 1] == frame + 1);
    if (sink->encode) {
        ck_assert(work && ((vf_result *)work)->index == frame);
        discard(sink, work);
    }
    if (which == LAST_SINK) {
        expect_result(result, frame);
        if (strikes(FAULT_COMMIT, frame))
            return vf_fail(err, VF_ERR_OUTPUT, "cannot commit");
        t.interrupt |= strikes(FAULT_INTERRUPT, frame);
        if (t.plan.slow_sink)
            usleep(frame ? 100 : 50000);
        sem_post(&t.may_send);
    }
    t.committed[which]++;
    return VF_OK;
}

static size_t available(vf_backend *be)
{
    return t.plan.available ? t.plan.available : t.honest_ops->available(be);
}

static vf_status reserve(vf_backend *be, size_t device_bytes, size_t host_bytes, vf_mirror *blocks,
                         vf_error *err)
{
    if (t.plan.reservable && device_bytes > t.plan.reservable)
        return vf_fail(err, VF_ERR_MEMORY, "cannot reserve");
    return t.honest_ops->reserve(be, device_bytes, host_bytes, blocks, err);
}

static vf_status wait_for(vf_backend *be, int slot, double *seconds, vf_error *err)
{
    VF_TRY(t.honest_ops->wait(be, slot, seconds, err));
    return strikes(FAULT_DEVICE, t.batches++) ? vf_fail(err, VF_ERR_DEVICE, "cannot analyse")
                                              : VF_OK;
}

static void set_up(trial_plan plan)
{
    t = (struct trial){ .plan = plan, .settings = new_settings() };
    t.settings.step = plan.step;
    *VF_SETTINGS_OF(&t.settings, flow) =
        (vf_flow_settings){ VF_ALGO_HS, .alpha = 0.01, .levels = 1, .warps = 1, .iterations = 2 };
    test_source_init(&t.film, size, plan.length);
    t.honest_source = t.film.source;
    t.film.source.read = read_frame;
    t.film.source.cancel = cancel;
    t.film.source.live = plan.live;
    t.film.source.expected_frames = plan.expected_frames;
    for (int i = 0; i < TRIAL_SINKS; i++) {
        t.sinks[i] =
            (vf_sink){ .encode = i == 1 ? NULL : encode, .commit = commit, .discard = discard };
        if (!plan.without_flow)
            vf_inputs_add(&t.sinks[i].inputs, &vf_field_outputs[VF_FORWARD], VF_ON_HOST);
    }
}

static void run_job(vf_backend *be, vf_pool *pool)
{
    vf_device_ops ops = *be->ops;
    ops.available = available;
    ops.reserve = reserve;
    ops.wait = wait_for;
    t.honest_ops = be->ops;
    be->ops = &ops;
    be->batch_pixels = (size_t)t.plan.batch * vf_area(size);

    const vf_job job = { .settings = &t.settings,
                         .geometry = { { 0, 0, size.width, size.height }, size },
                         .source = &t.film.source,
                         .sinks = (vf_sink *[]){ &t.sinks[0], &t.sinks[1], &t.sinks[2] },
                         .sink_count = TRIAL_SINKS,
                         .share = { 1, 1, .headroom = t.plan.headroom },
                         .interrupt = &t.interrupt };
    sem_init(&t.may_send, 0, 0);
    t.outcome.status = vf_run(&job, be, pool, &t.outcome.report, &t.outcome.err);
    t.outcome.read = t.film.read;
    sem_destroy(&t.may_send);
    be->ops = t.honest_ops;
}

static void expect_books_to_balance(void)
{
    const vf_job_report *report = &t.outcome.report;
    const int pairs = t.plan.without_flow ? 0 : frames_to_come() - t.plan.step;
    ck_assert_int_eq(t.film.released, t.film.read);
    ck_assert_int_eq(t.undisposed, 0);
    ck_assert_int_eq(report->frames, t.committed[LAST_SINK]);
    ck_assert_int_eq(report->pairs, vf_clamp(pairs, 0, t.committed[LAST_SINK]));
    /* Only a failed commit divides a frame. */
    ck_assert_int_eq(t.committed[0], report->frames + (t.plan.fault == FAULT_COMMIT));
}

trial_outcome trial_run(trial_plan plan)
{
    vf_pool *pool;
    vf_backend *be;
    vf_error err;
    ck_assert_int_eq(vf_pool_open(plan.cpus, &pool, &err), VF_OK);
    ck_assert_int_eq(vf_cpu_open(pool, vf_cpu_best_isa(), &be, &err), VF_OK);
    set_up(plan);
    run_job(be, pool);
    be->ops->close(be);
    vf_pool_close(pool);
    expect_books_to_balance();
    return t.outcome;
}
