/* Fields and tensors as NumPy arrays. */
#include "io/formats/npy.h"
#include "io/write/format.h"

/* A field is converted as it is written, and a tensor already has its type. */
static vf_pixel_type pixel_of(const vf_write_job *job, const vf_output *output)
{
    return output->type == VF_FIELD ? (vf_pixel_type){ 2, job->output->field_dtype }
                                    : vf_pixel_type_of(output, job->settings);
}

static size_t piece_bytes(const vf_write_job *job, const vf_output *output)
{
    const vf_pixel_type pixel = pixel_of(job, output);
    return vf_area(job->size) * (size_t)pixel.channels * vf_dtype_bytes(pixel.dtype);
}

/* `pieces` is negative for an array of one frame. */
static void write_shape(vf_file *file, const vf_write_job *job, const vf_output *output,
                        vf_size size, int64_t pieces)
{
    const vf_pixel_type pixel = pixel_of(job, output);
    const int64_t field[] = { pieces, size.height, size.width, pixel.channels },
                  tensor[] = { pieces, pixel.channels, size.height, size.width };
    const int skipped = pieces < 0;
    vf_npy_write_header(file, pixel.dtype, (output->type == VF_FIELD ? field : tensor) + skipped,
                        4 - skipped);
}

static void write_stack_header(vf_file *file, const vf_write_job *job, const vf_output *output,
                               int64_t pieces)
{
    write_shape(file, job, output, job->size, pieces);
}

static void write_piece(vf_file *file, const vf_write_context *c)
{
    const vf_write_settings *settings = c->job->output;
    if (c->value.output->type == VF_TENSOR) {
        vf_file_write(file, c->value.data, c->value.bytes);
        return;
    }
    const size_t count = c->value.bytes / sizeof(float);
    const int64_t clipped =
        vf_npy_write_values(file, settings->field_dtype, settings->bound, c->value.data, count);
    if (settings->field_dtype == VF_DTYPE_U8)
        vf_clipping_add(c->job->clipping, clipped, count);
}

static void write_array(vf_file *file, const vf_write_context *c)
{
    write_shape(file, c->job, c->value.output, vf_written_size(c), -1);
    write_piece(file, c);
}

static const vf_stacking stacking = { VF_NPY_HEADER_BYTES, piece_bytes, write_stack_header,
                                      write_piece };

const vf_format vf_npy_format = { "npy",
                                  1 << VF_FIELD | 1 << VF_TENSOR,
                                  "npy",
                                  .is_usual = true,
                                  .write = write_array,
                                  .stream = write_array,
                                  .stacking = &stacking };
