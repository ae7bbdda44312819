#include "core/cpu/stages/dis/parts.h"

const vf_dis_stages VF_FOR_ISA(vf_cpu_dis) = {
    .reduce = VF_FOR_ISA(vf_cpu_dis_reduce),
    .seed = VF_FOR_ISA(vf_cpu_dis_seed),
    .spread = VF_FOR_ISA(vf_cpu_dis_spread),
    .estimate = VF_FOR_ISA(vf_cpu_dis_estimate),
    .check = VF_FOR_ISA(vf_cpu_dis_check),
    .fit = VF_FOR_ISA(vf_cpu_dis_fit),
    .densify = VF_FOR_ISA(vf_cpu_dis_densify),
    .refine = VF_FOR_ISA(vf_cpu_dis_refine),
};
