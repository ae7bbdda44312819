#include "cli/vflow/option_types.h"

#include <limits.h>
#include <string.h>

#include "cli/vflow/device.h"
#include "core/options/scan.h"
#include "core/options/types.h"
#include "io/dates.h"
#include "io/input/input.h"
#include "io/listing/listing.h"

static vf_status parse_region_file(const vf_option *option, const char *text, void *value,
                                   vf_error *err)
{
    vf_region_files *files = value;
    if (files->count == VF_MAX_REGIONS)
        return vf_fail(err, VF_ERR_USAGE, "%s can be given at most %d times", option->name,
                       VF_MAX_REGIONS);
    return vf_path_type.parse(option, text, (void *)&files->paths[files->count++], err);
}

static bool scan_gpus(const char *text, vf_device_list *list)
{
    list->count = 0;
    for (char mark = ':'; list->count < VF_MAX_GPUS && vf_scan_mark(&text, mark); mark = ',')
        if (!vf_scan_integer(&text, 0, INT_MAX, &list->gpus[list->count++]))
            return false;
    return !*text;
}

static const char *device_type_at(const vf_option *option, int index)
{
    static const char *const names[] = {
        [VF_DEVICE_AUTO] = "auto", [VF_DEVICE_CPU] = "cpu", [VF_DEVICE_CUDA] = "cuda", NULL
    };
    (void)option;
    return names[index];
}

static vf_status parse_device(const vf_option *option, const char *text, void *value, vf_error *err)
{
    vf_device_list *list = value;
    for (vf_device_type type = VF_DEVICE_AUTO; type <= VF_DEVICE_CUDA; type++) {
        const char *name = device_type_at(option, (int)type);
        if (strncmp(text, name, strlen(name)) != 0)
            continue;
        const char *rest = text + strlen(name);
        *list = (vf_device_list){ .type = type, .count = 1 };
        if (!*rest || (type == VF_DEVICE_CUDA && scan_gpus(rest, list)))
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

static const char *clock_word_at(const vf_option *option, int index)
{
    static const char *const words[] = { "auto", "none", NULL };
    (void)option;
    return words[index];
}

static vf_status parse_clock(const vf_option *option, const char *text, void *value, vf_error *err)
{
    vf_clock_choice *clock = value;
    const char *rest = text;
    *clock = (vf_clock_choice){ .is_given = strcmp(text, "auto") != 0 };
    if (!clock->is_given || strcmp(text, "none") == 0 ||
        (vf_scan_date(&rest, &clock->date) && !*rest))
        return VF_OK;
    return vf_expected(option, text, err, "auto, none or a time such as 2024-05-17T14:30:05");
}

static json_t *describe_clock(const vf_option *option, const void *value)
{
    const vf_clock_choice *clock = value;
    (void)option;
    if (!clock->is_given)
        return NULL;
    return json_string(clock->date.is_known ? vf_date_iso(clock->date).text : "none");
}

const vf_option_type vf_clock_type = { parse_clock, describe_clock, .word = clock_word_at };
const vf_option_type vf_region_files_type = { .parse = parse_region_file };
const vf_option_type vf_device_list_type = { .parse = parse_device, .word = device_type_at };
const vf_option_type vf_shard_type = { .parse = parse_shard };
