/* Pictures of people: where they are, and where vflow finds them. A failure ends the program. */
#ifndef VF_TEST_QUALITY_SEQUENCE_H
#define VF_TEST_QUALITY_SEQUENCE_H

#include "core/analyses/detect/detection.h"

enum { MAX_SHOTS = 1024, MAX_PEOPLE = 32 };

/* A still, or a frame of a video. */
typedef struct {
    char name[64]; /* of the file, or the frame's number */
    double time;
    vf_box boxes[MAX_PEOPLE];
    int ids[MAX_PEOPLE]; /* below MAX_PEOPLE */
    int people;
    vf_detections found;
} shot;

typedef struct {
    shot shots[MAX_SHOTS];
    int count;
} footage;

/* Runs vflow on the input with --threshold=-1. The truth is a table of image,x,y,w,h for a folder
 * of stills, or of frame,id,x,y,w,h for a video, and each of its rows must belong to a shot. */
footage *search_footage(const char *input, const char *truth, bool is_video);
void free_footage(footage *film);

#endif
