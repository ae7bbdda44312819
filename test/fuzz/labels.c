/* The text of label files. No image that they name is opened. */
/* Links: io/labels/annotations.c io/labels/csv.c io/labels/coco.c io/document.c core/status.c */
/* Links: io/labels/categories.c io/labels/columns.c io/labels/unicode.c io/labels/yolo.c */
/* Links: io/labels/yolo_names.c io/model/parse_tree.c io/model/xml.c io/model/yaml.c io/path.c */
#include <math.h>
#include <stdlib.h>

#include "io/labels/yolo.h"
#include "test/fuzz/fuzz.h"

static void assert_sound(const vf_annotations *labels)
{
    int boxes = 0;
    for (int i = 0; i < labels->count; i++) {
        const vf_annotated_image *image = &labels->images[i];
        assert(*image->name && !strchr(image->name, '\\'));
        for (int j = 0; j < image->box_count; j++, boxes++) {
            const double *n = image->boxes[j].numbers;
            assert(image->boxes[j].flags & VF_BOX_FRACTIONS ? vf_are_fractions(n)
                                                            : fmin(n[2], n[3]) >= 1);
            assert(isfinite(n[0] + n[1] + n[2] + n[3]));
        }
    }
    assert(boxes > 0 && boxes == labels->box_count);
}

static void try_category(vf_document document, const char *category)
{
    vf_annotations labels;
    vf_error err;
    const vf_status status = vf_annotations_parse(document, category, &labels, &err);
    if (status == VF_OK)
        assert_sound(&labels);
    else
        assert_refusal(status, &err);
    vf_annotations_free(&labels);
}

static void try_yolo(vf_document document)
{
    char *text = calloc(document.size + 1, 1);
    document.text = memcpy(text, document.text, document.size);
    vf_annotations labels = { 0 };
    vf_error err;
    int image;
    vf_status status =
        vf_annotations_add_image(&labels, "a.png", (vf_source_location){ 0 }, &image, &err);
    if (status == VF_OK)
        status = vf_yolo_parse(document, &(vf_yolo_classes){ 0 }, &labels, image, &err);
    if (status != VF_OK)
        assert_refusal(status, &err);
    else if (labels.box_count)
        assert_sound(&labels);
    vf_annotations_free(&labels);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const vf_document document = { FUZZ_NAME, (const char *)data, size };
    try_category(document, NULL);
    try_category(document, "car");
    try_yolo(document);
    return 0;
}
