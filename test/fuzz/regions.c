/* The text of a region file, and the values of --region and --ignore. */
/* Links: io/regions.c io/document.c io/text.c io/secrets.c core/status.c */
/* Links: cli/args/shape_types.c core/options/scan.c */
#include "io/regions.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "cli/args/shape_types.h"
#include "test/fuzz/fuzz.h"

static void assert_intact(const vf_polygons *regions, double least)
{
    assert(regions->count >= 1 && regions->count <= VF_MAX_REGIONS);
    for (int i = 0; i < regions->count; i++) {
        const vf_polygon *polygon = &regions->items[i];
        assert(polygon->count >= 3);
        for (const vf_point *p = polygon->points; p < polygon->points + polygon->count; p++)
            assert(p->x >= least && p->y >= least && fmax(p->x, p->y) <= VF_FARTHEST_POINT);
    }
}

/* It goes through a file, so that the decoding of text is tried too. */
static vf_status read_document(const uint8_t *data, size_t size, vf_document *document,
                               vf_error *err)
{
    FILE *file = fdopen(memfd_create(FUZZ_NAME, 0), "w+");
    assert(file);
    fwrite(data, 1, size, file);
    rewind(file);
    const vf_status status =
        vf_document_read(file, FUZZ_NAME, VF_MAX_REGION_FILE_MEBIBYTES, document, err);
    fclose(file);
    return status;
}

static void try_file(const uint8_t *data, size_t size)
{
    vf_polygons regions = { 0 };
    vf_document document;
    vf_error err;
    vf_status status = read_document(data, size, &document, &err);
    if (status == VF_OK)
        status = vf_regions_parse(document, &regions, &err);
    vf_document_free(&document);
    if (status == VF_OK)
        assert_intact(&regions, 0);
    else
        assert_refusal(status, &err);
    vf_region_type.release(&regions);
}

static void try_option(const vf_option_type *type, const char *text)
{
    const vf_option option = { .name = "--option" };
    vf_polygons regions = { 0 };
    vf_error err;
    const vf_status status = type->parse(&option, text, &regions, &err);
    if (status == VF_OK)
        assert_intact(&regions, -VF_FARTHEST_POINT);
    else
        assert(status == VF_ERR_USAGE && strstr(err.message, option.name) == err.message);
    type->release(&regions);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    try_file(data, size);
    char *text = strndup((const char *)data, size);
    assert(text);
    try_option(&vf_region_type, text);
    try_option(&vf_polygon_type, text);
    free(text);
    return 0;
}
