/* What the passes of core/deflate/stages.h share. They turn rows into tokens, make a code from the
 * tokens' counts, and then write each row's bits where those of the rows above it end. */
#ifndef VF_CUDA_KERNELS_DEFLATE_PARTS_CUH
#define VF_CUDA_KERNELS_DEFLATE_PARTS_CUH

#include "core/deflate/stages.h"
#include "cuda/kernels/launch.cuh"

void vf_cuda_deflate_tokenise(vf_backend *be, const vf_deflate *s);
void vf_cuda_deflate_make_codes(vf_backend *be, const vf_deflate *s);
void vf_cuda_deflate_write(vf_backend *be, const vf_deflate *s);

enum { SYMBOLS = VF_DEFLATE_SYMBOLS, ADLER_MODULUS = 65521 };

static_assert((3ULL * VF_MAX_PIXELS + VF_MAX_SIDE) * 9 + 8 * 256 <= UINT32_MAX,
              "32 bits number the bits of any stream");

/* The first bit to be written is the lowest. */
struct bit_string {
    uint64_t value;
    uint32_t length;
};

static __device__ __forceinline__ bit_string joined(bit_string first, bit_string second)
{
    return { first.value | second.value << first.length, first.length + second.length };
}

/* A string of up to 15 bits as a book's code, or as the tail of a token. */
static __device__ __forceinline__ uint32_t packed(bit_string bits)
{
    return (uint32_t)bits.value << 4 | bits.length;
}

static __device__ __forceinline__ bit_string unpacked(uint32_t bits)
{
    return { bits >> 4, bits & 15 };
}

/* A token is a pixel's three literals, red lowest, or else LONE with a symbol and the plain bits
 * that follow its code. */
enum : uint32_t { LONE = 1U << 31, SYMBOL_BITS = 9 };

static __device__ __forceinline__ uint32_t lone_token(int symbol, bit_string tail = {})
{
    return LONE | packed(tail) << SYMBOL_BITS | (uint32_t)symbol;
}

static __device__ __forceinline__ uint32_t symbol_of(uint32_t token)
{
    return token & ((1U << SYMBOL_BITS) - 1);
}

static __device__ __forceinline__ bit_string tail_of(uint32_t token)
{
    return unpacked((token & ~LONE) >> SYMBOL_BITS);
}

static __device__ __forceinline__ uint32_t channel_of(uint32_t pixel, int channel)
{
    return pixel >> 8 * channel & 255;
}

static __device__ __forceinline__ uint32_t *stream_of(const vf_deflate &s, unsigned picture)
{
    return (uint32_t *)(s.scratch.streams + picture * vf_deflate_room(s.size));
}

/* Streams start all zero, so threads may put their bits in any order. */
static __device__ __forceinline__ void put(uint32_t *stream, uint32_t at, bit_string bits)
{
    const uint32_t shift = at % 32;
    const uint64_t rest = bits.value >> (32 - shift);
    const uint32_t words[] = { (uint32_t)bits.value << shift, (uint32_t)rest,
                               (uint32_t)(rest >> 32) };
#pragma unroll
    for (uint32_t i = 0; i < 3; i++)
        if (words[i])
            atomicOr(&stream[at / 32 + i], words[i]);
}

/* Gives each row of each picture a warp. */
static inline void launch_rows(vf_backend *be, void (*kernel)(vf_deflate), const vf_deflate *s)
{
    launch(be, kernel, grid_of({ 1, s->size.height }, { 1, BLOCK_ROWS }, s->count),
           dim3(WARP, BLOCK_ROWS), *s);
}

/* The calling warp's. In the last block, y may lie below the picture. */
struct warp_row {
    int y;
    size_t index; /* among the rows of all pictures */
};

static __device__ __forceinline__ warp_row row_of(const vf_deflate &s)
{
    const unsigned y = blockIdx.y * BLOCK_ROWS + threadIdx.y;
    return { (int)y, blockIdx.z * (size_t)s.size.height + y };
}

static __device__ __forceinline__ uint32_t *tokens_of(const vf_deflate &s, warp_row row)
{
    return s.scratch.tokens + row.index * vf_deflate_row_tokens(s.size);
}

#endif
