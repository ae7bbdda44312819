#include "cuda/kernels/deflate/parts.cuh"

static void deflate(vf_backend *be, const vf_deflate *s)
{
    be->ops->clear(be, s->scratch.books, (size_t)s->count * sizeof *s->scratch.books);
    be->ops->clear(be, s->scratch.streams, (size_t)s->count * vf_deflate_room(s->size));
    vf_cuda_deflate_survey(be, s);
    vf_cuda_deflate_tokenise(be, s);
    vf_cuda_deflate_make_codes(be, s);
    vf_cuda_deflate_write(be, s);
}

const vf_deflate_stages vf_cuda_deflate = { deflate };
