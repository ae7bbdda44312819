#include "cuda/kernels/detect/parts.cuh"

/* Threads make four pixels of a row at a time, to store them as one word. */
enum { QUAD = 4 };

static __device__ void octave_quad(const vf_octave *s, int plane, int quad, int y)
{
    const uint8_t *upper = vf_byte_row(s->in, plane, 2 * y);
    const uint8_t *lower = vf_byte_row(s->in, plane, vf_min(2 * y + 1, s->in.height - 1));
    uint8_t made[QUAD];
#pragma unroll
    for (int i = 0; i < QUAD; i++) {
        const int left = 2 * (QUAD * quad + i);
        made[i] = vf_octave_pixel(upper, lower, left, vf_min(left + 1, s->in.width - 1));
    }
    ((uchar4 *)vf_byte_row(s->out, plane, y))[quad] = { made[0], made[1], made[2], made[3] };
}

void vf_cuda_detect_octave(vf_backend *be, const vf_octave *s)
{
    launch_pixels<vf_octave, octave_quad>(be, s, s->count,
                                          { vf_divide_up(s->out.width, QUAD), s->out.height });
}

/* A thread keeps the taps of its columns for several rows. */
enum { WARPS = 4, ROWS = 8 };

enum view_type { PICTURE, COLOURS };

template <view_type TYPE> static __host__ __device__ vf_view view_of(const vf_scale *scale)
{
    return TYPE == PICTURE ? scale->picture : scale->colours;
}

/* The same tap, but with a next sample that may always be read: at worst it is a row's padding. */
static __device__ vf_tap with_next(vf_tap tap)
{
    return tap.weight || !tap.low ? tap : vf_tap{ (uint16_t)(tap.low - 1), VF_TAP_ONE };
}

static __device__ int blend_across(const uint8_t *row, vf_tap x)
{
    const uint8_t *low = row + x.low;
    return vf_tap_blend(x, __ldg(low), __ldg(low + 1));
}

template <view_type TYPE>
static __global__ void __launch_bounds__(WARP *WARPS) make_views(const tiled<vf_zoom> s)
{
    const tile t = find_tile(s, blockIdx.x);
    const vf_view view = view_of<TYPE>(t.scale);
    const vf_byte_planes in = s.stage.octaves[view.octave];
    const int left = t.left + QUAD * (int)threadIdx.x, top = t.top + ROWS * (int)threadIdx.y;
    const int plane = (int)blockIdx.y;
    if (left >= view.out.width || top >= view.out.height || plane >= view.count)
        return;
    vf_tap columns[QUAD];
#pragma unroll
    for (int i = 0; i < QUAD; i++)
        columns[i] = with_next(view.x[vf_min(left + i, view.out.width - 1)]);

    uint8_t made[ROWS][QUAD];
#pragma unroll
    for (int j = 0; j < ROWS; j++) {
        const vf_tap y = view.y[vf_min(top + j, view.out.height - 1)];
        const uint8_t *upper = vf_byte_row(in, view.first + plane, y.low);
        const uint8_t *lower = vf_byte_row(in, view.first + plane, vf_tap_high(y));
#pragma unroll
        for (int i = 0; i < QUAD; i++)
            made[j][i] = vf_view_pixel(
                vf_tap_blend(y, blend_across(upper, columns[i]), blend_across(lower, columns[i])));
    }
#pragma unroll
    for (int j = 0; j < ROWS; j++)
        if (top + j < view.out.height)
            *(uchar4 *)(vf_byte_row(view.out, plane, top + j) + left) = { made[j][0], made[j][1],
                                                                          made[j][2], made[j][3] };
}

template <view_type TYPE> static vf_size view_size(const vf_scale *scale)
{
    const vf_view view = view_of<TYPE>(scale);
    return view.count ? vf_size{ view.out.width, view.out.height } : vf_size{ 0, 0 };
}

template <view_type TYPE> static void launch_views(vf_backend *be, const vf_zoom *s)
{
    const tiled<vf_zoom> tiles = cut_into_tiles(s, { QUAD * WARP, ROWS * WARPS }, view_size<TYPE>);
    int planes = 0;
    for (int i = 0; i < s->scales.count; i++)
        planes = vf_max(planes, view_of<TYPE>(&s->scales.on_host[i]).count);
    if (planes)
        launch(be, make_views<TYPE>, dim3((unsigned)tiles.count, (unsigned)planes),
               dim3(WARP, WARPS), tiles);
}

void vf_cuda_detect_zoom(vf_backend *be, const vf_zoom *s)
{
    launch_views<PICTURE>(be, s);
    launch_views<COLOURS>(be, s);
}
