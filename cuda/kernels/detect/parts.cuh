/* The stages of core/analyses/detect/stages.h, which table.cu lists, and how one launch covers
 * all the scales of a pass. */
#ifndef VF_CUDA_KERNELS_DETECT_PARTS_CUH
#define VF_CUDA_KERNELS_DETECT_PARTS_CUH

#include "core/analyses/detect/pixel.h"
#include "cuda/kernels/launch.cuh"

void vf_cuda_detect_octave(vf_backend *be, const vf_octave *s);
void vf_cuda_detect_zoom(vf_backend *be, const vf_zoom *s);
void vf_cuda_detect_describe(vf_backend *be, const vf_describe *s);
void vf_cuda_detect_score(vf_backend *be, const vf_score *s);
void vf_cuda_detect_channels(vf_backend *be, const vf_channels *s);
void vf_cuda_detect_rescore(vf_backend *be, const vf_rescore *s);

/* A stage whose scales are cut into tiles, numbered scale by scale and then row by row. */
template <typename Stage> struct tiled {
    Stage stage;
    vf_size each;
    int count;
    int first[VF_MAX_PASS_SCALES], across[VF_MAX_PASS_SCALES];
};

/* `extent` gives the size of what is to be cut in a scale, which may be empty. */
template <typename Stage>
static tiled<Stage> cut_into_tiles(const Stage *stage, vf_size each,
                                   vf_size (*extent)(const vf_scale *))
{
    tiled<Stage> tiles = { *stage, each, 0, {}, {} };
    for (int i = 0; i < VF_MAX_PASS_SCALES; i++) {
        tiles.first[i] = tiles.count;
        if (i >= stage->scales.count)
            continue;
        const dim3 grid = grid_of(extent(&stage->scales.on_host[i]), each, 1);
        tiles.across[i] = (int)grid.x;
        tiles.count += (int)(grid.x * grid.y);
    }
    return tiles;
}

/* Gives each tile a block of threads. */
template <typename Stage>
static void launch_tiles(vf_backend *be, void (*kernel)(tiled<Stage>), dim3 block,
                         const tiled<Stage> &tiles)
{
    if (tiles.count)
        launch(be, kernel, dim3((unsigned)tiles.count), block, tiles);
}

struct tile {
    const vf_scale *scale;
    int left, top;
};

template <typename Stage>
static __device__ __forceinline__ tile find_tile(const tiled<Stage> &tiles, unsigned number)
{
    int i = 0;
#pragma unroll
    for (int step = VF_MAX_PASS_SCALES / 2; step; step /= 2)
        i += tiles.first[i + step] <= (int)number ? step : 0;
    const unsigned within = number - (unsigned)tiles.first[i], across = (unsigned)tiles.across[i];
    return { tiles.stage.scales.on_device + i, (int)(within % across) * tiles.each.width,
             (int)(within / across) * tiles.each.height };
}

static inline vf_size windows_of(const vf_scale *scale)
{
    return scale->windows;
}

#endif
