/* Whatever is accepted as a model must be safe to search with. */
/* Links: io/model io/document.c io/directory.c io/file.c io/path.c io/text.c io/store/save.c */
/* Links: io/formats/safetensors.c core/analyses/flow/net/architecture.c */
/* Links: core/analyses/detect/model.c core/status.c io/secrets.c io/store/temporary.c */
#include "io/model/model.h"
#include "test/fuzz/fuzz.h"

static void assert_in_window(vf_probe probe, vf_size window)
{
    assert((probe.x + 1) * VF_SQUARE <= window.width && (probe.y + 1) * VF_SQUARE <= window.height);
    assert(probe.channel < VF_CHANNELS);
}

static void assert_safe(const vf_model *model)
{
    const vf_forest *forest = &model->forest;
    const vf_size window = model->hog.window;
    const vf_box object = model->object;
    vf_error err;
    assert(vf_hog_check(&model->hog, forest->count > 0, NULL, &err) == VF_OK);
    assert(*model->label && memchr(model->label, '\0', sizeof model->label));
    assert(object.x >= 0 && object.width > 0 && object.x + object.width <= (float)window.width);
    assert(object.y >= 0 && object.height > 0 && object.y + object.height <= (float)window.height);

    float most = fabsf(model->bias);
    for (int i = 0; i < vf_hog_features(&model->hog); i++)
        most += 2e3F * fabsf(model->weights[i]);
    assert(isfinite(most * forest->svm_gain + 0x1p30F * forest->leaf_gain + forest->offset));

    assert(forest->count % VF_TREE_GROUP == 0 && forest->count <= VF_MAX_TREES);
    for (int i = 0; i < forest->count; i++)
        for (int split = 0; split < VF_LEAVES - 1; split++) {
            assert_in_window(forest->trees[i].splits[split].a, window);
            assert_in_window(forest->trees[i].splits[split].b, window);
        }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    vf_model model;
    vf_error err;
    const vf_status status = vf_model_parse(FUZZ_NAME, data, size, &model, &err);
    if (status == VF_OK)
        assert_safe(&model);
    else
        assert_refusal(status, &err);
    vf_model_free(&model);
    return 0;
}
