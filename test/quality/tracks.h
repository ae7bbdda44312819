/* Scores tracks: MOTA by Bernardin and Stiefelhagen (2008), and IDF1 by Ristani et al. (2016). */
#ifndef VF_TEST_QUALITY_TRACKS_H
#define VF_TEST_QUALITY_TRACKS_H

#include "test/quality/sequence.h"

typedef struct {
    double mota, idf1;
} track_score;

/* Counts only the detections that have a track, and compares boxes as they are. */
track_score score_tracks(const labelled_sequence *sequence);

#endif
