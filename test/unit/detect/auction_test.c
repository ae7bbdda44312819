#include "core/analyses/track/auction.h"

#include <math.h>

#include "test/support/random.h"
#include "test/support/suite.h"

enum { MOST = 6 };

typedef struct {
    float gains[MOST][MOST];
    int bidders, lots;
} market;

static double best_total(const market *m, int bidder, unsigned taken)
{
    if (bidder == m->bidders)
        return 0;
    double best = best_total(m, bidder + 1, taken);
    for (int lot = 0; lot < m->lots; lot++)
        if (!(taken >> lot & 1))
            best = fmax(best, m->gains[bidder][lot] + best_total(m, bidder + 1, taken | 1U << lot));
    return best;
}

static double auctioned_total(const market *m)
{
    vf_bidder bidders[MOST] = { 0 };
    for (int i = 0; i < m->bidders; i++)
        for (int lot = 0; lot < m->lots; lot++)
            vf_bidder_add(&bidders[i], (vf_preference){ (size_t)lot, m->gains[i][lot] });
    vf_lot lots[MOST];
    vf_auction(bidders, (size_t)m->bidders, lots, (size_t)m->lots);
    double total = 0;
    unsigned served = 0;
    for (int lot = 0; lot < m->lots; lot++) {
        const size_t owner = lots[lot].owner;
        if (owner == VF_NOBODY)
            continue;
        ck_assert(!(served >> owner & 1) && m->gains[owner][lot] > 0);
        served |= 1U << owner;
        total += m->gains[owner][lot];
    }
    return total;
}

START_TEST(the_total_is_that_of_trying_everything)
{
    test_random random = { 1 };
    for (int trial = 0; trial < 300; trial++) {
        market m = { .bidders = test_between(&random, 0, MOST) };
        m.lots = test_between(&random, 0, MOST);
        for (int i = 0; i < MOST * MOST; i++) {
            const float gain = (float)test_uniform(&random, -10, 20);
            m.gains[i / MOST][i % MOST] = trial % 2 ? gain : 10 * roundf(gain / 10); /* ties */
        }
        ck_assert_double_ge(auctioned_total(&m),
                            best_total(&m, 0, 0) - m.bidders * (double)VF_LEAST_RAISE - 1e-4);
    }
}
END_TEST

START_TEST(a_bidder_keeps_its_best_preferences)
{
    vf_bidder bidder = { 0 };
    vf_bidder_add(&bidder, (vf_preference){ 0, NAN });
    for (size_t i = 0; i < 31; i++)
        vf_bidder_add(&bidder, (vf_preference){ i * 7 % 31, (float)(i * 7 % 31) });
    ck_assert_int_eq(bidder.count, VF_MAX_PREFERENCES);
    for (size_t i = 0; i < VF_MAX_PREFERENCES; i++)
        ck_assert_uint_eq(bidder.preferences[i].lot, 30 - i);
}
END_TEST

TEST_CASE(auction)
{
    tcase_add_test(tests, the_total_is_that_of_trying_everything);
    tcase_add_test(tests, a_bidder_keeps_its_best_preferences);
}
