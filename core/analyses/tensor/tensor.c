#include "core/analyses/tensor/tensor.h"

#include "core/analyses/tensor/option_types.h"
#include "core/analyses/tensor/stages.h"
#include "core/analyses/tensor/tables.h"
#include "core/half.h"
#include "core/options/types.h"

static const char *const orders[] = {
    [VF_ORDER_RGB] = "rgb", [VF_ORDER_BGR] = "bgr", [VF_ORDER_GREY] = "gray", NULL
};
static const char *const floats[] = { [VF_DTYPE_F32] = "f32", [VF_DTYPE_F16] = "f16", NULL };
static const vf_need writes = VF_NEED_FILES(tensor);

/* clang-format off */
static const vf_option options[] = {
    { "--channels", "ORDER", VF_SETTING(vf_choice, vf_tensor_settings, order),
      .choices = orders, .default_text = "rgb", .needs = &writes, .group = "Tensors",
      .help = "the planes:" },
    { "--offset", "A[,B,C]", VF_SETTING(vf_channels, vf_tensor_settings, offset),
      .default_text = "0", .min = -1e9, .max = 1e9, .needs = &writes,
      .help = "subtracted from each plane's values of 0 to 255" },
    { "--scale", "A[,B,C]", VF_SETTING(vf_channels, vf_tensor_settings, scale),
      .default_text = "1", .min = -1e9, .max = 1e9, .needs = &writes,
      .help = "what they are then multiplied by, such as 1/255" },
    { "--map", "CHAIN", VF_SETTING(vf_chain, vf_tensor_settings, map), .needs = &writes,
      .help = "activations after that, such as shrink:0.1:0.1,tanh" },
    { "--dtype", "TYPE", VF_SETTING(vf_choice, vf_tensor_settings, dtype),
      .choices = floats, .default_text = "f32", .needs = &writes,
      .help = "the type of the values:" },
    { 0 },
};
/* clang-format on */

static vf_pixel_type pixel_type(const vf_settings *settings)
{
    const vf_tensor_settings *own = VF_SETTINGS_OF(settings, tensor);
    return (vf_pixel_type){ own->order == VF_ORDER_GREY ? 1 : 3, own->dtype };
}

const vf_output vf_tensor_output = { "tensor", VF_TENSOR, VF_PER_FRAME, .pixel_type = pixel_type };

static vf_status check(const vf_settings *settings, vf_error *err)
{
    const vf_tensor_settings *own = VF_SETTINGS_OF(settings, tensor);
    for (int i = 1; own->order == VF_ORDER_GREY && i < 3; i++)
        if (own->offset[i] != own->offset[0] || own->scale[i] != own->scale[0])
            return vf_fail(err, VF_ERR_USAGE,
                           "--channels gray takes one --offset and one --scale, not three");
    return VF_OK;
}

static json_t *describe_files(const vf_settings *settings, const vf_source *source, vf_size size)
{
    static const char *const matrices[] = {
        [VF_MATRIX_BT601] = "bt601", [VF_MATRIX_BT709] = "bt709", [VF_MATRIX_BT2020] = "bt2020"
    };
    static const char *const models[] = {
        [VF_MODEL_GREY] = "gray", [VF_MODEL_YUV] = "yuv", [VF_MODEL_RGB] = "rgb"
    };
    static const char *const transfers[] = { [VF_TRANSFER_HLG] = "hlg", [VF_TRANSFER_PQ] = "pq" };
    const vf_size from = vf_cropped_size(&settings->framing, source->size);
    return json_pack(
        "{ss ss ss ss* s{ss s[ii] s[ii]} ss}", "source", models[source->model], "color_matrix",
        source->model == VF_MODEL_YUV ? matrices[source->matrix] : "none", "color_range",
        source->full_range ? "full" : "limited", "tone_mapped_from", transfers[source->transfer],
        "resize", "filter", vf_same_size(from, size) ? "none" : "triangle", "from", from.width,
        from.height, "to", size.width, size.height, "normalization",
        "map((value - offset) * scale)");
}

static void connect(const vf_settings *settings, const vf_inputs *wanted, vf_inputs *inputs)
{
    (void)wanted;
    inputs->frames |= pixel_type(settings).channels == 1 ? VF_READS_GREY : VF_READS_COLOUR;
}

static void plan(void *state, const vf_layout *layout, vf_arena *arena)
{
    const vf_pixel_type pixel = pixel_type(layout->settings);
    *(vf_tables *)state = vf_tables_plan(&VF_SETTINGS_OF(layout->settings, tensor)->map,
                                         pixel.channels, (int)vf_dtype_bytes(pixel.dtype), arena);
}

static vf_status start(void *state, const vf_layout *layout, vf_backend *be, vf_error *err)
{
    (void)err;
    const vf_tables *tables = state;
    const vf_tensor_settings *own = VF_SETTINGS_OF(layout->settings, tensor);
    uint16_t *half = tables->memory.host;
    float *single = tables->memory.host;
    for (int channel = 0; channel < pixel_type(layout->settings).channels; channel++)
        for (int variant = 0; variant < tables->lookup.variants; variant++)
            for (int byte = 0; byte < VF_TABLE_ENTRIES; byte++) {
                const double x = (byte - own->offset[channel]) * own->scale[channel];
                const float y = vf_chain_apply(&own->map, variant, (float)x);
                if (own->dtype == VF_DTYPE_F16)
                    *half++ = vf_half_of(y);
                else
                    *single++ = y;
            }
    be->ops->upload(be, tables->memory, tables->bytes);
    return VF_OK;
}

static void enqueue(void *state, const vf_layout *layout, vf_backend *be, const vf_batch *batch)
{
    static const struct {
        int first, step;
    } planes_of[] = { [VF_ORDER_RGB] = { VF_RED, 1 },
                      [VF_ORDER_BGR] = { VF_BLUE, -1 },
                      [VF_ORDER_GREY] = { VF_GREY, 0 } };
    void *out = vf_batch_buffer(batch, &vf_tensor_output);
    if (!batch->count || !out)
        return;
    const vf_channel_order order = VF_SETTINGS_OF(layout->settings, tensor)->order;
    const ptrdiff_t plane_bytes = (ptrdiff_t)layout->colour.stride;
    vf_map_values stage = { .in = layout->grey,
                            .first = (int)(batch->results[0].index % layout->planes),
                            .count = batch->count,
                            .ring = layout->planes,
                            .channels = pixel_type(layout->settings).channels,
                            .channel_step = planes_of[order].step * plane_bytes,
                            .lookup = ((const vf_tables *)state)->lookup,
                            .out = out };
    stage.in.data += planes_of[order].first * plane_bytes;
    be->tensor->map_values(be, &stage);
}

const vf_analysis vf_tensor_analysis = {
    "tensor",
    .help = "write frames as .npy tensors into DIR, or to -",
    .content = "tensors",
    .options = options,
    .settings_bytes = sizeof(vf_tensor_settings),
    .outputs = (const vf_output *const[]){ &vf_tensor_output, NULL },
    .files =
        (const vf_output_files[]){ { &vf_tensor_output, "tensor", "", .streams = true }, { 0 } },
    .check = check,
    .describe_files = describe_files,
    .connect = connect,
    .state_bytes = sizeof(vf_tables),
    .plan = plan,
    .start = start,
    .enqueue = enqueue,
};
