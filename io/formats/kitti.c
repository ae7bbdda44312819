#include "io/formats/kitti.h"

#include <png.h>
#include <string.h>

#include "io/formats/png.h"
#include "io/formats/samples.h"

/* 64 * value + 32768, limited and truncated. A float would round that sum first. NaN gives 0. */
static inline int32_t level_of(float value)
{
    double level = 64.0 * value + 32768;
    level = level > 0 ? level : 0;
    return (int32_t)(level < 65535 ? level : 65535);
}

VF_VECTORISED static void convert_row(uint8_t *row, const void *pixels, int width, int y)
{
    typedef uint16_t __attribute__((may_alias, aligned(1))) sample;
    const float *field = (const float *)pixels + (size_t)y * (size_t)width * 2;
    sample *rgb = (sample *)row;
#pragma omp simd
    for (int x = 0; x < width; x++) {
        rgb[3 * x] = __builtin_bswap16((uint16_t)level_of(field[2 * x]));
        rgb[3 * x + 1] = __builtin_bswap16((uint16_t)level_of(field[2 * x + 1]));
        rgb[3 * x + 2] = __builtin_bswap16((uint16_t)!isnan(field[2 * x]));
    }
}

void vf_kitti_write(vf_file *file, const float *field, vf_size size)
{
    vf_png_write(file, &(vf_png){ size, 3, 16, field, convert_row });
}

static bool is_beyond(float value)
{
    return value < -VF_KITTI_MAX_FLOW || value >= VF_KITTI_MAX_FLOW;
}

size_t vf_kitti_count_clipped(vf_vectors field)
{
    size_t count = 0;
    for (size_t i = 0; i < vf_area(field.size); i++)
        count += is_beyond(field.at[i].u) || is_beyond(field.at[i].v);
    return count;
}

enum { FIRST_CHUNK_AT = 8, CHUNK_FRAME = 12, PIXEL_BYTES = 6, BEST_DEFLATE_RATIO = 1032 };
/* In the header, which is the first chunk. */
enum { NAME_AT = 12, WIDTH_AT = 16, HEIGHT_AT = 20, DEPTH_AT = 24, COLOURS_AT = 25 };

static bool has_last_chunk(const uint8_t *bytes, size_t length)
{
    for (size_t at = FIRST_CHUNK_AT; at + CHUNK_FRAME <= length;
         at += CHUNK_FRAME + (size_t)png_get_uint_32(bytes + at))
        if (memcmp(bytes + at + 4, "IEND", 4) == 0)
            return true;
    return false;
}

vf_status vf_kitti_inspect(const uint8_t *bytes, size_t length, vf_flow_layout *layout,
                           vf_error *err)
{
    if (length <= COLOURS_AT)
        return vf_fail_truncated_header(err);
    if (memcmp(bytes + NAME_AT, "IHDR", 4) != 0)
        return vf_fail(err, VF_ERR_INPUT, "a damaged PNG: it has no header");
    layout->not_flow = bytes[DEPTH_AT] != 16 || bytes[COLOURS_AT] != PNG_COLOR_TYPE_RGB;
    if (layout->not_flow)
        return vf_fail(err, VF_ERR_INPUT,
                       "a picture with %d-bit samples%s, not flow: a KITTI flow PNG is 16-bit RGB",
                       bytes[DEPTH_AT],
                       bytes[DEPTH_AT] != 16                      ? ""
                       : bytes[COLOURS_AT] & PNG_COLOR_MASK_ALPHA ? " and alpha"
                                                                  : " of grey");
    layout->count = 1;
    VF_TRY(vf_flow_layout_set_size(layout, png_get_uint_32(bytes + WIDTH_AT),
                                   png_get_uint_32(bytes + HEIGHT_AT), err));
    if (!has_last_chunk(bytes, length) ||
        length < PIXEL_BYTES * vf_area(layout->size) / BEST_DEFLATE_RATIO)
        return vf_fail(err, VF_ERR_INPUT, "truncated: its %zu bytes are not a whole PNG of %dx%d",
                       length, layout->size.width, layout->size.height);
    return VF_OK;
}

typedef struct {
    const uint8_t *next;
    size_t left;
} source;

static void on_read(png_structp png, png_bytep data, size_t bytes)
{
    source *in = png_get_io_ptr(png);
    if (bytes > in->left)
        png_error(png, "it ends early");
    memcpy(data, in->next, bytes);
    in->next += bytes;
    in->left -= bytes;
}

static void on_error(png_structp png, png_const_charp message)
{
    vf_error *err = png_get_error_ptr(png);
    png_longjmp(png, (int)vf_fail(err, VF_ERR_INPUT, "a damaged PNG: %s", message));
}

static void on_warning(png_structp png, png_const_charp message)
{
    (void)png, (void)message;
}

static float value_of(const uint8_t *sample)
{
    return (float)(png_get_uint_16(sample) - 32768) / 64;
}

/* Each row's samples are decoded into its own memory, and then widened from its end. */
static void read_rows(png_structp png, png_infop info, vf_vectors field)
{
    const size_t width = (size_t)field.size.width;
    vf_vector *const end = field.at + vf_area(field.size);
    png_read_info(png, info);
    for (int passes = png_set_interlace_handling(png); passes > 0; passes--)
        for (vf_vector *row = field.at; row < end; row += width)
            png_read_row(png, (png_bytep)row, NULL);
    png_read_end(png, NULL);

    for (vf_vector *row = field.at; row < end; row += width)
        for (size_t x = width; x-- > 0;) {
            const uint8_t *rgb = (const uint8_t *)row + PIXEL_BYTES * x;
            const vf_vector w = { value_of(rgb), value_of(rgb + 2) };
            row[x] = png_get_uint_16(rgb + 4) ? w : VF_UNKNOWN_VECTOR;
        }
}

static vf_status decode(png_structp png, png_infop info, source *in, vf_vectors field)
{
    if (setjmp(png_jmpbuf(png)))
        return VF_ERR_INPUT;
    png_set_read_fn(png, in, on_read);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); /* nor text or profiles */
    read_rows(png, info, field);
    return VF_OK;
}

vf_status vf_kitti_read(const uint8_t *bytes, size_t length, vf_vectors field, vf_error *err)
{
    source in = { bytes, length };
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, err, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    const vf_status status = info ? decode(png, info, &in, field) : vf_fail_memory(err);
    png_destroy_read_struct(&png, &info, NULL);
    return status;
}
