/* Copies into shared memory, at their worst: each spoils its target at once, as on cards before
 * Ampere, and arrives only when its thread waits for it, as it may on later ones. */
#ifndef VF_TEST_EMU_CUDA_PIPELINE_PRIMITIVES_H
#define VF_TEST_EMU_CUDA_PIPELINE_PRIMITIVES_H

#include <cstring>
#include <map>
#include <vector>

#include "test/emu/cuda_runtime.h"

struct emu_copy {
    void *to;
    const void *from;
    size_t bytes;
    size_t commits; /* that its thread had made before it */
};

struct emu_pipeline {
    std::vector<emu_copy> copies; /* oldest first */
    size_t commits = 0;
};

/* The running thread's. It must wait for all its copies before it ends. */
inline emu_pipeline &emu_own_pipeline()
{
    static thread_local std::map<unsigned, emu_pipeline> pipelines;
    return pipelines[threadIdx.z << 20 | threadIdx.y << 10 | threadIdx.x];
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's */
inline void __pipeline_memcpy_async(void *to, const void *from, size_t bytes)
{
    emu_pipeline &own = emu_own_pipeline();
    memset(to, 0xff, bytes);
    own.copies.push_back({ to, from, bytes, own.commits });
}

inline void __pipeline_commit()
{
    emu_own_pipeline().commits++;
}

inline void __pipeline_wait_prior(size_t newest)
{
    emu_pipeline &own = emu_own_pipeline();
    auto copy = own.copies.begin();
    for (; copy != own.copies.end() && copy->commits + newest < own.commits; ++copy)
        memcpy(copy->to, copy->from, copy->bytes);
    own.copies.erase(own.copies.begin(), copy);
}
/* NOLINTEND(bugprone-reserved-identifier) */

#endif
