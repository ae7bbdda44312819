/* When a GPU records a schedule, and that playing it back has the same effect. */
#include "core/arena.h"
#include "core/frame/stages.h"
#include "test/stages/backends.h"

typedef struct {
    vf_backend *be;
    vf_mirror byte;
    vf_interleave launch;
    int clears, calls;
} errand;

static void schedule(void *context)
{
    errand *e = context;
    e->calls++;
    e->be->frame->interleave(e->be, &e->launch);
    for (int i = 0; i < e->clears; i++)
        e->be->ops->clear(e->be, e->byte.device, 1);
}

static int calls_in_four_replays(vf_backend *be, int clears)
{
    errand e = { be, .clears = clears };
    vf_error err;
    ck_assert_int_eq(be->ops->reserve(be, 1 << 16, 1, &e.byte, &err), VF_OK);
    vf_arena arena = { .blocks = e.byte };
    e.launch.out = vf_arena_device(&arena, 3);
    e.launch.in = vf_arena_byte_planes(&arena, (vf_size){ 1, 1 }, VF_COLOUR_PLANES);
    for (int i = 0; i < 4; i++) {
        *(char *)e.byte.host = 1;
        be->ops->upload(be, e.byte, 1);
        be->ops->replay(be, schedule, &e);
        be->ops->download(be, e.byte, 1);
        ck_assert(be->ops->drain(be));
        ck_assert_int_eq(*(char *)e.byte.host, 0);
    }
    return e.calls;
}

/* It is the launch that takes the second past the limit. */
START_TEST(a_schedule_is_recorded_when_it_comes_again_unless_it_is_huge)
{
    ck_assert_int_eq(calls_in_four_replays(test_backend(_i), 3), 2);
    ck_assert_int_eq(calls_in_four_replays(test_backend(_i), 10000), 4);
}
END_TEST

TEST_CASE(replay)
{
    ON_THE_CARD(tests, a_schedule_is_recorded_when_it_comes_again_unless_it_is_huge);
}
