/* The assignment problem for sparse gains, by Bertsekas's auction. */
#ifndef VF_CORE_ANALYSES_TRACK_AUCTION_H
#define VF_CORE_ANALYSES_TRACK_AUCTION_H

#include <stddef.h>
#include <stdint.h>

enum { VF_MAX_PREFERENCES = 8 };

#define VF_NOBODY SIZE_MAX
#define VF_LEAST_RAISE 0.01F

typedef struct {
    size_t lot;
    float gain;
} vf_preference;

/* Starts all zero. */
typedef struct {
    vf_preference preferences[VF_MAX_PREFERENCES]; /* best first */
    int count;
} vf_bidder;

typedef struct {
    size_t owner; /* a bidder's index, or VF_NOBODY */
    float price;
} vf_lot;

/* Keeps the preference if its gain is positive and among the bidder's VF_MAX_PREFERENCES highest.
 */
void vf_bidder_add(vf_bidder *bidder, vf_preference preference);

/* Fills in the lots, giving each bidder at most one. The total gain is the highest there is, to
 * within VF_LEAST_RAISE for each bidder. Prices only rise, and never far past the gains, so the
 * time is linear in the numbers of bidders and lots. */
void vf_auction(const vf_bidder *bidders, size_t bidder_count, vf_lot *lots, size_t lot_count);

#endif
