#include "core/analyses/picture/picture.h"

#include <string.h>

#include "core/frame/stages.h"

const vf_output vf_picture_output = { "picture", VF_IMAGE, VF_PER_FRAME, .channels = 3 };

vf_canvas vf_picture_canvas(const vf_result *result, uint8_t *rgb)
{
    const vf_value picture = vf_value_of(result, &vf_picture_output);
    return (vf_canvas){ memcpy(rgb, picture.data, picture.bytes), result->geometry.size };
}

static void connect(const vf_settings *settings, const vf_inputs *wanted, vf_inputs *inputs)
{
    (void)settings, (void)wanted;
    inputs->frames |= VF_READS_COLOUR;
}

static void enqueue(void *state, const vf_layout *layout, vf_backend *be, const vf_batch *batch)
{
    (void)state;
    uint8_t *out = vf_batch_buffer(batch, &vf_picture_output);
    for (int i = 0; i < batch->count; i++, out += 3 * vf_area(layout->size))
        be->frame->interleave(be,
                              &(vf_interleave){ vf_colour_frame(layout, &batch->results[i]), out });
}

const vf_analysis vf_picture_analysis = {
    "picture",
    .outputs = (const vf_output *const[]){ &vf_picture_output, NULL },
    .connect = connect,
    .enqueue = enqueue,
};
