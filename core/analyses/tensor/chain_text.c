/* Chains from text, and back. */
#include "core/analyses/tensor/activations.h"
#include "core/analyses/tensor/chain.h"
#include "core/spelling.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_QUOTE = 40, NUMBER_SIZE = 32 };

typedef struct {
    const char *text;
    int length;
} word;

/* What stands before the next colon or comma, less the spaces around it. */
static word take_word(const char **text)
{
    const char *first = *text + strspn(*text, " "), *end = first + strcspn(first, ":,");
    *text = end;
    while (end > first && end[-1] == ' ')
        end--;
    return (word){ first, (int)(end - first) };
}

static int quoted_length(word typed)
{
    return typed.length < LONGEST_QUOTE ? typed.length : LONGEST_QUOTE;
}

/* As relu is in leaky_relu or relu(0.1). */
static const char *longest_name_in(const char *text)
{
    const char *longest = NULL;
    for (int i = 0; i < VF_ACTIVATIONS; i++) {
        const char *name = vf_activations[i].name;
        if (strstr(text, name) && (!longest || strlen(name) > strlen(longest)))
            longest = name;
    }
    return longest;
}

static const char *nearest_name(word typed)
{
    char lower[LONGEST_QUOTE + 1] = "";
    for (int i = 0; i < quoted_length(typed); i++)
        lower[i] = (char)tolower((unsigned char)typed.text[i]);
    const char *nearest = NULL;
    size_t fewest = VF_TOO_DIFFERENT;
    for (int i = 0; i < VF_ACTIVATIONS; i++) {
        const size_t slips = vf_typo_distance(lower, strlen(lower), vf_activations[i].name);
        if (slips < fewest) {
            fewest = slips;
            nearest = vf_activations[i].name;
        }
    }
    return nearest ? nearest : longest_name_in(lower);
}

static vf_status find_activation(word typed, int *row, vf_error *err)
{
    if (typed.length == 0)
        return vf_fail(err, VF_ERR_USAGE, "an activation's name is missing");
    for (*row = 0; *row < VF_ACTIVATIONS; ++*row) {
        const char *name = vf_activations[*row].name;
        if (strncmp(name, typed.text, (size_t)typed.length) == 0 && !name[typed.length])
            return VF_OK;
    }
    const char *nearest = nearest_name(typed);
    if (nearest)
        return vf_fail(err, VF_ERR_USAGE, "unknown activation '%.*s'; did you mean %s?",
                       quoted_length(typed), typed.text, nearest);
    return vf_fail(err, VF_ERR_USAGE, "unknown activation '%.*s'; --list-maps shows them all",
                   quoted_length(typed), typed.text);
}

static vf_status add_parameter(vf_chain *chain, vf_link *link, double value, vf_error *err)
{
    if (link->first + link->count == VF_MAX_CHAIN_PARAMETERS)
        return vf_fail(err, VF_ERR_USAGE, "a chain has at most %d parameters",
                       VF_MAX_CHAIN_PARAMETERS);
    chain->parameters[link->first + link->count++] = value;
    return VF_OK;
}

static vf_status read_parameter(word typed, vf_chain *chain, vf_link *link, vf_error *err)
{
    char *end;
    const double value = strtod(typed.text, &end);
    if (typed.length == 0 || end != typed.text + typed.length || !isfinite((float)value))
        return vf_fail(err, VF_ERR_USAGE, "%s: expected a number that float32 holds, got '%.*s'",
                       vf_activations[link->activation].name, quoted_length(typed), typed.text);
    return add_parameter(chain, link, value, err);
}

static vf_status check_count(const vf_activation *activation, int count, vf_error *err)
{
    const int most = vf_activation_parameter_count(activation);
    if (activation->axiswise ? count >= 2 : count <= most)
        return VF_OK;
    if (activation->unary)
        return vf_fail(err, VF_ERR_USAGE, "%s takes no parameters", activation->name);
    char usage[VF_USAGE_SIZE];
    vf_activation_usage(activation, usage);
    return vf_fail(err, VF_ERR_USAGE, "too %s parameters for %s",
                   activation->axiswise ? "few" : "many", usage);
}

static vf_status read_link(const char **text, vf_chain *chain, vf_link *link, vf_error *err)
{
    VF_TRY(find_activation(take_word(text), &link->activation, err));
    const vf_activation *activation = &vf_activations[link->activation];
    while (**text == ':') {
        ++*text;
        VF_TRY(read_parameter(take_word(text), chain, link, err));
    }
    VF_TRY(check_count(activation, link->count, err));
    while (link->count < vf_activation_parameter_count(activation))
        VF_TRY(add_parameter(chain, link, activation->parameters[link->count].usual, err));
    const char *objection =
        activation->objection ? activation->objection(chain->parameters + link->first) : NULL;
    return objection ? vf_fail(err, VF_ERR_USAGE, "%s: %s", activation->name, objection) : VF_OK;
}

vf_status vf_chain_parse(const char *text, vf_chain *chain, vf_error *err)
{
    memset(chain, 0, sizeof *chain);
    int parameters = 0;
    do {
        if (chain->count == VF_MAX_LINKS)
            return vf_fail(err, VF_ERR_USAGE, "a chain has at most %d activations", VF_MAX_LINKS);
        vf_link *link = &chain->links[chain->count++];
        link->first = parameters;
        VF_TRY(read_link(&text, chain, link, err));
        parameters += link->count;
        if (vf_chain_variants(chain) > VF_MAX_VARIANTS)
            return vf_fail(err, VF_ERR_USAGE, "a chain has at most %d combinations of slopes",
                           VF_MAX_VARIANTS);
    } while (*text++ == ',');
    return VF_OK;
}

/* With no more digits than it takes to read the same number back. */
static int write_parameter(char *text, double value)
{
    for (int digits = 15;; digits++) {
        const int length = snprintf(text, NUMBER_SIZE, ":%.*g", digits, value);
        if (strtod(text + 1, NULL) == value)
            return length;
    }
}

char *vf_chain_text(const vf_chain *chain)
{
    char text[VF_MAX_LINKS * VF_USAGE_SIZE + VF_MAX_CHAIN_PARAMETERS * NUMBER_SIZE] = "";
    char *end = text;
    for (int i = 0; i < chain->count; i++) {
        const vf_link *link = &chain->links[i];
        end += snprintf(end, VF_USAGE_SIZE, "%s%s", i > 0 ? "," : "",
                        vf_activations[link->activation].name);
        for (int j = 0; j < link->count; j++)
            end += write_parameter(end, chain->parameters[link->first + j]);
    }
    return strdup(text);
}
