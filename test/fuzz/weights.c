/* The flow network's weights are too large to fuzz whole, so a small tensor is read too. */
/* Links: io/model/flow_model.c io/formats/safetensors.c io/document.c */
/* Links: core/analyses/flow/net/architecture.c core/status.c */
#include <stdlib.h>

#include "io/formats/safetensors.h"
#include "io/model/flow_model.h"
#include "test/fuzz/fuzz.h"

static void read_small_tensor(vf_document file)
{
    float values[2 * 3];
    vf_safetensors tensors;
    vf_error err;
    vf_status status = vf_safetensors_open(file, &tensors, &err);
    if (status == VF_OK)
        status = vf_safetensors_read(&tensors, "small", (int[]){ 2, 3 }, 2, values, &err);
    if (status != VF_OK)
        assert_refusal(status, &err);
    for (int i = 0; status == VF_OK && i < 2 * 3; i++)
        assert(fabsf(values[i]) <= VF_NN_LARGEST);
    vf_safetensors_close(&tensors);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const vf_document file = { FUZZ_NAME, (const char *)data, size };
    read_small_tensor(file);
    vf_flow_model model = { 0 };
    vf_error err;
    const vf_status status = vf_flow_model_parse(file, &model, &err);
    if (status != VF_OK) {
        assert_refusal(status, &err);
        assert(!strchr(err.message, '\n'));
    }
    free(model.weights);
    return 0;
}
