#include "io/write/images.h"

#include "io/formats/png.h"
#include "io/formats/y4m.h"
#include "io/write/format.h"

/* An anamorphic source keeps its displayed shape at any size. Square pixels stay square. */
vf_video_format vf_video_format_of(const vf_write_job *job)
{
    const vf_size from = vf_cropped_size(&job->settings->framing, job->source->size),
                  to = job->settings->framing.size;
    double aspect = job->source->pixel_aspect;
    if (aspect != 1 && to.width && to.height)
        aspect *= (double)from.width * to.height / ((double)from.height * to.width);
    return (vf_video_format){ job->size, job->source->selected_fps, aspect };
}

static void write_png(vf_file *file, const vf_write_context *c)
{
    const vf_png picture = { vf_written_size(c), c->value.output->channels, 8, c->value.data,
                             NULL };
    if (c->value.is_deflated)
        vf_png_wrap(file, &picture, c->value.data, c->value.bytes);
    else
        vf_png_write(file, &picture);
}

static void stream_y4m(vf_file *file, const vf_write_context *c)
{
    const bool is_grey = c->value.output->channels == 1;
    if (c->result->index == 0)
        (is_grey ? vf_y4m_write_grey_header : vf_y4m_write_header)(file,
                                                                   vf_video_format_of(c->job));
    (is_grey ? vf_y4m_write_grey_frame : vf_y4m_write_frame)(file, c->value.data,
                                                             vf_written_size(c));
}

const vf_format vf_png_format = {
    "png", 1 << VF_IMAGE, "png", .is_usual = true, .write = write_png, .least = VF_DEFLATED(1)
};
const vf_format vf_y4m_format = { "y4m",       1 << VF_IMAGE,    "y4m",
                                  "annotated", .is_usual = true, .stream = stream_y4m };
const vf_format vf_mp4_format = { "mp4", 1 << VF_IMAGE, "mp4", "annotated", .is_video = true };
const vf_format vf_mkv_format = { "mkv", 1 << VF_IMAGE, "mkv", "annotated", .is_video = true };

/* The input decides which of these holds its clips. */
const vf_format vf_mp4_clip_format = { "mp4", 1 << VF_CLIP, "mp4", .is_usual = true };
const vf_format vf_mkv_clip_format = { "mkv", 1 << VF_CLIP, "mkv", .is_usual = true };
const vf_format vf_mov_clip_format = { "mov", 1 << VF_CLIP, "mov", .is_usual = true };
