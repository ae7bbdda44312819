/* Renders pairs of frames of random scenes, with their exact flow. scenes.py builds this file with
 * nvcc, or as C++ where there is no GPU.
 *
 * A scene is a list of textured planes, called layers. They are laid out in the second frame, and
 * the first is drawn through each layer's motion, so the flow needs no inverse. */
#include <math.h>
#include <stdint.h>

#ifdef __CUDACC__
#define FUNCTION static __host__ __device__ inline
#else
#define FUNCTION static inline
#endif

constexpr float PI = 3.14159265f;
constexpr int MAX_LAYERS = 48;
constexpr int SAMPLES = 8; /* for each pixel, over its area and the time of exposure */
constexpr int TEXTURE_SIDE = 512;
constexpr int MIP_LEVELS = 8;
constexpr int PLANES = 9; /* Y, Cb and Cr of each frame, then u, v and visibility */

/* ---- Random numbers and noise */

FUNCTION uint32_t hash(uint32_t x)
{
    x = (x ^ x >> 16) * 0x7feb352du;
    x = (x ^ x >> 15) * 0x846ca68bu;
    return x ^ x >> 16;
}

FUNCTION uint32_t hash(int x, int y, uint32_t seed)
{
    return hash(x * 0x9e3779b1u + y * 0x85ebca77u + seed * 0xc2b2ae3du);
}

FUNCTION float unit(uint32_t bits)
{
    return (bits >> 8) * (1.f / (1 << 24));
}

FUNCTION float clamp(float x, float low, float high)
{
    return fminf(fmaxf(x, low), high);
}

FUNCTION float mix(float a, float b, float share)
{
    return a + (b - a) * share;
}

struct Random {
    uint32_t state;
};

FUNCTION uint32_t bits(Random &r)
{
    return hash(r.state += 0x9e3779b9u);
}

FUNCTION bool chance(Random &r, float probability)
{
    return unit(bits(r)) < probability;
}

FUNCTION float uniform(Random &r, float low, float high)
{
    return mix(low, high, unit(bits(r)));
}

FUNCTION float log_uniform(Random &r, float low, float high)
{
    return low * powf(high / low, unit(bits(r)));
}

/* Roughly normal, but never beyond three deviations. */
FUNCTION float normal(Random &r, float deviation)
{
    float sum = 0;
    for (int i = 0; i < 3; i++)
        sum += uniform(r, -1, 1);
    return sum * deviation;
}

/* Smooth value noise from -1 to 1, with features of about one unit. */
FUNCTION float noise(float x, float y, uint32_t seed)
{
    const int i = floorf(x), j = floorf(y);
    float u = x - i, v = y - j;
    u = u * u * (3 - 2 * u);
    v = v * v * (3 - 2 * v);
    const float top = mix(unit(hash(i, j, seed)), unit(hash(i + 1, j, seed)), u);
    const float bottom = mix(unit(hash(i, j + 1, seed)), unit(hash(i + 1, j + 1, seed)), u);
    return 2 * mix(top, bottom, v) - 1;
}

FUNCTION float rough_noise(float x, float y, uint32_t seed)
{
    return noise(x, y, seed) + .4f * noise(2.4f * x + 1.8f * y, 2.4f * y - 1.8f * x, seed + 1);
}

/* ---- Geometry */

struct Vec2 {
    float x, y;
};

struct Vec3 {
    float x, y, z;
};

struct Matrix {
    Vec3 column[3];
};

FUNCTION Vec3 operator+(Vec3 a, Vec3 b)
{
    return { a.x + b.x, a.y + b.y, a.z + b.z };
}

FUNCTION Vec3 operator*(Vec3 a, float factor)
{
    return { a.x * factor, a.y * factor, a.z * factor };
}

FUNCTION Vec3 cross(Vec3 a, Vec3 b)
{
    return { a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x };
}

FUNCTION Vec3 operator*(const Matrix &m, Vec3 v)
{
    return m.column[0] * v.x + m.column[1] * v.y + m.column[2] * v.z;
}

FUNCTION Vec3 operator*(const Matrix &m, Vec2 p)
{
    return m.column[0] * p.x + m.column[1] * p.y + m.column[2];
}

FUNCTION Matrix columns(Vec3 a, Vec3 b, Vec3 c)
{
    return { { a, b, c } };
}

FUNCTION Matrix operator*(const Matrix &a, const Matrix &b)
{
    return columns(a * b.column[0], a * b.column[1], a * b.column[2]);
}

FUNCTION Matrix inverse(const Matrix &m)
{
    const Vec3 a = cross(m.column[1], m.column[2]), b = cross(m.column[2], m.column[0]);
    const Vec3 c = cross(m.column[0], m.column[1]), first = m.column[0];
    const float scale = 1 / (a.x * first.x + a.y * first.y + a.z * first.z);
    return columns(Vec3{ a.x, b.x, c.x } * scale, Vec3{ a.y, b.y, c.y } * scale,
                   Vec3{ a.z, b.z, c.z } * scale);
}

FUNCTION Vec2 project(Vec3 p)
{
    return { p.x / p.z, p.y / p.z };
}

/* Scales and turns about the origin, then shifts. */
FUNCTION Matrix similarity(Vec2 shift, float angle = 0, float scale = 1)
{
    const float c = scale * cosf(angle), s = scale * sinf(angle);
    return columns({ c, s, 0 }, { -s, c, 0 }, { shift.x, shift.y, 1 });
}

FUNCTION Matrix rotation(float yaw, float pitch, float roll)
{
    const float cy = cosf(yaw), sy = sinf(yaw), cp = cosf(pitch), sp = sinf(pitch);
    return similarity({ 0, 0 }, roll) * columns({ 1, 0, 0 }, { 0, cp, sp }, { 0, -sp, cp }) *
           columns({ cy, 0, -sy }, { 0, 1, 0 }, { sy, 0, cy });
}

/* ---- Procedural textures */

FUNCTION float fractal_noise(Vec2 p, float falloff, uint32_t seed)
{
    float sum = 0, power = 0, amplitude = 1;
    for (int period = 128; period >= 2; period /= 2, amplitude *= falloff) {
        sum += amplitude * noise(p.x / period, p.y / period, seed + period);
        power += amplitude * amplitude;
    }
    return sum / sqrtf(power);
}

/* The dead leaves model: a hash of the topmost disc or rectangle at p, or 0. */
FUNCTION uint32_t dead_leaf(Random &r, Vec2 p, bool round)
{
    const float density = uniform(r, .4f, .95f);
    for (float size = log_uniform(r, 3, 14); size < 300; size *= 1.35f) {
        const Vec3 q = similarity({ 0, 0 }, round ? uniform(r, 0, PI) : 0, 1 / size) * p;
        const int i = floorf(q.x), j = floorf(q.y);
        Random leaf = { hash(i, j, bits(r)) };
        const float u = (q.x - i - .5f) / uniform(leaf, .1f, .5f);
        const float v = (q.y - j - .5f) / uniform(leaf, .1f, .5f);
        if (chance(leaf, density) && (round ? u * u + v * v : fmaxf(u * u, v * v)) < 1)
            return bits(leaf);
    }
    return 0;
}

/* The brightness of stripes, tiles or bricks. */
FUNCTION float tiles(Random &r, Vec2 p)
{
    const bool stripes = chance(r, .3f), staggered = chance(r, .5f);
    const float joint = uniform(r, .08f, .5f), variety = uniform(r, 0, .3f);
    const float v = stripes ? .9f : p.y / log_uniform(r, 6, 70);
    const int j = floorf(v);
    const float u = p.x / log_uniform(r, 6, 70) + (staggered && j % 2 ? .5f : 0);
    const int i = floorf(u);
    return (u - i < joint || v - j < joint ? -.2f : .2f) +
           variety * (unit(hash(i, j, bits(r))) - .5f);
}

FUNCTION Vec3 procedural_colour(int texture, Vec2 p)
{
    enum { DISCS, RECTANGLES, CLOUDS, TILES, KINDS };
    const int kind = texture % KINDS;
    Random r = { hash(texture + 1) };
    const uint32_t seed = bits(r);
    const float bend = chance(r, .3f) ? 0 : uniform(r, 0, 14), hue = log_uniform(r, .03f, .4f);
    const Vec2 bent = { p.x + bend * noise(p.x / 37, p.y / 37, seed + 1),
                        p.y + bend * noise(p.x / 37, p.y / 37, seed + 3) };
    const float grain = kind == CLOUDS ? .45f : log_uniform(r, .02f, .2f);
    float level = .45f + grain * fractal_noise(bent, uniform(r, .5f, 1.1f), seed);
    Vec3 tint = { noise(bent.x / 50, bent.y / 50, seed + 5), 0,
                  noise(bent.x / 50, bent.y / 50, seed + 6) };
    if (kind == TILES) {
        level += tiles(r, p);
    } else if (kind != CLOUDS) {
        Random leaf = { seed + dead_leaf(r, bent, kind == DISCS) };
        level += uniform(leaf, -.4f, .4f);
        tint = { uniform(leaf, -1, 1), uniform(leaf, -1, 1), uniform(leaf, -1, 1) };
    }
    return Vec3{ level, level, level } + tint * (hue / 2);
}

/* Red, green and blue in the three low bytes. */
FUNCTION uint32_t procedural_texel(int texture, int x, int y)
{
    Vec3 sum = {};
    for (int k = 0; k < 4; k++)
        sum = sum + procedural_colour(texture, { x + k % 2 * .5f, y + k / 2 * .5f }) * (255.f / 4);
    return (uint32_t)clamp(sum.x, 0, 255) | (uint32_t)clamp(sum.y, 0, 255) << 8 |
           (uint32_t)clamp(sum.z, 0, 255) << 16;
}

/* ---- What a scene consists of */

enum Outline { UNBOUNDED, RECTANGLE, ELLIPSE, PARTICLES };

/* Lengths are in the layer's own coordinates, as are the material's. */
struct Shape {
    Outline outline;
    Vec2 radius; /* of PARTICLES: their spacing, and their size as a share of it */
    float roughness, frequency;
    float holes; /* the level of noise, from -1, below which the layer is open */
};

struct Material {
    int texture;
    Matrix to_texture;
    Vec3 colour;
    float contrast, saturation;
    float shading, shadows, light_frequency; /* smooth and sharp light that moves with the layer */
    float relight, relight_patches;          /* the change of light between the frames */
    float grain, grain_frequency;
    float lane_width, dash_period; /* road markings, unless 0 */
    float gloss;                   /* the strength of a reflection, which slides over the layer */
    Vec2 reflection_shift;         /* in texels */
};

/* One sine wave of non-rigid motion. */
struct Wave {
    Vec2 amplitude, frequency;
    float phase;
};

struct Layer {
    Matrix motion;   /* from the first frame to the second */
    Matrix to_layer; /* from the second frame to the layer's coordinates; z is 1 / depth */
    Wave waves[2];
    Vec2 low, high; /* bounds in the second frame */
    Shape shape;
    Material material;
    float defocus;  /* pixels */
    bool has_truth; /* false for rain and dust, where the flow is that of what lies behind */
    uint32_t seed;
};

/* Fog or shadow that drifts over the whole frame and has no flow of its own. */
struct Veil {
    float strength, frequency;
    Vec2 shift;
};

struct Scene {
    int count;
    float shutter; /* the exposure, as a share of the time between the frames */
    Veil fog, shadow;
    float fog_level, gamma, exposure[2];
    uint32_t seed;
    Layer layers[MAX_LAYERS];
};

/* ---- Composing a scene */

struct Composer {
    Scene &scene;
    Random random;
    float width, height;
    int textures;
    float speed;      /* the scale of motion, in pixels */
    float relight;    /* the scale of changes of light */
    float plain;      /* the share of layers with hardly any texture */
    float camouflage; /* the share of layers that look like the one before */
    float defocus;    /* the most blur, in pixels */
};

/* A camera in a world of centimetres, with y down, at the origin in the second frame. */
struct Camera {
    Matrix view[2];
    Vec3 step;
    float focal_length;
};

/* `pixel` is the usual size of a pixel in the layer's coordinates. */
FUNCTION Material random_material(Composer &c, float pixel)
{
    Random &r = c.random;
    Material m = {};
    const float angle = chance(r, .5f) ? normal(r, .04f) : uniform(r, 0, 2 * PI);
    const float scale = chance(r, .12f) ? log_uniform(r, .12f, .6f) : log_uniform(r, .6f, 2.4f);
    const float stretch = expf(normal(r, chance(r, .1f) ? .7f : .15f));
    m.texture = bits(r) % c.textures;
    m.to_texture = similarity({ uniform(r, 0, 1024), uniform(r, 0, 1024) }, angle, scale / pixel) *
                   columns({ stretch, 0, 0 }, { 0, 1 / stretch, 0 }, { 0, 0, 1 });
    m.colour = Vec3{ 1 + normal(r, .13f), 1 + normal(r, .08f), 1 + normal(r, .13f) } *
               uniform(r, .17f, .7f);
    m.contrast = chance(r, c.plain) ? log_uniform(r, .01f, .3f) : uniform(r, .55f, 1.25f);
    m.saturation = sqrtf(uniform(r, 0, 1.3f));
    m.shading = uniform(r, 0, .35f);
    m.shadows = chance(r, .12f) ? uniform(r, .2f, .7f) : 0;
    m.light_frequency = log_uniform(r, .003f, .025f) / pixel;
    m.relight = normal(r, c.relight);
    m.relight_patches = normal(r, c.relight);
    m.grain = chance(r, .5f) ? 0 : log_uniform(r, .01f, .15f);
    m.grain_frequency = log_uniform(r, .15f, .7f) / pixel;
    m.gloss = chance(r, .08f) ? uniform(r, .05f, .3f) : 0;
    m.reflection_shift = { normal(r, c.speed * .3f), normal(r, c.speed * .15f) };
    return m;
}

FUNCTION Shape random_shape(Random &r, Vec2 radius, float pixel)
{
    return { chance(r, .4f) ? RECTANGLE : ELLIPSE, radius,
             chance(r, .35f) ? 0 : log_uniform(r, .1f, .9f),
             log_uniform(r, .8f, 4) / fmaxf(fminf(radius.x, radius.y), 12 * pixel),
             chance(r, .15f) ? uniform(r, -.5f, .3f) : -1 };
}

FUNCTION Shape plain_shape(Outline outline, Vec2 radius = {})
{
    return { outline, radius, 0, 0, -1 };
}

FUNCTION void set_bounds(Layer &layer, const Matrix &to_frame)
{
    const Shape &shape = layer.shape;
    const float margin = sqrtf(1 + 1.4f * shape.roughness), far = 1e9f;
    bool bounded = shape.outline == RECTANGLE || shape.outline == ELLIPSE;
    Vec2 low = { far, far }, high = { -far, -far };
    for (int k = 0; k < 4; k++) {
        const Vec3 corner = to_frame * Vec2{ shape.radius.x * (k % 2 ? margin : -margin),
                                             shape.radius.y * (k / 2 ? margin : -margin) };
        const Vec2 p = project(corner);
        bounded &= corner.z > 0;
        low = { fminf(low.x, p.x), fminf(low.y, p.y) };
        high = { fmaxf(high.x, p.x), fmaxf(high.y, p.y) };
    }
    layer.low = bounded ? low : Vec2{ -far, -far };
    layer.high = bounded ? high : Vec2{ far, far };
}

/* A full scene has its last layer replaced. */
FUNCTION Layer &add_layer(Composer &c, const Matrix &to_frame, const Matrix &motion,
                          const Shape &shape, float pixel)
{
    Random &r = c.random;
    c.scene.count += c.scene.count < MAX_LAYERS;
    const int index = c.scene.count - 1;
    Layer &layer = c.scene.layers[index];
    layer = {};
    layer.motion = motion;
    layer.to_layer = inverse(to_frame);
    layer.shape = shape;
    layer.material = random_material(c, pixel);
    layer.defocus = chance(r, .5f) ? uniform(r, 0, c.defocus) : 0;
    layer.has_truth = true;
    layer.seed = bits(r);
    set_bounds(layer, to_frame);
    if (index && chance(r, c.camouflage)) {
        const Material &before = c.scene.layers[index - 1].material;
        layer.material.texture = before.texture;
        layer.material.colour = before.colour;
        layer.material.contrast = before.contrast;
    }
    return layer;
}

/* Adds a layer that faces the camera, in front of all so far. `centre` is in the first frame. */
FUNCTION Layer &add_sprite(Composer &c, Vec2 centre, float angle, const Matrix &motion,
                           const Shape &shape)
{
    const float depth = 1.f / (c.scene.count + 1);
    const Matrix m = similarity(project(motion * centre), angle);
    return add_layer(c, columns(m.column[0] * depth, m.column[1] * depth, m.column[2] * depth),
                     motion, shape, 1);
}

/* Adds a plane in space along the unit vectors u and v, which itself moves by `travel`. */
FUNCTION Layer &add_plane(Composer &c, const Camera &camera, Vec3 centre, Vec3 u, Vec3 v,
                          const Shape &shape, Vec3 travel = {})
{
    const Matrix first = camera.view[0] * columns(u, v, centre + camera.step + travel * -1);
    const Matrix second = camera.view[1] * columns(u, v, centre);
    return add_layer(c, second, second * inverse(first), shape, centre.z / camera.focal_length);
}

/* Shifts by about `shift` pixels, and deforms by about `strain` around the centre. */
FUNCTION Matrix random_motion(Random &r, Vec2 centre, float size, float shift, float strain)
{
    const float shear = strain * .35f;
    const Matrix skew =
        columns({ 1 + normal(r, shear), normal(r, shear), normal(r, shear / size) },
                { normal(r, shear), 1 + normal(r, shear), normal(r, shear / size) }, { 0, 0, 1 });
    const Vec2 target = { centre.x + normal(r, shift), centre.y + normal(r, shift * .6f) };
    return similarity(target, normal(r, strain), expf(normal(r, strain * .7f))) * skew *
           similarity({ -centre.x, -centre.y });
}

FUNCTION void add_waves(Random &r, Layer &layer, float size, float amplitude)
{
    for (Wave &wave : layer.waves) {
        const float frequency = log_uniform(r, .7f, 3) / size, angle = uniform(r, 0, 2 * PI);
        const float most = fminf(amplitude, .12f / frequency); /* more would fold the layer */
        wave = { { normal(r, most), normal(r, most) },
                 { frequency * cosf(angle), frequency * sinf(angle) },
                 uniform(r, 0, 2 * PI) };
    }
}

FUNCTION Vec2 random_point(Composer &c)
{
    return { uniform(c.random, -.05f, 1.05f) * c.width,
             uniform(c.random, -.05f, 1.05f) * c.height };
}

/* Adds a body that moves by itself, with a chain of limbs that swing at their joints. */
FUNCTION void add_figure(Composer &c, const Matrix &camera, float size, float speed)
{
    Random &r = c.random;
    Vec2 centre = random_point(c);
    float angle = uniform(r, 0, 2 * PI);
    Matrix motion = camera * random_motion(r, centre, size * 3, speed,
                                           fminf(speed / size * uniform(r, 0, .4f), .2f));
    const Layer *body = nullptr;
    do {
        const float width = chance(r, .25f) ? log_uniform(r, .03f, .3f) : uniform(r, .3f, 1);
        const Shape shape = random_shape(r, { size, fmaxf(size * width, 1.2f) }, 1);
        Layer &part = add_sprite(c, centre, angle, motion, shape);
        if (body) {
            part.waves[0] = body->waves[0];
            part.waves[1] = body->waves[1];
            part.defocus = body->defocus;
            if (chance(r, .6f))
                part.material = body->material;
        } else if (chance(r, .6f)) {
            add_waves(r, part, size, speed * log_uniform(r, .03f, .4f));
        }
        body = &part;

        const Vec2 joint = project(similarity(centre, angle) * Vec2{ size * .7f, 0 });
        angle += normal(r, 1.1f);
        size = fmaxf(size * uniform(r, .4f, 1), 5);
        centre = project(similarity(joint, angle) * Vec2{ size * .7f, 0 });
        motion = motion * random_motion(r, joint, size * 3, 0, fminf(speed / size * .3f, .25f));
    } while (chance(r, .5f));
}

FUNCTION void add_figures(Composer &c, const Matrix &camera, int count, float smallest,
                          float largest)
{
    for (int i = 0; i < count; i++)
        add_figure(c, camera, log_uniform(c.random, smallest, largest),
                   c.speed * log_uniform(c.random, .08f, 1.5f));
}

/* Figures before a backdrop, under a camera that pans, turns and zooms. */
FUNCTION void compose_sprites(Composer &c, int figures)
{
    Random &r = c.random;
    const Vec2 middle = { c.width / 2, c.height / 2 };
    const float pan = c.speed * (chance(r, .3f) ? log_uniform(r, .03f, .5f) : .8f);
    const float strain = chance(r, .2f) ? 0 : fminf(pan / c.width * .75f, .12f);
    const Matrix camera = random_motion(r, middle, c.width, pan, strain);
    Layer &backdrop = add_sprite(c, middle, 0, camera, plain_shape(UNBOUNDED));
    if (strain && chance(r, .5f))
        add_waves(r, backdrop, c.width / log_uniform(r, 2, 10), pan * log_uniform(r, .02f, .25f));
    add_figures(c, camera, figures, 16, .65f * c.height);
}

/* Small or large figures among things that stand still, under a fixed camera. */
FUNCTION void compose_still(Composer &c)
{
    Random &r = c.random;
    const Matrix none = similarity({ 0, 0 });
    add_sprite(c, { 0, 0 }, 0, none, plain_shape(UNBOUNDED));
    for (int i = bits(r) % 5; i > 0; i--)
        add_figure(c, none, log_uniform(r, 20, c.height), 0);
    add_figures(c, none, bits(r) % 10, 5, chance(r, .6f) ? 40 : .5f * c.height);
    for (int i = bits(r) % 3; i > 0; i--)
        add_figure(c, none, log_uniform(r, 20, .3f * c.height), 0);
}

/* `turn` is the scale, in pixels, of the camera's rotation between the frames. */
FUNCTION Camera random_camera(Composer &c, const Matrix &attitude, Vec3 step, float turn)
{
    Random &r = c.random;
    const float focal_length = log_uniform(r, 420, 1000), angle = turn / focal_length;
    const Vec2 centre = { uniform(r, -.05f, 1.05f) * c.width, uniform(r, .1f, .6f) * c.height };
    const Matrix lens = similarity(centre, 0, focal_length);
    const Matrix turned = rotation(normal(r, angle), normal(r, angle / 3), normal(r, angle / 4));
    return { { lens * turned * attitude, lens * attitude }, step, focal_length };
}

/* The direction, scaled to z = 1, in which the first frame's pixel looks. */
FUNCTION Vec3 ray(const Camera &camera, Vec2 pixel)
{
    const Vec3 direction = inverse(camera.view[0]) * pixel;
    return direction * (1 / fmaxf(direction.z, .2f));
}

FUNCTION Layer &add_horizon(Composer &c, const Camera &camera, float distance)
{
    return add_plane(c, camera, { 0, 0, distance }, { 1, 0, 0 }, { 0, 1, 0 },
                     plain_shape(UNBOUNDED));
}

FUNCTION Layer &add_ground(Composer &c, const Camera &camera, Vec3 centre, const Shape &shape)
{
    return add_plane(c, camera, centre, { 1, 0, 0 }, { 0, 0, 1 }, shape);
}

/* A floor, walls and things at every depth and slant, passed by a camera in any direction. */
FUNCTION void compose_room(Composer &c)
{
    Random &r = c.random;
    const float pace = fminf(c.speed * .6f, 45);
    const Vec3 step = { normal(r, pace), normal(r, pace * .35f), normal(r, pace * 1.2f) };
    const float roll = chance(r, .15f) ? uniform(r, -PI, PI) : normal(r, .08f);
    const Matrix attitude = rotation(normal(r, .2f), uniform(r, -.1f, .35f), roll);
    const Camera camera = random_camera(c, attitude, step, c.speed * log_uniform(r, .05f, .7f));
    add_horizon(c, camera, log_uniform(r, 700, 10000));
    if (chance(r, .8f))
        add_ground(c, camera, { 0, uniform(r, 70, 220), 600 }, plain_shape(UNBOUNDED));
    for (int side = -1; side <= 1; side += 2)
        if (chance(r, .5f))
            add_plane(c, camera, { side * log_uniform(r, 130, 600), 0, 700 }, { 0, 0, 1 },
                      { 0, 1, 0 }, plain_shape(UNBOUNDED));
    for (int i = 4 + bits(r) % 20; i > 0; i--) {
        const Vec3 centre = ray(camera, random_point(c)) * log_uniform(r, 260, 1400);
        const float pixel = centre.z / camera.focal_length;
        const float size = log_uniform(r, 15, .55f * c.height) * pixel;
        const float width = chance(r, .25f) ? log_uniform(r, .02f, .2f) : uniform(r, .3f, 1);
        const Matrix axes =
            rotation(normal(r, .5f), normal(r, .25f), chance(r, .5f) ? PI / 2 : uniform(r, 0, PI));
        Layer &thing = add_plane(c, camera, centre, axes.column[0], axes.column[1],
                                 random_shape(r, { size, fmaxf(size * width, pixel) }, pixel));
        if (chance(r, .4f))
            add_waves(r, thing, size / pixel, c.speed * log_uniform(r, .01f, .1f));
    }
    if (chance(r, .5f))
        add_figures(c, similarity({ 0, 0 }), 1 + bits(r) % 4, 14, .45f * c.height);
}

/* Adds the three faces of a glossy box that the camera can see. `base` is on the ground. */
FUNCTION void add_vehicle(Composer &c, const Camera &camera, Vec3 base, Vec3 travel)
{
    Random &r = c.random;
    const Vec3 half = { uniform(r, 75, 100), uniform(r, 55, 95), uniform(r, 170, 260) };
    const Vec3 x = { 1, 0, 0 }, y = { 0, 1, 0 }, z = { 0, 0, 1 };
    const Vec3 centre = base + y * -half.y + z * half.z;
    const Vec3 offsets[] = { z * -half.z, x * -copysignf(half.x, base.x), y * -half.y };
    const Vec3 across[] = { x, z, x }, down[] = { y, y, z };
    const Vec2 radii[] = { { half.x, half.y }, { half.z, half.y }, { half.x, half.z } };
    Material paint = random_material(c, centre.z / camera.focal_length * 2);
    paint.grain = 0;
    paint.gloss = uniform(r, 0, .35f);
    for (int i = 0; i < 3; i++) {
        const Shape shape = { RECTANGLE, radii[i], .25f, .012f, -1 };
        add_plane(c, camera, centre + offsets[i], across[i], down[i], shape, travel).material =
            paint;
    }
}

/* Adds a bush, or a tree with its trunk. */
FUNCTION void add_plant(Composer &c, const Camera &camera, Vec3 base)
{
    Random &r = c.random;
    const Vec3 x = { 1, 0, 0 }, y = { 0, 1, 0 };
    const float size = log_uniform(r, 50, 260), trunk = chance(r, .5f) ? uniform(r, 150, 350) : 0;
    if (trunk)
        add_plane(c, camera, base + y * -trunk, x, y,
                  plain_shape(RECTANGLE, { uniform(r, 6, 25), trunk }));
    for (int i = 0; i < 2; i++) {
        const Vec3 offset = { normal(r, size / 3), -trunk - size / 2, normal(r, size / 4) };
        const Shape shape = {
            ELLIPSE, { size, size }, .7f, log_uniform(r, .015f, .06f), uniform(r, -.7f, .1f)
        };
        const Matrix axes = rotation(normal(r, .4f), 0, 0);
        Layer &leaves = add_plane(c, camera, base + offset, axes.column[0], y, shape);
        leaves.material.grain = uniform(r, .2f, .6f);
    }
}

FUNCTION void add_road(Composer &c, const Camera &camera, float level, const float kerb[2])
{
    Random &r = c.random;
    add_ground(c, camera, { 0, level + 5, 900 }, plain_shape(UNBOUNDED));
    const Vec3 centre = { (kerb[1] - kerb[0]) / 2, level, 700 };
    const Shape shape = plain_shape(RECTANGLE, { (kerb[0] + kerb[1]) / 2, 1e5f });
    Material &asphalt = add_ground(c, camera, centre, shape).material;
    const float grey = uniform(r, .2f, .7f);
    asphalt.colour = { grey, grey, grey };
    asphalt.contrast = log_uniform(r, .02f, .5f);
    asphalt.saturation *= .3f;
    asphalt.grain = log_uniform(r, .015f, .15f);
    asphalt.grain_frequency = log_uniform(r, .08f, .5f);
    asphalt.shadows = chance(r, .45f) ? uniform(r, .3f, .8f) : 0;
    asphalt.light_frequency = log_uniform(r, .002f, .015f);
    asphalt.lane_width = chance(r, .6f) ? uniform(r, 250, 450) : 0;
    asphalt.dash_period = log_uniform(r, 150, 1200);
}

/* A street with houses, plants, poles and traffic, seen from a vehicle. */
FUNCTION void compose_street(Composer &c)
{
    Random &r = c.random;
    const float pace =
        (chance(r, .8f) ? uniform(r, 30, 190) : log_uniform(r, 3, 60)) * (chance(r, .9f) ? 1 : -1);
    const float level = uniform(r, 120, 210);
    const float kerb[2] = { log_uniform(r, 160, 800), log_uniform(r, 160, 800) };
    const Vec3 x = { 1, 0, 0 }, y = { 0, 1, 0 }, z = { 0, 0, 1 };
    const Camera camera =
        random_camera(c, rotation(normal(r, .04f), 0, normal(r, .025f)),
                      { normal(r, pace * .04f), normal(r, 1), pace }, log_uniform(r, 1, 30));
    c.speed = fabsf(pace) / 3;
    c.scene.shutter *= .3f;
    Material &sky = add_horizon(c, camera, log_uniform(r, 4000, 50000)).material;
    if (chance(r, .5f)) {
        sky.colour = Vec3{ .9f, 1, 1.1f } * uniform(r, .7f, 1.4f);
        sky.contrast *= .2f;
    }
    add_road(c, camera, level, kerb);
    for (int i = 6 + bits(r) % 14; i > 0; i--) {
        const float slope = ray(camera, random_point(c)).x, kind = uniform(r, 0, 1);
        const float aside = copysignf(kerb[slope > 0] + log_uniform(r, 20, 700), slope);
        const Vec3 base = { aside, level, clamp(aside / slope - pace, 300, 7000) };
        if (kind < .25f) { /* a wall or a fence */
            const Vec2 radius = { log_uniform(r, 200, 1500), log_uniform(r, 40, 600) };
            const Shape shape = { RECTANGLE, radius, 0, .03f, chance(r, .15f) ? 0.f : -1 };
            add_plane(c, camera, base + y * -radius.y, z, y, shape);
        } else if (kind < .35f) { /* a gable */
            const Vec2 radius = { log_uniform(r, 60, 500), log_uniform(r, 80, 500) };
            add_plane(c, camera, base + x * copysignf(radius.x, slope) + y * -radius.y, x, y,
                      plain_shape(RECTANGLE, radius));
        } else if (kind < .5f) { /* a pole */
            const Vec2 radius = { log_uniform(r, 3, 16), uniform(r, 50, 300) };
            add_plane(c, camera, base + y * -radius.y, x, y, plain_shape(RECTANGLE, radius));
        } else if (kind < .72f) {
            add_plant(c, camera, base);
        } else if (kind < .9f) {
            const float parked = copysignf(kerb[slope > 0] + 50, slope);
            add_vehicle(c, camera, { parked, level, clamp(parked / slope - 300, 150, 5000) }, {});
        } else {
            const float depth = log_uniform(r, 600, 3000);
            add_vehicle(c, camera, { slope * depth, level, depth },
                        { normal(r, 20), 0, uniform(r, -120, 170) });
        }
    }
}

/* Snow, rain or dust. Only particles that are large enough to follow have their own flow. */
FUNCTION void add_particles(Composer &c)
{
    Random &r = c.random;
    const float radius = log_uniform(r, .7f, 6), spacing = radius * log_uniform(r, 8, 30);
    const Matrix motion = random_motion(r, random_point(c), c.width, c.speed + 2, .02f);
    Layer &layer = add_sprite(c, { 0, 0 }, uniform(r, 0, PI), motion,
                              plain_shape(PARTICLES, { spacing, radius / spacing }));
    add_waves(r, layer, 80, c.speed * .2f);
    layer.material.colour = layer.material.colour * 1.5f;
    layer.has_truth = radius > 3;
}

/* A caption or a logo, which stays put whatever the camera does. */
FUNCTION void add_caption(Composer &c)
{
    Random &r = c.random;
    const Shape shape = {
        RECTANGLE, { uniform(r, 20, 150), uniform(r, 6, 24) }, 0, .12f, chance(r, .5f) ? 0.f : -1
    };
    add_sprite(c, random_point(c), 0, similarity({ 0, 0 }), shape).defocus = 0;
}

FUNCTION Veil random_veil(Composer &c, float probability, float strongest)
{
    Random &r = c.random;
    return { chance(r, probability) ? uniform(r, .1f, strongest) : 0,
             log_uniform(r, .003f, .018f),
             { normal(r, c.speed), normal(r, c.speed) } };
}

FUNCTION void compose(Scene &scene, uint32_t seed, int width, int height, int textures)
{
    Composer c = { scene, { hash(seed) }, (float)width, (float)height, textures };
    Random &r = c.random;
    const float tempo = uniform(r, 0, 1), kind = uniform(r, 0, 1);
    c.speed = tempo < .2f    ? log_uniform(r, .4f, 4)
              : tempo < .94f ? log_uniform(r, 4, 80)
                             : log_uniform(r, 80, 170);
    c.relight = chance(r, .5f) ? 0 : log_uniform(r, .01f, .1f);
    c.plain = chance(r, .15f) ? .6f : .1f;
    c.camouflage = chance(r, .25f) ? .7f : .05f;
    c.defocus = chance(r, .25f) ? log_uniform(r, 2, 8) : 0;
    scene.count = 0;
    scene.seed = bits(r);
    scene.shutter = chance(r, .55f) ? 0 : uniform(r, .1f, .6f);
    scene.fog = random_veil(c, .2f, .7f);
    scene.fog_level = uniform(r, .3f, .9f);
    scene.shadow = random_veil(c, .2f, .5f);
    scene.gamma = log_uniform(r, .7f, 1.5f);
    scene.exposure[0] = chance(r, .14f) ? log_uniform(r, .25f, .8f) : log_uniform(r, .85f, 1.5f);
    scene.exposure[1] = scene.exposure[0] * (chance(r, .25f) ? expf(normal(r, .07f)) : 1);

    if (kind < .39f) {
        compose_sprites(c, 5 + bits(r) % 15);
    } else if (kind < .44f) { /* next to nothing but a pan, often a very slow one */
        c.speed = log_uniform(r, .15f, 30);
        compose_sprites(c, bits(r) % 2);
    } else if (kind < .54f) {
        c.speed = log_uniform(r, 1, 40);
        c.plain += .2f;
        compose_still(c);
    } else if (kind < .78f) {
        compose_room(c);
    } else {
        compose_street(c);
    }
    if (chance(r, .08f))
        add_particles(c);
    if (chance(r, .04f))
        add_caption(c);
}

/* ---- Rendering */

struct Motion {
    Vec2 flow;
    float zoom; /* from the first frame to the second */
    bool valid; /* false where the point would pass the camera */
};

FUNCTION Motion motion_at(const Layer &layer, Vec2 p)
{
    const Vec3 q = layer.motion * p;
    const float least = .3f, zoom = 1 / fmaxf(q.z, least);
    Vec2 flow = { q.x * zoom - p.x, q.y * zoom - p.y };
    for (const Wave &wave : layer.waves) {
        const float swing = sinf(wave.frequency.x * p.x + wave.frequency.y * p.y + wave.phase);
        flow = { flow.x + swing * wave.amplitude.x, flow.y + swing * wave.amplitude.y };
    }
    return { flow, zoom, q.z > least };
}

FUNCTION bool contains(const Shape &shape, Vec2 p, uint32_t seed)
{
    if (shape.outline == UNBOUNDED)
        return true;
    if (shape.outline == PARTICLES) {
        const float x = p.x / shape.radius.x, y = p.y / shape.radius.x;
        const int i = floorf(x), j = floorf(y);
        Random cell = { hash(i, j, seed) };
        const float u = x - i - uniform(cell, .13f, .87f), v = y - j - uniform(cell, .13f, .87f);
        return u * u + v * v < shape.radius.y * shape.radius.y * uniform(cell, -.5f, 1);
    }
    const float u = p.x / shape.radius.x, v = p.y / shape.radius.y;
    const float beyond = (shape.outline == RECTANGLE ? fmaxf(u * u, v * v) : u * u + v * v) - 1;
    const float x = p.x * shape.frequency, y = p.y * shape.frequency, band = 1.4f * shape.roughness;
    if (beyond > band || (beyond > -band && beyond > shape.roughness * rough_noise(x, y, seed)))
        return false;
    return shape.holes <= -1 || noise(2 * x, 2 * y, seed + 2) > shape.holes;
}

FUNCTION bool in_bounds(const Layer &layer, Vec2 p, float margin)
{
    return p.x + margin > layer.low.x && p.x - margin < layer.high.x &&
           p.y + margin > layer.low.y && p.y - margin < layer.high.y;
}

/* Whether the layer covers a point of the second frame, in front of `nearness`, which it updates.
 */
FUNCTION bool covers(const Layer &layer, Vec2 p, float &nearness)
{
    const Vec3 q = layer.to_layer * p;
    const bool covered = q.z > nearness && contains(layer.shape, project(q), layer.seed);
    nearness = covered ? q.z : nearness;
    return covered;
}

/* The texels of a texture's levels before this one. Each level is half as wide as the last. */
FUNCTION int mip_offset(int level)
{
    const int side = TEXTURE_SIDE >> level;
    return (TEXTURE_SIDE * TEXTURE_SIDE - side * side) / 3 * 4;
}

FUNCTION int mirror(int i, int side)
{
    i &= 2 * side - 1;
    return i < side ? i : 2 * side - 1 - i;
}

FUNCTION Vec3 sample_texture(const uint32_t *bank, int texture, Vec2 p, int level)
{
    const uint32_t *texels = bank + (int64_t)texture * mip_offset(MIP_LEVELS) + mip_offset(level);
    const int side = TEXTURE_SIDE >> level;
    const float x = p.x / (1 << level) - .5f, y = p.y / (1 << level) - .5f;
    const int i = floorf(x), j = floorf(y);
    Vec3 sum = {};
    for (int k = 0; k < 4; k++) {
        const uint32_t t = texels[mirror(j + k / 2, side) * side + mirror(i + k % 2, side)];
        const float weight = (k % 2 ? x - i : 1 - (x - i)) * (k / 2 ? y - j : 1 - (y - j));
        sum = sum + Vec3{ float(t & 255), float(t >> 8 & 255), float(t >> 16 & 255) } * weight;
    }
    return sum * (1.f / 255);
}

/* The size of a pixel in the layer's coordinates, at q. The samples resolve some of a slant. */
FUNCTION float pixel_size(const Layer &layer, Vec3 q)
{
    const Vec2 p = project(q);
    const Vec3 dx = layer.to_layer.column[0], dy = layer.to_layer.column[1];
    const float across = hypotf(dx.x - p.x * dx.z, dx.y - p.y * dx.z);
    const float down = hypotf(dy.x - p.x * dy.z, dy.y - p.y * dy.z);
    return fmaxf(fminf(across, down), fmaxf(across, down) / 2) / q.z;
}

FUNCTION bool on_marking(const Material &m, Vec2 p, uint32_t seed)
{
    const float lane = p.x / m.lane_width + unit(seed), dash = p.y / m.dash_period + unit(seed);
    const int index = floorf(lane);
    return lane - index < .04f && (index % 2 || dash - floorf(dash) < .45f);
}

FUNCTION float lighting(const Material &m, Vec2 p, int frame, uint32_t seed)
{
    const float x = p.x * m.light_frequency, y = p.y * m.light_frequency;
    float light = 1 + m.shading * sinf(x + 2 * sinf(y + 9 * unit(seed)));
    if (m.shadows)
        light *= 1 - m.shadows * clamp(6 * rough_noise(x, y, seed + 3), 0, 1);
    return frame ? light * (1 + m.relight + m.relight_patches * sinf(x - y + m.shading * 99))
                 : light;
}

struct Sample {
    int layer;
    Vec2 at;    /* in the second frame */
    float size; /* the pixels there that it stands for */
    float nearness;
};

/* `dither`, from 0 to 1, differs between a pixel's samples, which thus blend two mipmap levels. */
FUNCTION Vec3 shade(const Layer &layer, const uint32_t *bank, Sample sample, int frame,
                    float dither)
{
    const Material &m = layer.material;
    const Vec3 q = layer.to_layer * sample.at, axis = m.to_texture.column[0];
    const Vec2 p = project(q), texel = project(m.to_texture * p);
    const float size = sample.size * pixel_size(layer, q);
    const int level = clamp(log2f(.6f * size * hypotf(axis.x, axis.y)) + dither, 0, MIP_LEVELS - 1);

    const Vec3 white = { 1, 1, 1 }, raw = sample_texture(bank, m.texture, texel, level);
    const float grey = (raw.x + raw.y + raw.z) / 3;
    Vec3 colour =
        m.colour + (raw * m.saturation + white * (grey * (1 - m.saturation) - .45f)) * m.contrast;
    if (m.lane_width && on_marking(m, p, layer.seed))
        colour = colour + white * .4f;
    float light = lighting(m, p, frame, layer.seed);
    const float grain = m.grain * clamp(1.5f - size * m.grain_frequency, 0, 1); /* no aliasing */
    if (grain > 0)
        light *= 1 + grain * noise(p.x * m.grain_frequency, p.y * m.grain_frequency, layer.seed);
    colour = colour * light;
    if (m.gloss) {
        const Vec2 slid = { texel.y + frame * m.reflection_shift.y,
                            texel.x + frame * m.reflection_shift.x };
        const Vec3 mirrored = sample_texture(bank, m.texture / 2, slid, level < 2 ? 2 : level);
        colour = colour + (mirrored + white * -.3f) * m.gloss;
    }
    return colour;
}

FUNCTION float veil_noise(const Veil &veil, Vec2 p, int frame, uint32_t seed)
{
    return rough_noise((p.x - frame * veil.shift.x) * veil.frequency,
                       (p.y - frame * veil.shift.y) * veil.frequency, seed);
}

/* The light that reaches a pixel, with motion blur and defocus. */
FUNCTION Vec3 radiance(const Scene &scene, const uint32_t *bank, Vec2 p, int frame)
{
    const float jitter = unit(hash(p.x, p.y, scene.seed + frame));
    Sample samples[SAMPLES];
#pragma unroll
    for (int k = 0; k < SAMPLES; k++)
        samples[k] = { 0, p, 1, 0 };
    for (int i = scene.count - 1; i >= 0; i--) {
        const Layer &layer = scene.layers[i];
        const Motion m = motion_at(layer, p);
        const Vec2 centre = frame ? p : Vec2{ p.x + m.flow.x, p.y + m.flow.y };
        const float spread = (.8f + layer.defocus) * (frame ? 1 : m.zoom);
        const float streak = scene.shutter * (fabsf(m.flow.x) + fabsf(m.flow.y));
        if ((!frame && !m.valid && i) || !in_bounds(layer, centre, spread + streak / 2))
            continue;
#pragma unroll
        for (int k = 0; k < SAMPLES; k++) {
            const float time = scene.shutter * ((k * 5 % SAMPLES + jitter) / SAMPLES - .5f);
            const Vec2 offset = { (k + .5f) / SAMPLES - .5f,
                                  ((k * 3 + 1) % SAMPLES + .5f) / SAMPLES - .5f };
            const Vec2 at = { centre.x + m.flow.x * time + offset.x * spread,
                              centre.y + m.flow.y * time + offset.y * spread };
            if (covers(layer, at, samples[k].nearness))
                samples[k] = { i, at, spread + streak / SAMPLES, samples[k].nearness };
        }
    }
    Vec3 sum = {};
#pragma unroll
    for (int k = 0; k < SAMPLES; k++)
        sum = sum + shade(scene.layers[samples[k].layer], bank, samples[k], frame,
                          (k * 5 % SAMPLES + .5f) / SAMPLES);

    const float shadow = clamp(4 * veil_noise(scene.shadow, p, frame, scene.seed) - 1, 0, 1);
    const float fog = scene.fog.strength *
                      clamp(.7f + .45f * veil_noise(scene.fog, p, frame, scene.seed + 2), 0, 1.3f);
    return sum * ((1 - scene.shadow.strength * shadow) * (1 - fog) / SAMPLES) +
           Vec3{ 1, 1, 1 } * (fog * scene.fog_level);
}

FUNCTION float tone(const Scene &scene, float light, int frame)
{
    return fminf(powf(fmaxf(light, 1e-4f), scene.gamma) * scene.exposure[frame], 1);
}

/* The flow at a pixel of the first frame, and as z whether the second frame shows that point. */
FUNCTION Vec3 truth(const Scene &scene, Vec2 p, int width, int height)
{
    float nearness = 0;
    int front = 0;
    Vec2 flow = motion_at(scene.layers[0], p).flow;
    for (int i = scene.count - 1; i >= 0; i--) {
        const Layer &layer = scene.layers[i];
        const Motion m = motion_at(layer, p);
        const Vec2 at = { p.x + m.flow.x, p.y + m.flow.y };
        if (layer.has_truth && m.valid && in_bounds(layer, at, 0) && covers(layer, at, nearness)) {
            front = i;
            flow = m.flow;
        }
    }
    const Vec2 at = { p.x + flow.x, p.y + flow.y };
    bool visible = at.x >= 0 && at.x <= width - 1 && at.y >= 0 && at.y <= height - 1;
    for (int i = 0; i < scene.count && visible; i++)
        visible = i == front || !in_bounds(scene.layers[i], at, 0) ||
                  !covers(scene.layers[i], at, nearness);
    return { flow.x, flow.y, float(visible) };
}

FUNCTION void render_pixel(const Scene &scene, const uint32_t *bank, int x, int y, int width,
                           int height, float *planes)
{
    const Vec2 p = { float(x), float(y) };
    const int plane = width * height;
    float *out = planes + y * width + x;
    for (int frame = 0; frame < 2; frame++, out += 3 * plane) {
        const Vec3 light = radiance(scene, bank, p, frame);
        const float red = tone(scene, light.x, frame), blue = tone(scene, light.z, frame);
        const float luma = .299f * red + .587f * tone(scene, light.y, frame) + .114f * blue;
        out[0] = luma;
        out[plane] = .564f * (blue - luma);
        out[2 * plane] = .713f * (red - luma);
    }
    const Vec3 known = truth(scene, p, width, height);
    out[0] = known.x;
    out[plane] = known.y;
    out[2 * plane] = known.z;
}

/* ---- What scenes.py calls. Scenes are composed on the host, and all else is on the device. */

extern "C" int scene_bytes()
{
    return sizeof(Scene);
}

extern "C" void compose_scenes(Scene *scenes, uint32_t seed, int count, int width, int height,
                               int textures)
{
    for (int n = 0; n < count; n++)
        compose(scenes[n], seed + n, width, height, textures);
}

#ifdef __CUDACC__

constexpr int TILE = 16;

static __global__ void texture_kernel(uint32_t *texels)
{
    texels[((int64_t)blockIdx.y * TEXTURE_SIDE + blockIdx.x) * TEXTURE_SIDE + threadIdx.x] =
        procedural_texel(blockIdx.y, threadIdx.x, blockIdx.x);
}

static __global__
__launch_bounds__(TILE *TILE, 2) void render_kernel(const Scene *__restrict__ scenes,
                                                    const uint32_t *__restrict__ bank, int width,
                                                    int height, float *__restrict__ planes)
{
    render_pixel(scenes[blockIdx.z], bank, blockIdx.x * TILE + threadIdx.x,
                 blockIdx.y * TILE + threadIdx.y, width, height,
                 planes + (int64_t)PLANES * width * height * blockIdx.z);
}

extern "C" int make_textures(uint32_t *texels, int count, cudaStream_t stream)
{
    texture_kernel<<<dim3(TEXTURE_SIDE, count), TEXTURE_SIDE, 0, stream>>>(texels);
    return cudaGetLastError();
}

/* The width and the height are multiples of TILE. */
extern "C" int render(const Scene *scenes, const uint32_t *bank, int count, int width, int height,
                      float *planes, cudaStream_t stream)
{
    render_kernel<<<dim3(width / TILE, height / TILE, count), dim3(TILE, TILE), 0, stream>>>(
        scenes, bank, width, height, planes);
    return cudaGetLastError();
}

#else

extern "C" int make_textures(uint32_t *texels, int count, void *)
{
    for (int texture = 0; texture < count; texture++)
        for (int i = 0; i < TEXTURE_SIDE * TEXTURE_SIDE; i++)
            *texels++ = procedural_texel(texture, i % TEXTURE_SIDE, i / TEXTURE_SIDE);
    return 0;
}

extern "C" int render(const Scene *scenes, const uint32_t *bank, int count, int width, int height,
                      float *planes, void *)
{
    for (int n = 0; n < count; n++, planes += PLANES * width * height)
        for (int i = 0; i < width * height; i++)
            render_pixel(scenes[n], bank, i % width, i / width, width, height, planes);
    return 0;
}

#endif
