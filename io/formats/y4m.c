#include "io/formats/y4m.h"

#include <stdio.h>

#include "io/ffmpeg/muxer.h"
#include "io/formats/yuv.h"

enum { STRIP_BYTES = 64 << 10 };

static const char marker[] = "FRAME\n";

static void write_plane(vf_file *file, const uint8_t *rgb, vf_size size, int plane)
{
    const vf_size samples = vf_yuv_plane_size(size, plane);
    const size_t bytes = (size_t)samples.width;
    uint8_t strip[STRIP_BYTES];
    size_t filled = 0;
    for (int y = 0; y < samples.height; y++) {
        vf_yuv_row(strip + filled, rgb, size, plane, y);
        filled += bytes;
        if (filled + bytes > sizeof strip || y + 1 == samples.height) {
            vf_file_write(file, strip, filled);
            filled = 0;
        }
    }
}

static void write_header(vf_file *file, vf_video_format format, const char *colour)
{
    const AVRational rate = vf_av_rate(format.fps), aspect = vf_av_aspect(format.pixel_aspect);
    char header[128];
    const int length = snprintf(header, sizeof header, "YUV4MPEG2 W%d H%d F%d:%d Ip A%d:%d %s\n",
                                format.size.width, format.size.height, rate.num, rate.den,
                                aspect.num, aspect.den, colour);
    vf_file_write(file, header, (size_t)length);
}

void vf_y4m_write_header(vf_file *file, vf_video_format format)
{
    write_header(file, format, "C420jpeg");
}

void vf_y4m_write_grey_header(vf_file *file, vf_video_format format)
{
    write_header(file, format, "Cmono XCOLORRANGE=FULL");
}

void vf_y4m_write_grey_frame(vf_file *file, const uint8_t *grey, vf_size size)
{
    vf_file_write(file, marker, sizeof marker - 1);
    vf_file_write(file, grey, vf_area(size));
}

void vf_y4m_write_frame(vf_file *file, const uint8_t *rgb, vf_size size)
{
    vf_file_write(file, marker, sizeof marker - 1);
    for (int plane = 0; plane < VF_YUV_PLANES; plane++)
        write_plane(file, rgb, size, plane);
}
