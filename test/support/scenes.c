#include "test/support/scenes.h"

#include <math.h>
#include <stdio.h>

#include "test/support/random.h"

enum { WAVES = 32, OUTLINE = 8, ANIMAL_SPEED = 5 };

static double animal(double x, double y, int frame)
{
    return 18 - hypot(x - 100, y - 90 - ANIMAL_SPEED * frame);
}

static double letterbox(double x, double y, int frame)
{
    (void)x, (void)frame;
    return 90 - fabs(y - (SCENE_HEIGHT - 1) / 2.0);
}

static double pillarbox(double x, double y, int frame)
{
    (void)y, (void)frame;
    return 100 - fabs(x - (SCENE_WIDTH - 1) / 2.0);
}

static double everywhere(double x, double y, int frame)
{
    (void)x, (void)y, (void)frame;
    return INFINITY;
}

const flow_scene flow_scenes[] = {
    { "floor", animal, 0, ANIMAL_SPEED, 200, 40, 8, 2, { 0.05, 0.2 } },
    { "noisy floor", animal, 0, ANIMAL_SPEED, 200, 40, 8, 8, { 0.05, 0.4 } },
    { "letterbox", letterbox, 4, 0, 0, 128, 35, 0, { 0.05, 0.1 } },
    { "pillarbox", pillarbox, 2, -5, 16, 128, 35, 0, { 0.05, 0.1 } },
    { "faint pan", everywhere, 6, 0, 0, 128, 2, 0, { 0, 0.1 } },
    { "noisy faint pan", everywhere, -3, 2, 0, 60, 2, 1.5, { 0, 0.3 } },
    { "pan under noise", everywhere, -2, 0, 0, 128, 2, 4, { 0, 0.6 } },
    { "dark pan", everywhere, 1, 2, 0, 14, 2, 4, { 0, 0.6 } },
    { "slow pan", everywhere, 0.2, 0, 0, 128, 15, 4, { 0, 0.1 } },
    { "noisy still", everywhere, 0, 0, 0, 128, 15, 8, { 0, 0.05 } },
    { "noisy wall", everywhere, 0, 0, 0, 128, 0, 6, { 0, 0.05 } },
};

/* The texture is a sum of waves, 8 to 64 pixels long, so it can be moved by any amount exactly. */
typedef struct {
    double x, y, phase;
} wave;

static void choose_waves(wave *waves)
{
    test_random random = { 7 };
    for (int i = 0; i < WAVES; i++) {
        const double frequency = 2 * M_PI / pow(2, test_uniform(&random, 3, 6));
        const double angle = test_uniform(&random, 0, 2 * M_PI);
        waves[i] = (wave){ frequency * cos(angle), frequency * sin(angle),
                           test_uniform(&random, 0, 2 * M_PI) };
    }
}

/* This and the next have a standard deviation of 1. */
static double texture_at(const wave *waves, double x, double y)
{
    double sum = 0;
    for (int i = 0; i < WAVES; i++)
        sum += sinf((float)(waves[i].x * x + waves[i].y * y + waves[i].phase));
    return sum * sqrt(2.0 / WAVES);
}

static double noise_from(test_random *random)
{
    double sum = 0;
    for (int i = 0; i < 3; i++)
        sum += test_uniform(random, -1, 1);
    return sum;
}

bool write_scene(const flow_scene *scene, int frame, const char *path)
{
    FILE *out = fopen(path, "w");
    if (!out)
        return false;
    wave waves[WAVES];
    choose_waves(waves);
    test_random random = { 1 + (uint64_t)frame };
    fprintf(out, "P5 %d %d 255\n", SCENE_WIDTH, SCENE_HEIGHT);
    for (int y = 0; y < SCENE_HEIGHT; y++)
        for (int x = 0; x < SCENE_WIDTH; x++) {
            const double cover = fmin(scene->depth(x, y, frame) + 0.5, 1);
            double value = scene->background;
            if (cover > 0) {
                const double texture =
                    texture_at(waves, x - scene->u * frame, y - scene->v * frame);
                value += cover * (scene->grey + scene->contrast * texture - value);
            }
            value += scene->noise * noise_from(&random);
            fputc((int)lround(fmin(fmax(value, 0), 255)), out);
        }
    return fclose(out) == 0;
}

scene_errors score_scene(const flow_scene *scene, const float *field)
{
    scene_errors sums = { 0 }, pixels = { 0 };
    for (int y = 0; y < SCENE_HEIGHT; y++)
        for (int x = 0; x < SCENE_WIDTH; x++, field += 2) {
            const double depth = scene->depth(x, y, 0), u = field[0], v = field[1];
            if (depth < -OUTLINE) {
                sums.still += hypot(u, v);
                pixels.still++;
            } else if (depth > OUTLINE) {
                sums.moving += hypot(u - scene->u, v - scene->v);
                pixels.moving++;
            }
        }
    return (scene_errors){ sums.still / fmax(pixels.still, 1),
                           sums.moving / fmax(pixels.moving, 1) };
}
