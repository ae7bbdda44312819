#include "io/input/image/libjpeg.h"

#include <setjmp.h>
#include <stdio.h>

#include <jerror.h>
#include <jpeglib.h>

#include "core/shapes.h"

typedef struct {
    struct jpeg_decompress_struct jpeg; /* first, since the callbacks are given its address */
    struct jpeg_error_mgr errors;
    jmp_buf escape;
} decoder;

static void on_error(j_common_ptr jpeg)
{
    longjmp(((decoder *)jpeg)->escape, 1);
}

/* Warnings are below 0, and traces above. */
static void on_message(j_common_ptr jpeg, int level)
{
    if (level < 0)
        on_error(jpeg);
}

static bool decompress(decoder *d, const uint8_t *data, size_t size, AVFrame *frame)
{
    if (setjmp(d->escape))
        return false;
    j_decompress_ptr jpeg = &d->jpeg;
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, data, size);
    jpeg_read_header(jpeg, TRUE);
    jpeg->out_color_space = JCS_RGB;
    frame->format = AV_PIX_FMT_RGB24;
    frame->width = (int)jpeg->image_width;
    frame->height = (int)jpeg->image_height;
    if (!vf_size_allowed((vf_size){ frame->width, frame->height }))
        return false;
    if (av_frame_get_buffer(frame, 0) < 0)
        ERREXIT(jpeg, JERR_OUT_OF_MEMORY);
    jpeg_start_decompress(jpeg);
    for (ptrdiff_t y = 0; y < frame->height; y++)
        jpeg_read_scanlines(jpeg, &(JSAMPROW){ frame->data[0] + y * frame->linesize[0] }, 1);
    return jpeg_finish_decompress(jpeg);
}

vf_status vf_libjpeg_decode(const uint8_t *data, size_t size, AVFrame **frame, vf_error *err)
{
    *frame = av_frame_alloc();
    if (!*frame)
        return vf_fail_memory(err);
    decoder d = { 0 };
    d.jpeg.err = jpeg_std_error(&d.errors);
    d.errors.error_exit = on_error;
    d.errors.emit_message = on_message;
    if (!decompress(&d, data, size, *frame))
        av_frame_free(frame);
    jpeg_destroy_decompress(&d.jpeg);
    return d.errors.msg_code == JERR_OUT_OF_MEMORY ? vf_fail_memory(err) : VF_OK;
}
