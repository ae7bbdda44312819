/* The CPU's stages of core/analyses/detect/stages.h, which table.c lists. */
#ifndef VF_CORE_CPU_STAGES_DETECT_PARTS_H
#define VF_CORE_CPU_STAGES_DETECT_PARTS_H

#include "core/analyses/detect/pixel.h"
#include "core/cpu/stage.h"

void VF_FOR_ISA(vf_cpu_detect_octave)(vf_backend *be, const vf_octave *s);
void VF_FOR_ISA(vf_cpu_detect_zoom)(vf_backend *be, const vf_zoom *s);
void VF_FOR_ISA(vf_cpu_detect_describe)(vf_backend *be, const vf_describe *s);
void VF_FOR_ISA(vf_cpu_detect_score)(vf_backend *be, const vf_score *s);
void VF_FOR_ISA(vf_cpu_detect_channels)(vf_backend *be, const vf_channels *s);
void VF_FOR_ISA(vf_cpu_detect_rescore)(vf_backend *be, const vf_rescore *s);

enum { VF_MAX_BLOCK_FEATURES = VF_MAX_BLOCK_CELLS * VF_MAX_BLOCK_CELLS * VF_MAX_BINS };

/* A stage at work on one of its scales. */
typedef struct {
    const void *stage;
    const vf_scale *scale;
} vf_scale_work;

/* Calls body with a vf_scale_work, for bands of so many rows that stand for the scale's area. */
static inline void vf_cpu_scale_bands(vf_backend *be, const void *stage, const vf_scale *scale,
                                      int rows, void (*body)(const void *work, vf_band band))
{
    const vf_size size = { (int)(vf_area(scale->area) / (size_t)rows), rows };
    vf_cpu_bands(be, 1, size, body, &(vf_scale_work){ stage, scale });
}

/* A register of floats, at any address. */
#if defined(__AVX512F__)
enum { VF_LANES = 16 };
#elif defined(__AVX2__)
enum { VF_LANES = 8 };
#else
enum { VF_LANES = 4 };
#endif
typedef float vf_floats __attribute__((vector_size(4 * VF_LANES), aligned(4), may_alias));

#endif
