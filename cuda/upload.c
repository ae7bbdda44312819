/* Takes decoded pictures to the GPU: only the planes that are needed, through pinned memory. */
#include <string.h>
#include <sys/param.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "core/maths.h"
#include "cuda/device.h"
#include "cuda/packing.h"

/* With this much in the ring, the host copies some pictures while the GPU works on others. It
 * holds a whole batch of 4:2:0 pictures, so that the GPU need not wait for a batch's last ones. */
enum { RING_BYTES = 56 << 20 };

/* Driver calls are serialised, so they dominate when many jobs upload small pictures. So several
 * small pictures share an event, and the kernel reads them where they are staged, unless it has to
 * go down their columns. */
enum { SMALL_BYTES = 512 << 10, MAX_PICTURES = 128 };

enum { PIECE_BYTES = 512 << 10, MAX_PIECES = 2 };

/* Only the GPU reads the copy, so fetching its lines into the cache first would be a waste. `to`
 * is aligned. */
static void copy_non_temporal(uint8_t *to, const uint8_t *from, size_t bytes)
{
    size_t done = 0;
#ifdef __SSE2__
    enum { LINE = 64, AHEAD = 2048 };
    for (; bytes - done >= LINE; done += LINE) {
        if (bytes - done > AHEAD)
            _mm_prefetch((const char *)from + done + AHEAD, _MM_HINT_T1);
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            _mm_stream_si128((__m128i *)(to + done) + i,
                             _mm_loadu_si128((const __m128i *)(from + done) + i));
    }
    _mm_sfence();
#endif
    memcpy(to + done, from + done, bytes - done);
}

typedef struct {
    const vf_packing *packing;
    uint8_t *buffer;
    int pieces;
} staging;

static void copy_piece(void *context, int piece)
{
    const staging *s = context;
    for (const vf_packed_plane *at = s->packing->planes;
         at < s->packing->planes + s->packing->count; at++) {
        const ptrdiff_t length = at->end - at->start;
        const ptrdiff_t each =
                            (length / s->pieces / VF_PACKING_ALIGNMENT + 1) * VF_PACKING_ALIGNMENT,
                        from = each * piece;
        if (from < length)
            copy_non_temporal(s->buffer + at->offset + from, at->start + from,
                              (size_t)MIN(each, length - from));
    }
}

/* One thread barely copies as fast as many decode, and waking more than a second costs time. */
static void stage(vf_pool *pool, const vf_packing *p, uint8_t *buffer)
{
    staging s = { p, buffer, pool ? vf_clamp((int)(p->bytes / PIECE_BYTES), 1, MAX_PIECES) : 1 };
    if (pool)
        vf_pool_for(pool, s.pieces, copy_piece, &s);
    else
        copy_piece(&s, 0);
}

/* Nothing happens here unless the pictures' size or format has changed. */
static bool fit_ring(vf_gpu *gpu, size_t bytes)
{
    vf_uploads *ring = &gpu->uploads;
    if (bytes == ring->bytes_each)
        return true;
    if (!vf_gpu_check(gpu, cudaStreamSynchronize(gpu->work)))
        return false;
    const int room = vf_clamp((int)(RING_BYTES / (bytes + 1)), 2, MAX_PICTURES);
    ring->in_group = vf_max(2 * room / VF_MAX_UPLOAD_GROUPS, 1);
    ring->count = room / ring->in_group * ring->in_group;
    ring->next = 0;
    size_t total = bytes * (size_t)ring->count;
    cudaError_t result = cudaSuccess;
    if (total > ring->bytes) {
        /* A ring that grows once is likely to meet more sizes, so it takes its full size at once.
         */
        if (ring->bytes && total < RING_BYTES)
            total = RING_BYTES;
        result = vf_gpu_reallocate(gpu, &ring->blocks, total, total);
        ring->bytes = result == cudaSuccess ? total : 0;
        ring->mapped = ring->bytes ? vf_pinned_for_kernels(gpu, ring->blocks.host) : NULL;
    }
    ring->bytes_each = result == cudaSuccess ? bytes : 0;
    return vf_gpu_check(gpu, result);
}

bool vf_gpu_upload(vf_gpu *gpu, vf_picture *picture, int channels)
{
    vf_uploads *ring = &gpu->uploads;
    const vf_packing p = vf_packing_of(picture, channels);
    if (!fit_ring(gpu, p.bytes))
        return false;
    const cudaEvent_t used = ring->used[ring->next / ring->in_group];
    if (!vf_gpu_check(gpu, ring->next % ring->in_group ? cudaSuccess : cudaEventSynchronize(used)))
        return false;

    const size_t offset = p.bytes * (size_t)ring->next;
    uint8_t *host = (uint8_t *)ring->blocks.host + offset;
    stage(gpu->backend.pool, &p, host);
    if (p.bytes <= SMALL_BYTES && !picture->orientation.transpose) {
        vf_packing_apply(&p, ring->mapped + offset, picture);
        return true;
    }
    uint8_t *device = (uint8_t *)ring->blocks.device + offset;
    vf_packing_apply(&p, device, picture);
    vf_gpu_check(gpu, cudaMemcpyAsync(device, host, p.bytes, cudaMemcpyHostToDevice, gpu->up));
    vf_gpu_check(gpu, cudaEventRecord(ring->arrived, gpu->up));
    return vf_gpu_check(gpu, cudaStreamWaitEvent(gpu->work, ring->arrived, 0));
}

void vf_gpu_upload_used(vf_gpu *gpu)
{
    vf_uploads *ring = &gpu->uploads;
    if ((ring->next + 1) % ring->in_group == 0)
        vf_gpu_check(gpu, cudaEventRecord(ring->used[ring->next / ring->in_group], gpu->work));
    ring->next = (ring->next + 1) % ring->count;
}
