/* The container and the streams that all clips of an input have. */
#ifndef VF_IO_CLIP_LAYOUT_H
#define VF_IO_CLIP_LAYOUT_H

#include <libavformat/avformat.h>

#include "core/date.h"
#include "core/frame/picture.h"
#include "io/formats/video.h"

enum { VF_MAX_CLIP_STREAMS = 33 };

typedef struct {
    int index;       /* in the input */
    AVRational unit; /* of the input's timestamps */
    AVCodecParameters *parameters;
    char language[8];
} vf_clip_stream;

/* The input's video, where clips have to encode it anew. */
typedef struct {
    AVCodecParameters *parameters; /* NULL where they copy it */
    vf_orientation orientation;
    vf_video_format displayed;
    vf_size fitted; /* the part of that size which the picture fills, between black bars */
} vf_clip_original;

typedef struct {
    const char *container, *extension;
    vf_clip_stream streams[VF_MAX_CLIP_STREAMS]; /* the video, then the audio */
    int count;
    vf_clip_original original;
    bool rotated; /* the clip needs the matrix */
    int32_t matrix[9];
    double fps;        /* nominal */
    const char *title; /* or NULL */
} vf_clip_layout;

typedef struct {
    const AVFormatContext *format;
    const AVStream *video;
    const AVFrame *first_frame;
    enum AVPixelFormat pixel_format; /* of that frame, as software decodes it */
    const int32_t *matrix;           /* or NULL */
    double fps;
    bool with_audio;
} vf_clip_input;

/* layout starts as zero, and is freed even after a failure. */
vf_status vf_clip_layout_choose(vf_clip_layout *layout, const vf_clip_input *input, vf_error *err);

/* The same in steps, for a layout with its rate and matrix: adds the video and then each stream of
 * audio, and takes the container with this extension: "mp4", "mkv" or "mov". The video is encoded
 * anew if that cannot hold it, or unless `may_copy`. */
vf_status vf_clip_layout_add(vf_clip_layout *layout, const AVStream *from, vf_error *err);
vf_status vf_clip_layout_fit(vf_clip_layout *layout, const char *extension, bool may_copy,
                             vf_error *err);

void vf_clip_layout_free(vf_clip_layout *layout);

/* Like vf_muxer_open(), and writes the header for these streams. `in_band` says that the packets
 * have other parameter sets than the header. */
int vf_clip_layout_start(const vf_clip_layout *layout, bool in_band, vf_date date, vf_file *file,
                         AVFormatContext **muxer);

#endif
