/* HEVC's decoded picture hashes. FFmpeg checks only the MD5 kind, and NVDEC none. */
#ifndef VF_IO_FFMPEG_PICTURE_HASH_H
#define VF_IO_FFMPEG_PICTURE_HASH_H

#include <libavutil/frame.h>
#include <stdbool.h>

/* Only luma counts, since x265 writes wrong CRCs of chroma. */
typedef struct {
    enum { VF_HASH_NONE, VF_HASH_MD5, VF_HASH_CRC, VF_HASH_CHECKSUM } type;
    uint32_t luma; /* of the last two kinds */
} vf_picture_hash;

/* Whether a CRC or checksum differs from that of a frame, which is in host memory and not yet
 * cropped. False for the other kinds. */
bool vf_picture_hash_fails(vf_picture_hash hash, const AVFrame *frame);

#endif
