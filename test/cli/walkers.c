#include "test/cli/walkers.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>

#include "test/support/suite.h"

static int texture(int x, int y, int seed)
{
    const unsigned mixed =
        ((unsigned)x * 73856093U ^ (unsigned)y * 19349663U ^ (unsigned)seed * 83492791U) *
        2654435761U;
    return (int)(mixed >> 27);
}

static bool locate(const walker *w, double time, double *x, double *y)
{
    for (size_t i = 1; i < sizeof w->path / sizeof *w->path; i++) {
        const double from = w->path[i - 1].time, to = w->path[i].time;
        if (to <= from || time < from)
            return false;
        if (time > to)
            continue;
        const double part = (time - from) / (to - from);
        *x = w->path[i - 1].x + part * (w->path[i].x - w->path[i - 1].x);
        *y = w->path[i - 1].y + part * (w->path[i].y - w->path[i - 1].y);
        return true;
    }
    return false;
}

static void paint(unsigned char (*frame)[GROUND_WIDTH], const walker *w, int number, double time)
{
    static const int shades[] = { 15, 200, 170 };
    double cx, cy;
    if (!locate(w, time, &cx, &cy))
        return;
    for (int y = 0; y < GROUND_HEIGHT; y++)
        for (int x = 0; x < GROUND_WIDTH; x++) {
            const double u = (x + 0.5 - cx) / w->width * 2, v = (y + 0.5 - cy) / w->height * 2;
            if (u * u + v * v <= 1)
                frame[y][x] =
                    (unsigned char)(shades[number] + texture((int)floor((x - cx) / 3),
                                                             (int)floor((y - cy) / 3), number));
        }
}

void write_walkers(const char *path, const walker_scene *scene, int fps)
{
    FILE *out = fopen(path, "w");
    ck_assert_ptr_nonnull(out);
    fprintf(out, "YUV4MPEG2 W%d H%d F%d:1 Cmono\n", GROUND_WIDTH, GROUND_HEIGHT, fps);
    for (int f = 0; f < scene->seconds * fps; f++) {
        unsigned char frame[GROUND_HEIGHT][GROUND_WIDTH];
        for (int y = 0; y < GROUND_HEIGHT; y++)
            for (int x = 0; x < GROUND_WIDTH; x++)
                frame[y][x] =
                    (unsigned char)(100 + texture(x / 4, y / 4, -1) + texture(x, y, f) / 8);
        for (int i = 0; i < 3; i++)
            paint(frame, &scene->walkers[i], i, (double)f / fps);
        for (int y = 0; y < GROUND_HEIGHT; y++)
            for (int x = 0; x < scene->pole; x++)
                frame[y][(GROUND_WIDTH - scene->pole) / 2 + x] = 80;
        fputs("FRAME\n", out);
        fwrite(frame, sizeof frame, 1, out);
    }
    ck_assert_int_eq(fclose(out), 0);
}
