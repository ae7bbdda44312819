#include "test/unit/input/tiff_files.h"

#include <check.h>
#include <stdlib.h>
#include <string.h>

#include "core/half.h"
#include "test/support/files.h"

enum { BLOCK = 16 };

int page_pattern(int x, int y, int channel)
{
    const int level = 8 * (x + y) - 16 + 5 * channel;
    return level < 0 ? 0 : level > 255 ? 255 : level;
}

static void put_sample(const page *p, uint8_t *row, int index, double value)
{
    const int64_t whole = (int64_t)value;
    if (p->format == SAMPLEFORMAT_IEEEFP && p->bits == 16)
        ((uint16_t *)row)[index] = vf_half_of((float)value);
    else if (p->format == SAMPLEFORMAT_IEEEFP && p->bits == 32)
        ((float *)row)[index] = (float)value;
    else if (p->format == SAMPLEFORMAT_IEEEFP)
        ((double *)row)[index] = value;
    else if (p->bits == 16)
        ((uint16_t *)row)[index] = (uint16_t)whole;
    else if (p->bits == 32)
        ((uint32_t *)row)[index] = (uint32_t)whole;
    else
        for (int bit = 0, at = index * p->bits; bit < p->bits; bit++, at++)
            row[at / 8] |= (uint8_t)((whole >> (p->bits - 1 - bit) & 1) << (7 - at % 8));
}

static void write_block(TIFF *tiff, const page *p, int left, int top, int plane)
{
    const int width = p->tiled ? BLOCK : p->width, step = p->planar ? 1 : p->samples;
    const int rows = p->tiled || top + BLOCK < p->height ? BLOCK : p->height - top;
    const size_t pitch = (size_t)(width * step * p->bits + 7) / 8;
    uint8_t *block = keep(calloc(BLOCK, pitch));
    for (int y = 0; y < rows; y++)
        for (int i = 0; i < width * step; i++)
            put_sample(p, block + (size_t)y * pitch, i,
                       p->offset +
                           p->gain * page_pattern(left + i / step, top + y, plane + i % step));
    const uint32_t x = (uint32_t)left, y = (uint32_t)top;
    const tmsize_t written =
        p->tiled ? TIFFWriteTile(tiff, block, x, y, 0, (uint16_t)plane)
                 : TIFFWriteEncodedStrip(tiff, TIFFComputeStrip(tiff, y, (uint16_t)plane), block,
                                         rows * (tmsize_t)pitch);
    ck_assert_int_gt(written, 0);
}

static void set_colours(TIFF *tiff, const page *p)
{
    const int usual = p->samples >= 3 ? PHOTOMETRIC_RGB : !p->white_is_zero;
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, p->photometric ? p->photometric : usual);
    if (p->samples % 2 == 0 && p->photometric != PHOTOMETRIC_SEPARATED)
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &(uint16_t){ EXTRASAMPLE_UNASSALPHA });
    if (p->photometric == PHOTOMETRIC_YCBCR)
        TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    if (p->photometric == PHOTOMETRIC_PALETTE) {
        uint16_t falling[256];
        for (int i = 0; i < 256; i++)
            falling[i] = (uint16_t)(257 * (255 - i));
        TIFFSetField(tiff, TIFFTAG_COLORMAP, falling, falling, falling);
    }
}

static void write_page(TIFF *tiff, page p)
{
    p.width = p.width ? p.width : PAGE_WIDTH;
    p.height = p.height ? p.height : PAGE_HEIGHT;
    p.bits = p.bits ? p.bits : 8;
    p.samples = p.samples ? p.samples : 1;
    TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, p.subfile_type);
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, p.width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, p.height);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, p.bits);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, p.samples);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, p.format ? p.format : SAMPLEFORMAT_UINT);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG,
                 p.planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, p.compression ? p.compression : COMPRESSION_NONE);
    set_colours(tiff, &p);
    if (p.predictor)
        TIFFSetField(tiff, TIFFTAG_PREDICTOR, p.predictor);
    if (p.description)
        TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, p.description);
    if (p.tiled)
        TIFFSetField(tiff, TIFFTAG_TILEWIDTH, BLOCK);
    TIFFSetField(tiff, p.tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, BLOCK);
    for (int plane = 0; plane < (p.planar ? p.samples : 1); plane++)
        for (int y = 0; y < p.height; y += BLOCK)
            for (int x = 0; x < p.width; x += p.tiled ? BLOCK : p.width)
                write_block(tiff, &p, x, y, plane);
    ck_assert(TIFFWriteDirectory(tiff));
}

void write_tiff(const char *name, const char *mode, const page *pages, int count)
{
    TIFF *tiff = TIFFOpen(name, mode);
    ck_assert_ptr_nonnull(tiff);
    for (int i = 0; i < count; i++)
        write_page(tiff, pages[i]);
    TIFFClose(tiff);
}
