#include "core/analyses/detect/yolo/pixel.h"
#include "cuda/kernels/nn/parts.cuh"

enum { LAST = VF_YOLO_AXES - 1, ARRAY_THREADS = 256 };

static __global__ void __launch_bounds__(CELL_THREADS) letterbox_cells(const vf_yolo_letterbox s)
{
    const int x = (int)(blockIdx.x * CELL_THREADS + threadIdx.x), y = (int)blockIdx.y;
    if (x >= s.out.width)
        return;
    unpacked packets[2] = {};
#pragma unroll
    for (int pixel = 0; pixel < 4; pixel++) {
        const vf_taps across =
            vf_yolo_taps(2 * x + pixel / 2, s.to.x, s.to.width, s.from.x, s.from.width);
        const vf_taps down =
            vf_yolo_taps(2 * y + pixel % 2, s.to.y, s.to.height, s.from.y, s.from.height);
#pragma unroll
        for (int c = 0; c < 3; c++)
            packets[(3 * pixel + c) / VF_NN_PACKET].at[(3 * pixel + c) % VF_NN_PACKET] =
                vf_yolo_sample(&s, across, down, c);
    }
    uint4 *out = packets_of(s.out, s.image, x, y);
    out[0] = pack(packets[0]);
    out[1] = pack(packets[1]);
}

static __device__ __forceinline__ unpacked weights_of(const vf_yolo_depthwise &s, int tap,
                                                      int packet)
{
    const uint4 *from = (const uint4 *)(s.weights + tap * s.out.channels) + 2 * packet;
    const uint4 both[2] = { __ldg(from), __ldg(from + 1) };
    unpacked weights;
    memcpy(weights.at, both, sizeof both);
    return weights;
}

static __device__ void depthwise_packet(const vf_yolo_depthwise &s, int image, int x, int y,
                                        int packet)
{
    unpacked sums = weights_of(s, 9, packet);
#pragma unroll
    for (int tap = 0; tap < 9; tap++) {
        const int u = x * s.stride - 1 + tap % 3, v = y * s.stride - 1 + tap / 3;
        if (u < 0 || u >= s.in.width || v < 0 || v >= s.in.height)
            continue;
        const unpacked in = unpack(packets_of(s.in, image, u, v)[packet]);
        const unpacked weights = weights_of(s, tap, packet);
#pragma unroll
        for (int c = 0; c < VF_NN_PACKET; c++)
            sums.at[c] = vf_multiply_add(weights.at[c], in.at[c], sums.at[c]);
    }
#pragma unroll
    for (float &sum : sums.at)
        sum = s.has_silu ? vf_nn_silu(sum) : sum;
    packets_of(s.out, image, x, y)[packet] = pack(sums);
}

static __device__ void max_pool_packet(const vf_yolo_max_pool &s, int image, int x, int y,
                                       int packet)
{
    unpacked most = unpack(packets_of(s.in, image, x, y)[packet]);
    for (int v = vf_max(y - s.reach, 0); v <= vf_min(y + s.reach, s.in.height - 1); v++) {
        for (int u = vf_max(x - s.reach, 0); u <= vf_min(x + s.reach, s.in.width - 1); u++) {
            const unpacked in = unpack(packets_of(s.in, image, u, v)[packet]);
#pragma unroll
            for (int c = 0; c < VF_NN_PACKET; c++)
                most.at[c] = vf_maxf(most.at[c], in.at[c]);
        }
    }
    packets_of(s.out, image, x, y)[packet] = pack(most);
}

/* Element i of the run that begins at `run`. */
static __device__ __forceinline__ float load(const vf_yolo_array &array, size_t run, int i)
{
    const size_t at = run + (size_t)(i * array.strides[LAST]);
    return array.is_tensor ? __half2float(((const __half *)array.data)[at])
                           : ((const float *)array.data)[at];
}

static __device__ __forceinline__ void store(const vf_yolo_array &array, size_t run, int i,
                                             float value)
{
    const size_t at = run + (size_t)(i * array.strides[LAST]);
    if (array.is_tensor)
        ((__half *)array.data)[at] = __float2half_rn(vf_nn_saturated(value));
    else
        ((float *)array.data)[at] = value;
}

static __device__ __forceinline__ unsigned thread_number()
{
    return blockIdx.x * ARRAY_THREADS + threadIdx.x;
}

static __global__ void __launch_bounds__(ARRAY_THREADS) apply_to_elements(const vf_yolo_arrays s)
{
    const unsigned length = (unsigned)s.sizes[LAST], number = thread_number() / length;
    if (number >= (unsigned)vf_yolo_runs(&s))
        return;
    const vf_yolo_run run = vf_yolo_run_at(&s, (int)blockIdx.z, number);
    const int i = (int)(thread_number() % length);
    const float b = s.b.data ? load(s.b, run.b, i) : 0;
    store(s.out, run.out, i, vf_yolo_apply(s.function, load(s.a, run.a, i), b));
}

static __global__ void __launch_bounds__(ARRAY_THREADS) softmax_runs(const vf_yolo_arrays s)
{
    if (thread_number() >= (unsigned)vf_yolo_runs(&s))
        return;
    const vf_yolo_run run = vf_yolo_run_at(&s, (int)blockIdx.z, thread_number());
    float most = load(s.a, run.a, 0), sum = 0;
    for (int i = 1; i < s.sizes[LAST]; i++)
        most = vf_maxf(most, load(s.a, run.a, i));
    for (int i = 0; i < s.sizes[LAST]; i++)
        sum += vf_nn_exp(load(s.a, run.a, i) - most);
    const float share = 1 / sum;
    for (int i = 0; i < s.sizes[LAST]; i++)
        store(s.out, run.out, i, vf_nn_exp(load(s.a, run.a, i) - most) * share);
}

static __global__ void __launch_bounds__(ARRAY_THREADS) multiply_runs(const vf_yolo_arrays s)
{
    if (thread_number() >= (unsigned)vf_yolo_runs(&s))
        return;
    const vf_yolo_run run = vf_yolo_run_at(&s, (int)blockIdx.z, thread_number());
    float sum = 0;
    for (int i = 0; i < s.sizes[LAST]; i++)
        sum = vf_multiply_add(load(s.a, run.a, i), load(s.b, run.b, i), sum);
    store(s.out, run.out, 0, sum);
}

static __global__ void __launch_bounds__(ARRAY_THREADS)
    classify_rows(const vf_yolo_classification s)
{
    const size_t row = thread_number(), image = blockIdx.z;
    if (row >= (size_t)s.rows)
        return;
    const size_t run = image * s.in.image_stride + row * (size_t)s.in.strides[LAST - 1];
    const int first = 4 + s.has_objectness;
    vf_yolo_prediction p = { {}, load(s.in, run, first), 0 };
#pragma unroll
    for (int i = 0; i < 4; i++)
        p.box[i] = load(s.in, run, i);
    for (int c = 1; c < s.classes; c++) {
        const float probability = load(s.in, run, first + c);
        if (probability > p.score)
            p.score = probability, p.best_class = c;
    }
    p.score *= s.has_objectness ? load(s.in, run, 4) : 1;
    s.out[image * (size_t)s.rows + row] = p;
}

static void letterbox(vf_backend *be, const vf_yolo_letterbox *s)
{
    launch(be, letterbox_cells, grid_of(vf_nn_size(&s->out), { CELL_THREADS, 1 }, 1),
           dim3(CELL_THREADS), *s);
}

static void depthwise(vf_backend *be, const vf_yolo_depthwise *s)
{
    launch_cells<vf_yolo_depthwise, depthwise_packet>(be, s, vf_nn_size(&s->out),
                                                      s->out.channels / VF_NN_PACKET);
}

static void max_pool(vf_backend *be, const vf_yolo_max_pool *s)
{
    launch_cells<vf_yolo_max_pool, max_pool_packet>(be, s, vf_nn_size(&s->out),
                                                    s->out.channels / VF_NN_PACKET);
}

static dim3 grid_for(int threads, int images)
{
    return grid_of({ threads, 1 }, { ARRAY_THREADS, 1 }, images);
}

static void elementwise(vf_backend *be, const vf_yolo_arrays *s)
{
    launch(be, apply_to_elements, grid_for(vf_yolo_runs(s) * s->sizes[LAST], s->count),
           dim3(ARRAY_THREADS), *s);
}

static void softmax(vf_backend *be, const vf_yolo_arrays *s)
{
    launch(be, softmax_runs, grid_for(vf_yolo_runs(s), s->count), dim3(ARRAY_THREADS), *s);
}

static void product(vf_backend *be, const vf_yolo_arrays *s)
{
    launch(be, multiply_runs, grid_for(vf_yolo_runs(s), s->count), dim3(ARRAY_THREADS), *s);
}

static void classify(vf_backend *be, const vf_yolo_classification *s)
{
    launch(be, classify_rows, grid_for(s->rows, s->count), dim3(ARRAY_THREADS), *s);
}

const vf_yolo_stages vf_cuda_yolo = { letterbox, depthwise, max_pool, elementwise,
                                      softmax,   product,   classify };
