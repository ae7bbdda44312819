#include "io/input/reread.h"

#include <math.h>

#include "io/clip/renderer.h"
#include "io/input/common/reader.h"
#include "io/input/image/pattern.h"
#include "io/input/input.h"

typedef struct {
    vf_source *source;
    vf_renderer renderer;
    vf_video *video;
} rereading;

bool vf_is_reread_for_clips(const vf_source *source)
{
    const vf_input_request *request = vf_input_request_of(source);
    const vf_reader *reader = vf_input_reader(source);
    return request->clips && !reader->clips && request->count == 1 && reader->frames > 1 &&
           !vf_is_pattern(request->names[0]);
}

/* The first reading has given them. */
static void ignore_warning(void *context, const char *file, const char *message)
{
    (void)context, (void)file, (void)message;
}

static vf_status open_again(const vf_source *source, double start, double end, vf_source **again,
                            vf_error *err)
{
    const vf_input_request *first = vf_input_request_of(source);
    const double frame = 0.99 / source->fps; /* takes in the frames that are showing at both ends */
    const vf_input_request request = { .names = first->names,
                                       .count = 1,
                                       .selection = { .start = fmax(start - frame, 0),
                                                      .end = end + frame,
                                                      .every = 1,
                                                      .input_fps = first->selection.input_fps },
                                       .threads = 1,
                                       .warn = ignore_warning,
                                       .range = vf_input_range(source) };
    vf_error cause;
    const vf_status status = vf_input_open(&request, again, &cause);
    if (status != VF_OK)
        return vf_fail(err, status, "cannot be read again for a clip: %s", cause.message);
    return vf_same_size((*again)->size, source->size)
               ? VF_OK
               : vf_fail(err, VF_ERR_INPUT,
                         "cannot be read again for a clip: has changed since it was read");
}

static vf_status encode_frames(rereading *r, vf_error *err)
{
    for (;;) {
        vf_frame frame;
        VF_TRY(r->source->read(r->source, &frame, err));
        if (!frame.owner)
            return vf_video_finish(r->video, err);
        vf_video_frame *rendered = vf_render(&r->renderer, &frame.picture);
        r->source->release(r->source, &frame);
        const vf_status status = rendered
                                     ? vf_video_write(r->video, rendered, frame.stamp.time, err)
                                     : vf_fail_memory(err);
        vf_video_frame_free(rendered);
        VF_TRY(status);
    }
}

static vf_status write_clip(rereading *r, vf_file *file, const char *name, vf_error *err)
{
    const vf_source *source = r->source;
    VF_TRY(vf_renderer_open(&r->renderer, source->size, err));
    VF_TRY(vf_video_open(&r->video, file, name,
                         (vf_video_format){ source->size, source->fps, source->pixel_aspect },
                         err));
    return encode_frames(r, err);
}

vf_status vf_reread_clip(const vf_source *source, double start, double end, vf_file *file,
                         const char *name, vf_error *err)
{
    rereading r = { 0 };
    vf_status status = open_again(source, start, end, &r.source, err);
    if (status == VF_OK)
        status = write_clip(&r, file, name, err);
    vf_video_close(r.video);
    vf_renderer_close(&r.renderer);
    vf_input_close(r.source);
    return status;
}
