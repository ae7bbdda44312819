/* Detections as JSON, CSV, MOTChallenge and COCO. */
#ifndef VF_IO_WRITE_DETECTIONS_H
#define VF_IO_WRITE_DETECTIONS_H

#include <jansson.h>

#include "core/graph/output.h"

/* NULL without memory. */
json_t *vf_detection_json(const vf_detection *detection);

#endif
