#include "io/onnx/class_names.h"

#include <stdlib.h>
#include <string.h>

#include "io/model/label.h"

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

static vf_status read_lines(vf_yolo_network *network, const char *model, vf_document file,
                            vf_error *err)
{
    int count = 0;
    for (size_t at = 0; at < file.size; at++) {
        size_t start = at;
        while (at < file.size && file.text[at] != '\n' && file.text[at] != '\r')
            at++;
        size_t end = at;
        while (start < end && is_blank(file.text[start]))
            start++;
        while (start < end && is_blank(file.text[end - 1]))
            end--;
        if (start < end && add_name(network, &count, file.text + start, end - start, err) != VF_OK)
            return vf_refuse(err, file.name, vf_document_line(file, start), "%s", err->message);
    }
    return count == network->classes
               ? VF_OK
               : vf_refuse(err, file.name, 0, "it has %d names, one a line, but %s has %d classes",
                           count, model, network->classes);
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
        return read_lines(network, model, file, err);
    if (names)
        return read_names(network, model, names, err);
    if (network->classes == COCO_CLASSES)
        return read_lines(network, model, (vf_document){ "COCO", coco, sizeof coco - 1 }, err);
    for (int i = 0; i < network->classes; i++)
        snprintf(network->labels[i].text, sizeof network->labels[i].text, "%d", i);
    return VF_OK;
}
