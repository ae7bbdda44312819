/* Lists the candidates, in any order, and then gives each a warp, with a tree for each lane. The
 * scratch holds their count and then their numbers among the windows of the pass. */
#include "cuda/kernels/detect/parts.cuh"

static_assert((int)VF_TREE_GROUP == (int)WARP, "a warp takes one group of trees at a time");

/* Walking several groups at once hides the delay of their loads. */
enum { GROUPS_AT_ONCE = 4, WARPS = 4, THREADS = WARPS * WARP, BLOCKS_PER_MULTIPROCESSOR = 32 };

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

static __device__ float rescored(const vf_forest &forest, float svm, vf_squares squares)
{
    const int groups = forest.count / VF_TREE_GROUP;
    int sum = 0;
    for (int first = 0; first < groups; first += GROUPS_AT_ONCE) {
        int leaves[GROUPS_AT_ONCE], floors[GROUPS_AT_ONCE];
#pragma unroll
        for (int n = 0; n < GROUPS_AT_ONCE; n++) {
            const int group = vf_min(first + n, groups - 1);
            leaves[n] = vf_tree_leaf(forest.trees + group * VF_TREE_GROUP + threadIdx.x, squares);
            floors[n] = forest.floors[group];
        }
#pragma unroll
        for (int n = 0; n < GROUPS_AT_ONCE; n++) {
            sum += lane_sum<WARP>(first + n < groups ? leaves[n] : 0);
            if (sum < floors[n])
                return VF_NO_SCORE;
        }
    }
    return vf_forest_score(&forest, svm, sum);
}

static __global__ void __launch_bounds__(THREADS) walk_trees(const tiled<vf_rescore> windows)
{
    const vf_rescore &s = windows.stage;
    const unsigned count = s.scratch[0];
    for (unsigned i = blockIdx.x * WARPS + threadIdx.y; i < count; i += gridDim.x * WARPS) {
        const unsigned number = s.scratch[1 + i];
        const tile window = find_tile(windows, number);
        float *score = first_score(s) + number;
        const float result =
            rescored(s.forest, *score,
                     vf_squares_at(window.scale->channels, window.left * s.step.width,
                                   window.top * s.step.height));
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
