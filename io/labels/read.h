/* Tells the format of labels from their file or folder, and reads them. No image is opened. */
#ifndef VF_IO_LABELS_READ_H
#define VF_IO_LABELS_READ_H

#include "io/labels/annotations.h"
#include "io/labels/labels.h"

/* The names of the sheet's images are paths afterwards. Crops have no boxes yet. */
vf_status vf_labels_read(const vf_labels_request *request, vf_sheet *sheet, bool *are_crops,
                         vf_error *err);

#endif
