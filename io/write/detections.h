/* Detections as text. Boxes have two decimals and scores four, in every format. */
#ifndef VF_IO_WRITE_DETECTIONS_H
#define VF_IO_WRITE_DETECTIONS_H

#include <jansson.h>

#include "io/write/files.h"

/* A new array for a frame's record; NULL without memory. */
json_t *vf_detections_json(const vf_detect_settings *settings, const vf_detect_result *found);

extern const vf_table_format vf_detections_csv, vf_detections_mot, vf_detections_coco;

#endif
