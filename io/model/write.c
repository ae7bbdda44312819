#include <errno.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/model/model.h"
#include "io/model/native.h"
#include "io/store/save.h"

/* Prints the fewest digits that read back as the same float. */
static void print_float(FILE *out, float value)
{
    char text[32];
    for (int digits = FLT_DIG; digits <= FLT_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtof(text, NULL) == value)
            break;
    }
    fputs(text, out);
}

static void print_number(FILE *out, vf_key_type type, const void *numbers, int index)
{
    if (type == VF_KEY_INT)
        fprintf(out, "%d", ((const int *)numbers)[index]);
    else
        print_float(out, ((const float *)numbers)[index]);
}

static void print_list(FILE *out, vf_key_type type, const void *numbers, int count)
{
    enum { ON_A_LINE = 6 };
    fputc('[', out);
    for (int i = 0; i < count; i++) {
        if (i > 0)
            fputc(',', out);
        if (count > ON_A_LINE && i % ON_A_LINE == 0)
            fputs("\n    ", out);
        else if (i > 0)
            fputc(' ', out);
        print_number(out, type, numbers, i);
    }
    fputc(']', out);
}

static void print_label(FILE *out, const char *label)
{
    fputc('"', out);
    for (; *label; label++)
        fprintf(out, strchr("\"\\%", *label) ? "\\x%02x" : "%c", *label);
    fputc('"', out);
}

static void print_keys(FILE *out, const char *section, const vf_key *keys, const vf_model *model)
{
    if (section)
        fprintf(out, "%s:\n", section);
    for (const vf_key *key = keys; key->name; key++) {
        const void *member = (const char *)model + key->offset;
        fprintf(out, "%s%s: ", section ? "  " : "", key->name);
        if (key->type == VF_KEY_LABEL)
            print_label(out, member);
        else if (key->type == VF_KEY_FLAG)
            fputs(*(const bool *)member ? "true" : "false", out);
        else if (key->type == VF_KEY_NORM)
            fputs(vf_norm_names[*(const vf_norm *)member], out);
        else if (key->count == 1)
            print_number(out, key->type, member, 0);
        else
            print_list(out, key->type, member, key->count);
        fputc('\n', out);
    }
}

/* As one scalar, which parses several times faster than a list. */
static void print_tree(FILE *out, const vf_tree *tree)
{
    fputs("  -", out);
    for (const vf_split *split = tree->splits; split < tree->splits + (VF_LEAVES - 1); split++)
        fprintf(out, " %d %d %d %d %d %d %d", split->a.x, split->a.y, split->a.channel, split->b.x,
                split->b.y, split->b.channel, split->threshold);
    for (int i = 0; i < VF_LEAVES; i++)
        fprintf(out, " %d", tree->leaves[i]);
    fputc('\n', out);
}

static void print_model(FILE *out, const vf_model *model)
{
    const vf_forest *forest = &model->forest;
    fprintf(out, VF_MODEL_FORMAT_KEY ": %d\n", VF_MODEL_FORMAT);
    print_keys(out, NULL, vf_top_keys, model);
    print_keys(out, "hog", vf_hog_keys, model);
    if (forest->count) {
        print_keys(out, "forest", vf_forest_keys, model);
        fputs("  floors: ", out);
        print_list(out, VF_KEY_INT, forest->floors, forest->count / VF_TREE_GROUP);
        fputs("\n  trees:\n", out);
        for (int i = 0; i < forest->count; i++)
            print_tree(out, &forest->trees[i]);
    }
    /* svm comes last, so that a file that is cut short lacks a key or the closing bracket. */
    print_keys(out, "svm", vf_svm_keys, model);
    fputs("  weights: ", out);
    print_list(out, VF_KEY_FLOAT, model->weights, vf_hog_features(&model->hog));
    fputc('\n', out);
}

static void write_model(vf_file *file, const void *model)
{
    FILE *out = vf_file_stream(file);
    if (!out) {
        vf_file_fail(file, ENOMEM);
        return;
    }
    print_model(out, model);
    fclose(out);
}

bool vf_model_is_native(const char *path)
{
    char start[] = VF_MODEL_FORMAT_KEY ":";
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    const bool is_read = fgets(start, sizeof start, file);
    fclose(file);
    return is_read && strcmp(start, VF_MODEL_FORMAT_KEY ":") == 0;
}

vf_status vf_model_write(const char *path, const vf_model *model, vf_error *err)
{
    return vf_save_file(path, write_model, model, err);
}
