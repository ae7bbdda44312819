#include "cuda/kernels/deflate/parts.cuh"

/* Several passes occupy little of the GPU, so all run beside the next batch's work. */
static void deflate(vf_backend *be, const vf_deflate *s)
{
    vf_gpu *gpu = vf_gpu_of(be);
    const size_t count = (size_t)s->count;
    vf_gpu_begin_download(gpu);
    vf_gpu_check(gpu,
                 cudaMemsetAsync(s->scratch.books, 0, count * sizeof *s->scratch.books, gpu->down));
    vf_gpu_check(
        gpu, cudaMemsetAsync(s->scratch.streams, 0, count * vf_deflate_room(s->size), gpu->down));
    vf_cuda_deflate_survey(gpu, s);
    vf_cuda_deflate_tokenise(gpu, s);
    vf_cuda_deflate_make_codes(gpu, s);
    vf_cuda_deflate_write(gpu, s);
}

const vf_deflate_stages vf_cuda_deflate = { deflate };
