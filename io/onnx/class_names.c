#include "io/onnx/class_names.h"

#include <libavutil/avstring.h>
#include <stdlib.h>
#include <string.h>

#include "io/model/label.h"
#include "io/model/parse_tree.h"

enum { COCO_CLASSES = 80 };
static const char coco[] =
    "person\nbicycle\ncar\nmotorcycle\nairplane\nbus\ntrain\ntruck\nboat\ntraffic light\n"
    "fire hydrant\nstop sign\nparking meter\nbench\nbird\ncat\ndog\nhorse\nsheep\ncow\nelephant\n"
    "bear\nzebra\ngiraffe\nbackpack\numbrella\nhandbag\ntie\nsuitcase\nfrisbee\nskis\nsnowboard\n"
    "sports ball\nkite\nbaseball bat\nbaseball glove\nskateboard\nsurfboard\ntennis racket\n"
    "bottle\nwine glass\ncup\nfork\nknife\nspoon\nbowl\nbanana\napple\nsandwich\norange\n"
    "broccoli\ncarrot\nhot dog\npizza\ndonut\ncake\nchair\ncouch\npotted plant\nbed\n"
    "dining table\ntoilet\ntv\nlaptop\nmouse\nremote\nkeyboard\ncell phone\nmicrowave\noven\n"
    "toaster\nsink\nrefrigerator\nbook\nclock\nvase\nscissors\nteddy bear\nhair drier\ntoothbrush";

/* Names beyond the network's classes are only counted. */
static vf_status add_name(vf_yolo_network *network, int *count, const char *text, size_t length,
                          vf_error *err)
{
    char name[VF_MAX_LABEL + 1] = "";
    if (length <= VF_MAX_LABEL && !memchr(text, '\0', length))
        memcpy(name, text, length);
    VF_TRY(vf_model_check_label(name, err));
    if (*count < network->classes)
        memcpy(network->labels[*count].text, name, sizeof name);
    ++*count;
    return VF_OK;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static bool ends_line(char c)
{
    return c == '\n' || c == '\r';
}

typedef struct {
    size_t start, end;
} span;

/* Moves on to the next line that is not blank, less the spaces around it. */
static bool next_line(vf_document file, span *line)
{
    size_t at = line->end;
    while (at < file.size && (is_blank(file.text[at]) || ends_line(file.text[at])))
        at++;
    *line = (span){ at, at };
    for (; at < file.size && !ends_line(file.text[at]); at++)
        line->end = is_blank(file.text[at]) ? line->end : at + 1;
    return line->start < line->end;
}

/* Where the name begins in a line such as "2 fox" or "2: fox", or 0 if it lacks that number. */
static size_t after_number(vf_document file, span line, int number)
{
    char digits[16];
    const size_t first = line.start + (size_t)sprintf(digits, "%d", number);
    if (first >= line.end || memcmp(file.text + line.start, digits, first - line.start) != 0)
        return 0;
    size_t at = first + (strchr(":,;", file.text[first]) != NULL);
    while (at < line.end && is_blank(file.text[at]))
        at++;
    return at > first && at < line.end ? at : 0;
}

static bool is_numbered(vf_document file)
{
    span line = { 0 };
    for (int number = 0; next_line(file, &line); number++)
        if (!after_number(file, line, number))
            return false;
    return true;
}

/* Spreadsheets put a name in quotes, and double those within it. */
static size_t unquote(vf_document file, span line, char name[VF_MAX_LABEL + 1])
{
    const char *text = file.text;
    const bool is_quoted =
        line.end - line.start > 2 && text[line.start] == '"' && text[line.end - 1] == '"';
    size_t length = 0;
    for (size_t at = line.start + is_quoted; at < line.end - is_quoted && length <= VF_MAX_LABEL;
         at++) {
        name[length++] = text[at];
        at += is_quoted && text[at] == '"' && text[at + 1] == '"';
    }
    return length;
}

static vf_status read_lines(vf_yolo_network *network, const char *model, vf_document file,
                            vf_error *err)
{
    const bool has_numbers = is_numbered(file);
    int count = 0;
    for (span line = { 0 }; next_line(file, &line);) {
        char name[VF_MAX_LABEL + 1];
        line.start = has_numbers ? after_number(file, line, count) : line.start;
        if (add_name(network, &count, name, unquote(file, line, name), err) != VF_OK)
            return vf_refuse(err, file.name, vf_document_line(file, line.start), "%s",
                             err->message);
    }
    return count == network->classes
               ? VF_OK
               : vf_refuse(err, file.name, 0, "it has %d name%s, one a line, but %s has %d classes",
                           count, count == 1 ? "" : "s", model, network->classes);
}

/* A list, or a mapping from 0 up. Ultralytics' data sets have it under the key `names`. */
static vf_status read_entries(vf_yolo_network *network, const char *model,
                              const vf_parse_tree *tree, vf_error *err)
{
    const vf_node *names = tree->count ? vf_node_child(tree->nodes, "names") : NULL;
    int count = 0;
    for (const vf_node *n = names         ? names->first
                            : tree->count ? tree->nodes->first
                                          : NULL;
         n; n = n->next) {
        char number[16];
        sprintf(number, "%d", count);
        if (!n->text || (n->key && strcmp(n->key, number) != 0))
            return vf_refuse(err, tree->name, n->line, "expected the name of class %d", count);
        if (add_name(network, &count, n->text, n->length, err) != VF_OK)
            return vf_refuse(err, tree->name, n->line, "%s", err->message);
    }
    return count == network->classes
               ? VF_OK
               : vf_refuse(err, tree->name, 0, "it names %d, but %s has %d classes", count, model,
                           network->classes);
}

static vf_status read_file(vf_yolo_network *network, const char *model, vf_document file,
                           vf_error *err)
{
    const char *dot = strrchr(file.name, '.');
    if (!dot || !av_match_name(dot + 1, "yaml,yml,json"))
        return read_lines(network, model, file, err);
    vf_parse_tree tree;
    vf_status status = vf_parse_tree_read(file, &tree, err);
    if (status == VF_OK)
        status = read_entries(network, model, &tree, err);
    vf_parse_tree_free(&tree);
    return status;
}

/* Reads a string as Python prints it, from its opening quote, and returns what follows. An escape
 * of anything but a quote or a backslash stands for a character that no label may have. */
static const char *read_quoted(const char *at, char name[VF_MAX_LABEL + 1], size_t *length)
{
    const char quote = *at++;
    for (*length = 0; *at && *at != quote; at++) {
        char c = *at;
        if (c == '\\' && at[1])
            c = (char)(strchr("\\'\"", *++at) ? *at : '\n');
        if (*length <= VF_MAX_LABEL)
            name[(*length)++] = c;
    }
    return at + (*at != '\0');
}

/* Ultralytics stores a dict from 0 up, or a list: {0: 'person', 1: "men's room"}. */
static vf_status read_names(vf_yolo_network *network, const char *model, const char *names,
                            vf_error *err)
{
    int count = 0;
    for (const char *at = names; (at = strpbrk(at, "'\""));) {
        char name[VF_MAX_LABEL + 1];
        size_t length;
        at = read_quoted(at, name, &length);
        if (*at != ':' && add_name(network, &count, name, length, err) != VF_OK)
            return vf_refuse(err, model, 0, "class %d: %s; give other names with --labels", count,
                             err->message);
    }
    return count == network->classes
               ? VF_OK
               : vf_refuse(err, model, 0, "it names %d of its %d classes; name them with --labels",
                           count, network->classes);
}

vf_status vf_name_classes(vf_yolo_network *network, const char *model, vf_document file,
                          const char *names, vf_error *err)
{
    if (!(network->labels = calloc((size_t)network->classes, sizeof *network->labels)))
        return vf_fail_memory(err);
    if (file.name)
        return read_file(network, model, file, err);
    if (names)
        return read_names(network, model, names, err);
    if (network->classes == COCO_CLASSES)
        return read_lines(network, model, (vf_document){ "COCO", coco, sizeof coco - 1 }, err);
    for (int i = 0; i < network->classes; i++)
        snprintf(network->labels[i].text, sizeof network->labels[i].text, "%d", i);
    return VF_OK;
}
