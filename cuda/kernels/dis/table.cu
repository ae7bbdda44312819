/* The table of stages, and those in which a thread makes one pixel or cell by itself. */
#include "core/analyses/flow/dis/check.h"
#include "cuda/kernels/dis/parts.cuh"

static __device__ float halved_column(vf_planes in, int plane, int x, int y)
{
    const float *column = vf_row(in, plane, 0) + vf_clamp(x, 0, in.width - 1);
    return vf_dis_halved(column[vf_max(2 * y - 1, 0) * in.pitch], column[2 * y * in.pitch],
                         column[(2 * y + 1) * in.pitch],
                         column[vf_min(2 * y + 2, in.height - 1) * in.pitch]);
}

static __device__ float softened_column(vf_planes in, int plane, int x, int y)
{
    const float *column = vf_row(in, plane, 0) + vf_clamp(x, 0, in.width - 1);
    return vf_dis_softened(column[vf_max(y - 1, 0) * in.pitch], column[y * in.pitch],
                           column[vf_min(y + 1, in.height - 1) * in.pitch]);
}

/* The coordinates count from the corner of the margins. */
static __device__ void reduce_pixel(const vf_dis_reduce *s, int frame, int column, int row)
{
    const int plane = s->frames.at[frame];
    const int x = vf_clamp(column - VF_DIS_MARGIN, 0, s->images.width - 1);
    const int y = vf_clamp(row - VF_DIS_MARGIN, 0, s->images.height - 1);
    vf_row(s->images, plane, row - VF_DIS_MARGIN)[column - VF_DIS_MARGIN] =
        s->halve ? vf_dis_halved(halved_column(s->in, plane, 2 * x - 1, y),
                                 halved_column(s->in, plane, 2 * x, y),
                                 halved_column(s->in, plane, 2 * x + 1, y),
                                 halved_column(s->in, plane, 2 * x + 2, y))
                 : vf_dis_softened(softened_column(s->in, plane, x - 1, y),
                                   softened_column(s->in, plane, x, y),
                                   softened_column(s->in, plane, x + 1, y));
}

static void reduce(vf_backend *be, const vf_dis_reduce *s)
{
    launch_pixels<vf_dis_reduce, reduce_pixel>(
        be, s, s->frames.count,
        { s->images.width + 2 * VF_DIS_MARGIN, s->images.height + 2 * VF_DIS_MARGIN });
}

static __device__ void check_cell(const vf_dis_check *s, int field, int i, int j)
{
    const vf_dis_statistics pair = s->statistics[field];
    vf_dis_check_cell(s, field, i, j, &pair, vf_dis_prior(s->coarse, field, i, j),
                      vf_dis_reverse(s, field, i, j));
}

static void check(vf_backend *be, const vf_dis_check *s)
{
    launch_pixels<vf_dis_check, check_cell>(be, s, s->count, vf_size_of(s->in.cost));
}

/* A thread makes column x of the rows that the patches of rows j - 1 and j share. */
static __device__ void densify_column(const vf_dis_densify *s, int field, int x, int j)
{
    const int pair = field * s->every, pitch = s->images.pitch;
    const int i = (x - vf_dis_origin(0)) / VF_DIS_STRIDE, across = x - vf_dis_origin(i);
    vf_dis_voter voters[4]; /* upper left, lower left, upper right, lower right */
#pragma unroll
    for (int k = 0; k < 4; k++)
        voters[k] = vf_dis_voter_at(s, pair, i - 1 + k / 2, j - 1 + k % 2);

    vf_vector w[VF_DIS_STRIDE];
#pragma unroll
    for (int down = 0; down < VF_DIS_STRIDE; down++) {
        const float own = vf_row(s->images, s->pairs.first[pair], vf_dis_origin(j) + down)[x];
        vf_dis_vote votes[4];
#pragma unroll
        for (int k = 0; k < 4; k++)
            votes[k] = vf_dis_vote_of(&voters[k], pitch, across + (1 - k / 2) * VF_DIS_STRIDE,
                                      down + (1 - k % 2) * VF_DIS_STRIDE, own);
        const float weight =
            (votes[0].weight + votes[1].weight) + (votes[2].weight + votes[3].weight);
        w[down] = { ((votes[0].u + votes[1].u) + (votes[2].u + votes[3].u)) / weight,
                    ((votes[0].v + votes[1].v) + (votes[2].v + votes[3].v)) / weight };
    }
#pragma unroll
    for (int down = 0; down < VF_DIS_STRIDE; down++) {
        const int y = vf_dis_origin(j) + down;
        if (y >= 0 && y < s->images.height)
            vf_dis_set_vector(s->out, field, x, y, w[down]);
    }
}

static void densify(vf_backend *be, const vf_dis_densify *s)
{
    launch_pixels<vf_dis_densify, densify_column>(be, s, s->pairs.count / s->every,
                                                  { s->images.width, s->grid.u.height + 1 });
}

const vf_dis_stages vf_cuda_dis = {
    reduce,          vf_cuda_dis_seed, vf_cuda_dis_spread, vf_cuda_dis_estimate, check,
    vf_cuda_dis_fit, densify,          vf_cuda_dis_refine
};
