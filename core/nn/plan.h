/* Lets a network's intermediate tensors share memory by lifetime.
 *
 * A network is a function that makes a *pass*: it asks for buffers, and says at each step which of
 * them it uses. It is first traced, without a back end, to learn their sizes and last uses. Every
 * later pass must make the same calls, and gets its buffers at the places that were planned. */
#ifndef VF_CORE_NN_PLAN_H
#define VF_CORE_NN_PLAN_H

#include "core/arena.h"
#include "core/nn/tensor.h"

enum { VF_NN_MAX_BUFFERS = 1024 };

typedef struct {
    size_t bytes, offset;
    int last; /* the newest buffer at the time of its last use */
} vf_nn_lifetime;

typedef struct {
    bool for_cpu;
    int count;
    vf_nn_lifetime buffers[1 + VF_NN_MAX_BUFFERS]; /* numbered from 1 */
} vf_nn_plan;

typedef struct {
    const vf_nn_plan *plan;
    vf_nn_plan *traced; /* the same, while it is being made */
    vf_backend *be;     /* NULL meanwhile, as is the memory */
    char *memory;
    int images, buffers;
} vf_nn_pass;

typedef struct {
    void *data;
    int number;
} vf_nn_buffer;

/* Begins to trace a pass over the most images that any will have. */
vf_nn_pass vf_nn_trace(vf_nn_plan *plan, int images, const vf_arena *arena);
/* Places the traced buffers, and returns the bytes that they need together. */
size_t vf_nn_place(vf_nn_plan *plan);
/* Begins a pass that enqueues its work. The memory holds nothing from one pass to the next. */
vf_nn_pass vf_nn_begin(const vf_nn_plan *plan, void *memory, vf_backend *be, int images);

/* These are not cleared, and a pass has at most VF_NN_MAX_BUFFERS. */
vf_nn_buffer vf_nn_new_buffer(vf_nn_pass *pass, size_t bytes_per_image);
vf_nn_tensor vf_nn_new_tensor(vf_nn_pass *pass, vf_size size, int channels);

/* A tensor that outlasts the passes, and so is no buffer. */
vf_nn_tensor vf_nn_arena_tensor(vf_arena *arena, vf_size size, int channels, int images);

/* Comes before each stage, once its outputs exist, with the numbers of all the buffers that it
 * reads or writes. Zeros are skipped. True if the stage is to be enqueued. */
#define VF_NN_STEP(pass, ...)                                                                      \
    vf_nn_step(pass, (const int[]){ __VA_ARGS__ }, sizeof((int[]){ __VA_ARGS__ }) / sizeof(int))
bool vf_nn_step(vf_nn_pass *pass, const int *buffers, size_t count);

#endif
