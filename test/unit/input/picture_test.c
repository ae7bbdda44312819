#include <libavutil/pixdesc.h>

#include "io/ffmpeg/picture.h"
#include "test/support/random.h"
#include "test/support/suite.h"
#include "test/unit/input/clips.h"

enum { WIDTH = 16, HEIGHT = 4 };

static AVFrame *blank_frame(enum AVPixelFormat format)
{
    AVFrame *frame = av_frame_alloc();
    frame->format = format;
    frame->width = WIDTH;
    frame->height = HEIGHT;
    ck_assert_int_ge(av_frame_get_buffer(frame, 0), 0);
    for (int i = 0; frame->buf[i]; i++)
        memset(frame->buf[i]->data, 0, frame->buf[i]->size);
    return frame;
}

static vf_picture picture_of(AVFrame **frame, vf_size size)
{
    struct SwsContext *scaler = NULL;
    vf_picture picture;
    vf_error err;
    ck_assert_msg(vf_picture_of_frame(frame, size, &scaler, &picture, &err) == VF_OK, "%s",
                  err.message);
    sws_freeContext(scaler);
    return picture;
}

static const struct {
    const char *name;
    bool copied;
} FORMATS[] = {
    { "yuv420p", false }, { "yuv410p", false }, { "nv12", false },       { "nv21", false },
    { "yuyv422", false }, { "uyvy422", false }, { "yuva444p", false },   { "yuv422p10", false },
    { "p010", false },    { "gray", false },    { "gray12", false },     { "ya8", false },
    { "bgr24", false },   { "argb", false },    { "0bgr", false },       { "gbrp", false },
    { "rgb48", false },   { "gray16be", true }, { "ya16be", true },      { "rgb48be", true },
    { "rgba64be", true }, { "gbrp12be", true }, { "yuv420p10be", true },
};

START_TEST(samples_keep_their_values)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(av_get_pix_fmt(FORMATS[_i].name));
    const int channels = format->nb_components < 3 ? 1 : 3, depth = format->comp[0].depth;
    AVFrame *frame = blank_frame(av_pix_fmt_desc_get_id(format));
    test_random random = { 1 };
    uint16_t rows[3][WIDTH];
    for (int c = 0; c < channels; c++) {
        for (int x = 0; x < WIDTH; x++)
            rows[c][x] = (uint16_t)test_between(&random, 0, (1 << depth) - 1);
        av_write_image_line(rows[c], frame->data, frame->linesize, format, 0,
                            (HEIGHT >> (c ? format->log2_chroma_h : 0)) - 1, c,
                            WIDTH >> (c ? format->log2_chroma_w : 0));
    }
    const uint8_t *before = frame->data[0];
    const vf_picture picture = picture_of(&frame, (vf_size){ WIDTH, HEIGHT });
    ck_assert_int_eq(frame->data[0] != before, FORMATS[_i].copied);
    ck_assert_int_eq(picture.depth, depth);
    for (int c = 0; c < channels; c++)
        for (int x = 0; x < WIDTH >> (c ? picture.chroma_shift_x : 0); x++)
            ck_assert_int_eq(
                sample_at(&picture, c, x, (HEIGHT >> (c ? picture.chroma_shift_y : 0)) - 1),
                rows[c][x]);
    av_frame_free(&frame);
}
END_TEST

START_TEST(a_palette_is_looked_up)
{
    AVFrame *frame = blank_frame(AV_PIX_FMT_PAL8);
    frame->data[0][1] = 7;
    memcpy(frame->data[1] + 4 * 7, &(uint32_t){ 0xff102030 }, 4);
    const vf_picture picture = picture_of(&frame, (vf_size){ WIDTH, HEIGHT });
    ck_assert_int_eq(picture.model, VF_MODEL_RGB);
    for (int c = 0; c < 3; c++)
        ck_assert_int_eq(sample_at(&picture, c, 1, 0), 0x10 * (c + 1));
    av_frame_free(&frame);
}
END_TEST

/* Sets every sample to an eighth of its range. False for a format that has no such samples. */
static bool fill_dark(AVFrame *frame, const AVPixFmtDescriptor *format)
{
    const uint64_t indirect = AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BAYER | AV_PIX_FMT_FLAG_FLOAT |
                              AV_PIX_FMT_FLAG_BITSTREAM;
    if (format->flags & indirect || format->comp[0].depth < 8 || format->comp[0].depth > 16 ||
        strstr(format->name, "xyz") || strstr(format->name, "uyyvyy"))
        return false;
    for (int c = 0; c < format->nb_components; c++) {
        const bool is_chroma = c == 1 || c == 2;
        uint16_t row[WIDTH];
        for (int x = 0; x < WIDTH; x++)
            row[x] = (uint16_t)(1 << (format->comp[c].depth - 3));
        for (int y = 0; y < HEIGHT >> (is_chroma ? format->log2_chroma_h : 0); y++)
            av_write_image_line(row, frame->data, frame->linesize, format, 0, y, c,
                                WIDTH >> (is_chroma ? format->log2_chroma_w : 0));
    }
    return true;
}

START_TEST(every_format_that_swscale_reads_can_be_used_and_scaled)
{
    for (const AVPixFmtDescriptor *format = NULL; (format = av_pix_fmt_desc_next(format));)
        for (int scale = 1; scale <= 2 && sws_isSupportedInput(av_pix_fmt_desc_get_id(format));
             scale++) {
            AVFrame *frame = blank_frame(av_pix_fmt_desc_get_id(format));
            const bool is_dark = fill_dark(frame, format);
            const vf_picture picture = picture_of(&frame, (vf_size){ WIDTH * scale, HEIGHT });
            const int level = sample_at(&picture, 0, 3, 1) >> (picture.depth - 8);
            ck_assert_msg(!is_dark || abs(level - 32) <= 1, "%s gives %d", format->name, level);
            ck_assert_int_eq(picture.size.width, WIDTH * scale);
            ck_assert_msg(picture.depth >= FFMIN(format->comp[0].depth, 16), "%s", format->name);
            av_frame_free(&frame);
        }
}
END_TEST

static const struct {
    enum AVPixelFormat format;
    enum AVColorRange range;
    enum AVColorSpace space;
    bool full_range;
    vf_colour_matrix matrix;
} TAGS[] = {
    { AV_PIX_FMT_YUV420P, AVCOL_RANGE_UNSPECIFIED, AVCOL_SPC_UNSPECIFIED, false, VF_MATRIX_BT601 },
    { AV_PIX_FMT_YUV420P, AVCOL_RANGE_JPEG, AVCOL_SPC_BT709, true, VF_MATRIX_BT709 },
    { AV_PIX_FMT_YUV420P, AVCOL_RANGE_MPEG, AVCOL_SPC_BT2020_NCL, false, VF_MATRIX_BT2020 },
    { AV_PIX_FMT_YUVJ420P, AVCOL_RANGE_UNSPECIFIED, AVCOL_SPC_BT470BG, true, VF_MATRIX_BT601 },
    { AV_PIX_FMT_GRAY8, AVCOL_RANGE_UNSPECIFIED, AVCOL_SPC_UNSPECIFIED, true, VF_MATRIX_BT601 },
    { AV_PIX_FMT_GRAY8, AVCOL_RANGE_MPEG, AVCOL_SPC_UNSPECIFIED, false, VF_MATRIX_BT601 },
};

START_TEST(range_and_matrix_follow_the_tags_and_survive_scaling)
{
    for (int scale = 1; scale <= 2; scale++) {
        AVFrame *frame = blank_frame(TAGS[_i].format);
        frame->color_range = TAGS[_i].range;
        frame->colorspace = TAGS[_i].space;
        memset(frame->buf[0]->data, 245, frame->buf[0]->size);
        const vf_picture picture = picture_of(&frame, (vf_size){ WIDTH * scale, HEIGHT });
        ck_assert_int_eq(picture.full_range, TAGS[_i].full_range);
        ck_assert_int_eq(picture.matrix, TAGS[_i].matrix);
        ck_assert_int_eq(sample_at(&picture, 0, 3, 1), 245);
        av_frame_free(&frame);
    }
}
END_TEST

/* By its tags, this colour would be (184, 82, 41). */
START_TEST(opencv_takes_all_video_for_limited_bt601)
{
    AVFrame *frame = blank_frame(AV_PIX_FMT_YUV420P);
    frame->colorspace = AVCOL_SPC_BT709;
    frame->color_range = AVCOL_RANGE_JPEG;
    const int yuv[] = { 101, 96, 181 }, rgb[] = { 184, 68, 34 };
    for (int c = 0; c < 3; c++)
        memset(frame->data[c], yuv[c], (size_t)frame->linesize[c] * (c ? HEIGHT / 2 : HEIGHT));
    const vf_size size = { WIDTH, HEIGHT };
    struct SwsContext *scaler = NULL;
    vf_error err;
    ck_assert_int_eq(vf_convert_as_opencv(&frame, size, &scaler, &err), VF_OK);
    const vf_picture picture = picture_of(&frame, size);
    ck_assert(picture.model == VF_MODEL_RGB && picture.full_range);
    for (int c = 0; c < 3; c++)
        ck_assert_int_le(abs(*picture.channels[c].data - rgb[c]), 3);
    sws_freeContext(scaler);
    av_frame_free(&frame);
}
END_TEST

TEST_CASE(input_pictures)
{
    tcase_add_test(tests, opencv_takes_all_video_for_limited_bt601);
    tcase_add_loop_test(tests, samples_keep_their_values, 0, FF_ARRAY_ELEMS(FORMATS));
    tcase_add_test(tests, a_palette_is_looked_up);
    tcase_add_test(tests, every_format_that_swscale_reads_can_be_used_and_scaled);
    tcase_add_loop_test(tests, range_and_matrix_follow_the_tags_and_survive_scaling, 0,
                        FF_ARRAY_ELEMS(TAGS));
}
