/* Reads flow from .flo, KITTI PNG, .npy and PFM files. Their content tells which, whatever their
 * name. A vector is unknown where KITTI says so, or where a part is NaN or beyond 1e9. Error
 * messages begin with the file's name, and all errors but damaged compressed data are found before
 * any allocation. */
#ifndef VF_IO_FORMATS_FLOW_FILE_H
#define VF_IO_FORMATS_FLOW_FILE_H

#include "core/analyses/flow/vectors.h"
#include "io/formats/flow_layout.h"

typedef struct {
    const char *name;
    const uint8_t *bytes;
    size_t length;
    vf_flow_layout layout;
} vf_flow_file;

/* Inspects a file that is in memory. The name and the bytes must outlast it. */
vf_status vf_flow_file_parse(vf_flow_file *file, const char *name, const void *bytes, size_t length,
                             vf_error *err);
/* Gives one of its fields. field->at is the caller's to free, even after a failure. */
vf_status vf_flow_file_read(const vf_flow_file *file, size_t index, vf_vectors *field,
                            vf_error *err);

/* Inspects a file on disk and gives one field, reading no more than it needs. */
vf_status vf_flow_file_load(const char *path, size_t index, vf_vectors *field, vf_error *err);
/* How many fields a file on disk holds: 0 if it is a picture or some other array, and 1 if it
 * cannot be read, so that loading that one says why. */
size_t vf_flow_file_count(const char *path);

#endif
