#include "core/tensor/stages.h"
#include "cuda/kernels/rows.cuh"

struct channel_row {
    enum { IN_FLIGHT = 4 };
    const uint8_t *bytes;

    __device__ uint8_t operator[](int x) const
    {
        return bytes[x];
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

template <typename Element>
static __device__ void translate_row(const vf_translate *s, int plane, int y)
{
    const int width = s->in.width, height = s->in.height;
    const int frame = plane / s->channels, channel = plane % s->channels;
    look_up_row((Element *)s->out + (ptrdiff_t)(plane * height + y) * width,
                channel_row{ vf_channel_row(s, frame, channel, y) }, width, &s->lookup, channel,
                (channel * height + y) * width);
}

static void translate(vf_backend *be, const vf_translate *s)
{
    if (s->lookup.element_bytes == 2)
        launch_rows<vf_translate, translate_row<uint16_t>>(be, s, s->count * s->channels);
    else
        launch_rows<vf_translate, translate_row<uint32_t>>(be, s, s->count * s->channels);
}

const vf_tensor_stages vf_cuda_tensor = { translate };
