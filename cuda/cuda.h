/* The CUDA back end. Its functions fail with VF_ERR_DEVICE and the reason. */
#ifndef VF_CUDA_CUDA_H
#define VF_CUDA_CUDA_H

#include "core/backend.h"

/* As CUDA writes them: 12040 is 12.4. */
typedef struct {
    int runtime; /* 0 in a build without CUDA */
    int driver;  /* the newest CUDA that it supports; 0 if there is none */
} vf_cuda_versions;

/* The arguments for "%d.%d". */
#define VF_CUDA_VERSION_PARTS(version) (version) / 1000, (version) % 1000 / 10

typedef struct {
    char name[256];
    size_t bytes;
    int multiprocessors;
    int major, minor; /* its compute capability */
} vf_cuda_info;

vf_cuda_versions vf_cuda_get_versions(void);

/* Fails if there are no GPUs. Their indices run from 0. */
vf_status vf_cuda_count(int *count, vf_error *err);
vf_status vf_cuda_describe(int index, vf_cuda_info *info, vf_error *err);

/* Opens a back end on a GPU; it is closed with its ops->close. Fails if there is no such usable
 * GPU, or the build has no CUDA. */
vf_status vf_cuda_open(int index, vf_backend **be, vf_error *err);

#endif
