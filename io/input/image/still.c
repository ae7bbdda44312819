#include "io/input/image/still.h"

#include <libavformat/avformat.h>
#include <string.h>

#include "io/input/input.h"
#include "io/input/orientation.h"

enum { TAG_SUBFILE_TYPE = 254, TAG_ORIENTATION = 274, MAX_THUMBNAILS = 64 };

/* Reads past the end give zeros. */
typedef struct {
    const uint8_t *data;
    size_t size;
    bool big_endian;
} span;

static uint32_t number_at(span bytes, size_t at, size_t width)
{
    uint32_t value = 0;
    for (size_t i = 0; i < width && at + width <= bytes.size; i++)
        value = value << 8 | bytes.data[at + (bytes.big_endian ? i : width - 1 - i)];
    return value;
}

static bool has_at(span bytes, size_t at, const char *text)
{
    return at + strlen(text) <= bytes.size && !memcmp(bytes.data + at, text, strlen(text));
}

static span tiff_at(span bytes, size_t at)
{
    at = FFMIN(at, bytes.size);
    return (span){ bytes.data + at, bytes.size - at, has_at(bytes, at, "MM") };
}

/* Where entry i of a TIFF directory lies. After the last comes the link to the next directory. */
static size_t tiff_entry(size_t directory, size_t i)
{
    return directory + 2 + 12 * i;
}

static uint32_t tiff_value(span tiff, size_t directory, uint32_t tag)
{
    enum { TYPE_SHORT = 3 };
    for (size_t i = 0; i < number_at(tiff, directory, 2); i++) {
        const size_t entry = tiff_entry(directory, i);
        if (number_at(tiff, entry, 2) == tag)
            return number_at(tiff, entry + 8, number_at(tiff, entry + 2, 2) == TYPE_SHORT ? 2 : 4);
    }
    return 0;
}

/* EXIF data is a TIFF with no picture. */
static vf_orientation exif_at(span bytes, size_t at)
{
    const span tiff = tiff_at(bytes, has_at(bytes, at, "Exif") ? at + 6 : at);
    return vf_orientation_of_exif(tiff_value(tiff, number_at(tiff, 4, 4), TAG_ORIENTATION));
}

static void inspect_tiff(span bytes, vf_still *still)
{
    const span tiff = tiff_at(bytes, 0);
    still->orientation = exif_at(bytes, 0);
    size_t directory = number_at(tiff, 4, 4);
    for (int i = 0; i < MAX_THUMBNAILS && !still->several; i++) {
        directory = number_at(tiff, tiff_entry(directory, number_at(tiff, directory, 2)), 4);
        if (!directory)
            break;
        const bool is_thumbnail = tiff_value(tiff, directory, TAG_SUBFILE_TYPE) & 1;
        still->several = !is_thumbnail;
    }
}

static void inspect_jpeg(span bytes, vf_still *still)
{
    enum { APP1 = 0xffe1, START_OF_SCAN = 0xffda };
    bytes.big_endian = true;
    for (size_t at = 2; has_at(bytes, at, "\xff") && number_at(bytes, at, 2) != START_OF_SCAN;
         at += 2 + number_at(bytes, at + 2, 2))
        if (number_at(bytes, at, 2) == APP1 && has_at(bytes, at + 4, "Exif")) {
            still->orientation = exif_at(bytes, at + 4);
            return;
        }
}

static void inspect_png(span bytes, vf_still *still)
{
    bytes.big_endian = true;
    for (size_t at = 8; at < bytes.size; at += 12 + (size_t)number_at(bytes, at, 4)) {
        if (has_at(bytes, at + 4, "eXIf"))
            still->orientation = exif_at(bytes, at + 8);
        if (has_at(bytes, at + 4, "acTL"))
            still->several = number_at(bytes, at + 8, 4) > 1;
    }
}

static void inspect_webp(span bytes, vf_still *still)
{
    for (size_t at = 12; at < bytes.size;
         at += 8 + ((size_t)number_at(bytes, at + 4, 4) + 1) / 2 * 2) {
        if (has_at(bytes, at, "EXIF"))
            still->orientation = exif_at(bytes, at + 8);
        still->several |= has_at(bytes, at, "ANIM");
    }
}

static size_t gif_palette_bytes(uint32_t flags)
{
    return flags & 0x80 ? 6U << (flags & 7) : 0;
}

static void inspect_gif(span bytes, vf_still *still)
{
    int images = 0;
    size_t at = 13 + gif_palette_bytes(number_at(bytes, 10, 1));
    while (images < 2 && (has_at(bytes, at, ",") || has_at(bytes, at, "!"))) {
        const bool is_image = has_at(bytes, at, ",");
        images += is_image;
        at += is_image ? 11 + gif_palette_bytes(number_at(bytes, at + 9, 1)) : 2;
        while (number_at(bytes, at, 1))
            at += 1 + number_at(bytes, at, 1);
        at++;
    }
    still->several = images > 1;
}

static const struct {
    const char *signature;
    size_t at;
    enum AVCodecID codec;
    void (*inspect)(span bytes, vf_still *still);
} KINDS[] = {
    { "\x89PNG", 0, AV_CODEC_ID_PNG, inspect_png },
    { "\xff\xd8\xff", 0, AV_CODEC_ID_MJPEG, inspect_jpeg },
    { "II*", 0, AV_CODEC_ID_TIFF, inspect_tiff },
    { "MM", 0, AV_CODEC_ID_TIFF, inspect_tiff },
    { "WEBP", 8, AV_CODEC_ID_WEBP, inspect_webp },
    { "GIF8", 0, AV_CODEC_ID_GIF, inspect_gif },
    { "BM", 0, AV_CODEC_ID_BMP, NULL },
    { "P1", 0, AV_CODEC_ID_PBM, NULL },
    { "P4", 0, AV_CODEC_ID_PBM, NULL },
    { "P2", 0, AV_CODEC_ID_PGM, NULL },
    { "P5", 0, AV_CODEC_ID_PGM, NULL },
    { "P3", 0, AV_CODEC_ID_PPM, NULL },
    { "P6", 0, AV_CODEC_ID_PPM, NULL },
    { "P7", 0, AV_CODEC_ID_PAM, NULL },
    { "PF", 0, AV_CODEC_ID_PFM, NULL },
    { "Pf", 0, AV_CODEC_ID_PFM, NULL },
    { "jP  ", 4, AV_CODEC_ID_JPEG2000, NULL },
    { "\xff\x4f\xff\x51", 0, AV_CODEC_ID_JPEG2000, NULL },
    { "\xff\x0a", 0, AV_CODEC_ID_JPEGXL, NULL },
    { "JXL ", 4, AV_CODEC_ID_JPEGXL, NULL },
    { "v/1\x01", 0, AV_CODEC_ID_EXR, NULL },
    { "SDPX", 0, AV_CODEC_ID_DPX, NULL },
    { "XPDS", 0, AV_CODEC_ID_DPX, NULL },
    { "qoif", 0, AV_CODEC_ID_QOI, NULL },
};

bool vf_input_is_image(const char *name)
{
    return av_match_ext(name, "png,jpg,jpeg,jpe,jfif,tif,tiff,webp,gif,bmp,pbm,pgm,ppm,pnm,pam,pfm,"
                              "jp2,j2k,jxl,exr,dpx,qoi,tga");
}

vf_still vf_still_inspect(const char *name, const uint8_t *data, size_t size)
{
    const span bytes = { .data = data, .size = size };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(KINDS); i++) {
        if (!has_at(bytes, KINDS[i].at, KINDS[i].signature))
            continue;
        vf_still still = { .codec = KINDS[i].codec };
        if (KINDS[i].inspect)
            KINDS[i].inspect(bytes, &still);
        return still;
    }
    return (vf_still){ .codec = av_match_ext(name, "tga") ? AV_CODEC_ID_TARGA : AV_CODEC_ID_NONE };
}
