/* The tile scheduler. One launch takes every pair through a level, each until it converges. Blocks
 * join a pair and take the tiles of its present pass. Whichever finishes the last one applies the
 * stopping rule and offers the next pass. When the pair is done, its blocks go and help the others.
 *
 * A block only ever waits for tiles that running blocks have taken, so it is no matter how many of
 * them the GPU holds at once. */
#ifndef VF_CUDA_KERNELS_TVL1_SCHEDULER_CUH
#define VF_CUDA_KERNELS_TVL1_SCHEDULER_CUH

#include "cuda/kernels/tvl1/tile.cuh"

enum { ALL_DONE = -(1 << 30) };

static __host__ __device__ int tiles_in(const vf_tvl1_solve &s, int iterations)
{
    const vf_size count = tiling_of(s.images, iterations).count;
    return count.width * count.height;
}

static __device__ void offer_pass(const vf_tvl1_solve &s, vf_tvl1_progress *progress)
{
    const vf_tvl1_pass pass = vf_tvl1_next_pass(&s, progress->state, FUSED);
    const int tiles = tiles_in(s, pass.iterations);
    progress->unfinished = tiles;
    progress->change = 0;
    __threadfence();
    atomicExch(&progress->untaken, pass.type == VF_PASS_NONE ? ALL_DONE : tiles);
}

/* False if the pair has a block for each tile already. */
static __device__ bool join(const vf_tvl1_solve &s, vf_tvl1_progress *progress)
{
    const int others = atomicAdd(&progress->workers, 1);
    if (others == 0)
        offer_pass(s, progress);
    return others < tiles_in(s, FUSED);
}

/* Waits for a tile. Its pass is none if the pair is done. */
static __device__ tile take_tile(const vf_tvl1_solve &s, int field)
{
    vf_tvl1_progress *progress = &s.progress[field];
    int untaken;
    while ((untaken = atomicAdd(&progress->untaken, -1)) <= 0 && untaken > ALL_DONE)
        while ((untaken = *(volatile int *)&progress->untaken) <= 0 && untaken > ALL_DONE)
            __nanosleep(100);
    __threadfence();
    return tile_at(s.images, field, vf_tvl1_next_pass(&s, progress->state, FUSED),
                   vf_max(untaken - 1, 0));
}

static __device__ void finish_tile(const vf_tvl1_solve &s, const tile &t, unsigned long long change)
{
    vf_tvl1_progress *progress = &s.progress[t.field];
    atomicAdd(&progress->change, change);
    __threadfence();
    if (atomicAdd(&progress->unfinished, -1) > 1)
        return;
    __threadfence();
    progress->state = vf_tvl1_advance(&s, progress->state, t.pass, progress->change);
    offer_pass(s, progress);
}

/* The next tile of this pair or a later one. Its pass is none once the block has seen them all. */
static __device__ tile next_tile(const vf_tvl1_solve &s, int &seen, bool &joined)
{
    for (; seen < s.pairs.count; seen++, joined = false) {
        const int field = ((int)blockIdx.x + seen) % s.pairs.count;
        joined = joined || join(s, &s.progress[field]);
        if (!joined)
            continue;
        const tile t = take_tile(s, field);
        if (t.pass.type != VF_PASS_NONE)
            return t;
    }
    tile none = {};
    none.pass.type = VF_PASS_NONE;
    return none;
}

#endif
