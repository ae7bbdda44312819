#include "io/input/image/tiff/page.h"

#include <libavutil/imgutils.h>
#include <libavutil/intreadwrite.h>
#include <libavutil/pixdesc.h>
#include <stdlib.h>
#include <string.h>

#include "core/half.h"
#include "io/ffmpeg/failure.h"
#include "io/ffmpeg/orientation.h"
#include "io/ffmpeg/picture.h"

typedef enum { PACKED, U8, U16, U32, U64, I8, I16, I32, I64, F16, F32, F64, UNKNOWN } sample_type;

/* How grey or RGB samples lie in the file. A block is a strip or a tile. */
typedef struct {
    sample_type type;
    int bits;
    int channels; /* that are decoded: 1 or 3 */
    int step;     /* samples in a block's pixel */
    bool planar, tiled, white_is_zero;
    vf_size block;
    tmsize_t row_bytes;
} layout;

static int side_of(TIFF *tiff, uint32_t tag)
{
    const uint32_t side = vf_tiff_long(tiff, tag);
    return (int)FFMIN(side, INT_MAX);
}

vf_size vf_tiff_page_size(TIFF *tiff)
{
    return (vf_size){ side_of(tiff, TIFFTAG_IMAGEWIDTH), side_of(tiff, TIFFTAG_IMAGELENGTH) };
}

vf_orientation vf_tiff_page_orientation(TIFF *tiff)
{
    return vf_orientation_of_exif(vf_tiff_short(tiff, TIFFTAG_ORIENTATION));
}

static uint16_t photometric_of(TIFF *tiff)
{
    uint16_t photometric =
        vf_tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL) < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB;
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &photometric);
    return photometric;
}

static bool is_grey(TIFF *tiff)
{
    return photometric_of(tiff) <= PHOTOMETRIC_MINISBLACK;
}

int vf_tiff_page_channels(TIFF *tiff)
{
    uint16_t extras = 0;
    const uint16_t *types = NULL;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extras, &types);
    int channels = vf_tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL);
    for (int i = 0; i < extras; i++)
        channels -= types[i] != EXTRASAMPLE_UNSPECIFIED;
    return is_grey(tiff) ? FFMAX(channels, 1) : 1;
}

static sample_type type_of(int format, int bits)
{
    const int width = bits == 8 ? 0 : bits == 16 ? 1 : bits == 32 ? 2 : bits == 64 ? 3 : -1;
    switch (format) {
    case SAMPLEFORMAT_UINT:
    case SAMPLEFORMAT_VOID:
        return width >= 0 ? (sample_type)(U8 + width) : bits && bits < 16 ? PACKED : UNKNOWN;
    case SAMPLEFORMAT_INT:
        return width >= 0 ? (sample_type)(I8 + width) : UNKNOWN;
    case SAMPLEFORMAT_IEEEFP:
        return width > 0 ? (sample_type)(F16 + width - 1) : UNKNOWN;
    default:
        return UNKNOWN;
    }
}

static enum AVPixelFormat format_of(const layout *l)
{
    const bool grey = l->channels == 1;
    if (l->type > U16)
        return grey ? AV_PIX_FMT_GRAYF32 : AV_PIX_FMT_GBRPF32;
    if (l->bits > 8)
        return grey ? AV_PIX_FMT_GRAY16 : AV_PIX_FMT_RGB48;
    return grey ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_RGB24;
}

/* Packed samples begin at a byte's highest bit, in either byte order. */
static unsigned whole_sample(const layout *l, const uint8_t *row, size_t index)
{
    if (l->type != PACKED)
        return l->type == U8 ? row[index] : ((const uint16_t *)row)[index];
    const size_t bit = index * (size_t)l->bits;
    const unsigned value = AV_RB32(row + bit / 8) << bit % 8 >> (32 - l->bits);
    return l->bits < 8 ? value * 255 / ((1U << l->bits) - 1) : value;
}

static float real_sample(const layout *l, const void *row, size_t index)
{
    switch (l->type) {
    case U32:
        return (float)((const uint32_t *)row)[index];
    case U64:
        return (float)((const uint64_t *)row)[index];
    case I8:
        return ((const int8_t *)row)[index];
    case I16:
        return ((const int16_t *)row)[index];
    case I32:
        return (float)((const int32_t *)row)[index];
    case I64:
        return (float)((const int64_t *)row)[index];
    case F16:
        return vf_float_of_half(((const uint16_t *)row)[index]);
    case F32:
        return ((const float *)row)[index];
    default:
        return (float)((const double *)row)[index];
    }
}

/* Takes count samples of one channel, from the one at index on. */
static void unpack(const layout *l, const uint8_t *row, size_t index, int count, uint8_t *to,
                   int to_step)
{
    const unsigned inversion = l->white_is_zero ? (1U << av_clip(l->bits, 8, 16)) - 1 : 0;
    for (int x = 0; x < count; x++, index += (size_t)l->step, to += to_step) {
        if (l->type > U16)
            *(float *)to = inversion ? -real_sample(l, row, index) : real_sample(l, row, index);
        else if (l->bits > 8)
            *(uint16_t *)to = (uint16_t)(whole_sample(l, row, index) ^ inversion);
        else
            *to = (uint8_t)(whole_sample(l, row, index) ^ inversion);
    }
}

/* The plane is 0 unless the file is planar. */
static void place_block(const layout *l, const uint8_t *block, int plane, vf_rect area,
                        AVFrame *frame)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    const bool as_stored = l->step == l->channels && !l->white_is_zero &&
                           (l->type == U8 || l->type == U16 || (l->type == F32 && l->step == 1));
    for (int c = plane; c < (l->planar || as_stored ? plane + 1 : l->channels); c++) {
        const AVComponentDescriptor *part = &format->comp[c];
        for (ptrdiff_t y = 0; y < area.height; y++) {
            const uint8_t *row = block + y * l->row_bytes;
            uint8_t *to = frame->data[part->plane] + (area.y + y) * frame->linesize[part->plane] +
                          area.x * part->step + part->offset;
            if (as_stored)
                memcpy(to, row, (size_t)area.width * (size_t)part->step);
            else
                unpack(l, row, (size_t)(c - plane), area.width, to, part->step);
        }
    }
}

static bool read_block(TIFF *tiff, const layout *l, int plane, vf_rect area, uint8_t *block)
{
    const uint32_t x = (uint32_t)area.x, y = (uint32_t)area.y;
    const tmsize_t size = l->row_bytes * (l->tiled ? l->block.height : area.height);
    if (!l->tiled)
        return TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, y, (uint16_t)plane), block,
                                    size) == size;
    const uint32_t tile = TIFFComputeTile(tiff, x, y, 0, (uint16_t)plane);
    if (TIFFGetStrileOffset(tiff, tile) || TIFFGetStrileByteCount(tiff, tile))
        return TIFFReadEncodedTile(tiff, tile, block, size) == size;
    memset(block, 0, (size_t)size); /* a sparse file leaves out the tiles that are empty */
    return true;
}

static bool read_blocks(TIFF *tiff, const layout *l, uint8_t *block, AVFrame *frame)
{
    for (int plane = 0; plane < (l->planar ? l->channels : 1); plane++)
        for (int y = 0; y < frame->height; y += l->block.height)
            for (int x = 0; x < frame->width; x += l->block.width) {
                const vf_rect area = { x, y, FFMIN(l->block.width, frame->width - x),
                                       FFMIN(l->block.height, frame->height - y) };
                if (!read_block(tiff, l, plane, area, block))
                    return false;
                place_block(l, block, plane, area, frame);
            }
    return true;
}

static vf_size block_size(TIFF *tiff)
{
    if (TIFFIsTiled(tiff))
        return (vf_size){ side_of(tiff, TIFFTAG_TILEWIDTH), side_of(tiff, TIFFTAG_TILELENGTH) };
    const vf_size page = vf_tiff_page_size(tiff);
    return (vf_size){ page.width, av_clip(side_of(tiff, TIFFTAG_ROWSPERSTRIP), 1, page.height) };
}

static vf_status decode_samples(vf_tiff_handle *handle, vf_image *image, vf_error *err)
{
    TIFF *tiff = handle->tiff;
    const int format = vf_tiff_short(tiff, TIFFTAG_SAMPLEFORMAT);
    const int samples = vf_tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL);
    layout l = { .bits = vf_tiff_short(tiff, TIFFTAG_BITSPERSAMPLE),
                 .channels = is_grey(tiff) || samples < 3 ? 1 : 3,
                 .planar = vf_tiff_short(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE,
                 .tiled = TIFFIsTiled(tiff),
                 .white_is_zero = photometric_of(tiff) == PHOTOMETRIC_MINISWHITE,
                 .block = block_size(tiff) };
    l.type = type_of(format, l.bits);
    l.step = l.planar ? 1 : samples;
    l.row_bytes = l.tiled ? TIFFTileRowSize(tiff) : TIFFScanlineSize(tiff);
    if (l.type == UNKNOWN)
        return vf_fail_damaged(err, "has %ssamples of %d bits, which vflow does not read",
                               format > SAMPLEFORMAT_VOID ? "complex " : "", l.bits);

    image->frame = vf_av_frame_new(format_of(&l), vf_tiff_page_size(tiff));
    uint8_t *block = calloc((size_t)(l.row_bytes * l.block.height) + sizeof(uint32_t), 1);
    vf_status status = image->frame && block ? VF_OK : vf_fail_memory(err);
    if (status == VF_OK && !read_blocks(tiff, &l, block, image->frame)) {
        image->damaged = true;
        status = vf_fail_tiff(handle, err);
    }
    free(block);
    return status;
}

/* libtiff's converter refuses an uncompressed tile that is smaller than the buffer for reading it,
 * and libtiff rounds its own buffers up. */
static bool fit_raw_buffer(TIFF *tiff, void **raw)
{
    if (!TIFFIsTiled(tiff) || vf_tiff_short(tiff, TIFFTAG_COMPRESSION) != COMPRESSION_NONE)
        return true;
    *raw = malloc((size_t)TIFFTileSize(tiff));
    return *raw && TIFFReadBufferSetup(tiff, *raw, TIFFTileSize(tiff));
}

static const char *colour_model_of(TIFF *tiff)
{
    switch (photometric_of(tiff)) {
    case PHOTOMETRIC_PALETTE:
        return "palette";
    case PHOTOMETRIC_SEPARATED:
        return "CMYK";
    case PHOTOMETRIC_YCBCR:
        return "YCbCr";
    case PHOTOMETRIC_CFA:
        return "raw sensor";
    default:
        return "colour";
    }
}

/* libtiff converts palettes, YCbCr, CMYK and Lab to 8-bit RGB. */
static vf_status decode_colours(vf_tiff_handle *handle, vf_image *image, vf_error *err)
{
    TIFFRGBAImage converter;
    char cause[1024];
    if (!TIFFRGBAImageBegin(&converter, handle->tiff, true, cause))
        return vf_fail_damaged(err,
                               "has %d-bit %s samples, which libtiff does not convert to RGB (%s)",
                               vf_tiff_short(handle->tiff, TIFFTAG_BITSPERSAMPLE),
                               colour_model_of(handle->tiff), cause);
    converter.req_orientation = converter.orientation;
    AVFrame *frame = image->frame = av_frame_alloc();
    if (frame) {
        frame->format = AV_PIX_FMT_0BGR32;
        frame->width = (int)converter.width;
        frame->height = (int)converter.height;
    }
    const int unpadded = sizeof(uint32_t);
    void *raw = NULL;
    vf_status status = VF_OK;
    if (!frame || av_frame_get_buffer(frame, unpadded) < 0 || !fit_raw_buffer(handle->tiff, &raw)) {
        status = vf_fail_memory(err);
    } else if (!TIFFRGBAImageGet(&converter, (uint32_t *)frame->data[0], converter.width,
                                 converter.height)) {
        image->damaged = true;
        status = vf_fail_tiff(handle, err);
    }
    TIFFRGBAImageEnd(&converter);
    free(raw);
    return status;
}

static vf_status check_limits(TIFF *tiff, vf_error *err)
{
    VF_TRY(vf_check_frame_size(vf_tiff_page_size(tiff), err));
    const vf_size block = block_size(tiff);
    if (!vf_size_allowed(block) ||
        (TIFFIsTiled(tiff) ? TIFFTileSize64(tiff) : TIFFStripSize64(tiff)) > INT32_MAX)
        return vf_fail_damaged(err, "its %s of %dx%d are too large",
                               TIFFIsTiled(tiff) ? "tiles" : "strips", block.width, block.height);
    if (vf_tiff_long(tiff, TIFFTAG_IMAGEDEPTH) > 1)
        return vf_fail_damaged(err, "holds a volume in one page, which vflow does not read");
    const uint16_t compression = vf_tiff_short(tiff, TIFFTAG_COMPRESSION);
    if (!TIFFIsCODECConfigured(compression))
        return vf_fail_damaged(err, "uses compression number %d, which libtiff does not decode",
                               compression);
    return VF_OK;
}

vf_status vf_tiff_page_decode(vf_tiff_handle *handle, vf_image *image, vf_error *err)
{
    TIFF *tiff = handle->tiff;
    image->orientation = vf_tiff_page_orientation(tiff);
    VF_TRY(check_limits(tiff, err));
    vf_tiff_clear_errors(handle);
    const bool is_plain = is_grey(tiff) || photometric_of(tiff) == PHOTOMETRIC_RGB;
    VF_TRY(is_plain ? decode_samples(handle, image, err) : decode_colours(handle, image, err));
    image->damaged = handle->concealed;
    return VF_OK;
}
