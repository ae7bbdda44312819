/* One thing that the motion tracker follows: where it is, how it moves, what it is called, and when
 * it is certain or gone. Lengths are in cells, and times in seconds. */
#ifndef VF_CORE_ANALYSES_TRACK_OBJECT_H
#define VF_CORE_ANALYSES_TRACK_OBJECT_H

#include "core/analyses/track/silhouettes.h"
#include "core/analyses/track/tracks.h"

enum { VF_OBJECT_LABELS = 4 };

typedef struct {
    const char *label;
    float score; /* summed */
    int frames;
} vf_label_votes;

typedef struct {
    vf_track track;
    vf_bounds box; /* as predicted, until it is corrected */
    vf_bounds last_seen, first_seen;
    float velocity[VF_AXES];
    float whole[VF_AXES]; /* its sides of late, when nothing hid a part of it */
    int sightings;
    double age, unseen;
    bool has_travelled; /* as a whole, and did not only grow or shrink */
    vf_bounds resting_place;
    bool is_quiet; /* little changed in its box when it was last seen standing */
    double still;  /* for how long it has been seen there */

    int64_t detector_serial; /* of the detector's track that last showed it, or 0 */
    bool began_still;        /* as a detection with little of the mask in its box */
    vf_label_votes votes[VF_OBJECT_LABELS];

    float distinct_travel; /* in its own sizes, while it could be told from all others */
    double indistinct;     /* for how long it could not */
    double paired;         /* for how long it has looked like two things */
} vf_object;

vf_object vf_object_at(vf_bounds box);
void vf_object_predict(vf_object *object, double step);
/* If it shares its blob with others, some of the box's edges are only guesses. */
void vf_object_correct(vf_object *object, vf_bounds seen, bool is_shared,
                       const vf_silhouettes *scene);
void vf_object_vote(vf_object *object, const vf_detection *detection);

/* A unit vector, or zero if it is too slow to have one. */
void vf_object_heading(const vf_object *object, float heading[VF_AXES]);
/* It has kept to one place for a moment. */
bool vf_object_stands(const vf_object *object);
/* A detector finds it, but it has never moved: a parked car, or a mistake. */
bool vf_object_is_scenery(const vf_object *object);
/* It has come, and stood for so long that the background has taken it in. */
bool vf_object_is_parked(const vf_object *object);
bool vf_object_is_gone(const vf_object *object, vf_size grid);

#endif
