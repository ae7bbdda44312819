#include "io/listing/list.h"

#include <string.h>
#include <unistd.h>

#include "io/document.h"
#include "io/listing/names.h"
#include "io/name.h"

enum { MAX_MEBIBYTES = 128 };

#define BLANKS " \t"

/* Even where NUL separates names, only binary data has long runs of it. */
static vf_status refuse_binary(const vf_list *list, const char *title, vf_error *err)
{
    static const char nuls[8];
    if (!memmem(list->text, list->size, nuls, list->nul_separated ? sizeof nuls : 1))
        return VF_OK;
    return vf_refuse(err, title, 0, "is not a list of names: it holds %s",
                     list->nul_separated
                         ? "binary data"
                         : "NUL bytes (only --from with -0 takes those; save other text as UTF-8)");
}

vf_status vf_list_read(vf_list *list, const char *path, bool nul_separated, vf_error *err)
{
    *list = (vf_list){ .nul_separated = nul_separated };
    if (vf_media_by_name(path) != VF_MEDIA_NONE)
        return vf_refuse(err, path, 0,
                         "is a video or an image, not a list of names; give it without --from");
    vf_document document;
    const vf_status status =
        vf_is_standard_stream(path)
            ? vf_document_read(stdin, vf_input_label(path), MAX_MEBIBYTES, &document, err)
            : vf_document_load(path, MAX_MEBIBYTES, &document, err);
    list->text = (char *)document.text;
    list->size = document.size;
    return status == VF_OK ? refuse_binary(list, document.name, err) : status;
}

/* Blanks around a name are a typing mistake, unless a file really has them. */
static char *without_blanks(char *line)
{
    char *start = line + strspn(line, BLANKS), *end = strchr(start, '\0');
    while (end > start && strchr(BLANKS, end[-1]))
        end--;
    if ((start > line || *end) && access(line, F_OK) == 0)
        return line;
    *end = '\0';
    return start;
}

/* Windows Explorer's "Copy as path" puts each path in double quotes. */
static char *without_quotes(char *name)
{
    const size_t length = strlen(name);
    if (length < 2 || name[0] != '"' || name[length - 1] != '"')
        return name;
    name[length - 1] = '\0';
    return name + 1;
}

const char *vf_list_next(vf_list *list)
{
    while (list->next < list->size) {
        char *line = list->text + list->next;
        const size_t length = strcspn(line, list->nul_separated ? "" : "\r\n");
        line[length] = '\0';
        list->next += length + 1;
        const char *name = list->nul_separated ? line : without_quotes(without_blanks(line));
        if (*name)
            return name;
    }
    return NULL;
}
