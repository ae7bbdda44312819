#include "test/unit/input/clips.h"

#include <check.h>
#include <libavformat/avformat.h>
#include <math.h>
#include <stdio.h>

void make_y4m(const char *name, int frames)
{
    FILE *file = fopen(name, "wb");
    ck_assert_ptr_nonnull(file);
    fprintf(file, "YUV4MPEG2 W%d H%d F25:1 Ip A1:1 Cmono\n", CLIP_WIDTH, CLIP_HEIGHT);
    for (int n = 0; n < frames; n++) {
        fputs("FRAME\n", file);
        for (int i = 0; i < CLIP_WIDTH * CLIP_HEIGHT; i++)
            fputc(n, file);
    }
    ck_assert_int_eq(fclose(file), 0);
}

byte_range packet_range(const char *name, int index)
{
    AVFormatContext *format = NULL;
    AVPacket *packet = av_packet_alloc();
    ck_assert_int_ge(avformat_open_input(&format, name, NULL, NULL), 0);
    for (int i = 0; i <= index; i++) {
        av_packet_unref(packet);
        ck_assert_int_ge(av_read_frame(format, packet), 0);
    }
    const byte_range range = { (size_t)packet->pos, (size_t)packet->size };
    av_packet_free(&packet);
    avformat_close_input(&format);
    return range;
}

int sample_at(const vf_picture *picture, int channel, int x, int y)
{
    const vf_channel *c = &picture->channels[channel];
    const uint8_t *at = c->data + y * c->pitch + x * c->step;
    return picture->depth == 8 ? *at : *(const uint16_t *)at >> picture->shift;
}

double level_of(const vf_picture *picture, int sample)
{
    const vf_range range = vf_range_in_use(picture->range)
                               ? picture->range
                               : (vf_range){ 0, (1 << picture->depth) - 1 };
    return 255 * (sample - range.low) / (range.high - range.low);
}

static uint32_t checksum_of(const vf_picture *picture)
{
    uint32_t sum = 0;
    for (int c = 0; c < (picture->model == VF_MODEL_GREY ? 1 : 3); c++)
        for (int y = 0; y < picture->size.height >> (c ? picture->chroma_shift_y : 0); y++)
            for (int x = 0; x < picture->size.width >> (c ? picture->chroma_shift_x : 0); x++)
                sum = sum * 31 + (uint32_t)sample_at(picture, c, x, y);
    return sum;
}

static void hear(void *context, const char *file, const char *message)
{
    reading *r = context;
    if (!r->warnings++)
        r->warning = text_of("%s: %s", file, message);
}

static void read_frames(vf_source *source, int most, reading *r)
{
    vf_frame frame;
    while (r->count < most && (r->status = source->read(source, &frame, &r->err)) == VF_OK &&
           frame.owner) {
        const vf_size size = vf_displayed_size(&frame.picture);
        if (r->count == CLIP_MAX_FRAMES ||
            !(source->sizes_vary || vf_same_size(size, source->size)))
            ck_abort_msg("frame %d is one too many, or has the wrong size", r->count);
        r->frames[r->count++] = (seen_frame){ text_of("%s", frame.stamp.input),
                                              frame.stamp.number,
                                              frame.stamp.time,
                                              checksum_of(&frame.picture),
                                              sample_at(&frame.picture, 0, 0, 0),
                                              frame.picture };
        source->release(source, &frame);
    }
}

const reading *read_request_with(vf_input_request request, int frames,
                                 void (*call)(const char *name))
{
    reading *r = keep(calloc(1, sizeof *r));
    request.count = FFMAX(request.count, 1);
    request.threads = FFMAX(request.threads, 1);
    request.selection.every = FFMAX(request.selection.every, 1);
    request.warn = hear;
    request.context = r;

    vf_source *source;
    r->status = vf_input_open(&request, &source, &r->err);
    if (r->status != VF_OK)
        return r;
    r->source = *source;
    if (call) {
        read_frames(source, frames, r);
        call(request.names[0]);
    }
    read_frames(source, INT_MAX, r);
    r->decoding = vf_input_decoding(source);
    if (vf_input_damage(source))
        r->damage = text_of("%s", vf_input_damage(source));
    vf_input_close(source);
    return r;
}

const reading *read_request(vf_input_request request)
{
    return read_request_with(request, 0, NULL);
}

const reading *read_selected(const char *name, vf_selection selection)
{
    return read_request((vf_input_request){ .names = &name, .selection = selection });
}

const reading *read_whole(const char *name)
{
    return read_selected(name, (vf_selection){ 0 });
}

void assert_intact(const reading *r, int frames)
{
    ck_assert_msg(r->status == VF_OK, "%s", r->err.message);
    ck_assert_msg(!r->warnings && !r->damage, "%s", r->warning);
    ck_assert_int_eq(r->count, frames);
}

void assert_same_frames(const reading *a, const reading *b)
{
    ck_assert_int_eq(a->count, b->count);
    for (int i = 0; i < a->count; i++) {
        const seen_frame *x = &a->frames[i], *y = &b->frames[i];
        if (x->number != y->number || !(fabs(x->time - y->time) < 1e-9) ||
            x->checksum != y->checksum)
            ck_abort_msg("frame %d at %g s differs from frame %d at %g s", (int)x->number, x->time,
                         (int)y->number, y->time);
    }
}

void assert_says(const char *text, const char *words)
{
    ck_assert_msg(text && strstr(text, words), "'%s' is not in '%s'", words, text ? text : "");
}

void assert_refused(const reading *r, const char *words)
{
    ck_assert_int_eq(r->status, VF_ERR_INPUT);
    ck_assert_int_eq(r->warnings, 0);
    assert_says(r->err.message, words);
}
