/* Times the stages that only stream bytes, against a copy from the GPU's memory to itself. Rates
 * count the bytes that must be read and written. Frames are noise, which is the worst for look-ups,
 * and no two pairs share one, so that the cache cannot help. */
#include <stdio.h>
#include <stdlib.h>

#include "core/analyses/diff/diff.h"
#include "core/analyses/diff/stages.h"
#include "core/analyses/flow/field/wheel.h"
#include "core/analyses/tensor/stages.h"
#include "core/analyses/tensor/tensor.h"
#include "core/deflate/stages.h"
#include "core/frame/ingest.h"
#include "cuda/cuda.h"
#include "cuda/device.h"
#include "test/support/random.h"
#include "test/support/settings.h"
#include "test/support/tables.h"

/* A batch is what a job at 1080p has. Each batch of a round has frames of its own. */
enum { BATCH = 16, BATCHES = 4, FRAMES = BATCH * BATCHES, ROUNDS = 7 };
enum { COPY_BYTES = 1 << 30, HOST_BYTES = 32 << 20 };

static const vf_size sizes[] = { { 1920, 1080 }, { 1917, 1079 } };

typedef struct {
    vf_backend *be;
    vf_mirror blocks; /* both begin with noise */
    void *out;
    vf_size size;
    vf_byte_planes planes;
    int *indices; /* of the planes, in order */
    vf_lookup lookup;
    vf_ingest ingest;
    vf_deflate deflate;
} bench;

/* Enqueues one of a round's batches, and returns the bytes that it moves. */
typedef size_t workload(bench *b, int batch);

static void require(vf_status status, const vf_error *err)
{
    if (status == VF_OK)
        return;
    fprintf(stderr, "kernels: %s\n", err->message);
    exit(1);
}

static size_t copy_part(const bench *b, size_t offset, size_t bytes)
{
    vf_gpu *gpu = vf_gpu_of(b->be);
    vf_gpu_check(gpu, cudaMemcpyAsync((char *)b->out + offset, (char *)b->blocks.device + offset,
                                      bytes, cudaMemcpyDeviceToDevice, gpu->work));
    return 2 * bytes;
}

static size_t copy(bench *b, int batch)
{
    (void)batch;
    return copy_part(b, 0, COPY_BYTES);
}

/* Shows what starting and ending cost work as small as a batch of grey frames. */
static size_t copy_batch(bench *b, int batch)
{
    const size_t bytes = BATCH * b->planes.stride;
    return copy_part(b, (size_t)batch * bytes, bytes);
}

static vf_pairs pairs_of(const bench *b, int batch)
{
    const int *first = b->indices + 2 * BATCH * batch;
    return (vf_pairs){ first, first + BATCH, BATCH };
}

static size_t subtract(bench *b, int batch)
{
    const size_t pixels = BATCH * vf_area(b->size);
    b->be->diff->subtract(b->be, &(vf_subtract){ b->planes, pairs_of(b, batch), b->lookup,
                                                 (uint8_t *)b->out + (size_t)batch * pixels });
    return 3 * pixels;
}

static size_t sum_diffs(bench *b, int batch)
{
    b->be->diff->sum_diffs(b->be, &(vf_sum_diffs){ b->planes, pairs_of(b, batch),
                                                   VF_DEFAULT_DIFF_THRESHOLD, NULL, 1, b->out });
    return BATCH * (2 * vf_area(b->size) + (size_t)b->size.height * sizeof(vf_diff_sums));
}

static size_t map_values(bench *b, int batch)
{
    vf_map_values stage = { .in = b->planes,
                            .first = batch * BATCH,
                            .count = BATCH,
                            .ring = FRAMES,
                            .channels = 3,
                            .channel_step = (ptrdiff_t)b->planes.stride,
                            .lookup = b->lookup,
                            .out = b->out };
    stage.in.stride *= VF_COLOUR_PLANES;
    b->be->tensor->map_values(b->be, &stage);
    return 3 * BATCH * vf_area(b->size) * (size_t)(1 + b->lookup.element_bytes);
}

static size_t interleave(bench *b, int batch)
{
    const size_t bytes = 3 * vf_area(b->size);
    for (int frame = batch * BATCH; frame < (batch + 1) * BATCH; frame++) {
        vf_interleave stage = { b->planes, (uint8_t *)b->out + (size_t)frame * bytes };
        stage.in.data = vf_byte_row(b->planes, frame * VF_COLOUR_PLANES, 0);
        b->be->frame->interleave(b->be, &stage);
    }
    return 2 * BATCH * bytes;
}

/* A round has no more pictures than can wait on the GPU, or it would time their upload. */
static size_t convert(bench *b, int batch)
{
    enum { PITCH = 1920, PICTURES = BATCH / BATCHES };
    const uint8_t *y = b->blocks.host, *u = y + PITCH * b->size.height,
                  *v = u + PITCH * b->size.height;
    const vf_picture picture = {
        .size = b->size,
        .model = VF_MODEL_YUV,
        .channels = { { y, PITCH, 1 }, { u, PITCH / 2, 1 }, { v, PITCH / 2, 1 } },
        .depth = 8,
        .chroma_shift_x = 1,
        .chroma_shift_y = 1
    };
    vf_ingest ingest = b->ingest; /* only HDR pictures change it */
    for (int i = 0; i < PICTURES; i++)
        vf_ingest_picture(&ingest, b->be, &picture, b->planes, batch * PICTURES + i);
    return PICTURES * vf_area(b->size) * (3 + 2 * VF_COLOUR_PLANES) / 2;
}

/* Counts pictures, not bytes. */
static size_t deflate(bench *b, int batch)
{
    vf_deflate stage = b->deflate;
    stage.in += (size_t)batch * BATCH * 3 * vf_area(stage.size);
    b->be->deflate->deflate(b->be, &stage);
    /* Only the stream of work is timed. */
    vf_gpu *gpu = vf_gpu_of(b->be);
    vf_gpu_check(gpu, cudaEventRecord(gpu->drained, gpu->down));
    vf_gpu_check(gpu, cudaStreamWaitEvent(gpu->work, gpu->drained, 0));
    return BATCH;
}

static int by_size(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The median of the rounds, in GB/s. */
static double rate_of(bench *b, workload *work)
{
    enum { COPIES_FIRST = 40 };
    double rates[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        /* These keep the GPU busy until the whole round is enqueued, and empty its cache. */
        for (int i = 0; i < COPIES_FIRST; i++)
            copy(b, 0);
        size_t bytes = 0;
        b->be->ops->begin(b->be, 0);
        for (int batch = 0; batch < BATCHES; batch++)
            bytes += work(b, batch);
        b->be->ops->end(b->be, 0);
        double seconds;
        vf_error err;
        require(b->be->ops->wait(b->be, 0, &seconds, &err), &err);
        rates[round] = (double)bytes / seconds / 1e9;
    }
    qsort(rates, ROUNDS, sizeof *rates, by_size);
    return rates[ROUNDS / 2];
}

typedef struct {
    const char *name;
    workload *work;
    const char *chain;
    bool half;
} row;

static const row rows[] = {
    { "copy of a batch", copy_batch, NULL, false },
    { "diff", subtract, NULL, false },
    { "diff, mapped", subtract, "sqrt", false },
    { "diff, numbers", sum_diffs, NULL, false },
    { "tensor f32", map_values, NULL, false },
    { "tensor f16", map_values, NULL, true },
    { "f32, gelu,tanh", map_values, "gelu,tanh", false },
    { "f16, gelu,tanh", map_values, "gelu,tanh", true },
    { "f32, long runs", map_values, "axiswise_relu:2073600:0.1:0.2:0.3", false },
    { "f16, long runs", map_values, "axiswise_relu:2073600:0.1:0.2:0.3", true },
    { "f32, runs of 1", map_values, "axiswise_relu:1:0.1:0.2:0.3", false },
    { "f16, runs of 1", map_values, "axiswise_relu:1:0.1:0.2:0.3", true },
    { "4:2:0 to planes", convert, NULL, false },
    { "planes to RGB", interleave, NULL, false },
};

static void fill_with_noise(const bench *b)
{
    test_random random = { 1 };
    for (uint8_t *at = b->blocks.host; at < (uint8_t *)b->blocks.host + HOST_BYTES; at++)
        *at = (uint8_t)test_between(&random, 0, 255);
    for (size_t at = 0; at < COPY_BYTES; at += HOST_BYTES)
        b->be->ops->upload(b->be, (vf_mirror){ (char *)b->blocks.device + at, b->blocks.host },
                           HOST_BYTES);
}

static void prepare(bench *b, const row *r, vf_size size)
{
    vf_arena arena = { .blocks = b->blocks, .host_bytes = HOST_BYTES };
    b->size = size;
    b->planes = vf_arena_byte_planes(&arena, size, FRAMES * VF_COLOUR_PLANES);
    const vf_geometry geometry = { .crop = { 0, 0, size.width, size.height }, .size = size };
    vf_ingest_plan(&b->ingest, &geometry, &(vf_framing){ 0 }, VF_COLOUR_PLANES, &arena);

    const vf_mirror indices = vf_arena_mirror(&arena, 2 * FRAMES * sizeof(int));
    for (int i = 0; i < 2 * FRAMES; i++)
        ((int *)indices.host)[i] = i;
    b->be->ops->upload(b->be, indices, 2 * FRAMES * sizeof(int));
    b->indices = indices.device;

    vf_error err;
    vf_settings settings = new_settings();
    vf_tensor_settings *tensor = VF_SETTINGS_OF(&settings, tensor);
    *tensor = (vf_tensor_settings){ .offset = { 124, 116, 104 },
                                    .scale = { 0.02, 0.02, 0.02 },
                                    .dtype = r->half ? VF_DTYPE_F16 : VF_DTYPE_F32 };
    if (r->chain)
        require(vf_chain_parse(r->chain, &tensor->map, &err), &err);
    VF_SETTINGS_OF(&settings, diff)->map = tensor->map;
    const vf_analysis *analysis = r->work == subtract ? &vf_diff_analysis : &vf_tensor_analysis;
    const vf_tables tables = plan_tables(analysis, &settings, &arena);
    upload_tables(analysis, &settings, tables, b->be);
    b->lookup = tables.lookup;
}

/* Flow that swirls by up to `reach` pixels, with as much again of noise if it is rough. */
static void paint_swirls(uint8_t *rgb, vf_size size, float reach, bool rough)
{
    test_random random = { 1 };
    for (int y = 0; y < size.height; y++)
        for (int x = 0; x < size.width; x++) {
            const float across = (float)x / 90, down = (float)y / 70;
            const float noise = rough ? (float)test_uniform(&random, -1, 1) : 0;
            const vf_vector w = { reach * (sinf(across + cosf(down)) + noise),
                                  reach * sinf(down + cosf(0.7F * across)) };
            const uint32_t colour = vf_wheel_colour(w, 22);
            for (int c = 0; c < 3; c++)
                *rgb++ = (uint8_t)(colour >> 8 * c);
        }
}

/* The pictures lie where copies read, and the scratch where they write. */
static void time_deflating(bench *b, const char *name, float reach, bool rough)
{
    const vf_size size = sizes[0];
    const size_t bytes = 3 * vf_area(size);
    paint_swirls(b->blocks.host, size, reach, rough);
    for (size_t i = 0; i < FRAMES; i++)
        b->be->ops->upload(
            b->be, (vf_mirror){ (char *)b->blocks.device + i * bytes, b->blocks.host }, bytes);
    vf_arena arena = { .blocks = { b->out, b->blocks.host }, .host_bytes = bytes };
    b->deflate =
        (vf_deflate){ b->blocks.device, size, BATCH, vf_deflate_plan_scratch(size, BATCH, &arena),
                      vf_deflate_plan_streams(size, BATCH, &arena) };
    const double milliseconds = 1e-6 / rate_of(b, deflate);
    printf("deflate, %-11s %6.3f ms for each %dx%d picture, of %u bytes\n", name, milliseconds,
           size.width, size.height, b->deflate.out.bytes[0]);
}

int main(void)
{
    enum { SIZES = sizeof sizes / sizeof *sizes, ROOM_FOR_MORE = 96 << 20 };
    bench b = { 0 };
    vf_error err;
    if (vf_cuda_open(0, &b.be, &err) != VF_OK) {
        printf("The kernels are not timed: %s\n", err.message);
        return 0;
    }
    require(b.be->ops->reserve(b.be, 2 * (size_t)COPY_BYTES, HOST_BYTES + ROOM_FOR_MORE, &b.blocks,
                               &err),
            &err);
    b.out = (char *)b.blocks.device + COPY_BYTES;
    fill_with_noise(&b);

    const double copy_rate = rate_of(&b, copy);
    printf("%s: a copy reads and writes %.0f GB/s\n%-20s", b.be->name, copy_rate,
           "GB/s, and share");
    for (int i = 0; i < SIZES; i++)
        printf(" %6dx%d", sizes[i].width, sizes[i].height);
    for (const row *r = rows; r < rows + sizeof rows / sizeof *rows; r++) {
        printf("\n%-20s", r->name);
        for (int i = 0; i < SIZES; i++) {
            prepare(&b, r, sizes[i]);
            const double rate = rate_of(&b, r->work);
            printf(" %5.0f %3.0f %%", rate, 100 * rate / copy_rate);
        }
    }
    printf("\n");
    time_deflating(&b, "still", 0, false);
    time_deflating(&b, "calm", 1, false);
    time_deflating(&b, "lively", 15, false);
    time_deflating(&b, "rough", 15, true);
    b.be->ops->close(b.be);
    return 0;
}
