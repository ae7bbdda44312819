/* Renders the sample clip as a stream of PPM pictures on standard output: a camera pans along
 * hills, past a turning wheel and balls that fly in every direction. Everything has a grain, since
 * motion cannot be seen on a plain surface. */
#include <stdlib.h>

#include "samples/paint.h"

enum { WIDTH = 640, HEIGHT = 360, FRAMES = 48 };

/* Lengths are in pixels, angles in radians, and speeds are for one frame. */
typedef struct {
    double top, relief, speed;
    colour paint;
} ridge;

/* x and y are where it is halfway through the clip. */
typedef struct {
    double x, y, radius, speed_x, speed_y, spin;
    int stripes;
    colour paint;
} ball;

static const ridge ridges[] = {
    { 190, 130, -0.7, { 0.47, 0.55, 0.70 } },
    { 255, 90, -1.4, { 0.30, 0.50, 0.45 } },
    { 315, 60, -2.4, { 0.36, 0.52, 0.20 } },
};

static const ball balls[] = {
    { 320, 170, 84, 0, 0, 0.05, 8, { 0.85, 0.25, 0.20 } },
    { 105, 75, 36, 3.2, 0.4, 0.02, 3, { 0.95, 0.65, 0.10 } },
    { 85, 225, 32, 0.3, -3.0, -0.02, 4, { 0.55, 0.30, 0.70 } },
    { 180, 275, 27, 2.4, 2.2, 0.03, 3, { 0.15, 0.45, 0.80 } },
    { 480, 75, 30, -2.4, -2.0, -0.03, 5, { 0.10, 0.60, 0.50 } },
    { 570, 175, 38, -0.6, 3.2, 0.015, 4, { 0.90, 0.40, 0.55 } },
    { 465, 270, 29, 2.3, -2.3, -0.025, 3, { 0.95, 0.45, 0.15 } },
};

static const colour zenith = { 0.25, 0.47, 0.78 }, horizon = { 0.98, 0.82, 0.66 },
                    cream = { 0.98, 0.95, 0.88 };

static colour sky(double x, double y, double time)
{
    x += 0.3 * time;
    const colour air = mix(zenith, horizon, ease(y / 250));
    const double cloud = ease(0.4 + 1.1 * grain(x, 2.5 * y, 128, 0.62));
    return lit(mix(air, cream, 0.8 * cloud), 0.97 + 0.05 * grain(x, y, 8, 1));
}

static colour over_ridge(colour behind, const ridge *hill, double x, double y, double time)
{
    x -= hill->speed * time;
    const double depth = y - hill->top - hill->relief * grain(x, 9 * hill->top, 128, 0.42);
    if (depth < 0)
        return behind;
    const colour ground = lit(hill->paint, 1 + 0.3 * grain(x, 1.5 * y, 32, 0.9));
    return mix(ground, horizon, 0.2 * ease(depth / 90));
}

static colour over_ball(colour behind, const ball *body, double x, double y, double time)
{
    x -= body->x + body->speed_x * time;
    y -= body->y + body->speed_y * time;
    const double distance = hypot(x, y), out = distance / body->radius;
    if (out > 1)
        return behind;
    const double angle = atan2(y, x) - body->spin * time;
    const double stripe = ease(0.5 + 0.2 * distance * sin(body->stripes * angle + 3 * out));
    const double texture = grain(distance * cos(angle) + body->x, distance * sin(angle), 8, 1);
    return lit(mix(body->paint, cream, stripe), 0.97 - 0.3 * pow(out, 5) + 0.14 * texture);
}

static colour scene(double x, double y, double time)
{
    colour seen = sky(x, y, time);
    for (size_t i = 0; i < sizeof ridges / sizeof *ridges; i++)
        seen = over_ridge(seen, &ridges[i], x, y, time);
    for (size_t i = 0; i < sizeof balls / sizeof *balls; i++)
        seen = over_ball(seen, &balls[i], x, y, time);
    return seen;
}

int main(void)
{
    for (int frame = 0; frame < FRAMES; frame++) {
        printf("P6 %d %d 255\n", WIDTH, HEIGHT);
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++)
                put_pixel(antialiased(scene, x, y, frame - FRAMES / 2.0));
    }
    return fflush(stdout) || ferror(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
