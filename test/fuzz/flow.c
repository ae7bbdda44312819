/* Flow files of all formats. */
/* Links: io/formats/flow_file.c io/formats/flow_layout.c io/formats/npy_read.c io/formats/flo.c */
/* Links: io/formats/kitti.c io/formats/pfm.c */
/* Links: io/formats/png.c io/document.c io/file.c core/status.c */
#include <stdlib.h>

#include "io/formats/flow_file.h"
#include "test/fuzz/fuzz.h"

static void try_field(const vf_flow_file *file, size_t index)
{
    vf_vectors field;
    vf_error err;
    const vf_status status = vf_flow_file_read(file, index, &field, &err);
    if (status != VF_OK)
        assert_refusal(status, &err);
    for (size_t i = 0; status == VF_OK && i < vf_area(field.size); i++) {
        const vf_vector w = field.at[i];
        assert(vf_is_known(w) ? fabsf(w.u) <= 1e9F && fabsf(w.v) <= 1e9F : isnan(w.v));
    }
    free(field.at);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    vf_flow_file file;
    vf_error err;
    const vf_status status = vf_flow_file_parse(&file, FUZZ_NAME, data, size, &err);
    if (status != VF_OK) {
        assert_refusal(status, &err);
        return 0;
    }
    const vf_flow_layout *layout = &file.layout;
    assert(layout->count > 0 && vf_area(layout->size) > 0 && vf_size_allowed(layout->size));
    assert(layout->count * vf_area(layout->size) < 200 * size); /* no more than deflate can hold */
    try_field(&file, 0);
    try_field(&file, layout->count - 1);
    return 0;
}
