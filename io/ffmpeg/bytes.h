/* The bytes of a file, a pipe or a URL. FFmpeg is given these and never the name, which it would
 * take for a protocol, a pattern or a hint of the format. */
#ifndef VF_IO_FFMPEG_BYTES_H
#define VF_IO_FFMPEG_BYTES_H

#include <libavformat/avio.h>

#include "core/graph/source.h"
#include "io/ffmpeg/remote.h"

/* What is known of an input that is no local file. */
typedef struct {
    vf_source_type type;
    int64_t size; /* of a download; else 0 */
} vf_sender;

typedef struct vf_kept_read vf_kept_read;

typedef struct {
    AVIOContext *io;
    bool seekable;
    const vf_sender *live; /* NULL for a local file */
    int64_t size;          /* -1 while unknown: a pipe's is known at its end */
    int error; /* the FFmpeg code of the read that failed, as all later ones do; else 0 */
    uint8_t head[256];
    size_t head_size; /* how much of the beginning has been read into head */
    uint32_t tail;    /* the last four bytes that have been read, the latest lowest */

    vf_wait wait;
    vf_sender sender;
    vf_remote *remote;
    int fd;
    int64_t origin, position; /* standard input may begin in the middle of a file */
    vf_kept_read *kept;       /* the latest first */
    size_t room_to_keep;
} vf_bytes;

/* Whether the name has a scheme, as in http://, and is no file's. */
bool vf_is_url(const char *name);

/* Opens a file, a URL or "-". bytes starts as zero, must not move, and is closed even after a
 * failure. */
vf_status vf_bytes_open(vf_bytes *bytes, const char *name, const vf_stop *stop, vf_error *err);
/* In place of that where the format does its own networking, as RTSP does: there is only a wait. */
void vf_bytes_leave_to_format(vf_bytes *bytes, const vf_stop *stop);
void vf_bytes_close(vf_bytes *bytes);

/* Reads from any place in a local file, leaving io as it is. Of other inputs it has the first few
 * megabytes that io has read, until vf_bytes_forget(). False unless all could be read. */
bool vf_bytes_read_at(const vf_bytes *bytes, int64_t offset, uint8_t *buffer, size_t size);
/* When one of those first bytes was read, by vf_now(). For any other it is now. */
double vf_bytes_arrival(const vf_bytes *bytes, int64_t offset);
void vf_bytes_forget(vf_bytes *bytes);

#endif
