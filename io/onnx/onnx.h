/* Reads a YOLO detector from an ONNX file. */
#ifndef VF_IO_ONNX_ONNX_H
#define VF_IO_ONNX_ONNX_H

#include "core/analyses/detect/yolo/network.h"
#include "io/document.h"

enum { VF_ONNX_MAX_MEBIBYTES = 1024 };

typedef struct {
    vf_size size;       /* of the network's input; all zero for the model's own */
    vf_document labels; /* one a line; without a name for the model's own */
} vf_onnx_request;

/* These give a network that is safe to run, for vf_yolo_network_free(), or else NULL. They fail
 * with VF_ERR_INPUT and "NAME: cause", or with VF_ERR_USAGE if only the size asked for is wrong. */
vf_status vf_onnx_read(const char *path, vf_onnx_request request, vf_yolo_network **network,
                       vf_error *err);
vf_status vf_onnx_parse(vf_document file, vf_onnx_request request, vf_yolo_network **network,
                        vf_error *err);

#endif
