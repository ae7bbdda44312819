/* The bytes that a server sends for a URL. A dropped download over HTTP is resumed. */
#ifndef VF_IO_FFMPEG_REMOTE_H
#define VF_IO_FFMPEG_REMOTE_H

#include <libavutil/adler32.h>

#include "io/ffmpeg/wait.h"

typedef struct {
    int64_t size; /* of a file, as the server states it; -1 for a live stream */
    bool seekable;
    bool multipart; /* one picture follows another, as cameras do with JPEGs */

    const char *url;
    vf_wait *wait;
    AVIOContext *io;  /* NULL between connections */
    int64_t position; /* of its next byte */
    AVAdler checksum; /* of all before that, unless the server is seekable */
} vf_remote;

/* The URL and the wait must outlast *opened, which is closed even after a failure. */
vf_status vf_remote_open(const char *url, vf_wait *wait, vf_remote **opened, vf_error *err);
/* Takes NULL. */
void vf_remote_close(vf_remote *remote);

/* Reads at least one byte at the position, which is the next unless the server is seekable. Returns
 * their count or an FFmpeg code: ECONNRESET for a file that cannot be had to its end. */
int vf_remote_read(vf_remote *remote, int64_t position, uint8_t *buffer, int size);

#endif
