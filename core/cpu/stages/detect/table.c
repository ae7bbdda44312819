#include "core/cpu/stages/detect/parts.h"

const vf_detect_stages VF_FOR_ISA(vf_cpu_detect) = {
    .octave = VF_FOR_ISA(vf_cpu_detect_octave),
    .zoom = VF_FOR_ISA(vf_cpu_detect_zoom),
    .describe = VF_FOR_ISA(vf_cpu_detect_describe),
    .score = VF_FOR_ISA(vf_cpu_detect_score),
    .channels = VF_FOR_ISA(vf_cpu_detect_channels),
    .rescore = VF_FOR_ISA(vf_cpu_detect_rescore),
};
