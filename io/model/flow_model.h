/* The learned flow's weights, from a file that cli/train/flow/ wrote. */
#ifndef VF_IO_MODEL_FLOW_MODEL_H
#define VF_IO_MODEL_FLOW_MODEL_H

#include "core/analyses/flow/net/architecture.h"
#include "core/analyses/flow/settings.h"
#include "io/document.h"

/* These give the model weights that are safe to run, and their checksum. The weights are to be
 * freed even after a failure, which is VF_ERR_INPUT and "NAME: cause". The first reads the model's
 * own path. */
vf_status vf_flow_model_read(vf_flow_model *model, vf_error *err);
vf_status vf_flow_model_parse(vf_document document, vf_flow_model *model, vf_error *err);
vf_status vf_flow_model_built_in(vf_flow_model *model, vf_error *err);

#endif
