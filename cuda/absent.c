/* Stands in for the back end in a build without CUDA, so that callers need no #ifdef. */
#include "cuda/cuda.h"

static vf_status refuse(vf_error *err)
{
    return vf_fail(err, VF_ERR_DEVICE, "this vflow was built without CUDA");
}

vf_cuda_versions vf_cuda_get_versions(void)
{
    return (vf_cuda_versions){ 0 };
}

vf_status vf_cuda_count(int *count, vf_error *err)
{
    *count = 0;
    return refuse(err);
}

vf_status vf_cuda_describe(int index, vf_cuda_info *info, vf_error *err)
{
    (void)index, (void)info;
    return refuse(err);
}

vf_status vf_cuda_open(int index, vf_backend **be, vf_error *err)
{
    (void)index;
    *be = NULL;
    return refuse(err);
}
