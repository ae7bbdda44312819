/* Stands in for h5.c in a build without libhdf5. */
#include "io/denseflow/h5.h"

const vf_h5_writer *const vf_hdf5 = NULL;
