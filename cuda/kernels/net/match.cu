/* The global match. A thread block has 32 cells of the first frame, which each of its warps keeps
 * as left operands. The warps take turns at the second frame's rows, eight cells at a time. */
#include "cuda/kernels/net/parts.cuh"
#include "cuda/kernels/nn/matrix.cuh"

enum { WARPS = 4, OWN_CELLS = WARP / 8, STEPS = VF_NET_MATCH_FEATURES / 32 };

struct finding {
    float best, highest; /* without and with the penalty */
    int cell;

    __device__ void merge(finding other)
    {
        best = vf_maxf(best, other.best);
        if (other.highest > highest || (other.highest == highest && other.cell < cell)) {
            highest = other.highest;
            cell = other.cell;
        }
    }
};

/* One of the cells that a thread has scores for. */
struct searcher {
    int x, y;
    uint4 packets[STEPS];
    finding found;
};

template <bool FINDS_FLOW>
static __device__ __forceinline__ void search_run(const vf_net_match &s, const uint4 *row, int left,
                                                  int y, searcher (&own)[OWN_CELLS])
{
    const int width = s.second.width, g = (int)(threadIdx.x % WARP / 4), t = (int)(threadIdx.x % 4);
    /* Beyond the row's end its last cell comes again, which changes nothing. */
    const uint4 *column = row + vf_min(left + g, width - 1) * (s.second.pitch / VF_NN_PACKET) + t;
    float scores[OWN_CELLS / 2][4] = {};
#pragma unroll
    for (int step = 0; step < STEPS; step++) {
        const uint4 packet = __ldg(column + 4 * step);
#pragma unroll
        for (int i = 0; i < OWN_CELLS / 2; i++)
            multiply_packets(scores[i], own[2 * i].packets[step], own[2 * i + 1].packets[step],
                             packet);
    }
#pragma unroll
    for (int i = 0; i < 2 * OWN_CELLS; i++) {
        searcher &cell = own[i / 2];
        const float score = scores[i / 4][i % 4];
        cell.found.best = vf_maxf(score, cell.found.best);
        if (FINDS_FLOW) {
            const int x = vf_min(left + 2 * t + i % 2, width - 1);
            const int at = abs(y - cell.y) * (2 * width + VF_NET_PENALTY_SLACK) + width + cell.x;
            const float penalised = score - __ldg(s.penalties + (at - x));
            cell.found.cell = penalised > cell.found.highest ? y * width + x : cell.found.cell;
            cell.found.highest = vf_maxf(penalised, cell.found.highest);
        }
    }
}

template <bool FINDS_FLOW>
static __global__ void __launch_bounds__(WARPS *WARP) match_cells(const vf_net_match s)
{
    __shared__ finding findings[WARPS][4][WARP];
    const int width = s.first.width, cells = width * s.first.height, image = (int)blockIdx.y;
    const int g = (int)(threadIdx.x % WARP / 4), t = (int)(threadIdx.x % 4);
    const int warp = (int)(threadIdx.x / WARP), first = (int)blockIdx.x * WARP;
    searcher own[OWN_CELLS];
#pragma unroll
    for (int i = 0; i < OWN_CELLS; i++) {
        const int cell = vf_min(first + 8 * i + g, cells - 1);
        own[i].x = cell % width;
        own[i].y = cell / width;
        own[i].found = finding{ -INFINITY, -INFINITY, 0 };
#pragma unroll
        for (int step = 0; step < STEPS; step++)
            own[i].packets[step] = packets_of(s.first, image, own[i].x, own[i].y)[4 * step + t];
    }
    for (int y = warp; y < s.second.height; y += WARPS) {
        const uint4 *row = packets_of(s.second, image, 0, y);
#pragma unroll 2
        for (int left = 0; left < width; left += 8)
            search_run<FINDS_FLOW>(s, row, left, y, own);
    }
#pragma unroll
    for (int i = 0; i < OWN_CELLS; i++)
        findings[warp][t][8 * i + g] = own[i].found;
    __syncthreads();

    const int cell = first + (int)threadIdx.x, x = cell % width, y = cell / width;
    if (warp > 0 || cell >= cells)
        return;
    finding found = findings[0][0][threadIdx.x];
    for (int i = 1; i < 4 * WARPS; i++)
        found.merge(findings[i / 4][i % 4][threadIdx.x]);
    vf_row(s.best, image, y)[x] = found.best;
    if (FINDS_FLOW) {
        const int to_x = found.cell % width, to_y = found.cell / width;
        vf_row(s.flow.u, image, y)[x] = (float)(to_x - x);
        vf_row(s.flow.v, image, y)[x] = (float)(to_y - y);
    }
}

void vf_cuda_net_match(vf_backend *be, const vf_net_match *s)
{
    launch(be, s->penalties ? match_cells<true> : match_cells<false>,
           grid_of({ s->first.width * s->first.height, s->count }, { WARP, 1 }, 1),
           dim3(WARPS * WARP), *s);
}
