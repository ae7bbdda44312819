#include "test/cli/motion_scene.h"

#include <check.h>
#include <libavformat/avformat.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "test/support/files.h"

enum { PIXELS = WIDTH * HEIGHT, SQUARE = 20, TOP = 36 };

typedef void frame_taker(void *context, int tick, uint8_t *pixels);

/* It goes to and fro, and its checks move with it. */
static void draw_square(uint8_t *pixels, int half, int tick)
{
    const int left = half * WIDTH / 2 + 6 + 4 * abs(tick % 16 - 8);
    for (int y = 0; y < SQUARE; y++)
        for (int x = 0; x < SQUARE; x++)
            pixels[(TOP + y) * WIDTH + left + x] = (x / 5 + y / 5) % 2 ? 255 : 200;
}

/* Two digits, as blocks that are black or white. */
static void draw_clock(uint8_t *pixels, int seconds)
{
    for (int y = 0; y < 10; y++)
        for (int x = 0; x < 16; x++) {
            const unsigned digit = (unsigned)(x < 8 ? seconds / 10 : seconds % 10);
            const int block = y / 2 * 4 + x % 8 / 2;
            pixels[(3 + y) * WIDTH + 4 + x] = (digit + 1) * 2654435761U >> block & 1 ? 255 : 0;
        }
}

static void draw_night(uint8_t *pixels, int ticks)
{
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            const double lamp = 2.4 - hypot(x - WIDTH / 2.0, y - HEIGHT / 2.0) / 60;
            uint8_t *pixel = &pixels[y * WIDTH + x];
            *pixel = (uint8_t)fmin(*pixel * lamp * (1 + exp(-ticks / 6.0)), 255);
        }
}

static void draw_sudden_change(uint8_t *pixels, char letter)
{
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            uint8_t *pixel = &pixels[y * WIDTH + x];
            const double distance = hypot(x - WIDTH / 2.0, y - HEIGHT / 2.0);
            if ((letter == 'o' && distance < 22) || (letter == 'b' && y >= 64))
                *pixel = 220;
            if (letter == 's')
                *pixel = (uint8_t)(*pixel * (1 - 0.8 * exp(-distance * distance / 900)));
            if (letter == 'w')
                *pixel *= 2;
        }
}

static void play(const char *script, frame_taker *take, void *context)
{
    uint8_t background[PIXELS], pixels[PIXELS];
    for (int i = 0; i < PIXELS; i++)
        background[i] = clip_sample((texture_clip){ 0 }, 0, i % WIDTH, i / WIDTH) / 2;
    double light = 1;
    int tick = 0;
    bool has_clock = false;
    for (char *letter; *script; script = letter + 1) {
        const int count = (int)strtol(script, &letter, 10);
        for (const int end = tick + count; tick < end; tick++) {
            light = *letter == 'd' ? 0.7 : *letter == 'f' ? light - 0.3 / count : light;
            for (int i = 0; i < PIXELS; i++)
                pixels[i] = (uint8_t)(background[i] * light + 0.5);
            if (*letter == 'n')
                draw_night(pixels, tick - (end - count));
            if (strchr("obsw", *letter))
                draw_sudden_change(pixels, *letter);
            has_clock |= *letter == 'c';
            if (has_clock)
                draw_clock(pixels, 5 + tick / FPS);
            for (int half = 0; half < 2; half++)
                if (*letter == "lr"[half])
                    draw_square(pixels, half, tick);
            if (*letter != '-')
                take(context, tick, pixels);
        }
    }
}

static void put_frame(void *out, int tick, uint8_t *pixels)
{
    (void)tick;
    fputs("FRAME\n", out);
    fwrite(pixels, 1, PIXELS, out);
}

void put_motion_scene(FILE *out, const char *script)
{
    put_clip(out, (texture_clip){ .frames = 0 });
    play(script, put_frame, out);
}

void write_motion_scene(const char *path, const char *script)
{
    FILE *out = fopen(path, "w");
    ck_assert_ptr_nonnull(out);
    put_motion_scene(out, script);
    ck_assert_int_eq(fclose(out), 0);
}

static void mux_frame(void *context, int tick, uint8_t *pixels)
{
    AVFormatContext *file = context;
    AVPacket *packet = av_packet_alloc();
    ck_assert_ptr_nonnull(packet);
    packet->data = pixels;
    packet->size = PIXELS;
    packet->flags = AV_PKT_FLAG_KEY;
    packet->pts = packet->dts =
        av_rescale_q(tick, (AVRational){ 1, FPS }, file->streams[0]->time_base);
    ck_assert_int_ge(av_write_frame(file, packet), 0);
    av_packet_free(&packet);
}

void write_timed_motion_scene(const char *path, const char *script)
{
    AVFormatContext *file;
    ck_assert_int_ge(avformat_alloc_output_context2(&file, NULL, "matroska", path), 0);
    AVStream *stream = avformat_new_stream(file, NULL);
    ck_assert_ptr_nonnull(stream);
    stream->time_base = (AVRational){ 1, FPS };
    stream->codecpar->codec_type = AVMEDIA_TYPE_VIDEO;
    stream->codecpar->codec_id = AV_CODEC_ID_RAWVIDEO;
    stream->codecpar->codec_tag = MKTAG('Y', '8', '0', '0');
    stream->codecpar->width = WIDTH;
    stream->codecpar->height = HEIGHT;
    ck_assert_int_ge(avio_open(&file->pb, path, AVIO_FLAG_WRITE), 0);
    ck_assert_int_ge(avformat_write_header(file, NULL), 0);
    play(script, mux_frame, file);
    ck_assert_int_ge(av_write_trailer(file), 0);
    avio_closep(&file->pb);
    avformat_free_context(file);
}

static void write_pgm(void *folder, int tick, uint8_t *pixels)
{
    FILE *out = fopen(text_of("%s/%d.pgm", (const char *)folder, tick), "w");
    ck_assert_ptr_nonnull(out);
    fprintf(out, "P5 %d %d 255\n", WIDTH, HEIGHT);
    fwrite(pixels, 1, PIXELS, out);
    ck_assert_int_eq(fclose(out), 0);
}

void write_motion_scene_images(const char *folder, const char *script)
{
    ck_assert_int_eq(mkdir(folder, 0700), 0);
    play(script, write_pgm, (void *)folder);
}
