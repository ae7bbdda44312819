/* HDF5 files of float32 planes. Different files may be written on different threads. */
#ifndef VF_IO_DENSEFLOW_H5_H
#define VF_IO_DENSEFLOW_H5_H

#include "core/shapes.h"

typedef struct vf_h5 vf_h5;

/* Each gives 0 or an errno. */
typedef struct {
    /* Replaces any file at the path. *file is to be closed unless it stays NULL. */
    int (*create)(const char *path, vf_size size, vf_h5 **file);
    /* Writes every second of the values as a dataset of height x width. */
    int (*add)(vf_h5 *file, const char *name, const float *values);
    int (*close)(vf_h5 *file);
} vf_h5_writer;

/* NULL in a build without libhdf5. */
extern const vf_h5_writer *const vf_hdf5;

#endif
