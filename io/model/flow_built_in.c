#include "io/model/flow_model.h"

__asm__(".pushsection .rodata\n"
        "vf_flow_weights_start:\n"
        ".incbin \"io/model/flow.safetensors\"\n"
        "vf_flow_weights_end:\n"
        ".popsection");
extern const char vf_flow_weights_start[] __attribute__((visibility("hidden")));
extern const char vf_flow_weights_end[] __attribute__((visibility("hidden")));

vf_status vf_flow_model_built_in(vf_flow_model *model, vf_error *err)
{
    const size_t size = (uintptr_t)vf_flow_weights_end - (uintptr_t)vf_flow_weights_start;
    return vf_flow_model_parse((vf_document){ "the built-in weights", vf_flow_weights_start, size },
                               model, err);
}
