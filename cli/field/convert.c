#include <errno.h>
#include <stdlib.h>

#include "cli/console.h"
#include "cli/field/commands.h"
#include "io/formats/flo.h"
#include "io/formats/flow_file.h"
#include "io/formats/kitti.h"
#include "io/formats/npy.h"
#include "io/formats/pfm.h"
#include "io/formats/png.h"
#include "io/units.h"

typedef struct {
    const vf_field_config *config;
    vf_vectors field;
} field_conversion;

static void write_picture(vf_file *file, vf_vectors field, double scale)
{
    uint8_t *rgb = malloc(3 * vf_area(field.size));
    if (!rgb) {
        vf_file_fail(file, ENOMEM);
        return;
    }
    vf_paint_vectors(field, (float)scale, rgb);
    vf_png_write(file, &(vf_png){ field.size, 3, 8, rgb, NULL });
    free(rgb);
}

static void write_field(vf_file *file, const void *content)
{
    const field_conversion *c = content;
    const vf_size size = c->field.size;
    const float *values = (const float *)c->field.at;
    switch (c->config->format) {
    case VF_FIELD_FLO:
        vf_flo_write_sparse(file, values, size);
        break;
    case VF_FIELD_COLOR:
        write_picture(file, c->field, c->config->max_flow);
        break;
    case VF_FIELD_KITTI:
        vf_kitti_write(file, values, size);
        break;
    case VF_FIELD_NPY:
        vf_npy_write_header(file, VF_DTYPE_F32, (int64_t[]){ size.height, size.width, 2 }, 3);
        vf_npy_write_values(file, VF_DTYPE_F32, 0, values, 2 * vf_area(size));
        break;
    case VF_FIELD_PFM:
        vf_pfm_write(file, values, size);
        break;
    }
}

static vf_status save(const vf_field_batch *batch, const field_conversion *c, const char *path,
                      vf_error *err)
{
    VF_TRY(vf_field_batch_write(batch, path, write_field, c, err));
    const size_t clipped =
        c->config->format == VF_FIELD_KITTI ? vf_kitti_count_clipped(c->field) : 0;
    if (clipped)
        vf_say("%s: %s had to be limited to KITTI's %d pixels each way; .flo and .npy hold more",
               path, vf_count_text((int64_t)clipped, "vector").text, VF_KITTI_MAX_FLOW);
    return VF_OK;
}

static vf_status convert(void *context, size_t i, vf_error *err)
{
    const vf_field_batch *batch = context;
    const vf_listed_field *listed = &batch->flows.fields[i];
    const vf_path path = vf_field_output_path(batch, listed);
    field_conversion c = { .config = batch->config };
    vf_status status = vf_flow_file_load(listed->path, listed->index, &c.field, err);
    if (status == VF_OK)
        status = save(batch, &c, path.text, err);
    free(c.field.at);
    return status;
}

static void report(const vf_field_batch *batch)
{
    const vf_field_config *config = batch->config;
    const bool paints = config->format == VF_FIELD_COLOR;
    const bool by_default = paints && !config->format_is_given && config->max_flow == 0;
    if (batch->done && !config->quiet && (batch->writes_folder || by_default))
        vf_say("wrote %s to %s%s",
               vf_count_text((int64_t)batch->done, paints ? "colour picture" : "field").text,
               config->output,
               by_default ? "; for a PNG that keeps the values, add --format kitti" : "");
}

vf_status vf_convert_fields(vf_field_batch *batch, vf_error *err)
{
    const vf_field_list *list = &batch->flows;
    VF_TRY(vf_field_batch_list(batch, batch->config->flow, &batch->flows, err));
    VF_TRY(vf_choose_field_output(batch, list->is_folder || list->count > 1, list->count, err));
    for (size_t i = 0; i < list->count; i++)
        VF_TRY(vf_protect_field_inputs(batch, &list->fields[i], err));
    VF_TRY(vf_field_batch_run(batch, list->count, convert, batch, err));
    report(batch);
    return VF_OK;
}
