#include "cuda/kernels/detect/parts.cuh"

const vf_detect_stages vf_cuda_detect = { vf_cuda_detect_octave,   vf_cuda_detect_zoom,
                                          vf_cuda_detect_describe, vf_cuda_detect_score,
                                          vf_cuda_detect_channels, vf_cuda_detect_rescore };
