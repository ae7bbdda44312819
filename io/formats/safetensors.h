/* Reads safetensors: the length of a JSON header in eight bytes, that header, and then the data. */
#ifndef VF_IO_FORMATS_SAFETENSORS_H
#define VF_IO_FORMATS_SAFETENSORS_H

#include <jansson.h>

#include "io/document.h"

typedef struct {
    vf_document file;
    json_t *header;
    size_t data_start;
} vf_safetensors;

/* These fail with VF_ERR_INPUT and "NAME: cause". The file must outlast what the first gives, which
 * is to be closed even after a failure. */
vf_status vf_safetensors_open(vf_document file, vf_safetensors *tensors, vf_error *err);
/* Widens a tensor that must be of finite halves, and of exactly this shape. */
vf_status vf_safetensors_read(const vf_safetensors *tensors, const char *name, const int *shape,
                              int rank, float *values, vf_error *err);
void vf_safetensors_close(vf_safetensors *tensors);

/* "" if the metadata lack the key. */
const char *vf_safetensors_metadata(const vf_safetensors *tensors, const char *key);

#endif
