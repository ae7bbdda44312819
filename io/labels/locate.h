/* Finds the files of the images that a label file names. */
#ifndef VF_IO_LABELS_LOCATE_H
#define VF_IO_LABELS_LOCATE_H

#include "io/labels/annotations.h"

/* Turns each name into a path from `folder`. If no file is there, it takes the one image below
 * `searched` whose path ends as the name does, or with whose path the name ends, whatever the case
 * and the Unicode form. Fails if there are several. A name that matches none stays as it was given,
 * for opening to fail. */
vf_status vf_locate_images(vf_annotations *labels, const char *folder, const char *searched,
                           vf_error *err);

#endif
