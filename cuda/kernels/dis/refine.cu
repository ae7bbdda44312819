/* DIS's variational refinement, by red-black sweeps. A block refines a tile from the warp to the
 * last sweep, with the field in shared memory and each pixel's equation in its thread's registers.
 *
 * A tile is treated as an image of its own. That spoils one more pixel at its edges with each half
 * of a sweep, so it has a halo that it does not write. */
#include "core/analyses/flow/dis/refine.h"
#include "cuda/kernels/dis/parts.cuh"

/* A thread has two neighbouring pixels, one of each colour, in every THREAD_ROWS-th row. */
enum { WIDTH = 2 * WARP, THREAD_ROWS = 16, ROWS_EACH = 3, HEIGHT = THREAD_ROWS * ROWS_EACH };
static_assert(HEIGHT > 4 * VF_DIS_MAX_SWEEPS, "a tile is more than its halo");

/* Even columns come first in a row, so that the pixels of one colour lie in different banks. */
struct shared_plane {
    float values[HEIGHT * WIDTH];

    __device__ float &at(int x, int y)
    {
        return values[y * WIDTH + (x & 1) * WARP + (x >> 1)];
    }
};

/* Until the equations are set up, a and b hold the warped second frame plus and minus the first.
 * Then they hold the smoothness weights to the right and below. */
struct shared_tile {
    shared_plane a, b, u, v;
};

/* A pixel of the tile, and the coordinates of its neighbours, which at an edge are its own. */
struct tile_pixel {
    int x, y, left, right, up, down;
};

struct equation {
    vf_dis_system system;
    vf_dis_cross links;
};

/* Calls visit(tile_pixel, equation) for the thread's pixels of one colour. */
template <typename Visit>
static __device__ __forceinline__ void each_of_colour(vf_rect tile, int colour,
                                                      equation (&equations)[ROWS_EACH], Visit visit)
{
    const int x = 2 * (int)threadIdx.x + (((int)threadIdx.y + colour) & 1);
#pragma unroll
    for (int k = 0; k < ROWS_EACH; k++) {
        const int y = (int)threadIdx.y + k * THREAD_ROWS;
        if (x < tile.width && y < tile.height)
            visit(tile_pixel{ x, y, vf_max(x - 1, 0), vf_min(x + 1, tile.width - 1),
                              vf_max(y - 1, 0), vf_min(y + 1, tile.height - 1) },
                  equations[k]);
    }
}

template <typename Visit>
static __device__ __forceinline__ void each(vf_rect tile, equation (&equations)[2][ROWS_EACH],
                                            Visit visit)
{
    each_of_colour(tile, 0, equations[0], visit);
    each_of_colour(tile, 1, equations[1], visit);
    __syncthreads();
}

struct neighbourhood {
    float rows[3][3];

    __device__ neighbourhood(shared_plane &plane, tile_pixel p)
        : rows{ { plane.at(p.left, p.up), plane.at(p.x, p.up), plane.at(p.right, p.up) },
                { plane.at(p.left, p.y), plane.at(p.x, p.y), plane.at(p.right, p.y) },
                { plane.at(p.left, p.down), plane.at(p.x, p.down), plane.at(p.right, p.down) } }
    {
    }

    __device__ vf_dis_around around() const
    {
        return { &rows[0][1], &rows[1][1], &rows[2][1] };
    }
};

static __device__ __forceinline__ vf_dis_cross cross_of(shared_plane &plane, tile_pixel p)
{
    return { plane.at(p.left, p.y), plane.at(p.right, p.y), plane.at(p.x, p.up),
             plane.at(p.x, p.down) };
}

static __device__ __forceinline__ vf_vector vector_of(shared_tile &t, int x, int y)
{
    return { t.u.at(x, y), t.v.at(x, y) };
}

static __host__ __device__ vf_size written_size(const vf_dis_refine &s)
{
    return { WIDTH - 4 * s.sweeps, HEIGHT - 4 * s.sweeps };
}

static __global__ void __launch_bounds__(WARP *THREAD_ROWS) refine_tile(const vf_dis_refine s)
{
    __shared__ shared_tile t;
    const int field = (int)blockIdx.z, halo = 2 * s.sweeps, pitch = s.images.pitch;
    const vf_size step = written_size(s);
    const int from_x = (int)blockIdx.x * step.width, from_y = (int)blockIdx.y * step.height;
    const int left = vf_max(from_x - halo, 0), top = vf_max(from_y - halo, 0);
    const vf_rect tile = { left, top, vf_min(from_x + step.width + halo, s.images.width) - left,
                           vf_min(from_y + step.height + halo, s.images.height) - top };
    const float *first = vf_row(s.images, s.pairs.first[field * s.every], top) + left;
    const float *second = vf_row(s.images, s.pairs.second[field * s.every], 0);
    const float hold = vf_dis_hold_at_rest(&s, field);
    equation equations[2][ROWS_EACH];

    each(tile, equations, [&](tile_pixel p, equation &) {
        const vf_vector w = vf_dis_vector_at(s.in, field, left + p.x, top + p.y);
        const vf_dis_landing to = vf_dis_land(s.images, left + p.x, top + p.y, w);
        const float seen =
            vf_dis_warped(second + to.offset, second + to.offset + pitch, to.right, to.down);
        t.a.at(p.x, p.y) = seen + first[p.y * pitch + p.x];
        t.b.at(p.x, p.y) = seen - first[p.y * pitch + p.x];
        t.u.at(p.x, p.y) = w.u;
        t.v.at(p.x, p.y) = w.v;
    });
    each(tile, equations, [&](tile_pixel p, equation &e) {
        const vf_vector w = vector_of(t, p.x, p.y);
        e.system =
            vf_dis_data_term(neighbourhood(t.a, p).around(), neighbourhood(t.b, p).around(), w,
                             vf_dis_land(s.images, left + p.x, top + p.y, w).inside, hold);
    });
    each(tile, equations, [&](tile_pixel p, equation &) {
        const float own = first[p.y * pitch + p.x];
        const vf_dis_links links = vf_dis_links_of(
            vector_of(t, p.x, p.y), vector_of(t, p.right, p.y), vector_of(t, p.x, p.down),
            first[p.y * pitch + p.right] - own, first[p.down * pitch + p.x] - own, s.smoothness);
        t.a.at(p.x, p.y) = p.right > p.x ? links.right : 0;
        t.b.at(p.x, p.y) = p.down > p.y ? links.down : 0;
    });
    each(tile, equations, [&](tile_pixel p, equation &e) {
        e.links = { p.left < p.x ? t.a.at(p.left, p.y) : 0, t.a.at(p.x, p.y),
                    p.up < p.y ? t.b.at(p.x, p.up) : 0, t.b.at(p.x, p.y) };
        e.system = vf_dis_invert(e.system, e.links);
    });

    for (int sweep = 0; sweep < s.sweeps; sweep++) {
#pragma unroll
        for (int colour = 0; colour < 2; colour++) {
            each_of_colour(tile, colour, equations[colour], [&](tile_pixel p, equation &e) {
                const vf_vector f = vf_dis_relax(vector_of(t, p.x, p.y), e.system, e.links,
                                                 cross_of(t.u, p), cross_of(t.v, p));
                t.u.at(p.x, p.y) = f.u;
                t.v.at(p.x, p.y) = f.v;
            });
            __syncthreads();
        }
    }

    each(tile, equations, [&](tile_pixel p, equation &) {
        const int x = left + p.x, y = top + p.y;
        if (x >= from_x && x < from_x + step.width && y >= from_y && y < from_y + step.height)
            vf_dis_set_vector(s.out, field, x, y, vector_of(t, p.x, p.y));
    });
}

void vf_cuda_dis_refine(vf_backend *be, const vf_dis_refine *s)
{
    launch(be, refine_tile,
           grid_of(vf_size_of(s->images), written_size(*s), s->pairs.count / s->every),
           dim3(WARP, THREAD_ROWS), *s);
}
