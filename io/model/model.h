/* Model files: vflow's own, and OpenCV's saved HOG descriptors in XML or YAML. */
#ifndef VF_IO_MODEL_MODEL_H
#define VF_IO_MODEL_MODEL_H

#include "core/analyses/detect/model.h"
#include "io/model/label.h"

/* These give a model that is safe to search with, to be freed by vf_model_free(), or else leave it
 * zeroed. They fail with VF_ERR_INPUT and "NAME:LINE: cause", or "NAME: cause" where no line is to
 * blame. */
vf_status vf_model_read(const char *path, vf_model *model, vf_error *err);
/* The same for text as vf_document_load() gives it. */
vf_status vf_model_parse(const char *name, const void *bytes, size_t size, vf_model *model,
                         vf_error *err);
/* The person detector that is built in. */
vf_status vf_model_person(vf_model *model, vf_error *err);

/* Whether a regular file begins like a model that vf_model_write() wrote. */
bool vf_model_is_native(const char *path);

/* Writes a whole file or none, from which vf_model_read() gives back every bit. */
vf_status vf_model_write(const char *path, const vf_model *model, vf_error *err);

#endif
