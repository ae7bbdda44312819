#include "io/model/keys.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "io/model/label.h"

/* A feature is below 2e3, so even the most weights and then a gain keep a score below 1e27. */
static const double MAX_MAGNITUDE = 1e9;
static const float MIN_SIGMA = 0.01F;
enum { MIN_OBJECT = 4, MIN_HEIGHT = 8, QUOTED = 40 };

vf_status vf_key_find(const vf_parse_tree *file, const vf_node *parent, const char *name,
                      vf_node **node, vf_error *err)
{
    *node = vf_node_child(parent, name);
    if (!*node) {
        const vf_node *last = &file->nodes[file->count - 1];
        for (const vf_node *holder = last; holder; holder = holder->parent)
            if (holder == parent)
                return vf_refuse(err, file->name, last->line, "the file ends without '%s'", name);
        return vf_refuse(err, file->name, parent->line, "'%s' is missing from '%.*s'", name, QUOTED,
                         parent->key);
    }
    const vf_node *again = vf_node_child(&(vf_node){ .first = (*node)->next }, name);
    if (again)
        return vf_refuse(err, file->name, again->line, "'%s' is given twice", name);
    (*node)->target = *node;
    return VF_OK;
}

/* Numbers. */

static bool is_space(char c)
{
    return c == ' ' || c == '\n' || c == '\t' || c == '\r';
}

static int count_words(const vf_node *node)
{
    int words = 0;
    for (size_t i = 0; i < node->length; i++)
        words += !is_space(node->text[i]) && (i == 0 || is_space(node->text[i - 1]));
    return words;
}

int vf_node_count_numbers(const vf_node *node)
{
    int count = count_words(node);
    for (const vf_node *item = node->first; item; item = item->next)
        count += count_words(item);
    return count;
}

static const char *name_of(const vf_node *node)
{
    return node->key ? node->key : node->parent->key;
}

/* Stores the number at `word`, and returns its end; NULL if it is none of that type. */
static const char *parse_number(const char *word, vf_key_type type, void *numbers, int index)
{
    char *end;
    if (type == VF_KEY_INT) {
        const long long value = strtoll(word, &end, 10);
        ((int *)numbers)[index] = (int)value;
        return value >= INT_MIN && value <= INT_MAX ? end : NULL;
    }
    const float value = strtof(word, &end);
    ((float *)numbers)[index] = value;
    return fabsf(value) <= MAX_MAGNITUDE ? end : NULL;
}

static vf_status read_words(const vf_parse_tree *file, const vf_node *node, vf_key_type type,
                            void *numbers, int *done, vf_error *err)
{
    for (size_t at = 0; at < node->length; at++) {
        const char *word = node->text + at;
        if (is_space(*word))
            continue;
        const char *end = parse_number(word, type, numbers, (*done)++);
        at += strcspn(word, " \n\t\r");
        if (end != node->text + at || (at < node->length && !is_space(*end)))
            return vf_refuse(err, file->name, node->line + vf_line_breaks(node->text, at, at),
                             "%s: expected %s, got '%.*s'", name_of(node),
                             type == VF_KEY_INT ? "a whole number" : "a number from -1e9 to 1e9",
                             vf_min((int)(node->text + at - word), QUOTED), word);
    }
    return VF_OK;
}

vf_status vf_node_read_numbers(const vf_parse_tree *file, vf_node *node, vf_key_type type,
                               int count, void *numbers, vf_error *err)
{
    for (const vf_node *item = node->first; item; item = item->next)
        if (item->key || item->first)
            return vf_refuse(err, file->name, item->line, "%s: expected only numbers",
                             name_of(node));
    const int found = vf_node_count_numbers(node);
    if (found != count)
        return vf_refuse(err, file->name, node->line, "%s: expected %d number%s, got %d",
                         name_of(node), count, count == 1 ? "" : "s", found);
    int done = 0;
    VF_TRY(read_words(file, node, type, numbers, &done, err));
    for (const vf_node *item = node->first; item; item = item->next)
        VF_TRY(read_words(file, item, type, numbers, &done, err));
    return VF_OK;
}

/* Other values. */

static vf_status read_flag(const vf_parse_tree *file, const vf_node *node, const char *text,
                           bool *flag, vf_error *err)
{
    *flag = strcasecmp(text, "true") == 0 || strcmp(text, "1") == 0;
    if (*flag || strcasecmp(text, "false") == 0 || strcmp(text, "0") == 0)
        return VF_OK;
    return vf_refuse(err, file->name, node->line, "%s: expected true, false, 1 or 0", node->key);
}

static vf_status read_norm(const vf_parse_tree *file, const vf_node *node, const char *text,
                           vf_norm *norm, vf_error *err)
{
    for (*norm = 0; vf_norm_names[*norm]; (*norm)++)
        if (strcasecmp(text, vf_norm_names[*norm]) == 0)
            return VF_OK;
    return vf_refuse(err, file->name, node->line, "%s: expected l2-hys, l2 or l1", node->key);
}

static vf_status read_key(const vf_parse_tree *file, vf_node *node, const vf_key *key, void *member,
                          vf_error *err)
{
    const char *text = node->length && strlen(node->text) == node->length ? node->text : "";
    node->target = member;
    switch (key->type) {
    case VF_KEY_FLAG:
        return read_flag(file, node, text, member, err);
    case VF_KEY_NORM:
        return read_norm(file, node, text, member, err);
    case VF_KEY_LABEL:
        if (vf_model_check_label(text, err) != VF_OK)
            return vf_refuse(err, file->name, node->line, "%s", err->message);
        memcpy(member, text, strlen(text) + 1);
        return VF_OK;
    default:
        return vf_node_read_numbers(file, node, key->type, key->count, member, err);
    }
}

vf_status vf_keys_read(const vf_parse_tree *file, const vf_node *parent, const vf_key *keys,
                       vf_model *model, vf_error *err)
{
    for (const vf_key *key = keys; key->name; key++) {
        vf_node *node;
        VF_TRY(vf_key_find(file, parent, key->name, &node, err));
        VF_TRY(read_key(file, node, key, (char *)model + key->offset, err));
    }
    return VF_OK;
}

/* Checks. */

static int line_of(const vf_parse_tree *file, const void *member, const vf_node *otherwise)
{
    for (int i = 0; i < file->count; i++)
        if (file->nodes[i].target == member)
            return file->nodes[i].line;
    return otherwise->line;
}

vf_status vf_keys_check_hog(const vf_parse_tree *file, const vf_node *otherwise, const vf_hog *hog,
                            bool with_trees, vf_error *err)
{
    const void *culprit;
    if (vf_hog_check(hog, with_trees, &culprit, err) != VF_OK)
        return vf_refuse(err, file->name, line_of(file, culprit, otherwise), "%s", err->message);
    if (hog->sigma < MIN_SIGMA)
        return vf_refuse(err, file->name, line_of(file, &hog->sigma, otherwise),
                         "the blocks' sigma must be at least %g", MIN_SIGMA);
    return VF_OK;
}

static bool lies_within(float start, float length, int side)
{
    return start >= 0 && length >= MIN_OBJECT && start + length <= (float)side;
}

vf_status vf_keys_check_object(const vf_parse_tree *file, const vf_node *otherwise,
                               const vf_model *model, vf_error *err)
{
    const vf_box object = model->object;
    if (!lies_within(object.x, object.width, model->hog.window.width) ||
        !lies_within(object.y, object.height, model->hog.window.height))
        return vf_refuse(err, file->name, line_of(file, &model->object, otherwise),
                         "the object must lie within the window, and have sides of at least %d "
                         "pixels",
                         MIN_OBJECT);
    if (model->min_height < MIN_HEIGHT || model->min_height > VF_MAX_SIDE)
        return vf_refuse(err, file->name, line_of(file, &model->min_height, otherwise),
                         "the least height to look for must be from %d to %d pixels", MIN_HEIGHT,
                         VF_MAX_SIDE);
    return VF_OK;
}
