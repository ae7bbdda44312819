#include "test/cli/results.h"

#include <check.h>
#include <math.h>
#include <png.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h> /* needs stdio.h before it */

static picture new_picture(unsigned width, unsigned height, unsigned channels)
{
    float *values = keep(calloc((size_t)width * height * channels, sizeof *values));
    return (picture){ (int)width, (int)height, (int)channels, values };
}

picture read_flo(const char *path)
{
    const bytes file = read_file(path);
    uint32_t size[2];
    ck_assert_msg(file.size > 12 && !memcmp(file.data, "PIEH", 4), "%s is not a .flo", path);
    memcpy(size, file.data + 4, sizeof size);
    ck_assert_uint_eq(file.size, 12 + (size_t)8 * size[0] * size[1]);
    const picture field = new_picture(size[0], size[1], 2);
    memcpy(field.values, file.data + 12, file.size - 12);
    return field;
}

picture read_png(const char *path)
{
    png_image png = { .version = PNG_IMAGE_VERSION };
    ck_assert_msg(png_image_begin_read_from_file(&png, path), "%s: %s", path, png.message);
    void *samples = keep(malloc(PNG_IMAGE_SIZE(png)));
    ck_assert_msg(png_image_finish_read(&png, NULL, samples, 0, NULL), "%s: %s", path, png.message);

    const picture image = new_picture(png.width, png.height, PNG_IMAGE_PIXEL_CHANNELS(png.format));
    const bool deep = png.format & PNG_FORMAT_FLAG_LINEAR;
    for (int i = 0; i < image.width * image.height * image.channels; i++)
        image.values[i] = deep ? (float)((uint16_t *)samples)[i] : (float)((uint8_t *)samples)[i];
    return image;
}

picture read_jpeg(const char *path)
{
    const bytes file = read_file(path);
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct jpeg = { .err = jpeg_std_error(&errors) };
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, (const unsigned char *)file.data, file.size);
    jpeg_read_header(&jpeg, TRUE);
    jpeg_start_decompress(&jpeg);

    const picture image =
        new_picture(jpeg.output_width, jpeg.output_height, (uint32_t)jpeg.output_components);
    const int samples = image.width * image.channels;
    JSAMPROW row = keep(malloc((size_t)samples));
    for (int y = 0; y < image.height; y++) {
        jpeg_read_scanlines(&jpeg, &row, 1);
        for (int i = 0; i < samples; i++)
            image.values[y * samples + i] = row[i];
    }
    jpeg_destroy_decompress(&jpeg);
    return image;
}

const void *read_npy(const char *path, const char *type, const char *shape, size_t size)
{
    const bytes file = read_file(path);
    ck_assert(file.size > 10 && !memcmp(file.data, "\x93NUMPY\1\0", 8));
    const size_t length = (uint8_t)file.data[8] + 256U * (uint8_t)file.data[9];
    ck_assert_uint_eq(file.size, 10 + length + size);
    ck_assert_uint_eq((10 + length) % 64, 0);

    const char *header = text_of("%.*s", (int)length, file.data + 10);
    ck_assert_msg(strstr(header, text_of("'descr': '%s'", type)) && strstr(header, shape),
                  "%s has the header %s", path, header);
    return file.data + 10 + length;
}

void assert_pan(picture field, double u, double v, double tolerance)
{
    double sum = 0;
    int count = 0;
    for (int y = field.height / 6; y < field.height * 5 / 6; y++)
        for (int x = field.width / 6; x < field.width * 5 / 6; x++, count++)
            sum += hypot(value_at(field, x, y, 0) - u, value_at(field, x, y, 1) - v);
    ck_assert_msg(sum / count <= tolerance, "flow is %.3f px from (%g, %g)", sum / count, u, v);
}

json_t *parse_records(const char *text)
{
    static json_t *all; /* owns what is returned */
    json_t *records = json_array();
    all = all ? all : json_array();
    json_array_append_new(all, records);
    for (const char *end; *text; text = end + 1) {
        end = strchr(text, '\n');
        ck_assert_msg(end, "an unfinished line: %.200s", text);
        json_t *record = json_loadb(text, (size_t)(end - text), JSON_REJECT_DUPLICATES, NULL);
        ck_assert_msg(json_is_object(record), "not a JSON object: %.200s", text);
        json_array_append_new(records, record);
    }
    return records;
}

json_t *records_of_type(const char *text, const char *type)
{
    json_t *records = parse_records(text);
    for (size_t i = json_array_size(records); i-- > 0;)
        if (strcmp(string_of(json_array_get(records, i), "type"), type) != 0)
            json_array_remove(records, i);
    return records;
}

json_t *value_of(json_t *root, const char *path)
{
    char *rest = keep(strdup(path));
    for (const char *key; (key = strsep(&rest, "."));)
        root = json_is_array(root) ? json_array_get(root, strtoul(key, NULL, 10))
                                   : json_object_get(root, key);
    return root;
}

double number_of(json_t *root, const char *path)
{
    ck_assert_msg(json_is_number(value_of(root, path)), "no number at %s", path);
    return json_number_value(value_of(root, path));
}

const char *string_of(json_t *root, const char *path)
{
    ck_assert_msg(json_is_string(value_of(root, path)), "no string at %s", path);
    return json_string_value(value_of(root, path));
}
