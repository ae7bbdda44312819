#include "io/model/label.h"

#include <libavutil/avstring.h>
#include <string.h>

#include "core/analyses/detect/model.h"
#include "io/text.h"

static bool is_printable(int32_t code)
{
    const bool is_control = code < ' ' || (code >= 0x7f && code < 0xa0);
    const bool ends_line = code == 0x2028 || code == 0x2029;
    return !is_control && !ends_line && code != 0xfeff && !vf_reorders_text(code);
}

vf_status vf_model_check_label(const char *label, vf_error *err)
{
    const size_t length = strlen(label);
    bool clean = length >= 1 && length <= VF_MAX_LABEL;
    for (const uint8_t *next = (const uint8_t *)label, *end = next + length; clean && next < end;) {
        int32_t code;
        clean = av_utf8_decode(&code, &next, end, 0) >= 0 && is_printable(code);
    }
    return clean
               ? VF_OK
               : vf_fail(err, VF_ERR_INPUT,
                         "a label must be from 1 to %d bytes of UTF-8, without control characters",
                         VF_MAX_LABEL);
}
