/* The interface of the readers: of videos, sequences of images, TIFF stacks and WebP animations. */
#ifndef VF_IO_INPUT_COMMON_READER_H
#define VF_IO_INPUT_COMMON_READER_H

#include <libavutil/frame.h>

#include "io/clip/store.h"
#include "io/ffmpeg/bytes.h"
#include "io/ffmpeg/failure.h"
#include "io/ffmpeg/orientation.h"
#include "io/ffmpeg/picture.h"
#include "io/input/common/selection.h"
#include "io/input/common/warnings.h"
#include "io/input/range/survey.h"

/* What a reader shares with the input that owns it. */
typedef struct {
    vf_input_request request;
    vf_stop stop;
    vf_input_warnings warnings;
    vf_orientation exif_orientation; /* of an animated image; FFmpeg does not report it */
} vf_reader_context;

typedef struct {
    AVFrame *frame; /* the caller's to free; NULL at the end */
    vf_stamp stamp;
    vf_orientation orientation;
} vf_decoded;

static inline vf_size vf_decoded_size(const vf_decoded *decoded)
{
    return vf_turned_size(vf_av_frame_size(decoded->frame), decoded->orientation);
}

typedef struct vf_reader vf_reader;
struct vf_reader {
    vf_decoding_needs needs; /* known on opening, except for the type */

    /* These are known once next has given a frame or the end. */
    vf_selector selector;
    vf_size size; /* that frames are to have, as displayed */
    vf_rect crop; /* before turning, the part of such a frame that is shown; empty for all */
    AVRational pixel_aspect; /* before turning, if a container states it; overrides the frames' */
    int64_t frames;          /* in the whole source, or 0 if unknown ... */
    double seconds;          /* ... and how long they last */
    const vf_sender *live;   /* NULL for local files; known on opening */
    vf_date date;            /* of the first frame, if a container states it */
    bool sizes_vary;         /* frames are to keep their own sizes */
    bool is_image_sequence;  /* each frame is a file of its own */
    bool may_miss_damage;    /* as in a vf_source */
    vf_stamp last;           /* of the last frame met, selected or not */
    const char *ending;      /* as vf_input_ending() */
    vf_decoding decoding;
    vf_clip_store *clips; /* NULL unless they are requested, of a video */

    /* Optional. Is called before next, once the request has its threads and budget. */
    vf_status (*start)(vf_reader *reader, vf_error *err);
    /* Yields the next selected frame. Fails if the source has no frame at all. */
    vf_status (*next)(vf_reader *reader, vf_decoded *decoded, vf_error *err);
    /* Optional. Adds frames from all over the source, whatever is selected, and leaves out those
     * that are broken. It does not affect what next yields. */
    vf_status (*survey)(vf_reader *reader, vf_range_survey *survey, vf_error *err);
    /* Optional. Frees the decoder once next has given the end. */
    void (*close_decoder)(vf_reader *reader);
    void (*close)(vf_reader *reader);
};

/* These set *reader even when they fail, unless out of memory, and the caller closes it. */
vf_status vf_video_reader_open(vf_reader_context *ctx, vf_reader **reader, vf_error *err);
vf_status vf_sequence_reader_open(vf_reader_context *ctx, vf_reader **reader, vf_error *err);
vf_status vf_stack_reader_open(vf_reader_context *ctx, vf_reader **reader, vf_error *err);
vf_status vf_webp_reader_open(vf_reader_context *ctx, vf_reader **reader, vf_error *err);

#endif
