#include "test/quality/sequence.h"

#include <err.h>
#include <jansson.h>
#include <stdlib.h>

#include "io/name.h"

static vf_detections read_detections(json_t *list)
{
    const size_t count = json_array_size(list);
    vf_detection *items = calloc(count + 1, sizeof *items);
    for (size_t i = 0; i < count; i++) {
        double x, y, width, height, score;
        if (!items || json_unpack(json_array_get(list, i), "{sF sF sF sF sF}", "x", &x, "y", &y,
                                  "w", &width, "h", &height, "score", &score) != 0)
            errx(EXIT_FAILURE, "cannot read a detection");
        items[i].box = (vf_box){ (float)x, (float)y, (float)width, (float)height };
        items[i].score = (float)score;
    }
    return (vf_detections){ items, count };
}

static void add_frame(labelled_sequence *sequence, json_t *record, bool is_video)
{
    const char *input;
    int frame;
    double time;
    json_t *detections;
    if (json_unpack(record, "{ss si sF so}", "input", &input, "frame", &frame, "time", &time,
                    "detections", &detections) != 0)
        return;
    if (sequence->count == MAX_FRAMES)
        errx(EXIT_FAILURE, "%s: more than %d pictures", input, MAX_FRAMES);
    labelled_frame *next = &sequence->frames[sequence->count++];
    *next = (labelled_frame){ .time = time, .found = read_detections(detections) };
    if (is_video)
        snprintf(next->name, sizeof next->name, "%d", frame);
    else
        snprintf(next->name, sizeof next->name, "%s", vf_path_last(input));
}

/* The name reaches the shell through the environment, where it needs no quoting. */
static void search(labelled_sequence *sequence, const char *input, bool is_video)
{
    setenv("INPUT", input, 1);
    FILE *output = popen("exec \"$VFLOW\" --device \"${VFLOW_DEVICE:-cpu}\" --quiet "
                         "--measure detect --threshold=-1 ${MIN_HEIGHT:+--min-height $MIN_HEIGHT} "
                         "-- \"$INPUT\"",
                         "r");
    if (!output)
        err(EXIT_FAILURE, "cannot start vflow");
    for (json_t *record; (record = json_loadf(output, JSON_DISABLE_EOF_CHECK, NULL));) {
        add_frame(sequence, record, is_video);
        json_decref(record);
    }
    if (pclose(output) != 0)
        errx(EXIT_FAILURE, "%s: vflow failed", input);
}

static double next_number(char **row)
{
    const char *cell = strsep(row, ",");
    if (!cell)
        errx(EXIT_FAILURE, "a row of the truth is too short");
    return strtod(cell, NULL);
}

static labelled_frame *frame_named(labelled_sequence *sequence, const char *name)
{
    for (int i = 0; i < sequence->count; i++)
        if (strcmp(sequence->frames[i].name, name) == 0)
            return &sequence->frames[i];
    errx(EXIT_FAILURE, "vflow has no record of %s", name);
}

static void add_person(labelled_sequence *sequence, char *row, bool is_video)
{
    labelled_frame *where = frame_named(sequence, vf_path_last(strsep(&row, ",")));
    const int id = is_video ? (int)next_number(&row) : 0;
    if (where->people == MAX_PEOPLE || id < 0 || id >= MAX_PEOPLE)
        errx(EXIT_FAILURE, "%s: more than %d people", where->name, MAX_PEOPLE);
    float sides[4];
    for (int i = 0; i < 4; i++)
        sides[i] = (float)next_number(&row);
    where->boxes[where->people] = (vf_box){ sides[0], sides[1], sides[2], sides[3] };
    where->ids[where->people++] = id;
}

labelled_sequence *detect_in_sequence(const char *input, const char *truth, bool is_video)
{
    char row[256];
    FILE *table = fopen(truth, "r");
    labelled_sequence *sequence = calloc(1, sizeof *sequence);
    if (!table || !sequence || !fgets(row, sizeof row, table))
        err(EXIT_FAILURE, "%s", truth);
    search(sequence, input, is_video);
    while (fgets(row, sizeof row, table))
        add_person(sequence, row, is_video);
    fclose(table);
    return sequence;
}

void free_sequence(labelled_sequence *sequence)
{
    for (int i = 0; i < sequence->count; i++)
        free(sequence->frames[i].found.items);
    free(sequence);
}
