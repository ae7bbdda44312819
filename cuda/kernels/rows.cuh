/* For kernels that only stream bytes. A warp takes a row, and stores it in aligned pieces of 16
 * bytes however the row itself is aligned: it is the loads that shift. */
#ifndef VF_CUDA_KERNELS_ROWS_CUH
#define VF_CUDA_KERNELS_ROWS_CUH

#include "core/analyses/tensor/lookup.h"
#include "cuda/kernels/launch.cuh"

enum { PIECE = 16, SECTOR = 32, ROW_WARPS = 4 };

template <int BYTES> struct alignas(BYTES) packet {
    unsigned words[BYTES / 4];

    __device__ unsigned byte(int i) const
    {
        return __byte_perm(words[i / 4], 0, 0x4440U + (unsigned)i % 4);
    }

    /* Sets element i, which was 0. */
    template <typename Element> __device__ void add(int i, Element element)
    {
        constexpr int IN_WORD = 4 / sizeof(Element);
        words[i / IN_WORD] += (unsigned)element << 32 / IN_WORD * (i % IN_WORD);
    }
};

/* Bytes from any address, on their way. Fetching is apart from reading, so that a thread can have
 * several fetches in flight. It touches only aligned packets that hold some of the bytes. */
template <int BYTES> struct shifted_packet {
    packet<BYTES> low, high;
    unsigned shift;

    __device__ void fetch(const uint8_t *at)
    {
        shift = (unsigned)((uintptr_t)at % BYTES);
        const packet<BYTES> *aligned = (const packet<BYTES> *)(at - shift);
        low = aligned[0];
        high = shift ? aligned[1] : packet<BYTES>{};
    }

    __device__ packet<BYTES> read() const
    {
        constexpr int WORDS = BYTES / 4;
        unsigned words[2 * WORDS];
#pragma unroll
        for (int i = 0; i < WORDS; i++) {
            words[i] = low.words[i];
            words[WORDS + i] = high.words[i];
        }
        /* In steps, since registers have no addresses. */
#pragma unroll
        for (int step = WORDS / 2; step; step /= 2)
#pragma unroll
            for (int i = 0; i < WORDS + step; i++)
                words[i] = shift / 4 & (unsigned)step ? words[i + step] : words[i];
        packet<BYTES> bytes;
#pragma unroll
        for (int i = 0; i < WORDS; i++)
            bytes.words[i] = __byte_perm(words[i], words[i + 1], 0x3210 + 0x1111 * (shift % 4));
        return bytes;
    }
};

/* Goes over the pixels from `first` on that fill whole groups of EACH, and returns where they end.
 * fetch(x, &fetched) is called for several groups before use(x, fetched) is. */
template <int EACH, int IN_FLIGHT, typename Fetched, typename Fetch, typename Use>
static __device__ __forceinline__ int each_group(int first, int width, Fetch fetch, Use use)
{
    const int end = width - (width - first) % EACH;
    for (int x = first + (int)threadIdx.x * EACH; x < end; x += IN_FLIGHT * WARP * EACH) {
        Fetched fetched[IN_FLIGHT];
#pragma unroll
        for (int i = 0; i < IN_FLIGHT; i++)
            fetch(vf_min(x + i * WARP * EACH, end - EACH), &fetched[i]);
#pragma unroll
        for (int i = 0; i < IN_FLIGHT; i++)
            if (x + i * WARP * EACH < end)
                use(x + i * WARP * EACH, fetched[i]);
    }
    return end;
}

/* Writes a row of elements, each made by `convert` from a byte of the source. A source gives a byte
 * by operator[], moves on by operator+, and has a type `group<BYTES>` with fetch(source, x) and
 * read(). */
template <typename Element, typename Source, typename Convert>
static __device__ __forceinline__ void write_row(Element *out, Source source, int width,
                                                 Convert convert)
{
    constexpr int EACH = PIECE / sizeof(Element);
    using group = typename Source::template group<EACH>;
    const int head = vf_min((int)(-(uintptr_t)out % SECTOR / sizeof(Element)), width);
    const int end = each_group<EACH, Source::IN_FLIGHT, group>(
        head, width, [&](int x, group *bytes) { bytes->fetch(source, x); },
        [&](int x, const group &bytes) { *(packet<PIECE> *)(out + x) = convert(bytes.read()); });
    const int lane = (int)threadIdx.x;
    if (lane < head)
        out[lane] = convert(source[lane]);
    if (end + lane < width)
        out[end + lane] = convert(source[end + lane]);
}

template <typename Element> struct by_table {
    const Element *table;

    __device__ Element operator()(uint8_t byte) const
    {
        return table[byte];
    }

    __device__ packet<PIECE> operator()(packet<PIECE / sizeof(Element)> bytes) const
    {
        packet<PIECE> piece = {};
#pragma unroll
        for (int i = 0; i < (int)sizeof bytes; i++)
            piece.add(i, table[bytes.byte(i)]);
        return piece;
    }
};

/* Looks up a row whose first byte is the given element. */
template <typename Element, typename Source>
static __device__ __forceinline__ void look_up_row(Element *out, Source source, int width,
                                                   const vf_lookup *lookup, int channel,
                                                   int element)
{
    constexpr unsigned PIECES = VF_TABLE_ENTRIES * sizeof(Element) / PIECE;
    __shared__ packet<PIECE> tables[ROW_WARPS][PIECES];
    for (int x = 0; x < width;) {
        const vf_table_run run = vf_table_at(lookup, channel, element + x);
        const int length = vf_min(run.length, width - x);
        for (unsigned i = threadIdx.x; i < PIECES; i += WARP)
            tables[threadIdx.y][i] = ((const packet<PIECE> *)run.table)[i];
        __syncwarp();
        write_row(out + x, source + x, length,
                  by_table<Element>{ (const Element *)tables[threadIdx.y] });
        __syncwarp();
        x += length;
    }
}

/* The same where tables change too often to be worth copying. */
template <typename Element, typename Source>
static __device__ __forceinline__ void look_up_each(Element *out, Source source, int width,
                                                    const vf_lookup *lookup, int channel,
                                                    int element)
{
    each_group<1, 8, uint8_t>(
        0, width, [&](int x, uint8_t *byte) { *byte = source[x]; },
        [&](int x, uint8_t byte) {
            out[x] = ((const Element *)vf_table_at(lookup, channel, element + x).table)[byte];
        });
}

static inline bool has_short_runs(const vf_lookup *lookup)
{
    enum { LONG_RUN = 256 };
    for (int i = 0; i < lookup->axis_count; i++)
        if (lookup->axes[i].inner < LONG_RUN)
            return true;
    return false;
}

template <typename Stage, void (*row)(const Stage *, int plane, int y)>
static __global__ void __launch_bounds__(WARP *ROW_WARPS) each_row(const __grid_constant__ Stage s)
{
    const int y = (int)(blockIdx.x * ROW_WARPS + threadIdx.y);
    if (y < s.in.height)
        row(&s, (int)blockIdx.y, y);
}

/* Gives each row of so many planes of the size of the stage's `in` a warp. */
template <typename Stage, void (*row)(const Stage *, int plane, int y)>
static void launch_rows(vf_backend *be, const Stage *stage, int planes)
{
    launch(be, each_row<Stage, row>, grid_of({ stage->in.height, planes }, { ROW_WARPS, 1 }, 1),
           dim3(WARP, ROW_WARPS), *stage);
}

#endif
