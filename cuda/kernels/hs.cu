#include <climits>
#include <cuda_pipeline_primitives.h>

#include "core/analyses/flow/hs/pixel.h"
#include "cuda/kernels/launch.cuh"

static void warp(vf_backend *be, const vf_hs_warp *s)
{
    launch_pixels<vf_hs_warp, vf_hs_warp_pixel>(be, s, s->pairs.count, vf_size_of(s->out));
}

static void linearise(vf_backend *be, const vf_hs_linearise *s)
{
    launch_pixels<vf_hs_linearise, vf_hs_linearise_pixel>(be, s, s->pairs.count,
                                                          vf_size_of(s->warped));
}

/* Fused sweeps. A warp goes down a strip of the image, two rows at a turn, with four columns in
 * each lane. Each sweep trails the one before it by a row and keeps its last rows in registers, so
 * memory is read and written once for all of them and there is no barrier. Each sweep spoils a
 * pixel wherever the strip was cut from the image, so strips overlap. */
enum {
    COLUMNS = 4,
    FUSED = 8,
    STRIP = WARP * COLUMNS,
    STRIP_STEP = STRIP - 2 * FUSED,
    TERM_ROWS = FUSED + 4, /* those behind, in hand and on their way */
    WARPS_PER_MULTIPROCESSOR = 8,
    FEWEST_ROWS = 2,
};

struct alignas(COLUMNS * sizeof(float)) run {
    float at[COLUMNS];
};

struct step_run {
    run u, v;
};

struct term_run {
    run x, y, t;
};

/* Rings of rows. A lane touches only its own column of them. */
struct staging {
    run terms[TERM_ROWS][3][WARP];
    run steps[4][2][WARP];
};

struct strips {
    vf_hs_pass pass;
    int rows; /* that one warp writes */
};

/* A bit for each of a lane's columns that is its own neighbour. */
struct borders {
    unsigned left, right;
};

/* What a sweep keeps of one component between rows. */
struct trail {
    run row;
    run corners; /* for each pixel of the row, its left neighbour plus the one above */
};

struct trails {
    trail u, v;
};

/* Sums the neighbours of the trail's row, and moves it on to the row below. A pixel's neighbours
 * to the right and below are the corner of another, so the compiler shares that addition. */
static __device__ __forceinline__ run neighbour_sums(trail &t, run below, borders edge)
{
    const float before = __shfl_up_sync(ALL_LANES, below.at[COLUMNS - 1], 1);
    const float after = __shfl_down_sync(ALL_LANES, t.row.at[0], 1);
    run sums;
#pragma unroll
    for (int i = 0; i < COLUMNS; i++) {
        const float own = t.row.at[i];
        const float right = edge.right >> i & 1 ? own : i < COLUMNS - 1 ? t.row.at[i + 1] : after;
        sums.at[i] = t.corners.at[i] + (below.at[i] + right);
        const float left = edge.left >> i & 1 ? below.at[i] : i > 0 ? below.at[i - 1] : before;
        t.corners.at[i] = left + own;
    }
    t.row = below;
    return sums;
}

/* Gives the row above the one that it takes, a sweep later. */
static __device__ __forceinline__ step_run sweep(trails &t, step_run below, term_run terms,
                                                 borders edge)
{
    const run u = neighbour_sums(t.u, below.u, edge), v = neighbour_sums(t.v, below.v, edge);
    step_run swept;
#pragma unroll
    for (int i = 0; i < COLUMNS; i++) {
        const vf_vector d =
            vf_hs_sweep_pixel({ u.at[i], v.at[i] }, terms.x.at[i], terms.y.at[i], terms.t.at[i]);
        swept.u.at[i] = d.u;
        swept.v.at[i] = d.v;
    }
    return swept;
}

/* A lane's runs in one plane, from which one instruction finds any row's. */
struct column {
    char *top;
    int pitch;

    __device__ column(vf_planes planes, int x)
        : top((char *)(vf_row(planes, (int)blockIdx.z, 0) + x)),
          pitch(planes.pitch * (int)sizeof(float))
    {
    }

    __device__ run *at(int y) const
    {
        return (run *)(top + (ptrdiff_t)y * pitch);
    }
};

struct lane_columns {
    column x, y, t, in_u, in_v, out_u, out_v;
};

/* Starts the copy of rows y and y + 1, mirrored into the image, to the rings' places for a turn. */
static __device__ __forceinline__ void fetch(staging &rings, const vf_hs_pass &pass,
                                             const lane_columns &mine, int y, int turn,
                                             int term_row)
{
#pragma unroll
    for (int i = 0; i < 2; i++) {
        const int row = vf_reflect(y + i, pass.out.u.height);
        const auto copy = [=](run *lanes, column from) {
            __pipeline_memcpy_async(lanes + threadIdx.x, from.at(row), sizeof(run));
        };
        copy(rings.terms[term_row + i][0], mine.x);
        copy(rings.terms[term_row + i][1], mine.y);
        copy(rings.terms[term_row + i][2], mine.t);
        if (!pass.first) {
            copy(rings.steps[(turn & 1) * 2 + i][0], mine.in_u);
            copy(rings.steps[(turn & 1) * 2 + i][1], mine.in_v);
        }
    }
    __pipeline_commit();
}

static __device__ __forceinline__ term_run terms_at(const staging &rings, int row)
{
    return { rings.terms[row][0][threadIdx.x], rings.terms[row][1][threadIdx.x],
             rings.terms[row][2][threadIdx.x] };
}

static __device__ __forceinline__ step_run steps_at(const staging &rings, int row)
{
    return { rings.steps[row][0][threadIdx.x], rings.steps[row][1][threadIdx.x] };
}

static __device__ __forceinline__ void store(run *at, run d, bool add)
{
    if (add) {
        const run old = *at;
#pragma unroll
        for (int i = 0; i < COLUMNS; i++)
            d.at[i] += old.at[i];
    }
    *at = d;
}

/* A REGULAR pass has all FUSED sweeps, and rows of whole runs. */
template <bool REGULAR>
static __global__ void __launch_bounds__(WARP, WARPS_PER_MULTIPROCESSOR) sweep_strip(const strips s)
{
    __shared__ staging rings;
    const vf_hs_pass &pass = s.pass;
    const int width = pass.out.u.width, sweeps = REGULAR ? FUSED : pass.sweeps;
    const int in_strip = (int)threadIdx.x * COLUMNS, x = (int)blockIdx.x * STRIP_STEP + in_strip;
    const int at = x < width ? x : 0;
    const lane_columns mine = { { pass.terms.x, at }, { pass.terms.y, at }, { pass.terms.t, at },
                                { pass.in.u, at },    { pass.in.v, at },    { pass.out.u, at },
                                { pass.out.v, at } };
    const bool writes = x < width && (in_strip >= FUSED || blockIdx.x == 0) &&
                        (in_strip < STRIP - FUSED || blockIdx.x == gridDim.x - 1);
    const int last_column = REGULAR ? COLUMNS - 1 : (width - 1) % COLUMNS;
    const borders edge = { x == 0, (unsigned)(x + last_column == width - 1) << last_column };
    const int top = (int)blockIdx.y * s.rows, bottom = vf_min(top + s.rows, pass.out.u.height);

    trails kept[FUSED] = {};
    for (int i = 0; pass.first && i < 4; i++)
        rings.steps[i][0][threadIdx.x] = rings.steps[i][1][threadIdx.x] = {};
    fetch(rings, pass, mine, top - sweeps, 0, 0);

    for (int turn = 0, term_row = 0, y = top - 2 * sweeps; y < bottom; turn++, y += 2) {
        const int next_term_row = term_row + 2 < TERM_ROWS ? term_row + 2 : 0;
        fetch(rings, pass, mine, y + sweeps + 2, turn + 1, next_term_row);
        __pipeline_wait_prior(1);

        step_run upper = steps_at(rings, (turn & 1) * 2),
                 lower = steps_at(rings, (turn & 1) * 2 + 1);
        term_run lower_terms = terms_at(rings, term_row);
#pragma unroll
        for (int k = 0; k < FUSED; k++) {
            /* Sweep k has no use for a row until turn k. Asking only once keeps the loop whole. */
            if (k == sweeps || (k == FUSED / 2 && turn < k))
                break;
            term_row = k % 2 == 0 && term_row == 0 ? TERM_ROWS - 1 : term_row - 1;
            const term_run upper_terms = terms_at(rings, term_row);
            upper = sweep(kept[k], upper, upper_terms, edge);
            lower = sweep(kept[k], lower, lower_terms, edge);
            lower_terms = upper_terms;
        }
        term_row = next_term_row;

#pragma unroll
        for (int i = 0; i < 2; i++) {
            if (writes && y >= top && y + i < bottom) {
                store(mine.out_u.at(y + i), i ? lower.u : upper.u, pass.last);
                store(mine.out_v.at(y + i), i ? lower.v : upper.v, pass.last);
            }
        }
    }
    __pipeline_wait_prior(0);
}

/* Tall pieces of a strip waste least on overlap, and short ones leave fewest warps idle. */
static int quickest_rows(int height, int strip_count, int warps)
{
    int best = height, least_time = INT_MAX;
    for (int rounds = 1; rounds <= 4; rounds++) {
        const int pieces = vf_max(rounds * warps / strip_count, 1);
        const int rows = vf_max(vf_divide_up(height, pieces), FEWEST_ROWS);
        const int time = vf_divide_up(pieces * strip_count, warps) * (rows + 2 * FUSED);
        if (time < least_time) {
            least_time = time;
            best = rows;
        }
    }
    return best;
}

static void solve(vf_backend *be, const vf_hs_solve *s)
{
    const vf_size size = vf_size_of(s->flow.u);
    const int across = vf_max(vf_divide_up(size.width - 2 * FUSED, STRIP_STEP), 1);
    const int warps = vf_gpu_of(be)->multiprocessors * WARPS_PER_MULTIPROCESSOR;
    const int rows = quickest_rows(size.height, across * s->count, warps);
    const dim3 grid = grid_of({ across, size.height }, { 1, rows }, s->count);

    for (int passes = 0, done = 0; done < s->sweeps; passes++, done += FUSED) {
        const vf_hs_pass pass = vf_hs_next_pass(s, passes, done, vf_min(FUSED, s->sweeps - done));
        const bool regular = pass.sweeps == FUSED && size.width % COLUMNS == 0;
        launch(be, regular ? sweep_strip<true> : sweep_strip<false>, grid, dim3(WARP),
               strips{ pass, rows });
    }
}

const vf_hs_stages vf_cuda_hs = { warp, linearise, solve };
