#include "test/quality/crossings.h"

#include <err.h>
#include <jansson.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static const double tolerance = 0.5; /* in seconds */

typedef struct {
    double labelled, found, wrong;
} crossing_counts;

static const char *text_in(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static double time_of(const json_t *crossing)
{
    return json_number_value(json_object_get(crossing, "time"));
}

/* Removes the nearest label that the record matches, and returns whether there was one. */
static bool take_label(json_t *labels, const json_t *record)
{
    size_t nearest = SIZE_MAX;
    double least = tolerance;
    for (size_t i = 0; i < json_array_size(labels); i++) {
        const json_t *label = json_array_get(labels, i);
        const double distance = fabs(time_of(label) - time_of(record));
        if (distance <= least &&
            strcmp(text_in(label, "direction"), text_in(record, "direction")) == 0) {
            least = distance;
            nearest = i;
        }
    }
    return json_array_remove(labels, nearest) == 0;
}

/* Names reach the shell through the environment, where they need no quoting. */
static void count_case(json_t *labelled, bool with_detector, crossing_counts *counts)
{
    double x1, y1, x2, y2;
    char line[128];
    if (json_unpack(labelled, "{s[FFFF]}", "line", &x1, &y1, &x2, &y2) != 0)
        errx(EXIT_FAILURE, "%s: its line is not four numbers", text_in(labelled, "clip"));
    snprintf(line, sizeof line, "%g,%g,%g,%g", x1, y1, x2, y2);
    setenv("LINE", line, 1);
    setenv("CLIP", text_in(labelled, "clip"), 1);
    setenv("DETECTS", with_detector ? "yes" : "", 1);
    FILE *output =
        popen("exec \"$VFLOW\" --device \"${VFLOW_DEVICE:-cpu}\" --quiet --measure motion "
              "--line \"$LINE\" ${DETECTS:+--model \"$DATA/models/yolox_nano.onnx\"} "
              "-- \"$DATA/footage/$CLIP\"",
              "r");
    if (!output)
        err(EXIT_FAILURE, "cannot start vflow");
    json_t *labels = json_copy(json_object_get(labelled, "crossings"));
    counts->labelled += (double)json_array_size(labels);
    for (json_t *record; (record = json_loadf(output, JSON_DISABLE_EOF_CHECK, NULL));
         json_decref(record))
        if (strcmp(text_in(record, "type"), "crossing") == 0)
            ++*(take_label(labels, record) ? &counts->found : &counts->wrong);
    json_decref(labels);
    if (pclose(output) != 0)
        errx(EXIT_FAILURE, "%s: vflow failed", text_in(labelled, "clip"));
}

void score_crossings(const char *data, target_counts *targets)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/footage/labels.json", data);
    json_error_t why;
    json_t *cases = json_load_file(path, 0, &why);
    if (!cases)
        errx(EXIT_FAILURE, "%s", why.text);
    setenv("DATA", data, 1);
    crossing_counts people = { 0 }, cars = { 0 }, detected = { 0 };
    for (size_t i = 0; i < json_array_size(cases); i++) {
        json_t *labelled = json_array_get(cases, i);
        const json_t *first = json_array_get(json_object_get(labelled, "crossings"), 0);
        if (!first)
            continue;
        const bool has_people = strcmp(text_in(first, "label"), "person") == 0;
        count_case(labelled, false, has_people ? &people : &cars);
        if (!has_people)
            count_case(labelled, true, &detected);
    }
    json_decref(cases);
    check_target("cars counted", cars.found / cars.labelled, AT_LEAST, 1, targets);
    check_target("  false", cars.wrong, AT_MOST, 0, targets);
    check_target("with YOLOX-nano", detected.found / detected.labelled, AT_LEAST, 1, targets);
    check_target("  false", detected.wrong, AT_MOST, 0, targets);
    check_target("people counted", people.found / people.labelled, AT_LEAST, 0.8, targets);
    check_target("  false", people.wrong, AT_MOST, 1, targets);
}
