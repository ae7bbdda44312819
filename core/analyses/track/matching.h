/* The motion tracker's objects, and what one frame shows of each. */
#ifndef VF_CORE_ANALYSES_TRACK_MATCHING_H
#define VF_CORE_ANALYSES_TRACK_MATCHING_H

#include "core/analyses/track/auction.h"
#include "core/analyses/track/object.h"
#include "core/analyses/track/pair.h"

enum { VF_MAX_SHARERS = 16 };

/* A notch this deep splits an object, and a shallower one keeps two apart. */
#define VF_SPLITTING_NOTCH 0.4F
#define VF_KEEPING_NOTCH 0.7F
/* In the object's sizes: the widest gap to a fragment of it. */
#define VF_FRAGMENT_GAP 0.25F

/* A silhouette, and the objects that it shows. */
typedef struct {
    const vf_silhouette *source;
    vf_bounds box;
    bool is_taken; /* by those, or as a fragment */
    bool is_pair;  /* of its two sharers, who each have a part */
    int sharer_count;
    size_t sharers[VF_MAX_SHARERS];
} vf_matched_blob;

typedef struct {
    const vf_track *detected; /* or NULL */
    vf_bounds expected;       /* the detection's box, or else the predicted one */
    vf_matched_blob *blob;    /* or NULL */
    vf_bounds cells;          /* around its share of that, and its fragments */
} vf_match;

typedef struct {
    double step; /* in seconds, from the frame before */
    int span;    /* of a cell, in pixels */
    int64_t last_serial;
    size_t count;
    /* These have room for all that the frame may add. */
    vf_object *objects;
    vf_match *matches;  /* one for each object */
    vf_bidder *bidders; /* likewise */
    vf_lot *lots;       /* one for each detection or blob */
    vf_silhouettes silhouettes;
    vf_matched_blob blobs[VF_MAX_SILHOUETTES];
    size_t blob_count;
} vf_matching;

/* Gives each of the detector's numbered tracks to an object, a new one if need be, unless it is a
 * duplicate. */
void vf_match_detections(vf_matching *t, vf_tracks detected);
/* Then gives each silhouette to objects likewise. The surest objects bid first. One that gets none
 * may share another's, whose cells are then divided between them. */
void vf_match_blobs(vf_matching *t);

/* Returns its index. The parent may be NULL. */
size_t vf_add_object(vf_matching *t, vf_bounds box, const vf_object *parent);
/* The object, if any, that was expected to cover most of the box. */
const vf_object *vf_parent_of(const vf_matching *t, vf_bounds box);
/* What object i's blob looks like, together with another unless that is NULL. */
vf_pair vf_pair_of(const vf_matching *t, size_t i, const vf_matched_blob *other);

/* Whether it has a blob in which its outline is lost among others. */
static inline bool vf_is_shared(const vf_match *m)
{
    return m->blob && m->blob->sharer_count > 1 && !m->blob->is_pair;
}

#endif
