#ifndef VF_IO_ONNX_CLASS_NAMES_H
#define VF_IO_ONNX_CLASS_NAMES_H

#include "core/analyses/detect/yolo/network.h"
#include "io/document.h"

/* Gives a network its labels: those of the file if that has a name, else those of the model's
 * `names` if it has any, else COCO's for 80 classes, else numbers. Failures name the file to blame.
 */
vf_status vf_name_classes(vf_yolo_network *network, const char *model, vf_document file,
                          const char *names, vf_error *err);

#endif
