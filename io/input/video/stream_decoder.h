/* A video's frames as they leave the decoder, numbered in display order. */
#ifndef VF_IO_INPUT_VIDEO_STREAM_DECODER_H
#define VF_IO_INPUT_VIDEO_STREAM_DECODER_H

#include "io/clip/store.h"
#include "io/ffmpeg/decoder.h"
#include "io/input/input.h"
#include "io/input/video/parallel_decoder.h"
#include "io/input/video/skip.h"
#include "io/input/video/thread_probe.h"

typedef struct {
    const char *name;
    const vf_input_request *request;
    const vf_stop *stop;
    vf_clip_store **clips; /* unless NULL, gets a store, which hears of every packet */
    bool will_skip;
    /* Each is what the one before falls back on. */
    enum {
        VF_MODE_FASTEST,   /* by whatever means are fastest */
        VF_MODE_SOFTWARE,  /* by one decoder, in software */
        VF_MODE_REPEATABLE /* and so that damaged frames come out the same every time */
    } manner;
} vf_stream_decoder_options;

typedef struct {
    vf_stream_decoder_options options;
    vf_demuxer demuxer;
    vf_decoder decoder;
    vf_packet_stats census;
    vf_thread_probe trial;
    vf_decoding_strategy means;
    vf_parallel_decoder relay;
    bool stumbled;        /* the quick means have failed */
    bool met_damage;      /* since the input was opened, or decoding began anew at a key frame */
    vf_frame_format look; /* of the first frame */
    bool varied;          /* some frame had another, or was not timed as its packet was */
    int64_t next_number;
    int64_t repeats; /* frames that the decoder will give a second time */

    /* For clips. A packet's number is its place among the video packets in the input. */
    int64_t packets_read;

    /* Decoding begins at a key packet. What comes before it, in the file or in time, may fail. */
    enum { VF_BEFORE_KEY, VF_LEADING, VF_PAST_LEADING } phase;
    int64_t key_pts;
    bool began_between_keys;
} vf_stream_decoder;

typedef struct {
    int64_t number; /* -1 at the end */
    bool damaged;   /* the frame is, or what came before it */
    bool by_nvdec, in_parallel;
    int64_t packet; /* the number of the one that it came from */
} vf_frame_info;

/* track starts as zero, must not move, and is closed even after a failure, but not before its
 * frames are freed. */
vf_status vf_stream_decoder_open(vf_stream_decoder *track, vf_stream_decoder_options options,
                                 vf_error *err);
void vf_stream_decoder_close(vf_stream_decoder *track);

vf_status vf_stream_decoder_next(vf_stream_decoder *track, AVFrame *frame, vf_frame_info *step,
                                 vf_error *err);

/* Takes the place of the second call of vf_stream_decoder_next. If will_skip was set, it gives some
 * frame that has only early ones before it. That may be the first frame again. */
vf_status vf_stream_decoder_skip(vf_stream_decoder *track, const vf_skip_goal *goal, AVFrame *frame,
                                 vf_frame_info *step, vf_error *err);

#endif
