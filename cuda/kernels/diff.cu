#include "core/analyses/diff/stages.h"
#include "cuda/kernels/rows.cuh"

static const unsigned EACH_BYTE = 0x01010101;

struct difference_row {
    enum { IN_FLIGHT = 2 };
    const uint8_t *a, *b;

    __device__ difference_row operator+(int x) const
    {
        return { a + x, b + x };
    }

    __device__ uint8_t operator[](int x) const
    {
        return vf_difference(a[x], b[x]);
    }

    template <int BYTES> struct group {
        shifted_packet<BYTES> a, b;

        __device__ void fetch(difference_row row, int x)
        {
            a.fetch(row.a + x);
            b.fetch(row.b + x);
        }

        /* Rows are aligned alike, so one shift serves both. */
        __device__ packet<BYTES> read() const
        {
            return shifted_packet<BYTES>{ between(a.low, b.low), between(a.high, b.high), a.shift }
                .read();
        }
    };

    template <int BYTES> static __device__ packet<BYTES> between(packet<BYTES> p, packet<BYTES> q)
    {
#pragma unroll
        for (int i = 0; i < BYTES / 4; i++)
            p.words[i] = __vabsdiffu4(p.words[i], q.words[i]);
        return p;
    }
};

static __device__ difference_row row_of(vf_byte_planes in, vf_pairs pairs, int pair, int y)
{
    return { vf_byte_row(in, pairs.first[pair], y), vf_byte_row(in, pairs.second[pair], y) };
}

enum mapping { UNMAPPED, LONG_RUNS, SHORT_RUNS };

template <mapping MAPPING>
static __device__ void subtract_row(const vf_subtract *s, int pair, int y)
{
    const int width = s->in.width;
    const difference_row row = row_of(s->in, s->pairs, pair, y);
    uint8_t *out = s->out + (ptrdiff_t)(pair * s->in.height + y) * width;
    if (MAPPING == UNMAPPED)
        write_row(out, row, width, [](auto bytes) { return bytes; });
    else if (MAPPING == LONG_RUNS)
        look_up_row(out, row, width, &s->lookup, 0, y * width);
    else
        look_up_each(out, row, width, &s->lookup, 0, y * width);
}

static void subtract(vf_backend *be, const vf_subtract *s)
{
    if (has_short_runs(&s->lookup))
        launch_rows<vf_subtract, subtract_row<SHORT_RUNS>>(be, s, s->pairs.count);
    else if (s->lookup.tables)
        launch_rows<vf_subtract, subtract_row<LONG_RUNS>>(be, s, s->pairs.count);
    else
        launch_rows<vf_subtract, subtract_row<UNMAPPED>>(be, s, s->pairs.count);
}

struct masked_group {
    packet<PIECE> a, b;
    shifted_packet<PIECE> mask;
};

/* This lane's share of the sums. */
template <bool MASKED>
static __device__ vf_diff_sums sum_lane(difference_row row, const uint8_t *mask, unsigned threshold,
                                        int width)
{
    vf_diff_sums sums = { 0, 0 };
    const auto add = [&](unsigned differences) {
        sums.total = __dp4a(differences, EACH_BYTE, sums.total);
        sums.changed =
            __dp4a(__vsetgtu4(differences, threshold * EACH_BYTE), EACH_BYTE, sums.changed);
    };
    const int end = each_group<PIECE, difference_row::IN_FLIGHT, masked_group>(
        0, width,
        [&](int x, masked_group *group) {
            group->a = *(const packet<PIECE> *)(row.a + x);
            group->b = *(const packet<PIECE> *)(row.b + x);
            if (MASKED)
                group->mask.fetch(mask + x);
        },
        [&](int, const masked_group &group) {
            const packet<PIECE> differences = difference_row::between(group.a, group.b);
#pragma unroll
            for (int i = 0; i < PIECE / 4; i++)
                add(differences.words[i] & (MASKED ? group.mask.read().words[i] * 255 : ~0U));
        });
    const int x = end + (int)threadIdx.x;
    if (x < width)
        add(row[x] * (MASKED ? mask[x] : 1U));
    return sums;
}

template <bool MASKED> static __device__ void sum_row(const vf_sum_diffs *s, int pair, int y)
{
    const int width = s->in.width, height = s->in.height;
    const difference_row row = row_of(s->in, s->pairs, pair, y);
    for (int area = 0; area < s->areas; area++) {
        const uint8_t *mask = MASKED ? s->masks + (ptrdiff_t)(area * height + y) * width : nullptr;
        const vf_diff_sums own = sum_lane<MASKED>(row, mask, s->threshold, width);
        const vf_diff_sums all = { lane_sum<WARP>(own.total), lane_sum<WARP>(own.changed) };
        if (threadIdx.x == 0)
            s->out[(pair * s->areas + area) * height + y] = all;
    }
}

static void sum_diffs(vf_backend *be, const vf_sum_diffs *s)
{
    if (s->masks)
        launch_rows<vf_sum_diffs, sum_row<true>>(be, s, s->pairs.count);
    else
        launch_rows<vf_sum_diffs, sum_row<false>>(be, s, s->pairs.count);
}

const vf_diff_stages vf_cuda_diff = { subtract, sum_diffs };
