/* The CPU's stages of the learned flow, for their table. */
#ifndef VF_CORE_CPU_STAGES_NET_PARTS_H
#define VF_CORE_CPU_STAGES_NET_PARTS_H

#include "core/analyses/flow/net/stages.h"
#include "core/cpu/stages/nn/parts.h"

void VF_FOR_ISA(vf_cpu_net_resize)(vf_backend *be, const vf_net_resize *stage);
void VF_FOR_ISA(vf_cpu_net_prepare)(vf_backend *be, const vf_net_prepare *stage);
void VF_FOR_ISA(vf_cpu_net_match)(vf_backend *be, const vf_net_match *stage);
void VF_FOR_ISA(vf_cpu_net_correlate)(vf_backend *be, const vf_net_correlate *stage);

#endif
