/* The names of a YOLO data set's classes: data.yaml, or a list such as classes.txt. */
#ifndef VF_IO_LABELS_YOLO_NAMES_H
#define VF_IO_LABELS_YOLO_NAMES_H

#include <jansson.h>
#include <stdbool.h>

#include "io/document.h"

typedef struct {
    json_t *names;      /* an object that starts empty: a name for each class's number */
    bool has_keypoints; /* numbers after a box are those, and no polygon */
} vf_yolo_classes;

/* Reads the first such file in this folder or the two above it, if there is one. */
vf_status vf_yolo_classes_find(const char *folder, vf_yolo_classes *classes, vf_error *err);

#endif
