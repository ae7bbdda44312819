/* Pictures of people: where they are, and where vflow finds them. A failure ends the program. */
#ifndef VF_TEST_QUALITY_SEQUENCE_H
#define VF_TEST_QUALITY_SEQUENCE_H

#include "core/analyses/detect/detection.h"

enum { MAX_FRAMES = 1024, MAX_PEOPLE = 32 };

/* A still, or a frame of a video. */
typedef struct {
    char name[64]; /* of the file, or the frame's number */
    double time;
    vf_box boxes[MAX_PEOPLE];
    int ids[MAX_PEOPLE]; /* below MAX_PEOPLE */
    int people;
    vf_detections found;
} labelled_frame;

typedef struct {
    labelled_frame frames[MAX_FRAMES];
    int count;
} labelled_sequence;

/* Runs vflow on the input with --threshold=-1. The truth is a table of image,x,y,w,h for a folder
 * of stills, or of frame,id,x,y,w,h for a video, and each row must name a frame.
 */
labelled_sequence *detect_in_sequence(const char *input, const char *truth, bool is_video);
void free_sequence(labelled_sequence *sequence);

#endif
