#include "core/analyses/tensor/option_types.h"

#include <stdlib.h>

#include "core/analyses/tensor/activations.h"
#include "core/analyses/tensor/chain.h"
#include "core/options/scan.h"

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

const vf_option_type vf_chain_type = {
    .parse = parse_chain, .describe = describe_chain, .word = activation_at, .is_list = true
};
const vf_option_type vf_channels_type = { .parse = parse_channels, .describe = describe_channels };
