/* Eight neighbouring lanes hold the columns of a patch, and take every decision alike. */
#include "cuda/kernels/dis/parts.cuh"

enum { CELLS_ACROSS = WARP / VF_DIS_PATCH, CELLS_DOWN = 4 };

typedef float vf_lanes;

static __device__ __forceinline__ int patch_column()
{
    return (int)threadIdx.x % VF_DIS_PATCH;
}

static __device__ __forceinline__ vf_lanes vf_lanes_at(const float *row)
{
    return __ldg(row + patch_column());
}

static __device__ __forceinline__ float vf_lanes_sum(const vf_lanes *lanes)
{
    return lane_sum<VF_DIS_PATCH>(*lanes, 0xffU << threadIdx.x / VF_DIS_PATCH * VF_DIS_PATCH);
}

/* With those, the functions of search.h are for the device alone. */
#include "core/analyses/flow/dis/pixel.h"
#undef VF_PIXEL
#define VF_PIXEL static __device__ __forceinline__
#include "core/analyses/flow/dis/search.h"

template <typename Stage, void (*cell)(const Stage *, int field, int i, int j)>
static __global__ void __launch_bounds__(WARP *CELLS_DOWN) each_patch(const Stage s)
{
    const int i = (int)(blockIdx.x * CELLS_ACROSS + threadIdx.x / VF_DIS_PATCH);
    const int j = (int)(blockIdx.y * CELLS_DOWN + threadIdx.y);
    if (i < s.out.cost.width && j < s.out.cost.height)
        cell(&s, (int)blockIdx.z, i, j);
}

template <typename Stage, void (*cell)(const Stage *, int field, int i, int j)>
static void launch_patches(vf_backend *be, const Stage *s)
{
    launch(be, each_patch<Stage, cell>,
           grid_of(vf_size_of(s->out.cost), { CELLS_ACROSS, CELLS_DOWN }, s->pairs.count),
           dim3(WARP, CELLS_DOWN), *s);
}

void vf_cuda_dis_seed(vf_backend *be, const vf_dis_seed *s)
{
    launch_patches<vf_dis_seed, vf_dis_seed_cell>(be, s);
}

/* Most patches get no offer worth trying. Each lane looks at one, to find that out quickly. */
static __device__ void spread_cell(const vf_dis_spread *s, int field, int i, int j)
{
    static_assert((int)VF_DIS_OFFERS == VF_DIS_PATCH, "an offer for each lane");
    const vf_dis_match own = vf_dis_match_at(s->in, field, i, j);
    const vf_lanes tempted =
        vf_dis_differs(vf_dis_offer(s, field, i, j, patch_column()), own.w) ? 1 : 0;
    if (own.cost >= s->good && vf_lanes_sum(&tempted) > 0)
        vf_dis_spread_cell(s, field, i, j);
    else
        vf_dis_set_match(s->out, field, i, j, own);
}

void vf_cuda_dis_spread(vf_backend *be, const vf_dis_spread *s)
{
    launch_patches<vf_dis_spread, spread_cell>(be, s);
}
