#include "io/formats/jpeg.h"

#include <errno.h>
#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include "io/formats/samples.h"

enum { QUALITY = 95, BUFFER_BYTES = 64 << 10 };

typedef struct {
    struct jpeg_compress_struct jpeg; /* first, since the callbacks are given its address */
    struct jpeg_error_mgr errors;
    struct jpeg_destination_mgr destination;
    jmp_buf escape;
    vf_file *file;
    JOCTET buffer[BUFFER_BYTES];
    int64_t clipped;
} encoder;

/* Either rgb, or every second of the values. */
typedef struct {
    vf_size size;
    const uint8_t *rgb;
    const float *values;
    double bound;
} jpeg_input;

static void on_start(j_compress_ptr jpeg)
{
    jpeg->dest->next_output_byte = ((encoder *)jpeg)->buffer;
    jpeg->dest->free_in_buffer = BUFFER_BYTES;
}

static boolean on_full(j_compress_ptr jpeg)
{
    encoder *e = (encoder *)jpeg;
    vf_file_write(e->file, e->buffer, BUFFER_BYTES);
    on_start(jpeg);
    return TRUE;
}

static void on_end(j_compress_ptr jpeg)
{
    encoder *e = (encoder *)jpeg;
    vf_file_write(e->file, e->buffer, BUFFER_BYTES - jpeg->dest->free_in_buffer);
}

static void on_error(j_common_ptr jpeg)
{
    longjmp(((encoder *)jpeg)->escape, 1);
}

VF_VECTORISED static int quantise_row(uint8_t *row, const float *values, int width, double bound)
{
    int clipped = 0;
#pragma omp simd reduction(+ : clipped)
    for (int x = 0; x < width; x++) {
        row[x] = vf_quantise(values[2 * x], bound);
        clipped += vf_is_clipped(values[2 * x], bound);
    }
    return clipped;
}

/* With a valid picture, the library can only run out of memory. */
static bool compress(encoder *e, const jpeg_input *s)
{
    if (setjmp(e->escape))
        return false;
    j_compress_ptr jpeg = &e->jpeg;
    jpeg_create_compress(jpeg);
    jpeg->dest = &e->destination;
    jpeg->image_width = (JDIMENSION)s->size.width;
    jpeg->image_height = (JDIMENSION)s->size.height;
    jpeg->input_components = s->rgb ? 3 : 1;
    jpeg->in_color_space = s->rgb ? JCS_RGB : JCS_GRAYSCALE;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, QUALITY, TRUE);
    jpeg_start_compress(jpeg, TRUE);
    JSAMPLE quantised[VF_MAX_SIDE];
    for (size_t y = 0; y < jpeg->image_height; y++) {
        const size_t pixel = y * jpeg->image_width;
        JSAMPROW row = s->values ? quantised : (JSAMPROW)s->rgb + 3 * pixel;
        if (s->values)
            e->clipped += quantise_row(row, s->values + 2 * pixel, s->size.width, s->bound);
        jpeg_write_scanlines(jpeg, &row, 1);
    }
    jpeg_finish_compress(jpeg);
    return true;
}

static int64_t write_jpeg(vf_file *file, jpeg_input s)
{
    encoder e = {
        .destination = { .init_destination = on_start,
                         .empty_output_buffer = on_full,
                         .term_destination = on_end },
        .file = file,
    };
    e.jpeg.err = jpeg_std_error(&e.errors);
    e.errors.error_exit = on_error;
    if (!compress(&e, &s))
        vf_file_fail(file, ENOMEM);
    jpeg_destroy_compress(&e.jpeg);
    return e.clipped;
}

int64_t vf_jpeg_write_flow(vf_file *file, const float *field, vf_size size, int component,
                           double bound)
{
    return write_jpeg(file,
                      (jpeg_input){ .size = size, .values = field + component, .bound = bound });
}

void vf_jpeg_write_picture(vf_file *file, const uint8_t *rgb, vf_size size)
{
    write_jpeg(file, (jpeg_input){ .size = size, .rgb = rgb });
}
