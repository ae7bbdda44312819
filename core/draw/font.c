#include "core/draw/font.h"

#include <ft2build.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include FT_FREETYPE_H

__asm__(".pushsection .rodata\n"
        "vf_font_file: .incbin \"" VF_FONT "\"\n"
        "vf_font_file_end:\n"
        ".popsection");
extern const FT_Byte vf_font_file[] __attribute__((visibility("hidden")));
extern const FT_Byte vf_font_file_end[] __attribute__((visibility("hidden")));

enum { CACHED_GLYPHS = 128, SUBPIXELS = 64 };

typedef struct {
    wchar_t character; /* 0 for none */
    vf_rect rect;      /* from the pen, which is on the baseline */
    uint8_t *mask;
    int advance;
} glyph;

struct vf_font {
    FT_Library library;
    FT_Face face;
    iconv_t decoder;
    bool has_decoder, failed;
    glyph cache[CACHED_GLYPHS];
};

vf_font *vf_font_open(int size)
{
    vf_font *font = calloc(1, sizeof *font);
    if (!font)
        return NULL;
    font->decoder = iconv_open("WCHAR_T", "UTF-8");
    font->has_decoder = (intptr_t)font->decoder != -1;
    const FT_Long bytes = (FT_Long)((uintptr_t)vf_font_file_end - (uintptr_t)vf_font_file);
    if (!font->has_decoder || FT_Init_FreeType(&font->library) ||
        FT_New_Memory_Face(font->library, vf_font_file, bytes, 0, &font->face) ||
        FT_Set_Pixel_Sizes(font->face, 0, (FT_UInt)size)) {
        vf_font_close(font);
        return NULL;
    }
    return font;
}

bool vf_font_close(vf_font *font)
{
    const bool complete = !font->failed;
    for (int i = 0; i < CACHED_GLYPHS; i++)
        free(font->cache[i].mask);
    FT_Done_FreeType(font->library);
    if (font->has_decoder)
        iconv_close(font->decoder);
    free(font);
    return complete;
}

static bool render(FT_Face face, wchar_t character, glyph *out)
{
    if (FT_Load_Char(face, (FT_ULong)character, FT_LOAD_RENDER | FT_LOAD_NO_BITMAP))
        return false;
    const FT_GlyphSlotRec *slot = face->glyph;
    const FT_Bitmap *bitmap = &slot->bitmap;
    const size_t width = bitmap->width, rows = width ? bitmap->rows : 0;
    uint8_t *mask = malloc(width * rows + 1);
    if (!mask)
        return false;
    for (size_t y = 0; y < rows; y++)
        memcpy(mask + y * width, bitmap->buffer + (ptrdiff_t)y * bitmap->pitch, width);
    *out = (glyph){ character,
                    { slot->bitmap_left, -slot->bitmap_top, (int)width, (int)rows },
                    mask,
                    (int)((slot->advance.x + SUBPIXELS / 2) / SUBPIXELS) };
    return true;
}

/* Lasts until the next call. */
static const glyph *glyph_of(vf_font *font, wchar_t character)
{
    glyph *cached = &font->cache[character % CACHED_GLYPHS];
    if (cached->character != character) {
        free(cached->mask);
        *cached = (glyph){ 0 };
        font->failed |= !render(font->face, character, cached);
    }
    return cached;
}

typedef struct {
    wchar_t characters[VF_MAX_CHARACTERS + 1];
} line;

static line decode(vf_font *font, const char *text)
{
    line decoded = { 0 };
    char *in = (char *)text, *out = (char *)decoded.characters;
    size_t left = strlen(text), room = VF_MAX_CHARACTERS * sizeof(wchar_t);
    iconv(font->decoder, &in, &left, &out, &room);
    return decoded;
}

static int ascent(const vf_font *font)
{
    return (int)(font->face->size->metrics.ascender / SUBPIXELS);
}

vf_size vf_font_measure(vf_font *font, const char *text)
{
    vf_size size = { 0, ascent(font) - (int)(font->face->size->metrics.descender / SUBPIXELS) };
    const line decoded = decode(font, text);
    for (const wchar_t *c = decoded.characters; *c; c++)
        size.width += glyph_of(font, *c)->advance;
    return size;
}

void vf_font_draw(vf_font *font, vf_canvas canvas, int x, int y, const char *text, vf_colour colour)
{
    const line decoded = decode(font, text);
    for (const wchar_t *c = decoded.characters; *c; c++) {
        const glyph *g = glyph_of(font, *c);
        const vf_rect rect = { x + g->rect.x, y + ascent(font) + g->rect.y, g->rect.width,
                               g->rect.height };
        vf_canvas_stencil(canvas, rect, g->mask, colour);
        x += g->advance;
    }
}
