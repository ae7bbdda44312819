#include "test/cli/spots.h"

#include <check.h>

#include "test/support/files.h"
#include "test/support/random.h"

void write_spot_model(const char *path, const char *label, double bias)
{
    write_text(path, text_of("%%YAML:1.0\n---\n%s: !!opencv-object-detector-hog\n"
                             "   winSize: [ 16, 16 ]\n   blockSize: [ 16, 16 ]\n"
                             "   blockStride: [ 8, 8 ]\n   cellSize: [ 16, 16 ]\n"
                             "   nbins: 4\n   derivAperture: 1\n   winSigma: 4.\n"
                             "   histogramNormType: 0\n   L2HysThreshold: 0.2\n"
                             "   gammaCorrection: 1\n   nlevels: 64\n"
                             "   SVMDetector: [ 1., 1., 1., 1., %f ]\n",
                             label, bias));
}

static void put_scene(FILE *out, int width, int height, int left)
{
    test_random random = { 1 };
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            const bool inside =
                x >= left && x < left + SPOT && y >= SPOT_TOP && y < SPOT_TOP + SPOT;
            fputc(inside ? test_between(&random, 0, 255) : 128, out);
        }
}

void put_spots(FILE *out, const char *frames)
{
    fprintf(out, "YUV4MPEG2 W%d H%d F10:1 Ip A1:1 Cmono XCOLORRANGE=FULL\n", SCENE_WIDTH,
            SCENE_HEIGHT);
    for (int i = 0; frames[i]; i++) {
        fputs("FRAME\n", out);
        put_scene(out, SCENE_WIDTH, SCENE_HEIGHT, frames[i] == 'x' ? spot_left(i) : SCENE_WIDTH);
    }
}

void write_spots(const char *path, const char *frames)
{
    FILE *out = fopen(path, "w");
    ck_assert_ptr_nonnull(out);
    put_spots(out, frames);
    ck_assert_int_eq(fclose(out), 0);
}

void write_spot_image(const char *path, int width, int height)
{
    FILE *out = fopen(path, "w");
    ck_assert_ptr_nonnull(out);
    fprintf(out, "P5 %d %d 255\n", width, height);
    put_scene(out, width, height, spot_left(0));
    ck_assert_int_eq(fclose(out), 0);
}
