/* A model's label: the name that its detections get. */
#ifndef VF_IO_MODEL_LABEL_H
#define VF_IO_MODEL_LABEL_H

#include "core/status.h"

/* Fails with VF_ERR_INPUT, and a message that names no file, unless the label is valid. */
vf_status vf_model_check_label(const char *label, vf_error *err);

#endif
