/* The text of label files. No image that they name is opened. */
/* Links: io/labels/sheet.c io/labels/csv.c io/labels/coco.c io/document.c core/status.c */
#include <math.h>

#include "io/labels/sheet.h"
#include "test/fuzz/fuzz.h"

static void assert_sound(const vf_sheet *sheet)
{
    int boxes = 0;
    for (int i = 0; i < sheet->count; i++) {
        const vf_sheet_image *image = &sheet->images[i];
        assert(*image->name && !strchr(image->name, '\\'));
        for (int j = 0; j < image->box_count; j++, boxes++) {
            const vf_box box = image->boxes[j];
            assert(box.width >= 1 && box.height >= 1);
            assert(isfinite(box.x + box.width) && isfinite(box.y + box.height));
        }
    }
    assert(boxes > 0 && boxes == sheet->box_count);
}

static void try_category(vf_document document, const char *category)
{
    vf_sheet sheet;
    vf_error err;
    const vf_status status = vf_sheet_parse(document, category, &sheet, &err);
    if (status == VF_OK)
        assert_sound(&sheet);
    else
        assert_refusal(status, &err);
    vf_sheet_free(&sheet);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const vf_document document = { FUZZ_NAME, (const char *)data, size };
    try_category(document, NULL);
    try_category(document, "car");
    return 0;
}
