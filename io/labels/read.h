/* Detects the format of labels from their file or folder, and reads them. No image is opened. */
#ifndef VF_IO_LABELS_READ_H
#define VF_IO_LABELS_READ_H

#include "io/labels/annotations.h"

/* A member that does not apply to the labels' format is ignored. */
typedef struct {
    const char *path;     /* a CSV or COCO file, or a folder of YOLO labels or crops */
    const char *images;   /* where the labelled images are; NULL for the labels' own folder */
    const char *category; /* a list with commas; may be NULL if the labels have only one */
    vf_size box;          /* the object in the centre of each crop; 0x0 for the whole crop */
} vf_labels_request;

/* The images' names are paths afterwards. Crops have no boxes yet. */
vf_status vf_labels_read(const vf_labels_request *request, vf_annotations *labels, bool *are_crops,
                         vf_error *err);

#endif
