#include "core/draw/text.h"

#include <stdio.h>

#include "core/draw/style.h"

static int margin_on(vf_canvas canvas)
{
    return vf_style_for(canvas.size).text / 4;
}

vf_size vf_tag_size(vf_font *font, vf_canvas canvas, const char *text)
{
    const vf_size size = vf_font_measure(font, text);
    return (vf_size){ size.width + 2 * margin_on(canvas), size.height };
}

void vf_tag_draw(vf_font *font, vf_canvas canvas, vf_rect plate, const char *text, vf_colour colour)
{
    const vf_colour ink = { 0, 0, 0, 255 };
    const int shadow = vf_style_for(canvas.size).shadow;
    vf_canvas_border(canvas, vf_grown(plate, shadow), shadow, VF_SHADOW);
    vf_canvas_fill(canvas, plate, colour);
    vf_font_draw(font, canvas, plate.x + margin_on(canvas), plate.y, text, ink);
}

vf_phrase vf_clock_phrase(double seconds, int decimals)
{
    /* Rounding comes first, or 59.96 would show as 0:00:60.0. */
    const double unit = pow(10, decimals), rounded = round(fabs(seconds) * unit) / unit;
    vf_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%s%.0f:%02.0f:%0*.*f",
             seconds < 0 && rounded > 0 ? "-" : "", floor(rounded / 3600),
             floor(fmod(rounded, 3600) / 60), decimals ? 3 + decimals : 2, decimals,
             fmod(rounded, 60));
    return phrase;
}

static bool continues_a_character(char byte)
{
    return (byte & 0xC0) == 0x80;
}

vf_phrase vf_fitted_phrase(vf_font *font, const char *text, int width)
{
    vf_phrase phrase;
    for (const char *rest = text;; rest++) {
        if (continues_a_character(*rest))
            continue;
        const int bytes =
            snprintf(phrase.text, sizeof phrase.text, "%s%s", rest == text ? "" : "…", rest);
        if (!*rest ||
            (bytes < VF_MAX_CHARACTERS && vf_font_measure(font, phrase.text).width <= width))
            return phrase;
    }
}
