/* Filters the rows, and lists and counts their tokens. */
#include "cuda/kernels/deflate/parts.cuh"

enum { FILTER_UP = 2, END_OF_BLOCK = 256, LONGEST_MATCH = 258, LONGEST_RUN = LONGEST_MATCH / 3 };

/* Past the row's end, and equal to no pixel. */
static const uint32_t NO_PIXEL = ~0U;

static __device__ uint32_t filtered_pixel(const uint8_t *pixels, int width, int x, int y)
{
    if (x >= width)
        return NO_PIXEL;
    const uint8_t *at = pixels + 3 * x;
    uint32_t pixel = 0;
#pragma unroll
    for (int c = 0; c < 3; c++)
        pixel |= (uint32_t)(uint8_t)(__ldg(at + c) - (y ? __ldg(at + c - 3 * width) : 0)) << 8 * c;
    return pixel;
}

/* The tail ends with the code of the distance, which is one zero bit. */
static __device__ uint32_t match_token(int bytes)
{
    if (bytes == LONGEST_MATCH)
        return lone_token(SYMBOLS - 1, { 0, 1 });
    const int beyond = bytes - 3, extra_bits = vf_max(29 - __clz(beyond), 0);
    return lone_token(END_OF_BLOCK + 1 + 4 * extra_bits + (beyond >> extra_bits),
                      { (uint64_t)(beyond & ((1 << extra_bits) - 1)), (uint32_t)extra_bits + 1 });
}

static __device__ void list_token(uint32_t token, uint32_t *place, uint32_t *counts)
{
    *place = token;
    if (token & LONE) {
        atomicAdd(&counts[symbol_of(token)], 1U);
        return;
    }
#pragma unroll
    for (int c = 0; c < 3; c++)
        atomicAdd(&counts[channel_of(token, c)], 1U);
}

/* A lane's share of Adler-32. Each byte is in the second sum once for each byte from it to the end.
 */
struct checksum {
    uint32_t sum;
    uint64_t sum_of_sums;
};

static __device__ void add_pixel(checksum *check, uint32_t pixel, uint32_t bytes_left)
{
    const uint32_t sum = __dp4a(pixel, 0x010101U, 0U);
    check->sum += sum;
    check->sum_of_sums += (uint64_t)sum * bytes_left - __dp4a(pixel, 0x020100U, 0U);
}

static __device__ void add_to_book(checksum check, vf_deflate_book *book)
{
    const uint32_t sum = lane_sum<WARP>(check.sum);
    const uint32_t sum_of_sums = lane_sum<WARP>((uint32_t)(check.sum_of_sums % ADLER_MODULUS));
    if (threadIdx.x == 0) {
        atomicAdd(&book->sum, sum % ADLER_MODULUS);
        atomicAdd(&book->sum_of_sums, sum_of_sums % ADLER_MODULUS);
    }
}

/* How many pixels in a row, up to that of a lane, equal their left neighbours. `changes` has the
 * lanes before it whose right neighbours differ, and `first` is the answer for lane 0. */
static __device__ int repeats_at(int lane, unsigned changes, int first)
{
    return changes ? lane - (WARP - __clz((int)changes)) : lane + first;
}

/* A match is listed by its last pixel. */
static __device__ void tokenise_row(const vf_deflate &s, warp_row row, uint32_t *counts)
{
    const int lane = (int)threadIdx.x, width = s.size.width;
    const unsigned earlier_lanes = (1U << lane) - 1;
    const uint8_t *pixels = s.in + row.index * 3 * (size_t)width;
    const uint32_t bytes_left = (uint32_t)vf_filtered_bytes({ width, s.size.height - row.y });
    uint32_t *tokens = tokens_of(s, row);

    checksum check = {};
    if (lane == 0) {
        list_token(lone_token(FILTER_UP), tokens, counts);
        add_pixel(&check, FILTER_UP, bytes_left);
    }
    int listed = 1, first_repeats = 0;
    uint32_t pixel = filtered_pixel(pixels, width, lane, row.y);
    for (int start = 0; start < width; start += WARP) {
        const int x = start + lane;
        const uint32_t later = filtered_pixel(pixels, width, x + WARP, row.y);
        const uint32_t right = __shfl_sync(ALL_LANES, lane ? pixel : later, (lane + 1) % WARP);
        const unsigned changes = __ballot_sync(ALL_LANES, right != pixel);
        const int repeats = repeats_at(lane, changes & earlier_lanes, first_repeats);
        /* A pixel that repeats nothing is at a multiple of the longest run, too. */
        const bool lists = x < width && (right != pixel || repeats % LONGEST_RUN == 0);
        const unsigned listers = __ballot_sync(ALL_LANES, lists);
        if (lists)
            list_token(repeats ? match_token(3 * ((repeats - 1) % LONGEST_RUN + 1)) : pixel,
                       tokens + listed + __popc(listers & earlier_lanes), counts);
        if (x < width)
            add_pixel(&check, pixel, bytes_left - 1 - 3 * (uint32_t)x);
        listed += __popc(listers);
        first_repeats = repeats_at(WARP, changes, first_repeats);
        pixel = later;
    }
    if (lane == 0) {
        if (row.y == s.size.height - 1)
            list_token(lone_token(END_OF_BLOCK), tokens + listed++, counts);
        s.scratch.rows[row.index].tokens = (uint32_t)listed;
    }
    add_to_book(check, &s.scratch.books[blockIdx.z]);
}

static __global__ void __launch_bounds__(WARP *BLOCK_ROWS) tokenise_rows(const vf_deflate s)
{
    __shared__ uint32_t counts[SYMBOLS];
    const unsigned thread = threadIdx.y * WARP + threadIdx.x;
    for (unsigned symbol = thread; symbol < SYMBOLS; symbol += WARP * BLOCK_ROWS)
        counts[symbol] = 0;
    __syncthreads();
    const warp_row row = row_of(s);
    if (row.y < s.size.height)
        tokenise_row(s, row, counts);
    __syncthreads();
    for (unsigned symbol = thread; symbol < SYMBOLS; symbol += WARP * BLOCK_ROWS)
        if (counts[symbol])
            atomicAdd(&s.scratch.books[blockIdx.z].counts[symbol], counts[symbol]);
}

void vf_cuda_deflate_tokenise(vf_backend *be, const vf_deflate *s)
{
    launch_rows(be, tokenise_rows, s);
}
