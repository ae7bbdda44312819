#include "core/train/detector.h"

#include <pthread.h>
#include <stdlib.h>

#include "core/cpu/cpu.h"

static vf_arena plan(vf_train_detector *detector, const vf_model *model, vf_size size,
                     vf_search_range range, vf_mirror blocks)
{
    vf_arena arena = { .blocks = blocks, .host_is_device = true };
    vf_search_plan(&detector->search, model, size, range, &arena);
    detector->scores = vf_arena_device(&arena, detector->search.window_count * sizeof(float));
    return arena;
}

vf_status vf_train_detector_begin(vf_train_detector *detector, const vf_model *model,
                                  vf_byte_planes frame, vf_search_range range, vf_error *err)
{
    const vf_size size = { frame.width, frame.height };
    vf_mirror blocks = { 0 };
    const size_t bytes = plan(detector, model, size, range, blocks).device_bytes;
    VF_TRY(detector->be->ops->reserve(detector->be, bytes, 0, &blocks, err));
    plan(detector, model, size, range, blocks);
    vf_search_start(&detector->search, detector->be);
    vf_search_begin(&detector->search, detector->be, frame);
    return VF_OK;
}

vf_byte_planes vf_new_frame(vf_size size)
{
    vf_arena arena = { 0 };
    vf_byte_planes frame = vf_arena_byte_planes(&arena, size, VF_COLOUR_PLANES);
    frame.data = malloc(arena.device_bytes);
    return frame;
}

typedef struct {
    const vf_images *images;
    const char *step;
    const vf_train_context *context;
    vf_image_visitor *visit;
    void *user;

    pthread_mutex_t lock;
    int next, done, failed; /* failed: the first image that failed, or the count of images */
    vf_status status;
    vf_error *err;
} image_loop;

static vf_status visit_image(const image_loop *loop, vf_train_detector *detector, int index,
                             vf_error *err)
{
    if (!detector->be)
        VF_TRY(vf_cpu_open(loop->context->pool, vf_cpu_best_isa(), &detector->be, err));
    const vf_byte_planes frame = vf_new_frame(loop->images->items[index].size);
    vf_status status =
        frame.data ? loop->images->load(loop->images, index, frame, err) : vf_fail_memory(err);
    if (status == VF_OK)
        status = loop->visit(loop->user, detector, index, frame, err);
    free(frame.data);
    return status;
}

static void run_worker(void *user, int cpu)
{
    (void)cpu;
    image_loop *loop = user;
    vf_train_detector detector = { 0 };
    pthread_mutex_lock(&loop->lock);
    while (loop->next < loop->failed) {
        const int index = loop->next++;
        pthread_mutex_unlock(&loop->lock);
        vf_error err;
        vf_status status = visit_image(loop, &detector, index, &err);
        pthread_mutex_lock(&loop->lock);
        if (status == VF_OK)
            status = vf_train_progress(loop->context, loop->step, ++loop->done, loop->images->count,
                                       &err);
        if (status != VF_OK && index < loop->failed) {
            loop->failed = index;
            loop->status = status;
            *loop->err = err;
        }
    }
    pthread_mutex_unlock(&loop->lock);
    if (detector.be)
        detector.be->ops->close(detector.be);
}

vf_status vf_visit_images(const vf_images *images, const char *step,
                          const vf_train_context *context, vf_image_visitor *visit, void *user,
                          vf_error *err)
{
    image_loop loop = {
        images,    step, context, visit, user, PTHREAD_MUTEX_INITIALIZER, .failed = images->count,
        .err = err
    };
    vf_pool_for(context->pool, vf_pool_cpus(context->pool), run_worker, &loop);
    return loop.status;
}
