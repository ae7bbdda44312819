#include "test/stages/harness.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* The host's block is a copy of the device's, followed by the host sides of the product's mirrors.
 */
enum { CAPACITY = 16 << 20, MIRRORS = 1 << 20, GUARD = 1024 };

/* Smaller than any stencil, thin, exactly on tiles, and across several tiles and strips. */
static const vf_size sizes[] = { { 1, 1 },   { 2, 3 },   { 5, 2 },    { 1, 37 },
                                 { 41, 1 },  { 16, 16 }, { 67, 19 },  { 128, 32 },
                                 { 531, 7 }, { 9, 267 }, { 139, 133 } };

test_random harness_random;

static struct {
    vf_backend *be;
    vf_arena arena;
    size_t poisoned; /* bytes from the start */
    bool alike;
    char name[192];
    uint64_t digest;                  /* of the results so far */
    unsigned char expected[CAPACITY]; /* memory before the run, and the claimed results */
} state;

static size_t offset_of(const void *device)
{
    return (size_t)((const char *)device - (const char *)state.arena.blocks.device);
}

void *harness_host(const void *device)
{
    return (char *)state.arena.blocks.host + offset_of(device);
}

vf_arena *harness_arena(void)
{
    return &state.arena;
}

/* Follows what has been allocated with a guard, and fills both with NaNs. They vary, so that a copy
 * of one shows, and have no byte of 0 or 255. */
static void poison(void)
{
    vf_arena_device(&state.arena, GUARD);
    ck_assert_uint_le(state.arena.device_bytes, CAPACITY);
    ck_assert_uint_le(state.arena.host_bytes, CAPACITY + MIRRORS);
    uint32_t *words = state.arena.blocks.host;
    for (size_t i = state.poisoned / sizeof *words; i < state.arena.device_bytes / sizeof *words;
         i++)
        words[i] = 0x7fc10101 | ((uint32_t)i * 2654435761U >> 8 & 0x3e7e7e);
    state.poisoned = state.arena.device_bytes;
}

static void expect_nothing_else_changed(void)
{
    const unsigned char *memory = state.arena.blocks.host;
    for (size_t i = 0; i < state.poisoned; i++)
        if (memory[i] != state.expected[i])
            ck_abort_msg("%s: stray write to byte %zu of %zu", state.name, i, state.poisoned);
}

static vf_arena empty_arena(vf_backend *be)
{
    vf_arena arena = { .host_is_device = be->host_is_device, .host_bytes = CAPACITY };
    const size_t host_bytes = be->host_is_device ? 0 : CAPACITY + MIRRORS;
    vf_error err;
    if (be->ops->reserve(be, CAPACITY, host_bytes, &arena.blocks, &err) != VF_OK)
        ck_abort_msg("%s", err.message);
    if (be->host_is_device)
        arena.blocks.host = arena.blocks.device;
    return arena;
}

/* Returns a digest of all the results. */
static uint64_t try_sizes(vf_backend *be, harness_body *body)
{
    const vf_arena empty = empty_arena(be);
    state.be = be;
    state.digest = 0;
    for (int i = 0; i < COUNT(sizes); i++) {
        state.arena = empty;
        state.poisoned = 0;
        state.alike = false;
        harness_random = (test_random){ (uint64_t)i };
        snprintf(state.name, sizeof state.name, "%s, %dx%d", be->name, sizes[i].width,
                 sizes[i].height);
        poison();
        body(be, sizes[i]);
        expect_nothing_else_changed();
        oracle_free_images();
    }
    return state.digest;
}

void harness_test(vf_backend *be, harness_body *body, harness_agreement agreement)
{
    const uint64_t digest = try_sizes(be, body);
    if (!be->host_is_device && agreement != HARNESS_EXACT)
        return;
    const bool fuses = agreement == HARNESS_FUSED && be != test_backend(VF_ISA_BASELINE);
    vf_backend *reference = test_backend(fuses ? VF_ISA_AVX2 : VF_ISA_BASELINE);
    if (be != reference)
        ck_assert_msg(digest == try_sizes(reference, body), "%s gives other bits than %s", be->name,
                      reference->name);
}

void harness_begin(void)
{
    poison();
    memcpy(state.expected, state.arena.blocks.host, state.poisoned);
    state.be->ops->begin(state.be, 0);
    state.be->ops->upload(state.be, state.arena.blocks, state.poisoned);
}

void harness_finish(void)
{
    state.be->ops->download(state.be, state.arena.blocks, state.poisoned);
    state.be->ops->end(state.be, 0);
    double seconds;
    vf_error err;
    if (state.be->ops->wait(state.be, 0, &seconds, &err) != VF_OK)
        ck_abort_msg("%s: %s", state.name, err.message);
}

int harness_between(int low, int high)
{
    return test_between(&harness_random, low, high);
}

vf_size harness_size_within(vf_size limit)
{
    const int width = harness_between(1, limit.width);
    return (vf_size){ width, harness_between(1, limit.height) };
}

void *harness_memory(size_t bytes)
{
    void *memory = vf_arena_device(&state.arena, bytes);
    poison();
    return memory;
}

void harness_lay_out_alike(void)
{
    state.alike = true;
}

/* At times with spare columns and rows, so that no two stacks need be laid out alike. */
static vf_size with_room(vf_size size)
{
    size.width += (state.alike ? size.height % 2 : harness_between(0, 1)) * VF_ROW_ALIGN;
    size.height += state.alike ? 1 : harness_between(0, 1);
    return size;
}

static vf_planes planes_within(vf_size room, vf_size size, int count)
{
    const vf_planes all = vf_arena_planes(&state.arena, room, count);
    poison();
    return (vf_planes){ all.data, size.width, size.height, all.pitch, all.stride };
}

vf_planes harness_planes(vf_size size, int count)
{
    return planes_within(with_room(size), size, count);
}

vf_byte_planes harness_byte_planes(vf_size size, int count)
{
    const vf_byte_planes all = vf_arena_byte_planes(&state.arena, with_room(size), count);
    poison();
    return (vf_byte_planes){ all.data, size.width, size.height, all.pitch, all.stride };
}

vf_flow harness_flow(vf_size size, int count)
{
    const vf_size room = with_room(size);
    const vf_planes u = planes_within(room, size, count);
    return (vf_flow){ u, planes_within(room, size, count) };
}

static float *host_row(vf_planes planes, int plane, int y)
{
    return harness_host(vf_row(planes, plane, y));
}

static uint8_t *host_byte_row(vf_byte_planes planes, int plane, int y)
{
    return harness_host(vf_byte_row(planes, plane, y));
}

static vf_planes randomised(vf_planes planes, int count, double low, double high)
{
    for (int i = 0; i < count; i++)
        EACH_PIXEL (planes, x, y)
            host_row(planes, i, y)[x] = (float)test_uniform(&harness_random, low, high);
    return planes;
}

vf_planes harness_random_planes(vf_size size, int count, double low, double high)
{
    return randomised(harness_planes(size, count), count, low, high);
}

vf_byte_planes harness_random_byte_planes(vf_size size, int count)
{
    const vf_byte_planes planes = harness_byte_planes(size, count);
    for (int i = 0; i < count; i++)
        EACH_PIXEL (size, x, y)
            host_byte_row(planes, i, y)[x] = (uint8_t)harness_between(0, 255);
    return planes;
}

vf_flow harness_random_flow(vf_size size, int count, double reach)
{
    const vf_flow flow = harness_flow(size, count);
    randomised(flow.u, count, -reach, reach);
    randomised(flow.v, count, -reach, reach);
    return flow;
}

vf_frames harness_random_frames(int count, int planes)
{
    const int *table = harness_memory((size_t)planes * sizeof *table);
    int *order = harness_host(table);
    for (int i = 0; i < planes; i++) {
        const int other = harness_between(0, i);
        order[i] = order[other];
        order[other] = i;
    }
    return (vf_frames){ table, count };
}

vf_pairs harness_random_pairs(int count, int planes)
{
    const int *first = harness_random_frames(count, planes).at;
    return (vf_pairs){ first, harness_random_frames(count, planes).at, count };
}

int harness_index(const int *table, int i)
{
    return *(const int *)harness_host(table + i);
}

oracle_image harness_image(vf_planes planes, int plane)
{
    const oracle_image image = oracle_new_image(vf_size_of(planes));
    EACH_PIXEL (planes, x, y)
        AT(image, x, y) = host_row(planes, plane, y)[x];
    return image;
}

oracle_image harness_byte_image(vf_byte_planes planes, int plane)
{
    const oracle_image image = oracle_new_image((vf_size){ planes.width, planes.height });
    EACH_PIXEL (planes, x, y)
        AT(image, x, y) = host_byte_row(planes, plane, y)[x];
    return image;
}

oracle_flow harness_field(vf_flow flow, int field)
{
    return (oracle_flow){ harness_image(flow.u, field), harness_image(flow.v, field) };
}

const void *harness_result(const void *device, size_t bytes)
{
    memcpy(state.expected + offset_of(device), harness_host(device), bytes);
    return harness_host(device);
}

void harness_scratch(vf_planes planes, int count)
{
    harness_result(planes.data, planes.stride * (size_t)count * sizeof(float));
}

void harness_digest(double result)
{
    uint64_t bits;
    memcpy(&bits, &result, sizeof bits);
    state.digest = (state.digest ^ bits ^ bits >> 32) * 0x100000001b3U;
}

void expect_near(const char *what, int plane, int x, int y, double got, double want,
                 double tolerance)
{
    harness_digest(got);
    if (!(fabs(got - want) <= tolerance))
        ck_abort_msg("%s: %s %d at (%d, %d) is %.9g, not %.9g within %.3g", state.name, what, plane,
                     x, y, got, want, tolerance);
}

static void expect_image(const char *what, int plane, oracle_image got, oracle_image want,
                         double tolerance)
{
    ck_assert(got.size.width == want.size.width && got.size.height == want.size.height);
    EACH_PIXEL (want.size, x, y)
        expect_near(what, plane, x, y, AT(got, x, y), AT(want, x, y), tolerance);
}

static void expect_floats(const char *what, vf_planes got, int plane, oracle_image want,
                          double tolerance)
{
    harness_result(vf_row(got, plane, 0), (size_t)(got.pitch * got.height) * sizeof(float));
    expect_image(what, plane, harness_image(got, plane), want, tolerance);
}

void expect_plane(vf_planes got, int plane, oracle_image want, double tolerance)
{
    expect_floats("plane", got, plane, want, tolerance);
}

void expect_byte_plane(vf_byte_planes got, int plane, oracle_image want, double tolerance)
{
    harness_result(vf_byte_row(got, plane, 0), (size_t)got.pitch * (size_t)got.height);
    expect_image("plane", plane, harness_byte_image(got, plane), want, tolerance);
}

void expect_field(vf_flow got, int field, oracle_flow want, double tolerance)
{
    expect_floats("u of field", got.u, field, want.u, tolerance);
    expect_floats("v of field", got.v, field, want.v, tolerance);
}

double harness_sampling_error(vf_size size, double range)
{
    return range * FLT_EPSILON * (size.width + size.height + 16);
}
