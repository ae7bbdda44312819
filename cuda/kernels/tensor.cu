#include "core/analyses/tensor/stages.h"
#include "cuda/kernels/rows.cuh"

struct channel_row {
    enum { IN_FLIGHT = 8 };
    const uint8_t *bytes;

    __device__ uint8_t operator[](int x) const
    {
        return bytes[x];
    }

    __device__ channel_row operator+(int x) const
    {
        return { bytes + x };
    }

    template <int BYTES> struct group {
        shifted_packet<BYTES> fetched;

        __device__ void fetch(channel_row row, int x)
        {
            fetched.fetch(row.bytes + x);
        }
        __device__ packet<BYTES> read() const
        {
            return fetched.read();
        }
    };
};

template <typename Element, bool SHORT_RUNS>
static __device__ void map_row(const vf_map_values *s, int plane, int y)
{
    const int width = s->in.width, height = s->in.height;
    const int frame = plane / s->channels, channel = plane % s->channels;
    const int element = (channel * height + y) * width;
    const channel_row row = { vf_channel_row(s, frame, channel, y) };
    Element *out = (Element *)s->out + (ptrdiff_t)(plane * height + y) * width;
    if (SHORT_RUNS)
        look_up_each(out, row, width, &s->lookup, channel, element);
    else
        look_up_row(out, row, width, &s->lookup, channel, element);
}

template <typename Element> static void launch_map(vf_backend *be, const vf_map_values *s)
{
    if (has_short_runs(&s->lookup))
        launch_rows<vf_map_values, map_row<Element, true>>(be, s, s->count * s->channels);
    else
        launch_rows<vf_map_values, map_row<Element, false>>(be, s, s->count * s->channels);
}

static void map_values(vf_backend *be, const vf_map_values *s)
{
    if (s->lookup.element_bytes == 2)
        launch_map<uint16_t>(be, s);
    else
        launch_map<uint32_t>(be, s);
}

const vf_tensor_stages vf_cuda_tensor = { map_values };
