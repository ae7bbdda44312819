/* Animated WebP, which FFmpeg up to version 8 cannot read. Each of its frames is a still WebP that
 * is painted on a canvas. */
#include <libavutil/intreadwrite.h>
#include <libswscale/swscale.h>
#include <stdlib.h>
#include <string.h>

#include "io/ffmpeg/picture.h"
#include "io/input/common/reader.h"
#include "io/input/image/image.h"

enum { FILE_HEADER = 12, CHUNK_HEADER = 8, FRAME_HEADER = 16, DEFAULT_MILLISECONDS = 100 };

typedef struct {
    vf_rect area;
    int milliseconds;
    bool blends, is_erased_afterwards;
    const uint8_t *data;
    size_t size;
} patch;

typedef struct {
    vf_reader reader;
    vf_reader_context *ctx;
    AVPacket *file;
    size_t at; /* the next chunk */
    struct SwsContext *scaler;
    AVFrame *canvas; /* RGB */
    patch previous;
    int64_t number, milliseconds;
} animation;

/* Finds the next whole frame from *at on, and moves past it. */
static bool next_patch(const AVPacket *file, size_t *at, patch *p)
{
    while (*at + CHUNK_HEADER <= (size_t)file->size) {
        const uint8_t *chunk = file->data + *at, *body = chunk + CHUNK_HEADER;
        const size_t size = AV_RL32(chunk + 4);
        if (size > (size_t)file->size - *at - CHUNK_HEADER)
            break;
        *at += CHUNK_HEADER + size + size % 2;
        if (memcmp(chunk, "ANMF", 4) != 0 || size < FRAME_HEADER)
            continue;
        *p =
            (patch){ .area = { 2 * AV_RL24(body), 2 * AV_RL24(body + 3), AV_RL24(body + 6) + 1,
                               AV_RL24(body + 9) + 1 },
                     .milliseconds = AV_RL24(body + 12) ? AV_RL24(body + 12) : DEFAULT_MILLISECONDS,
                     .blends = !(body[15] & 2),
                     .is_erased_afterwards = body[15] & 1,
                     .data = body + FRAME_HEADER,
                     .size = size - FRAME_HEADER };
        return true;
    }
    return false;
}

static vf_status decode_patch(animation *a, const patch *p, vf_image *image, vf_error *err)
{
    AVPacket *header = av_packet_alloc();
    if (!header || av_new_packet(header, (int)(FILE_HEADER + p->size)) < 0) {
        av_packet_free(&header);
        return vf_fail_memory(err);
    }
    memcpy(header->data, a->file->data, FILE_HEADER);
    AV_WL32(header->data + 4, (uint32_t)header->size - CHUNK_HEADER);
    memcpy(header->data + FILE_HEADER, p->data, p->size);
    const vf_status status = vf_image_decode(AV_CODEC_ID_WEBP, header, image, err);
    av_packet_free(&header);
    VF_TRY(status);
    const vf_size size = { p->area.width, p->area.height };
    return vf_convert_frame(&image->frame, AV_PIX_FMT_RGBA, size, &a->scaler, err);
}

static uint8_t *canvas_row(const AVFrame *canvas, vf_rect area, int y)
{
    return canvas->data[0] + (ptrdiff_t)(area.y + y) * canvas->linesize[0] + 3 * area.x;
}

static void erase(AVFrame *canvas, vf_rect area)
{
    for (int y = 0; y < area.height; y++)
        memset(canvas_row(canvas, area, y), 0, 3 * (size_t)area.width);
}

static void paint(AVFrame *canvas, const patch *p, const AVFrame *rgba)
{
    for (int y = 0; y < p->area.height; y++) {
        uint8_t *to = canvas_row(canvas, p->area, y);
        const uint8_t *from = rgba->data[0] + (ptrdiff_t)y * rgba->linesize[0];
        for (int x = 0; x < p->area.width; x++, to += 3, from += 4) {
            const int kept = p->blends ? 255 - from[3] : 0;
            for (int c = 0; c < 3; c++)
                to[c] = (uint8_t)((from[c] * from[3] + to[c] * kept + 127) / 255);
        }
    }
}

static vf_status apply(animation *a, const patch *p, vf_error *err)
{
    if (p->area.x + p->area.width > a->canvas->width ||
        p->area.y + p->area.height > a->canvas->height)
        return vf_fail_damaged(err, "is damaged: a frame lies outside the picture");
    if (av_frame_make_writable(a->canvas) < 0) /* earlier frames still use it */
        return vf_fail_memory(err);
    vf_image image = { 0 };
    const vf_status status = decode_patch(a, p, &image, err);
    if (status == VF_OK && image.frame) {
        if (a->previous.is_erased_afterwards)
            erase(a->canvas, a->previous.area);
        paint(a->canvas, p, image.frame);
        a->previous = *p;
    }
    av_frame_free(&image.frame);
    return status;
}

/* Each frame builds on the one before, so damage ends the animation. */
static vf_status end_at_damage(animation *a, vf_error *err)
{
    if (!a->number)
        return vf_fail_damaged(err, "is damaged or cut short before its first whole frame");
    const vf_stamp last = a->reader.last;
    vf_warn_of_damage(&a->ctx->warnings, last.input,
                      "damaged or truncated after frame %lld (%.3f s)", (long long)last.number,
                      last.time);
    return VF_OK;
}

static vf_status next(vf_reader *reader, vf_decoded *decoded, vf_error *err)
{
    animation *a = (animation *)reader;
    const vf_input_request *request = &a->ctx->request;
    *decoded = (vf_decoded){ 0 };
    for (;;) {
        VF_TRY(vf_check_stop(&a->ctx->stop, err));
        const double fps = request->selection.input_fps;
        const double time = fps > 0 ? (double)a->number / fps : (double)a->milliseconds / 1000;
        if (vf_selector_is_over(&reader->selector, time))
            return VF_OK;
        patch p;
        if (!next_patch(a->file, &a->at, &p)) {
            const bool whole = a->at >= CHUNK_HEADER + (size_t)AV_RL32(a->file->data + 4);
            return whole && a->number ? VF_OK : end_at_damage(a, err);
        }
        const vf_status status = apply(a, &p, err);
        if (status != VF_OK)
            return err->damaged ? end_at_damage(a, err) : status;

        a->milliseconds += p.milliseconds;
        reader->last = (vf_stamp){ request->names[0], a->number++, .time = time };
        if (vf_selector_takes(&reader->selector, time)) {
            *decoded =
                (vf_decoded){ av_frame_clone(a->canvas), reader->last, a->ctx->exif_orientation };
            return decoded->frame ? VF_OK : vf_fail_memory(err);
        }
    }
}

static void close_animation(vf_reader *reader)
{
    animation *a = (animation *)reader;
    av_packet_free(&a->file);
    av_frame_free(&a->canvas);
    sws_freeContext(a->scaler);
    free(a);
}

static void measure(animation *a)
{
    vf_reader *reader = &a->reader;
    size_t at = FILE_HEADER;
    for (patch p; next_patch(a->file, &at, &p); reader->frames++)
        reader->seconds += p.milliseconds / 1000.0;
    const vf_selection *selection = &a->ctx->request.selection;
    if (selection->input_fps > 0)
        reader->seconds = (double)reader->frames / selection->input_fps;
    const double fps = reader->frames ? (double)reader->frames / reader->seconds : 1;
    reader->selector = vf_selector_for(selection, fps);
}

static vf_status make_canvas(animation *a, vf_error *err)
{
    const uint8_t *sides = a->file->data + FILE_HEADER + CHUNK_HEADER + 4; /* in the VP8X chunk */
    const vf_size size = { AV_RL24(sides) + 1, AV_RL24(sides + 3) + 1 };
    a->reader.size = vf_turned_size(size, a->ctx->exif_orientation);
    VF_TRY(vf_check_frame_size(size, err));
    a->canvas = vf_av_frame_new(AV_PIX_FMT_RGB24, size);
    if (!a->canvas)
        return vf_fail_memory(err);
    erase(a->canvas, (vf_rect){ 0, 0, size.width, size.height });
    return VF_OK;
}

vf_status vf_webp_reader_open(vf_reader_context *ctx, vf_reader **reader, vf_error *err)
{
    animation *a = malloc(sizeof *a);
    if (!a)
        return vf_fail_memory(err);
    *a = (animation){ .reader = { .next = next, .close = close_animation },
                      .ctx = ctx,
                      .file = av_packet_alloc(),
                      .at = FILE_HEADER };
    *reader = &a->reader;
    if (!a->file)
        return vf_fail_memory(err);
    VF_TRY(vf_image_read_file(ctx->request.names[0], &ctx->stop, a->file, err));
    measure(a);
    return make_canvas(a, err);
}
