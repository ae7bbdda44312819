#include "test/cli/clip.h"

#include <check.h>
#include <math.h>
#include <stdint.h>

#include "test/support/random.h"

enum { LATTICE = 64 };

/* Smooth noise from -1 to 1 that repeats after LATTICE units. */
static double noise(double x, double y)
{
    static double knots[LATTICE][LATTICE];
    if (knots[0][0] == 0) {
        test_random random = { 1 };
        for (int i = 0; i < LATTICE * LATTICE; i++)
            knots[i / LATTICE][i % LATTICE] = test_uniform(&random, -1, 1);
    }
    const int left = (int)floor(x), top = (int)floor(y);
    double sum = 0;
    for (int row = top; row <= top + 1; row++)
        for (int column = left; column <= left + 1; column++) {
            const double a = 1 - fabs(x - column), b = 1 - fabs(y - row);
            sum += a * a * (3 - 2 * a) * b * b * (3 - 2 * b) *
                   knots[row & (LATTICE - 1)][column & (LATTICE - 1)];
        }
    return sum;
}

uint8_t clip_sample(texture_clip scene, int frame, int column, int row)
{
    const int moves = scene.still_from && column >= scene.still_from ? 0 : frame;
    const double elsewhere = scene.cut_at && frame >= scene.cut_at ? 333 : 0;
    const double x = column - scene.u * moves + elsewhere, y = row - scene.v * moves + elsewhere;
    return (uint8_t)lround(128 + 55 * noise(x / 23, y / 23) + 40 * noise(x / 9, y / 9) +
                           30 * noise(x / 4, y / 4));
}

void put_clip(FILE *out, texture_clip scene)
{
    fprintf(out, "YUV4MPEG2 W%d H%d F%d:1 Ip A1:1 Cmono XCOLORRANGE=FULL\n", WIDTH, HEIGHT, FPS);
    for (int frame = 0; frame < scene.frames; frame++) {
        fputs("FRAME\n", out);
        for (int i = 0; i < WIDTH * HEIGHT; i++)
            fputc(clip_sample(scene, frame, i % WIDTH, i / WIDTH), out);
    }
}

void write_clip(const char *path, texture_clip scene)
{
    FILE *out = fopen(path, "w");
    ck_assert_ptr_nonnull(out);
    put_clip(out, scene);
    ck_assert_int_eq(fclose(out), 0);
}

void write_image(const char *path, texture_clip scene, int frame, int white)
{
    FILE *out = fopen(path, "w");
    ck_assert_ptr_nonnull(out);
    fprintf(out, "P5 %d %d %d\n", WIDTH, HEIGHT, white > 255 ? 65535 : 255);
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        const int value = (clip_sample(scene, frame, i % WIDTH, i / WIDTH) * white + 127) / 255;
        if (white > 255)
            fputc(value >> 8, out);
        fputc(value & 255, out);
    }
    ck_assert_int_eq(fclose(out), 0);
}
