/* Lists the candidates, in any order, and then gives each a warp, with a tree for each lane. The
 * scratch holds their count and then their numbers among the windows of the pass. */
#include <cuda_pipeline_primitives.h>

#include "cuda/kernels/detect/parts.cuh"

static_assert((int)VF_TREE_GROUP == (int)WARP, "a warp takes one group of trees at a time");

enum { WARPS = 4, THREADS = WARPS * WARP, BLOCKS_PER_MULTIPROCESSOR = 32 };
/* Walking several groups at once hides the delay of their loads, but most candidates drop early. */
enum { FIRST_GROUPS = 1, LATER_GROUPS = 8 };

static __device__ float *first_score(const vf_rescore &s)
{
    return s.scores + s.scales.on_device->first_window;
}

static __global__ void __launch_bounds__(THREADS) list_candidates(const tiled<vf_rescore> windows)
{
    const vf_rescore &s = windows.stage;
    const unsigned number = blockIdx.x * THREADS + threadIdx.x;
    if (number >= (unsigned)windows.count)
        return;
    float *score = first_score(s) + number;
    if (*score < s.forest.entry)
        *score = VF_NO_SCORE;
    else
        s.scratch[1 + atomicAdd(s.scratch, 1)] = number;
}

/* Adds the leaves of up to so many groups, and returns whether the candidate survives them. It
 * has no branch, which would make each group's loads wait for the last one's. */
template <int GROUPS>
static __device__ bool add_groups(const vf_forest &forest, vf_squares squares, int first, int &sum)
{
    const int last = forest.count / VF_TREE_GROUP - 1;
    int leaves[GROUPS], floors[GROUPS];
#pragma unroll
    for (int n = 0; n < GROUPS; n++) {
        const int group = vf_min(first + n, last);
        leaves[n] = vf_tree_leaf(forest.trees + group * VF_TREE_GROUP + threadIdx.x, squares);
        floors[n] = forest.floors[group];
    }
    bool survives = true;
#pragma unroll
    for (int n = 0; n < GROUPS; n++) {
        sum += (first + n <= last) * lane_sum<WARP>(leaves[n]);
        survives &= sum >= floors[n];
    }
    return survives;
}

/* Room for the usual window, wherever in a word it begins. In the GPU's memory each of its rows
 * takes up a cache line of its own, and the caches cannot hold those of all the warps. */
struct window_copy {
    static constexpr int WORD = 4, ROW_WORDS = 5, ROWS = 32 * VF_CHANNELS;
    unsigned words[ROWS * ROW_WORDS];

    static __device__ bool holds(vf_size span)
    {
        return span.width + WORD - 1 <= ROW_WORDS * WORD && span.height * VF_CHANNELS <= ROWS;
    }

    /* The warp calls this together. */
    __device__ vf_squares take(vf_squares from, vf_size span)
    {
        const int skew = (int)((uintptr_t)from.corner % WORD), lane = (int)threadIdx.x;
        const int rows_at_once = WARP / ROW_WORDS, word = lane % ROW_WORDS;
        __syncwarp();
        if (lane < rows_at_once * ROW_WORDS && word * WORD < skew + span.width)
            for (int row = lane / ROW_WORDS; row < span.height * VF_CHANNELS; row += rows_at_once)
                __pipeline_memcpy_async(&words[row * ROW_WORDS + word],
                                        from.corner + (row * from.stride + word * WORD - skew),
                                        WORD);
        __pipeline_commit();
        __pipeline_wait_prior(0);
        __syncwarp();
        return { (const uint8_t *)words + skew, ROW_WORDS * WORD };
    }
};

static __device__ bool add_later_groups(const vf_forest &forest, vf_squares squares, int &sum)
{
    for (int first = FIRST_GROUPS; first * VF_TREE_GROUP < forest.count; first += LATER_GROUPS)
        if (!add_groups<LATER_GROUPS>(forest, squares, first, sum))
            return false;
    return true;
}

static __device__ float rescored(const vf_rescore &s, float svm, vf_squares squares,
                                 window_copy &copy)
{
    int sum = 0;
    const bool survives =
        add_groups<FIRST_GROUPS>(s.forest, squares, 0, sum) &&
        (window_copy::holds(s.span) ? add_later_groups(s.forest, copy.take(squares, s.span), sum)
                                    : add_later_groups(s.forest, squares, sum));
    return survives ? vf_forest_score(&s.forest, svm, sum) : VF_NO_SCORE;
}

static __global__ void __launch_bounds__(THREADS, 5) walk_trees(const tiled<vf_rescore> windows)
{
    const vf_rescore &s = windows.stage;
    __shared__ window_copy copies[WARPS];
    const unsigned count = s.scratch[0];
    for (unsigned i = blockIdx.x * WARPS + threadIdx.y; i < count; i += gridDim.x * WARPS) {
        const unsigned number = s.scratch[1 + i];
        const tile window = find_tile(windows, number);
        float *score = first_score(s) + number;
        const vf_squares squares = vf_squares_at(window.scale->channels, window.left * s.step.width,
                                                 window.top * s.step.height);
        const float result = rescored(s, *score, squares, copies[threadIdx.y]);
        if (threadIdx.x == 0)
            *score = result;
    }
}

void vf_cuda_detect_rescore(vf_backend *be, const vf_rescore *s)
{
    const tiled<vf_rescore> windows = cut_into_tiles(s, { 1, 1 }, windows_of);
    const int blocks = vf_min(vf_gpu_of(be)->multiprocessors * BLOCKS_PER_MULTIPROCESSOR,
                              vf_divide_up(windows.count, WARPS));
    be->ops->clear(be, s->scratch, sizeof *s->scratch);
    launch(be, list_candidates, dim3((unsigned)vf_divide_up(windows.count, THREADS)), dim3(THREADS),
           windows);
    launch(be, walk_trees, dim3((unsigned)blocks), dim3(WARP, WARPS), windows);
}
