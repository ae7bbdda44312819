/* YOLO's labels: a text file for each image, with a line for each object. */
#ifndef VF_IO_LABELS_YOLO_H
#define VF_IO_LABELS_YOLO_H

#include "io/labels/annotations.h"
#include "io/labels/yolo_names.h"
#include "io/path.h"

/* The path with its last folder called `from` replaced by `to`; "" if it has none. */
vf_path vf_replace_folder(const char *path, const char *from, const char *to);

/* Adds the boxes of the listed images, which lie below `images`, and says whether any has a label
 * file. That file has the same path below `label_folder`; if that is NULL, beside the image or in
 * labels/. */
vf_status vf_read_yolo_labels(vf_annotations *labels, const char *images, const char *label_folder,
                              bool *found, vf_error *err);

/* Takes the file of one image. Its text has a NUL after it. */
vf_status vf_yolo_parse(vf_document document, const vf_yolo_classes *classes,
                        vf_annotations *labels, int image, vf_error *err);

#endif
