#include "core/analyses/tensor/stages.h"
#include "core/cpu/stage.h"
#include "core/cpu/stages/lookup.h"

static void map_band(const void *stage, vf_band band)
{
    const vf_map_values *s = stage;
    const int width = s->in.width, height = s->in.height;
    const int frame = band.plane / s->channels, channel = band.plane % s->channels;
    for (int y = band.top; y < band.bottom; y++) {
        const uint8_t *in = vf_channel_row(s, frame, channel, y);
        const int element = (channel * height + y) * width;
        char *out =
            (char *)s->out + (ptrdiff_t)(band.plane * height + y) * width * s->lookup.element_bytes;
        if (s->lookup.element_bytes == 2)
            vf_look_up_row(out, in, width, &s->lookup, channel, element, 2);
        else
            vf_look_up_row(out, in, width, &s->lookup, channel, element, 4);
    }
}

static void map_values(vf_backend *be, const vf_map_values *s)
{
    vf_cpu_bands(be, s->count * s->channels, (vf_size){ s->in.width, s->in.height }, map_band, s);
}

const vf_tensor_stages VF_FOR_ISA(vf_cpu_tensor) = { map_values };
