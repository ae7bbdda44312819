#include "core/graph/output.h"

vf_pixel_type vf_pixel_type_of(const vf_output *output, const vf_settings *settings)
{
    if (output->type == VF_TENSOR)
        return output->pixel_type(settings);
    return output->type == VF_FIELD ? (vf_pixel_type){ 2, VF_DTYPE_F32 }
                                    : (vf_pixel_type){ output->channels, VF_DTYPE_U8 };
}

vf_size vf_output_size(const vf_output *output, vf_size frame)
{
    return output->size.width ? output->size : frame;
}

size_t vf_output_bytes(const vf_output *output, const vf_settings *settings, vf_size frame)
{
    const vf_pixel_type pixel = vf_pixel_type_of(output, settings);
    return vf_area(vf_output_size(output, frame)) * (size_t)pixel.channels *
           vf_dtype_bytes(pixel.dtype);
}

static int index_of(const vf_inputs *inputs, const vf_output *output)
{
    int i = 0;
    while (i < inputs->count && inputs->items[i].output != output)
        i++;
    return i;
}

bool vf_inputs_add(vf_inputs *inputs, const vf_output *output, unsigned how)
{
    const int i = index_of(inputs, output);
    if (!(how & ~inputs->items[i].how))
        return false;
    inputs->count += i == inputs->count;
    inputs->items[i].output = output;
    inputs->items[i].how |= how;
    return true;
}

bool vf_inputs_merge(vf_inputs *inputs, const vf_inputs *more)
{
    bool added = more->frames & ~inputs->frames;
    inputs->frames |= more->frames;
    for (int i = 0; i < more->count; i++)
        added |= vf_inputs_add(inputs, more->items[i].output, more->items[i].how);
    return added;
}

unsigned vf_inputs_read(const vf_inputs *inputs, const vf_output *output)
{
    return inputs->items[index_of(inputs, output)].how;
}
