#include <sched.h>
#include <stdatomic.h>

#include "core/graph/queue.h"
#include "test/support/suite.h"

enum { BUDGET = 100, ITEMS = 5 * VF_QUEUE_CAPACITY };

typedef struct {
    vf_queue queue;
    size_t bytes_each;
    atomic_int pushed;
    pthread_t thread;
} producer;

/* Stops when the queue refuses an item. */
static void *produce(void *argument)
{
    producer *p = argument;
    while (p->pushed < ITEMS &&
           vf_queue_push(&p->queue, (vf_item){ .slot = p->pushed }, p->bytes_each))
        p->pushed++;
    vf_queue_close(&p->queue);
    return NULL;
}

static void start(producer *p, size_t bytes_each)
{
    *p = (producer){ .bytes_each = bytes_each };
    vf_queue_init(&p->queue, BUDGET);
    ck_assert_int_eq(pthread_create(&p->thread, NULL, produce, p), 0);
}

static void wait_until_pushed(producer *p, int count)
{
    while (p->pushed < count)
        sched_yield();
}

static const struct {
    size_t bytes_each;
    int room;
} limits[] = { { 0, VF_QUEUE_CAPACITY }, { BUDGET / 4, 4 }, { 30, 3 }, { BUDGET + 1, 1 } };

START_TEST(items_come_in_order_and_fill_just_the_room)
{
    producer p;
    start(&p, limits[_i].bytes_each);
    vf_item item;
    for (int popped = 0; popped < ITEMS; popped++) {
        const int full = popped + limits[_i].room < ITEMS ? popped + limits[_i].room : ITEMS;
        wait_until_pushed(&p, full);
        ck_assert_int_eq(p.pushed, full);
        ck_assert(vf_queue_pop(&p.queue, &item));
        ck_assert_int_eq(item.slot, popped);
    }
    ck_assert(!vf_queue_pop(&p.queue, &item));
    pthread_join(p.thread, NULL);
    vf_queue_destroy(&p.queue);
}
END_TEST

START_TEST(closing_refuses_a_waiting_item_and_keeps_the_rest)
{
    producer p;
    start(&p, BUDGET);
    wait_until_pushed(&p, 1);
    vf_queue_close(&p.queue);
    pthread_join(p.thread, NULL);
    ck_assert_int_eq(p.pushed, 1);

    vf_item item;
    ck_assert(!vf_queue_is_empty(&p.queue));
    ck_assert(vf_queue_pop(&p.queue, &item));
    ck_assert(vf_queue_is_empty(&p.queue));
    ck_assert(!vf_queue_pop(&p.queue, &item));
    vf_queue_destroy(&p.queue);
}
END_TEST

TEST_CASE(queue)
{
    tcase_add_loop_test(tests, items_come_in_order_and_fill_just_the_room, 0, COUNT(limits));
    tcase_add_test(tests, closing_refuses_a_waiting_item_and_keeps_the_rest);
}
