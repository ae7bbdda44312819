#include "core/analyses/track/auction.h"

#include "core/maths.h"

void vf_bidder_add(vf_bidder *bidder, vf_preference preference)
{
    if (!(preference.gain > 0))
        return;
    int at = bidder->count;
    for (; at > 0 && bidder->preferences[at - 1].gain < preference.gain; at--)
        if (at < VF_MAX_PREFERENCES)
            bidder->preferences[at] = bidder->preferences[at - 1];
    if (at < VF_MAX_PREFERENCES)
        bidder->preferences[at] = preference;
    bidder->count = vf_min(bidder->count + 1, VF_MAX_PREFERENCES);
}

/* Takes the most profitable lot, if any, for a price at which the next is as good. Returns whoever
 * had it before. */
static size_t bid(const vf_bidder *bidders, size_t who, vf_lot *lots)
{
    vf_lot *chosen = NULL;
    float best = 0, second = 0;
    for (int i = 0; i < bidders[who].count; i++) {
        const vf_preference preference = bidders[who].preferences[i];
        const float profit = preference.gain - lots[preference.lot].price;
        second = vf_maxf(second, vf_minf(profit, best));
        if (profit > best) {
            best = profit;
            chosen = &lots[preference.lot];
        }
    }
    if (!chosen)
        return VF_NOBODY;
    const size_t outbid = chosen->owner;
    *chosen = (vf_lot){ who, chosen->price + best - second + VF_LEAST_RAISE };
    return outbid;
}

void vf_auction(const vf_bidder *bidders, size_t bidder_count, vf_lot *lots, size_t lot_count)
{
    for (size_t i = 0; i < lot_count; i++)
        lots[i] = (vf_lot){ VF_NOBODY, 0 };
    for (size_t i = 0; i < bidder_count; i++)
        for (size_t who = i; who != VF_NOBODY;)
            who = bid(bidders, who, lots);
}
