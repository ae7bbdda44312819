/* Video files, streams and images as a source of frames. */
#ifndef VF_IO_INPUT_INPUT_H
#define VF_IO_INPUT_INPUT_H

#include <stdatomic.h>

#include "core/backend.h"
#include "core/graph/source.h"
#include "core/settings.h"

typedef enum { VF_DECODER_AUTO, VF_DECODER_SOFTWARE, VF_DECODER_NVDEC } vf_decoder_choice;

/* What a job can spare for decoding. */
typedef struct {
    vf_backend *gpu; /* the lane that will ingest the frames, or NULL; it outlasts the input */
    size_t bytes;    /* for decoding ahead: of that GPU's memory, or else the host's */
} vf_decoder_budget;

/* What one job reads: a video file, a URL, "-" for standard input, a numbered pattern such as
 * frames/%05d.png (unless a file has that very name), or image files in the order given. */
typedef struct {
    const char *const *names; /* must outlast the input */
    int count;                /* above 1 only for image files */
    vf_selection selection;
    int threads;                 /* CPUs that decoding may use */
    double timeout;              /* seconds that a live source may stall; 0 waits for ever */
    const atomic_int *interrupt; /* non-zero ends any wait with VF_ERR_INTERRUPTED; may be NULL */
    /* The same for cutting a clip, unless the input comes only once. */
    const atomic_int *clip_interrupt;

    /* Optional. Is told the frames' size as early as it is known, perhaps again, may wait until
     * there is memory for decoding them, and returns the CPUs to use in place of threads. The kind
     * is VF_SOURCE_FILE except in one call, with no size, as soon as another kind is known. */
    int (*admit)(void *gate, vf_size size, vf_source_kind kind);
    /* Optional. Is told the frames' size and the least that decoding them takes, before any is
     * decoded. Its failure is the input's. */
    vf_status (*check_memory)(void *gate, vf_size size, size_t decoder_bytes, vf_error *err);
    void *gate;

    /* Optional. Is asked at most once, after admit, if NVDEC or several decoders might pay. */
    vf_decoder_budget (*borrow)(void *lender, vf_size size);
    void *lender;
    vf_decoder_choice decoder;

    /* Receives each warning, as a sentence that leaves out the
     * file's name. Called from whichever thread opens or reads, a few times at most. */
    void (*warn)(void *context, const char *file, const char *message);
    void *context;

    vf_range range;    /* the sample values that will count as black and white, or zeros */
    const char *title; /* what the caller will name in an error, or NULL for the first name */

    /* With this, image files keep their own sizes, and those that it does not fit are left out as
     * damage. It must outlast the input. If it is NULL, all frames get the first one's size. */
    const vf_framing *frame_each;

    /* Pictures are the 8-bit RGB that OpenCV makes of the same input, which takes all video for
     * BT.601 and decodes JPEG files with libjpeg. */
    bool as_opencv;

    /* Prepares for io/input/clips.h. Clips may reach so many seconds beyond the selection. */
    bool clips;
    double clips_before, clips_after;
} vf_input_request;

static inline int vf_decoding_cpus(const vf_input_request *request, vf_size size)
{
    return request->admit ? request->admit(request->gate, size, VF_SOURCE_FILE) : request->threads;
}

/* Opens the input and decodes up to the first selected frame. Fails with VF_ERR_INPUT if there is
 * none, or the frames are too large. */
vf_status vf_input_open(const vf_input_request *request, vf_source **source, vf_error *err);

/* The first damage or truncation that reading has skipped and warned of; NULL if
 * there was none. Not to be called during a read. */
const char *vf_input_damage(const vf_source *source);

/* How the frames so far were decoded. */
typedef struct {
    int64_t by_nvdec, in_parallel; /* frames */
} vf_decoding;

/* Not to be called during a read. */
vf_decoding vf_input_decoding(const vf_source *source);

/* Every frame must have been released. Takes NULL. */
void vf_input_close(vf_source *source);

#endif
