#include "io/input/image/header.h"

#include <libavformat/avformat.h>
#include <string.h>

#include "io/ffmpeg/orientation.h"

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

/* EXIF data is a TIFF with no picture. */
static vf_orientation exif_at(span bytes, size_t at)
{
    enum { TAG_ORIENTATION = 274, TYPE_SHORT = 3, ENTRY_BYTES = 12 };
    at = FFMIN(has_at(bytes, at, "Exif") ? at + 6 : at, bytes.size);
    const span tiff = { bytes.data + at, bytes.size - at, has_at(bytes, at, "MM") };
    const size_t directory = number_at(tiff, 4, 4);
    for (size_t i = 0; i < number_at(tiff, directory, 2); i++) {
        const size_t entry = directory + 2 + ENTRY_BYTES * i;
        const size_t width = number_at(tiff, entry + 2, 2) == TYPE_SHORT ? 2 : 4;
        if (number_at(tiff, entry, 2) == TAG_ORIENTATION)
            return vf_orientation_of_exif(number_at(tiff, entry + 8, width));
    }
    return (vf_orientation){ 0 };
}

static void inspect_jpeg(span bytes, vf_image_header *header)
{
    enum { APP1 = 0xffe1, START_OF_SCAN = 0xffda };
    bytes.big_endian = true;
    for (size_t at = 2; has_at(bytes, at, "\xff") && number_at(bytes, at, 2) != START_OF_SCAN;
         at += 2 + number_at(bytes, at + 2, 2))
        if (number_at(bytes, at, 2) == APP1 && has_at(bytes, at + 4, "Exif")) {
            header->orientation = exif_at(bytes, at + 4);
            header->exif_mark = at + 4;
            return;
        }
}

static void inspect_png(span bytes, vf_image_header *header)
{
    bytes.big_endian = true;
    for (size_t at = 8; at < bytes.size; at += 12 + (size_t)number_at(bytes, at, 4)) {
        if (has_at(bytes, at + 4, "eXIf"))
            header->orientation = exif_at(bytes, at + 8);
        if (has_at(bytes, at + 4, "acTL"))
            header->several = number_at(bytes, at + 8, 4) > 1;
    }
}

static void inspect_webp(span bytes, vf_image_header *header)
{
    enum { FIRST_CHUNK = 12, FLAG_ANIMATION = 2 };
    header->several =
        has_at(bytes, FIRST_CHUNK, "VP8X") && number_at(bytes, FIRST_CHUNK + 8, 1) & FLAG_ANIMATION;
    for (size_t at = FIRST_CHUNK; at < bytes.size;
         at += 8 + ((size_t)number_at(bytes, at + 4, 4) + 1) / 2 * 2)
        if (has_at(bytes, at, "EXIF")) {
            header->orientation = exif_at(bytes, at + 8);
            header->exif_mark = at;
            return;
        }
}

static void inspect_dpx(span bytes, vf_image_header *header)
{
    enum { ORIENTATION_AT = 768 };
    static const uint8_t AS_EXIF[] = { 1, 2, 4, 3, 5, 6, 8, 7 };
    bytes.big_endian = has_at(bytes, 0, "SDPX");
    const uint32_t value = number_at(bytes, ORIENTATION_AT, 2);
    if (value < sizeof AS_EXIF)
        header->orientation = vf_orientation_of_exif(AS_EXIF[value]);
}

/* MP4 begins with the same box, so its brands decide. The first is the file's main one. */
static vf_image_header inspect_brands(span bytes)
{
    bytes.big_endian = true;
    vf_image_header header = { .several = has_at(bytes, 8, "avis") || has_at(bytes, 8, "msf1") ||
                                          has_at(bytes, 8, "hev") };
    for (size_t at = 8; at < FFMIN(number_at(bytes, 0, 4), bytes.size); at += 4)
        if (header.several || has_at(bytes, at, "mif") || has_at(bytes, at, "hei") ||
            has_at(bytes, at, "avif"))
            header.format = VF_IMAGE_HEIF;
    return header;
}

static size_t gif_palette_bytes(uint32_t flags)
{
    return flags & 0x80 ? 6U << (flags & 7) : 0;
}

static void inspect_gif(span bytes, vf_image_header *header)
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
    header->several = images > 1;
}

static const struct {
    const char *signature;
    size_t at;
    enum AVCodecID codec;
    void (*inspect)(span bytes, vf_image_header *header);
} SIGNATURES[] = {
    { "\x89PNG", 0, AV_CODEC_ID_PNG, inspect_png },
    { "\xff\xd8\xff", 0, AV_CODEC_ID_MJPEG, inspect_jpeg },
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
    { "SDPX", 0, AV_CODEC_ID_DPX, inspect_dpx },
    { "XPDS", 0, AV_CODEC_ID_DPX, inspect_dpx },
    { "qoif", 0, AV_CODEC_ID_QOI, NULL },
};

bool vf_is_image_name(const char *name)
{
    return av_match_ext(name, "png,jpg,jpeg,jpe,jfif,tif,tiff,btf,tf8,heic,heif,hif,avif,webp,gif,"
                              "bmp,pbm,pgm,ppm,pnm,pam,pfm,jp2,j2k,jxl,exr,dpx,qoi,tga");
}

vf_image_header vf_image_header_parse(const char *name, const uint8_t *data, size_t size)
{
    const span bytes = { .data = data, .size = size };
    if (has_at(bytes, 0, "II*") || has_at(bytes, 0, "II+") || has_at(bytes, 0, "MM"))
        return (vf_image_header){ .format = VF_IMAGE_TIFF };
    if (has_at(bytes, 4, "ftyp"))
        return inspect_brands(bytes);
    for (size_t i = 0; i < FF_ARRAY_ELEMS(SIGNATURES); i++) {
        if (!has_at(bytes, SIGNATURES[i].at, SIGNATURES[i].signature))
            continue;
        vf_image_header header = { .format = VF_IMAGE_FFMPEG, .codec = SIGNATURES[i].codec };
        if (SIGNATURES[i].inspect)
            SIGNATURES[i].inspect(bytes, &header);
        return header;
    }
    if (av_match_ext(name, "tga"))
        return (vf_image_header){ .format = VF_IMAGE_FFMPEG, .codec = AV_CODEC_ID_TARGA };
    return (vf_image_header){ 0 };
}
