/* Renders the street clip as a stream of PPM pictures on standard output. A fixed camera sees two
 * people pass a house, then a ball roll by, and then a visitor go in at the door. */
#include <stdbool.h>
#include <stdlib.h>

#include "samples/paint.h"

enum { WIDTH = 640, HEIGHT = 360, RATE = 10, FRAMES = 200 };
enum { HOUSE_RIGHT = 400, DOOR_LEFT = 250, DOOR_RIGHT = 320, PAVEMENT = 250, KERB = 335 };

typedef struct {
    double x, y;
} point;

/* Lengths are in pixels and times in seconds. A walker's feet are at `feet` at the time `start`,
 * and nothing of it is drawn left of `hidden_before`. */
typedef struct {
    point feet;
    double start, speed, height, hidden_before;
    colour coat, trousers, skin;
} walker;

/* From the farthest to the nearest. */
static const walker walkers[] = {
    { { 680, 258 },
      14,
      -110,
      128,
      DOOR_LEFT,
      { 0.6, 0.12, 0.12 },
      { 0.12, 0.12, 0.15 },
      { 0.85, 0.62, 0.5 } },
    { { 680, 296 },
      1.5,
      -140,
      140,
      0,
      { 0.1, 0.32, 0.3 },
      { 0.25, 0.2, 0.16 },
      { 0.5, 0.33, 0.24 } },
    { { -40, 324 },
      1,
      135,
      160,
      0,
      { 0.15, 0.22, 0.5 },
      { 0.14, 0.14, 0.17 },
      { 0.82, 0.6, 0.47 } },
};

static const colour white = { 0.94, 0.93, 0.9 }, dark = { 0.12, 0.09, 0.07 };

static bool in_box(double x, double y, double left, double top, double right, double bottom)
{
    return x >= left && x < right && y >= top && y < bottom;
}

static colour house(double x, double y)
{
    if (y < 30)
        return lit((colour){ 0.55, 0.3, 0.24 }, 0.8 + 0.02 * fmod(y, 10));
    if (in_box(x, y, DOOR_LEFT, 105, DOOR_RIGHT, PAVEMENT))
        return lit((colour){ 0.6, 0.52, 0.42 }, 0.7 + 0.3 * ease((y - 105) / 150));
    if (in_box(x, y, 65, 100, 118, 175) || in_box(x, y, 122, 100, 175, 175))
        return mix((colour){ 0.35, 0.47, 0.58 }, white, 0.25 + 0.3 * noise(x / 40, y / 60));
    if (in_box(x, y, DOOR_LEFT - 6, 99, DOOR_RIGHT + 6, PAVEMENT) || in_box(x, y, 59, 94, 181, 183))
        return white;
    return lit((colour){ 0.88, 0.79, 0.63 }, 0.75 + 0.25 * ease((y - 20) / 40));
}

static colour background(double x, double y, double time)
{
    (void)time;
    const double texture = grain(x, y, 16, 0.8);
    if (y >= KERB)
        return lit(white, (y < KERB + 6 ? 0.8 : 0.4) + 0.05 * texture);
    if (y >= PAVEMENT)
        return lit(white, 0.72 + 0.06 * grain(x, 3 * y, 32, 0.8));
    if (x < HOUSE_RIGHT)
        return lit(house(x, y), 1 + 0.04 * texture);
    if (y > 170 + 25 * grain(x, 0, 64, 0.6))
        return lit((colour){ 0.42, 0.58, 0.3 }, 1 + 0.25 * texture);
    return mix((colour){ 0.5, 0.68, 0.9 }, white, ease(y / 300 + 0.7 * grain(x, 3 * y, 128, 0.5)));
}

/* Paints a rounded limb from a to b, whose radius goes from radius_a to radius_b. */
static void limb(colour *seen, point at, point a, point b, double radius_a, double radius_b,
                 colour paint)
{
    const point along = { b.x - a.x, b.y - a.y }, from = { at.x - a.x, at.y - a.y };
    const double share = fmin(
        fmax((from.x * along.x + from.y * along.y) / (along.x * along.x + along.y * along.y), 0),
        1);
    const double out = hypot(from.x - share * along.x, from.y - share * along.y) /
                       between(radius_a, radius_b, share);
    if (out < 1)
        *seen = lit(paint, 1.1 - 0.3 * out * out + 0.3 * grain(150 * at.x, 80 * at.y, 8, 0.7));
}

/* The end of a bone that hangs from `joint`, swung forward by `angle` radians. */
static point swung(point joint, double length, double angle)
{
    return (point){ joint.x + length * sin(angle), joint.y - length * cos(angle) };
}

static void leg(colour *seen, point at, const walker *who, double phase)
{
    const double thigh = 0.06 + 0.3 * sin(phase);
    const point hip = { 0, 0.51 }, knee = swung(hip, 0.24, thigh),
                ankle = swung(knee, 0.24, thigh - 0.1 - 0.55 * fmax(cos(phase + 0.5), 0));
    limb(seen, at, ankle, (point){ ankle.x + 0.07, ankle.y - 0.01 }, 0.026, 0.018, dark);
    limb(seen, at, knee, ankle, 0.042, 0.028, who->trousers);
    limb(seen, at, hip, knee, 0.064, 0.042, who->trousers);
}

static void arm(colour *seen, point at, const walker *who, double side, double phase)
{
    const point shoulder = { 0.06 * side, 0.785 },
                elbow = swung(shoulder, 0.17, 0.12 * side + 0.22 * sin(phase)),
                wrist = swung(elbow, 0.13, 0.25 + 0.35 * sin(phase));
    limb(seen, at, wrist, swung(wrist, 0.045, 0.25), 0.02, 0.018, who->skin);
    limb(seen, at, shoulder, elbow, 0.037, 0.031, who->coat);
    limb(seen, at, elbow, wrist, 0.031, 0.024, who->coat);
}

/* The figure is drawn in units of its height, with x forward from its feet and y up. */
static colour over_walker(colour seen, const walker *who, double x, double y, double time)
{
    const double walked = who->speed * (time - who->start),
                 phase = 7.5 * fabs(walked) / who->height;
    const point at = { (x - who->feet.x - walked) / copysign(who->height, who->speed),
                       (who->feet.y - y) / who->height };
    if (x < who->hidden_before || !in_box(at.x, at.y, -0.4, -0.1, 0.4, 1.1))
        return seen;
    seen = lit(seen, 0.75 + 0.25 * ease(hypot(at.x / 0.3, at.y / 0.04)));
    arm(&seen, at, who, 1, phase + M_PI);
    leg(&seen, at, who, phase);
    leg(&seen, at, who, phase + M_PI);
    limb(&seen, at, (point){ 0, 0.82 }, (point){ 0.01, 0.9 }, 0.028, 0.028, who->skin);
    limb(&seen, at, (point){ 0, 0.55 }, (point){ 0, 0.755 }, 0.08, 0.088, who->coat);
    limb(&seen, at, (point){ 0.005, 0.945 }, (point){ 0, 0.92 }, 0.054, 0.048, dark);
    limb(&seen, at, (point){ 0.022, 0.93 }, (point){ 0.026, 0.9 }, 0.038, 0.033, who->skin);
    arm(&seen, at, who, -1, phase);
    return seen;
}

static colour over_ball(colour behind, double x, double y, double time)
{
    const double radius = 16, rolled = 300 * (time - 9.3);
    x -= rolled;
    y -= 325 - radius;
    if (hypot(x, y) > radius)
        return behind;
    return mix((colour){ 0.9, 0.35, 0.1 }, white,
               ease(3 * sin(3 * (atan2(y, x) - rolled / radius))));
}

static colour backdrop[HEIGHT][WIDTH];

static colour scene(double x, double y, double time)
{
    colour seen = backdrop[(int)y][(int)x];
    for (size_t i = 0; i < sizeof walkers / sizeof *walkers; i++)
        seen = over_walker(seen, &walkers[i], x, y, time);
    return over_ball(seen, x, y, time);
}

int main(void)
{
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            backdrop[y][x] = antialiased(background, x, y, 0);
    for (int frame = 0; frame < FRAMES; frame++) {
        printf("P6 %d %d 255\n", WIDTH, HEIGHT);
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++)
                put_pixel(antialiased(scene, x, y, (double)frame / RATE));
    }
    return fflush(stdout) || ferror(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
