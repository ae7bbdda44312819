/* The CPU's stages of core/analyses/motion/stages.h that cells.c does not have itself. */
#ifndef VF_CORE_CPU_STAGES_MOTION_PARTS_H
#define VF_CORE_CPU_STAGES_MOTION_PARTS_H

#include "core/analyses/motion/pixel.h"
#include "core/cpu/stage.h"

void VF_FOR_ISA(vf_cpu_motion_stabilise)(vf_backend *be, const vf_stabilise *s);

#endif
