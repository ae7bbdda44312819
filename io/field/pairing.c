#include "io/field/pairing.h"

#include <limits.h>
#include <stdio.h>

#include "io/name.h"
#include "io/path.h"

/* The fields of one folder. */
typedef struct {
    const vf_listed_field *first;
    size_t count;
} field_group;

static field_group group_in(const vf_field_list *list, const char *folder)
{
    const size_t start = vf_field_list_seek(list, folder, "");
    size_t end = start;
    while (end < list->count && strcmp(list->fields[end].folder, folder) == 0)
        end++;
    return (field_group){ list->fields + start, end - start };
}

static const vf_listed_field *find(const vf_field_list *list, const char *folder, const char *name)
{
    const size_t at = vf_field_list_seek(list, folder, name);
    const vf_listed_field *field = list->fields + at;
    return at < list->count && strcmp(field->folder, folder) == 0 && strcmp(field->name, name) == 0
               ? field
               : NULL;
}

static bool pair_by_name(const vf_field_list *flows, field_group truths,
                         const vf_listed_field **matches)
{
    bool any = false;
    for (size_t i = 0; i < truths.count; i++) {
        const vf_listed_field *truth = &truths.first[i];
        const vf_listed_field *flow = find(flows, truth->folder, truth->name);
        if (flow && flow->stacked == truth->stacked) {
            matches[i] = flow;
            any = true;
        }
    }
    return any;
}

static bool is_one_stack(field_group fields)
{
    for (size_t i = 0; i < fields.count; i++)
        if (strcmp(fields.first[i].path, fields.first->path) != 0)
            return false;
    return true;
}

static bool is_numbered_by_vflow(field_group fields)
{
    for (size_t i = 0; i < fields.count; i++)
        if (!vf_field_number(fields.first[i].name, "flow_"))
            return false;
    return true;
}

/* If vflow numbered both, then different numbers are different frames. */
static bool go_by_order(field_group a, field_group b)
{
    return a.count == b.count && (is_one_stack(a) || is_one_stack(b) ||
                                  is_numbered_by_vflow(a) != is_numbered_by_vflow(b));
}

static const vf_listed_field *named_like_folder(const vf_field_list *list, const char *relative)
{
    const char *name = vf_path_last(relative);
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", name == relative ? 0 : (int)(name - relative) - 1,
             relative);
    return find(list, folder, name);
}

static const vf_listed_field *only_field_in_folder_of_name(const vf_field_list *list,
                                                           const vf_listed_field *field)
{
    const vf_path relative = vf_path_in(field->folder, field->name);
    const field_group fields = group_in(list, relative.text);
    return fields.count == 1 ? fields.first : NULL;
}

static void pair_group(const vf_field_list *flows, field_group truths,
                       const vf_listed_field **matches)
{
    const field_group same_folder = group_in(flows, truths.first->folder);
    const bool by_order = !pair_by_name(flows, truths, matches) && go_by_order(same_folder, truths);
    for (size_t i = 0; i < truths.count; i++)
        if (!matches[i])
            matches[i] = by_order ? &same_folder.first[i]
                                  : only_field_in_folder_of_name(flows, &truths.first[i]);
    if (truths.count == 1 && !*matches)
        *matches = named_like_folder(flows, truths.first->folder);
}

void vf_pair_fields(const vf_field_list *flows, const vf_field_list *truths,
                    const vf_listed_field **matches)
{
    for (size_t done = 0; done < truths->count;) {
        const field_group next = group_in(truths, truths->fields[done].folder);
        pair_group(flows, next, matches + done);
        done += next.count;
    }
}
