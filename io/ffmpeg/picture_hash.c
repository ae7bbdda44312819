#include "io/ffmpeg/picture_hash.h"

#include <libavutil/bswap.h>
#include <libavutil/crc.h>
#include <libavutil/pixdesc.h>

static const uint8_t *luma_row(const AVFrame *frame, int y)
{
    return frame->data[0] + (ptrdiff_t)y * frame->linesize[0];
}

static uint32_t crc_of(const AVFrame *frame, int sample_bytes)
{
    /* The standard starts from 0xffff and appends two zero bytes, which comes to the same. */
    enum { START = 0x1d0f };
    const AVCRC *table = av_crc_get_table(AV_CRC_16_CCITT);
    uint32_t crc = av_bswap16(START);
    for (int y = 0; y < frame->height; y++)
        crc = av_crc(table, crc, luma_row(frame, y), (size_t)frame->width * (size_t)sample_bytes);
    return av_bswap16((uint16_t)crc);
}

static uint32_t checksum_of(const AVFrame *frame, int sample_bytes)
{
    const int shift = sample_bytes - 1;
    uint32_t sum = 0;
    for (int y = 0; y < frame->height; y++) {
        const uint8_t *row = luma_row(frame, y);
#pragma omp simd reduction(+ : sum)
        for (int i = 0; i < frame->width << shift; i++) {
            const int place = i >> shift ^ y;
            sum += (uint8_t)(row[i] ^ place ^ place >> 8);
        }
    }
    return sum;
}

bool vf_picture_hash_fails(vf_picture_hash hash, const AVFrame *frame)
{
    const int sample_bytes = av_pix_fmt_desc_get(frame->format)->comp[0].step;
    return (hash.type == VF_HASH_CRC && crc_of(frame, sample_bytes) != hash.luma) ||
           (hash.type == VF_HASH_CHECKSUM && checksum_of(frame, sample_bytes) != hash.luma);
}
