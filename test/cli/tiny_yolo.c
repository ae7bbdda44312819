#include "test/cli/tiny_yolo.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include "test/support/files.h"

enum { SIDE = 64, GRID = 8, CELLS = GRID * GRID, FLOAT = 1, INT64 = 7 };

/* Protobuf's wire format. The numbers of the fields are those of onnx.proto. */

static void put(bytes *to, const void *data, size_t size)
{
    char *larger = realloc(to->data, to->size + size + 1);
    if (!larger)
        abort();
    memcpy(larger + to->size, data, size);
    *to = (bytes){ larger, to->size + size };
}

static void put_varint(bytes *to, uint64_t value)
{
    for (; value >= 128; value >>= 7)
        put(to, &(uint8_t){ (uint8_t)(value | 128) }, 1);
    put(to, &(uint8_t){ (uint8_t)value }, 1);
}

static void put_integer(bytes *to, unsigned field, int64_t value)
{
    put_varint(to, field << 3);
    put_varint(to, (uint64_t)value);
}

static void put_bytes(bytes *to, unsigned field, const void *data, size_t size)
{
    put_varint(to, field << 3 | 2);
    put_varint(to, size);
    put(to, data, size);
}

static void put_text(bytes *to, unsigned field, const char *text)
{
    put_bytes(to, field, text, strlen(text));
}

/* Frees the message. */
static void put_message(bytes *to, unsigned field, bytes message)
{
    put_bytes(to, field, message.data, message.size);
    free(message.data);
}

static int read_integers(const char *text, int64_t *values)
{
    int count = 0;
    for (char *end; *text && *text != ' '; text = end + (*end == ','))
        values[count++] = strtoll(text, &end, 10);
    return count;
}

typedef struct {
    bytes graph;
    tiny_yolo model;
    int names;
} writer;

static const char *initializer(writer *w, const char *shape, int type, const void *data,
                               size_t size)
{
    const char *name = text_of("w%d", w->names++);
    int64_t sizes[8];
    bytes tensor = { 0 };
    for (int i = 0, rank = read_integers(shape, sizes); i < rank; i++)
        put_integer(&tensor, 1, w->model.flaw == FLAW_HUGE_SHAPE ? INT64_MAX : sizes[i]);
    put_integer(&tensor, 2, type);
    put_text(&tensor, 8, name);
    put_bytes(&tensor, 9, data, size);
    put_integer(&tensor, 14, w->model.flaw == FLAW_EXTERNAL);
    put_message(&w->graph, 5, tensor);
    return name;
}

static const char *list(writer *w, const char *text)
{
    int64_t values[8];
    const int count = read_integers(text, values);
    return initializer(w, text_of("%d", count), INT64, values, (size_t)count * sizeof *values);
}

static const char *floats(writer *w, const char *shape, const float *values, int count)
{
    return initializer(w, shape, FLOAT, values, (size_t)count * sizeof *values);
}

/* Attributes are written as "axis=1 perm=0,2,1", and are lists if they have a comma. */
static const char *add_node(writer *w, const char *type, const char *attributes,
                            const char *const *inputs)
{
    const char *name = text_of("n%d", w->names++);
    bytes node = { 0 };
    for (; *inputs; inputs++)
        put_text(&node, 1, *inputs);
    put_text(&node, 2, name);
    put_text(&node, 4, type);
    for (const char *at = attributes; *at; at += strcspn(at, " "), at += *at == ' ') {
        int64_t values[8];
        const int count = read_integers(strchr(at, '=') + 1, values);
        bytes attribute = { 0 };
        put_bytes(&attribute, 1, at, strcspn(at, "="));
        for (int i = 0; i < count; i++)
            put_integer(&attribute, count > 1 ? 8 : 3, values[i]);
        put_integer(&attribute, 20, count > 1 ? 7 : 2);
        put_message(&node, 5, attribute);
    }
    put_message(&w->graph, 1, node);
    return name;
}

#define NODE(type, attributes, ...)                                                                \
    add_node(w, type, attributes, (const char *[]){ __VA_ARGS__, NULL })

static float *zeros(int count)
{
    return keep(calloc((size_t)count, sizeof(float)));
}

/* Passes on the three colours of every stride-th cell, as its last three outputs. They are the
 * inputs from `first` on. */
static const char *sample(writer *w, const char *x, int inputs, int first, int outputs, int kernel,
                          int stride, float gain)
{
    const int area = kernel * kernel, pad = (kernel - 1) / 2;
    float *weights = zeros(outputs * inputs * area);
    for (int c = 0; c < 3; c++)
        weights[((outputs - 3 + c) * inputs + first + c) * area + pad * kernel + pad] = gain;
    const char *shape = text_of("%d,%d,%d,%d", outputs, inputs, kernel, kernel);
    return NODE("Conv",
                text_of("strides=%d,%d pads=%d,%d,%d,%d", stride, stride, pad, pad, pad, pad), x,
                floats(w, shape, weights, outputs * inputs * area));
}

static const char *focus(writer *w, const char *x)
{
    const char *parts[4];
    for (int i = 0; i < 4; i++)
        parts[i] = NODE("Slice", "", x, list(w, text_of("%d,%d", i % 2, i / 2)),
                        list(w, "99999,99999"), list(w, "2,3"), list(w, "2,2"));
    return NODE("Concat", "axis=1", parts[0], parts[1], parts[2], parts[3]);
}

/* The colours end up from 0 to 255, where SiLU changes nothing that is not dark. */
static const char *backbone(writer *w)
{
    const tiny_family family = w->model.family;
    const char *x = family == TINY_YOLOX
                        ? sample(w, focus(w, "images"), 12, 0, 8, 3, 1, 1)
                        : sample(w, "images", 3, 0, 8, family == TINY_YOLOV5 ? 6 : 3, 2,
                                 w->model.flaw == FLAW_NAN ? NAN : 255);
    x = NODE("Mul", "", x, NODE("Sigmoid", "", x));
    x = sample(w, x, 8, 5, 16, 3, 2, 0.5F);
    const char *half = NODE("Slice", "", x, list(w, "8"), list(w, "16"), list(w, "1"));
    x = NODE("Concat", "axis=1", half, x, NODE("Add", "", half, half));
    return sample(w, x, 32, 29, w->model.width, 1, 2, 1);
}

/* A 1x1 convolution with these biases, to which red and blue add at two outputs, unless at -1. */
static const char *head(writer *w, const char *x, const float *bias, int outputs, int red, int blue)
{
    const int width = w->model.width, first = w->model.family == TINY_YOLOX ? 1 : 3;
    float *weights = zeros(outputs * width);
    if (red >= 0) {
        weights[(red + 1) * width - first] = 0.9F / 255;
        weights[(blue + 1) * width - (4 - first)] = 0.9F / 255;
    }
    return NODE("Conv", "", x,
                floats(w, text_of("%d,%d,1,1", outputs, width), weights, outputs * width),
                floats(w, text_of("%d", outputs), bias, outputs));
}

/* Adds each cell's place to the first two of so many rows. */
static const char *add_grid(writer *w, const char *x, int rows, float less)
{
    float *grid = zeros(rows * CELLS);
    for (int i = 0; i < CELLS; i++) {
        const int column = i % GRID, row = i / GRID;
        grid[i] = (float)(8 * column) - less, grid[CELLS + i] = (float)(8 * row) - less;
    }
    return NODE("Add", "", x, floats(w, text_of("%d,%d", rows, CELLS), grid, rows * CELLS));
}

static const char *detector(writer *w, const char *x)
{
    const int classes = w->model.classes, row = 5 + classes;
    float *bias = zeros(3 * row);
    if (w->model.family == TINY_YOLOV8) {
        const char *box = NODE("Reshape", "", head(w, x, bias, 8, -1, -1), list(w, "1,4,2,64"));
        box = NODE("Softmax", "axis=1", NODE("Transpose", "perm=0,2,1,3", box));
        box = NODE("Conv", "", box, floats(w, "1,2,1,1", (float[]){ 0, 32 }, 2));
        box = add_grid(w, NODE("Reshape", "", box, list(w, "1,4,-1")), 4, 16);
        x = NODE("Reshape", "", head(w, x, bias, classes, 0, classes - 1), list(w, "0,0,-1"));
        return NODE("Concat", "axis=1", box, x);
    }
    bias[2] = bias[3] = w->model.family == TINY_YOLOX ? logf(2) : 16;
    bias[4] = 1;
    if (w->model.family == TINY_YOLOX) {
        x = NODE("Reshape", "", head(w, x, bias, row, 5, row - 1), list(w, "0,0,-1"));
        return NODE("Transpose", "perm=0,2,1", x);
    }
    x = NODE("Reshape", "", head(w, x, bias, 3 * row, 5, row - 1), list(w, "1,3,-1,64"));
    x = NODE("Transpose", "perm=0,1,3,2", add_grid(w, x, row, 0));
    return NODE("Reshape", "", x, list(w, text_of("1,-1,%d", row)));
}

static bytes wrapped(unsigned field, bytes message)
{
    bytes outer = { 0 };
    put_message(&outer, field, message);
    return outer;
}

static void declare(writer *w, const char *output)
{
    const int sizes[] = { 1, 3, SIDE, SIDE };
    bytes shape = { 0 }, type = { 0 }, input = { 0 }, result = { 0 };
    for (int i = 0; i < 4; i++) {
        bytes size = { 0 };
        put_integer(&size, 1, sizes[i]);
        put_message(&shape, 1, size);
    }
    put_integer(&type, 1, FLOAT);
    put_message(&type, 2, shape);
    put_text(&input, 1, "images");
    put_message(&input, 2, wrapped(1, type));
    put_message(&w->graph, 11, input);
    put_text(&result, 1, output);
    put_message(&w->graph, 12, result);
}

/* A graph in an attribute of a node, again and again. */
static void nest(writer *w)
{
    bytes graph = { 0 };
    put_text(&graph, 2, "core");
    for (int depth = 0; depth < 5000; depth++)
        graph = wrapped(1, wrapped(5, wrapped(6, graph)));
    put(&w->graph, graph.data, graph.size);
    free(graph.data);
}

void write_tiny_yolo(const char *path, tiny_yolo model)
{
    model.classes += model.classes ? 0 : 2;
    model.width += model.width ? 0 : 8;
    writer *w = &(writer){ .model = model };
    const char *x = backbone(w);
    if (model.flaw == FLAW_OPERATOR)
        x = NODE("HardSwish", "", x);
    if (model.flaw == FLAW_CYCLE)
        x = NODE("Add", "", x, text_of("n%d", w->names));
    if (model.has_late_cast) {
        const char *early = NODE("Identity", "", text_of("n%d", w->names + 1));
        NODE("Cast", "to=10", x);
        x = early;
    }
    if (model.flaw == FLAW_NESTING)
        nest(w);
    declare(w, model.flaw == FLAW_NO_DETECTOR ? x : detector(w, x));

    bytes file = { 0 }, opset = { 0 }, names = { 0 };
    put_integer(&file, 1, 8);
    put_message(&file, 7, w->graph);
    put_integer(&opset, 2, 17);
    put_message(&file, 8, opset);
    if (model.names) {
        put_text(&names, 1, "names");
        put_text(&names, 2, model.names);
        put_message(&file, 14, names);
    }
    write_bytes(path, file.data, file.size);
    free(file.data);
}
