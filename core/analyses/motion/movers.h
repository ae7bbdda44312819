/* Tells things that move from things that change in place, such as the digits of a burnt-in clock,
 * a highlight after a change of exposure, or the ghost of someone who has left.
 *
 * Each blob continues a track whose last box it overlaps. A track's travel is the size of the box
 * that its blobs have swept, less the size of its largest blob, so that growing, shrinking and
 * blinking are no travel. Any of these proves that a track moves:
 *   - It travels a few cells, in several steps: of about one length, unless it is taller than text.
 *   - It jumps: it is in a new place for one frame, and in another in the next.
 *   - It is taller than text, and grows in several steps.
 *   - A large share of the frame changes in it at once.
 * Jumps and large changes prove nothing in line with what changes in place, where they are the
 * other digits of a clock. While the light swings widely, only travel and very large changes count.
 * A mover may then stand and fidget: for some seconds, or if it is taller than text, for as long as
 * it has a blob. */
#ifndef VF_CORE_ANALYSES_MOTION_MOVERS_H
#define VF_CORE_ANALYSES_MOTION_MOVERS_H

#include "core/analyses/motion/numbers.h"

typedef enum {
    VF_BLOB_STATIC,   /* as far as is known */
    VF_BLOB_FRAGMENT, /* of a mover, or left behind by one, and not yet seen to move itself */
    VF_BLOB_MOVER,
} vf_blob_state;

/* A connected part of the foreground. Lengths are in cells, and places are the background's. */
typedef struct {
    vf_rect box;
    int cells, changing;
    bool is_changing;   /* in enough of its cells */
    bool has_soft_edge; /* it fades into its surroundings, as a patch of light does */

    /* The answers. In the frame that proves a blob to move, `since` and `origin` say when and where
     * it set out, at most VF_MOTION_LOOKBACK ago. In other frames they are its own time and box. */
    bool is_large_object; /* solid and new, and explained neither by light nor by damage */
    vf_blob_state state;
    vf_stamp since;
    vf_rect origin;
} vf_blob;

typedef struct vf_movers vf_movers;

/* With `needs_proof` false, each blob is a mover. NULL without memory. */
vf_movers *vf_movers_open(vf_size grid, bool needs_proof);
/* Takes NULL. */
void vf_movers_close(vf_movers *movers);

/* Takes every frame in order, with its camera's swing. Blobs that are too many to follow count as
 * movers. */
void vf_movers_find(vf_movers *movers, vf_stamp stamp, float swing, vf_blob *blobs, int count);

#endif
