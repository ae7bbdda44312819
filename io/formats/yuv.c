#include "io/formats/yuv.h"

#include "io/formats/samples.h"

/* A plane's level for black, and its weights for R, G and B, in units of 2^-16. */
typedef struct {
    int32_t black, r, g, b;
} weights;

static const weights luma = { 16 << 16, 16829, 33039, 6416 };
static const weights blue = { 128 << 16, -9714, -19070, 28784 };
static const weights red = { 128 << 16, 28784, -24103, -4681 };

static inline int32_t weigh(weights w, const uint8_t *pixel)
{
    return w.black + w.r * pixel[0] + w.g * pixel[1] + w.b * pixel[2];
}

VF_VECTORISED static void luma_row(uint8_t *out, const uint8_t *rgb, int width)
{
#pragma omp simd
    for (int x = 0; x < width; x++)
        out[x] = (uint8_t)((weigh(luma, rgb + 3 * x) + (1 << 15)) >> 16);
}

/* Columns are summed first, since compilers vectorise strides of two and three but not of six. */
VF_VECTORISED static void chroma_row(uint8_t *out, const uint8_t *top, const uint8_t *bottom,
                                     int width, weights w)
{
    enum { RUN = 256 };
    int32_t columns[RUN + 1] = { 0 };
    for (int start = 0; start < width; start += RUN) {
        const int count = width - start < RUN ? width - start : RUN;
#pragma omp simd
        for (int x = 0; x < count; x++)
            columns[x] = weigh(w, top + 3 * (start + x)) + weigh(w, bottom + 3 * (start + x));
        columns[count] = columns[count - 1]; /* an odd width's last column counts twice */
#pragma omp simd
        for (int x = 0; x < (count + 1) / 2; x++)
            out[start / 2 + x] = (uint8_t)((columns[2 * x] + columns[2 * x + 1] + (1 << 17)) >> 18);
    }
}

vf_size vf_yuv_plane_size(vf_size size, int plane)
{
    return plane == VF_YUV_Y ? size : (vf_size){ (size.width + 1) / 2, (size.height + 1) / 2 };
}

void vf_yuv_row(uint8_t *out, const uint8_t *rgb, vf_size size, int plane, int y)
{
    const size_t pitch = (size_t)size.width * 3;
    if (plane == VF_YUV_Y) {
        luma_row(out, rgb + (size_t)y * pitch, size.width);
        return;
    }
    const uint8_t *top = rgb + (size_t)y * 2 * pitch;
    const uint8_t *bottom = 2 * y + 1 < size.height ? top + pitch : top;
    chroma_row(out, top, bottom, size.width, plane == VF_YUV_U ? blue : red);
}
