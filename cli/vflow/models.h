#ifndef VF_CLI_VFLOW_MODELS_H
#define VF_CLI_VFLOW_MODELS_H

#include "core/analyses/detect/detect.h"

/* Reads the detector's models and labels, and settles its thresholds. Without --model, it gets the
 * built-in one. */
vf_status vf_load_detectors(vf_detect_settings *detect, bool has_threshold, vf_error *err);

#endif
