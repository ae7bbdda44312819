#include "cli/vflow/option_types.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cli/vflow/device.h"
#include "core/analyses/tensor/activations.h"
#include "core/options/scan.h"
#include "core/options/types.h"
#include "io/listing/listing.h"
#include "io/text.h"

static vf_status parse_region_file(const vf_option *option, const char *text, void *value,
                                   vf_error *err)
{
    vf_region_files *files = value;
    if (files->count == VF_MAX_REGIONS)
        return vf_fail(err, VF_ERR_USAGE, "%s can be given at most %d times", option->name,
                       VF_MAX_REGIONS);
    return vf_path_type.parse(option, text, (void *)&files->paths[files->count++], err);
}

static vf_status parse_chain(const vf_option *option, const char *text, void *value, vf_error *err)
{
    vf_error cause;
    const vf_status status = vf_chain_parse(text, value, &cause);
    return status == VF_OK ? VF_OK : vf_fail(err, status, "%s: %s", option->name, cause.message);
}

static json_t *describe_chain(const vf_option *option, const void *value)
{
    (void)option;
    char *text = vf_chain_text(value);
    json_t *described = text && *text ? json_string(text) : NULL;
    free(text);
    return described;
}

static const char *activation_at(const vf_option *option, int index)
{
    (void)option;
    return index < VF_ACTIVATIONS ? vf_activations[index].name : NULL;
}

/* A number, or a fraction such as 1/255. */
static bool scan_fraction(const char **text, const vf_option *option, double *value)
{
    double divisor = 1;
    if (!vf_scan_number(text, option->min, option->max, value) ||
        (vf_scan_mark(text, '/') && !vf_scan_number(text, option->min, option->max, &divisor)))
        return false;
    *value /= divisor;
    return *value >= option->min && *value <= option->max;
}

static vf_status parse_channels(const vf_option *option, const char *text, void *value,
                                vf_error *err)
{
    double *numbers = value;
    const char *rest = text;
    bool valid = scan_fraction(&rest, option, &numbers[0]);
    const bool has_three = *rest != '\0';
    for (int i = 1; valid && i < 3; i++) {
        numbers[i] = numbers[0];
        valid =
            !has_three || (vf_scan_mark(&rest, ',') && scan_fraction(&rest, option, &numbers[i]));
    }
    if (valid && !*rest)
        return VF_OK;
    return vf_expected(option, text, err, "one number or three, from %g to %g", option->min,
                       option->max);
}

static json_t *describe_channels(const vf_option *option, const void *value)
{
    (void)option;
    const double *numbers = value;
    return json_pack("[fff]", numbers[0] + 0.0, numbers[1] + 0.0, numbers[2] + 0.0);
}

static vf_status parse_cutoff(const vf_option *option, const char *text, void *value, vf_error *err)
{
    return vf_integer_type.parse(option, text, value, err);
}

static json_t *describe_cutoff(const vf_option *option, const void *value)
{
    (void)option;
    const int cutoff = *(const int *)value;
    return cutoff < 0 ? NULL : json_integer(cutoff);
}

static vf_status parse_label(const vf_option *option, const char *text, void *value, vf_error *err)
{
    return vf_path_type.parse(option, text, value, err);
}

static json_t *describe_label(const vf_option *option, const void *value)
{
    (void)option;
    const char *label = *(const char *const *)value;
    return label ? vf_json_text(label) : NULL;
}

static bool scan_cards(const char *text, vf_device_list *list)
{
    list->count = 0;
    for (char mark = ':'; list->count < VF_MAX_GPUS && vf_scan_mark(&text, mark); mark = ',')
        if (!vf_scan_integer(&text, 0, INT_MAX, &list->gpus[list->count++]))
            return false;
    return !*text;
}

static const char *device_kind_at(const vf_option *option, int index)
{
    static const char *const kinds[] = {
        [VF_DEVICE_AUTO] = "auto", [VF_DEVICE_CPU] = "cpu", [VF_DEVICE_CUDA] = "cuda", NULL
    };
    (void)option;
    return kinds[index];
}

static vf_status parse_device(const vf_option *option, const char *text, void *value, vf_error *err)
{
    vf_device_list *list = value;
    for (vf_device_kind kind = VF_DEVICE_AUTO; kind <= VF_DEVICE_CUDA; kind++) {
        const char *name = device_kind_at(option, (int)kind);
        if (strncmp(text, name, strlen(name)) != 0)
            continue;
        const char *rest = text + strlen(name);
        *list = (vf_device_list){ .kind = kind, .count = 1 };
        if (!*rest || (kind == VF_DEVICE_CUDA && scan_cards(rest, list)))
            return VF_OK;
    }
    return vf_expected(option, text, err, "auto, cpu, cuda or cuda:N,N,...");
}

static vf_status parse_shard(const vf_option *option, const char *text, void *value, vf_error *err)
{
    vf_shard *shard = value;
    const char *rest = text;
    if (vf_scan_integer(&rest, 0, INT_MAX, &shard->index) && vf_scan_mark(&rest, '/') &&
        vf_scan_integer(&rest, shard->index + 1.0, INT_MAX, &shard->count) && !*rest)
        return VF_OK;
    return vf_expected(option, text, err, "K/N with K from 0 to N - 1");
}

const vf_option_type vf_region_files_type = { .parse = parse_region_file };
const vf_option_type vf_chain_type = {
    .parse = parse_chain, .describe = describe_chain, .word = activation_at, .is_list = true
};
const vf_option_type vf_channels_type = { .parse = parse_channels, .describe = describe_channels };
const vf_option_type vf_cutoff_type = { .parse = parse_cutoff, .describe = describe_cutoff };
const vf_option_type vf_label_type = { .parse = parse_label, .describe = describe_label };
const vf_option_type vf_device_type = { .parse = parse_device, .word = device_kind_at };
const vf_option_type vf_shard_type = { .parse = parse_shard };
