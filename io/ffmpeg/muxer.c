#include "io/ffmpeg/muxer.h"

#include <errno.h>

#include "io/ffmpeg/compat.h"

enum { BUFFER_BYTES = 256 << 10 };

static int write_bytes(void *opaque, vf_av_written data, int size)
{
    vf_file *file = opaque;
    if (!file)
        return size;
    vf_file_write(file, data, (size_t)size);
    return file->error ? AVERROR(file->error) : size;
}

static int64_t seek(void *opaque, int64_t offset, int whence)
{
    vf_file *file = opaque;
    if (whence != SEEK_SET)
        return AVERROR(ENOSYS);
    if (file)
        file->offset = offset;
    return offset;
}

int vf_muxer_open(AVFormatContext **muxer, const char *container, vf_file *file)
{
    const int code = avformat_alloc_output_context2(muxer, NULL, container, NULL);
    if (code < 0)
        return code;
    (*muxer)->flags |= AVFMT_FLAG_BITEXACT; /* no random identifiers */
    if (file)
        file->positioned = true;
    uint8_t *buffer = av_malloc(BUFFER_BYTES);
    if (buffer)
        (*muxer)->pb = avio_alloc_context(buffer, BUFFER_BYTES, 1, file, NULL, write_bytes, seek);
    if ((*muxer)->pb)
        return av_dict_set(&(*muxer)->metadata, "comment", VF_VIDEO_SIGNATURE, 0);
    av_free(buffer);
    return AVERROR(ENOMEM);
}

/* creation_time must be in UTC. Without a zone it gets the time as the clock showed it, as cameras
 * write it, and only `date` is exact. */
int vf_muxer_set_date(AVFormatContext *muxer, vf_date date)
{
    if (!date.is_known)
        return 0;
    const vf_date utc = { date.seconds - date.zone, true, true, 0 };
    const int code = av_dict_set(&muxer->metadata, "creation_time", vf_date_iso(utc).text, 0);
    return code < 0 ? code : av_dict_set(&muxer->metadata, "date", vf_date_iso(date).text, 0);
}

void vf_muxer_close(AVFormatContext *muxer)
{
    AVIOContext *bytes = muxer ? muxer->pb : NULL;
    avformat_free_context(muxer);
    if (bytes)
        av_freep(&bytes->buffer);
    avio_context_free(&bytes);
}

/* The file's own failure comes first: muxers do not always pass it on. */
vf_status vf_muxer_status(const vf_file *file, const char *name, int code, const char *doing,
                          vf_error *err)
{
    VF_TRY(vf_file_status(name, file->error, err));
    if (code >= 0)
        return VF_OK;
    if (code == AVERROR(ENOMEM))
        return vf_fail_memory(err);
    return vf_fail(err, VF_ERR_OUTPUT, "%s: cannot %s: %s", name, doing, av_err2str(code));
}
