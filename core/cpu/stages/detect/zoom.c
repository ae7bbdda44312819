#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "core/cpu/stages/detect/parts.h"

static void octave_band(const void *stage, vf_band band)
{
    const vf_octave s = *(const vf_octave *)stage;
    for (int y = band.top; y < band.bottom; y++) {
        const uint8_t *upper = vf_byte_row(s.in, band.plane, 2 * y);
        const uint8_t *lower = vf_byte_row(s.in, band.plane, vf_min(2 * y + 1, s.in.height - 1));
        uint8_t *out = vf_byte_row(s.out, band.plane, y);
#pragma omp simd
        for (int x = 0; x < s.in.width / 2; x++)
            out[x] = vf_octave_pixel(upper, lower, 2 * x, 2 * x + 1);
        if (s.in.width % 2)
            out[s.out.width - 1] = vf_octave_pixel(upper, lower, s.in.width - 1, s.in.width - 1);
    }
}

void VF_FOR_ISA(vf_cpu_detect_octave)(vf_backend *be, const vf_octave *s)
{
    vf_cpu_bands(be, s->count, (vf_size){ s->out.width, s->out.height }, octave_band, s);
}

/* Rows are blended first, into 16 bits less BIAS. Then each RUN of outputs picks its inputs from
 * one register, if they lie near enough each other, as they do unless a view shrinks by 2 or more.
 */
enum { STRIP = 1024, GROUP = 16, RUN = VF_LANES == 16 ? 16 : 4, BIAS = 1 << 15 };

typedef struct {
    int16_t picks[2 * GROUP], weights[2 * GROUP]; /* a pair for each output */
    int starts[GROUP / RUN];
    bool near;
} group;

typedef struct {
    const vf_tap *taps;
    int count, from, to; /* it reads columns from to to - 1 */
    group groups[STRIP / GROUP];
} strip;

static void plan_run(strip *s, int first)
{
    group *g = &s->groups[first / GROUP];
    int start = VF_MAX_SIDE;
    for (int x = first; x < first + RUN; x++)
        start = vf_min(start, s->taps[vf_min(x, s->count - 1)].low);
    g->starts[first % GROUP / RUN] = start;
    g->near |= first % GROUP == 0;
    for (int x = first; x < first + RUN; x++) {
        const vf_tap tap = s->taps[vf_min(x, s->count - 1)];
        const int at = 2 * (x % GROUP), high = vf_tap_high(tap);
        g->picks[at] = (int16_t)(tap.low - start);
        g->picks[at + 1] = (int16_t)(high - start);
        g->weights[at] = (int16_t)(VF_TAP_ONE - tap.weight);
        g->weights[at + 1] = (int16_t)tap.weight;
        g->near &= high - start < 2 * RUN;
        s->from = vf_min(s->from, tap.low);
        s->to = vf_max(s->to, high + 1);
    }
}

/* Returns false if it leaves the group to its caller. */
static bool blend_group(uint8_t *out, const int16_t *columns, const group *g)
{
#ifdef __AVX2__
    enum { UNBIAS = BIAS * VF_TAP_ONE + VF_TAP_ONE * VF_TAP_ONE / 2 };
    if (!g->near)
        return false;
#ifdef __AVX512F__
    const __m512i pairs = _mm512_permutexvar_epi16(_mm512_loadu_si512(g->picks),
                                                   _mm512_loadu_si512(columns + g->starts[0]));
    const __m512i sums = _mm512_add_epi32(_mm512_madd_epi16(pairs, _mm512_loadu_si512(g->weights)),
                                          _mm512_set1_epi32(UNBIAS));
    _mm_storeu_si128((__m128i *)out, _mm512_cvtepi32_epi8(_mm512_srli_epi32(sums, 16)));
#else
    __m256i halves[2];
#pragma GCC unroll 2
    for (int h = 0; h < 2; h++) {
        const __m256i picks = _mm256_loadu_si256((const __m256i *)g->picks + h);
        const __m256i bytes = _mm256_add_epi16(_mm256_mullo_epi16(picks, _mm256_set1_epi16(0x202)),
                                               _mm256_set1_epi16(0x100));
        const __m256i inputs =
            _mm256_loadu2_m128i((const __m128i *)(columns + g->starts[2 * h + 1]),
                                (const __m128i *)(columns + g->starts[2 * h]));
        const __m256i sums = _mm256_madd_epi16(_mm256_shuffle_epi8(inputs, bytes),
                                               _mm256_loadu_si256((const __m256i *)g->weights + h));
        halves[h] = _mm256_srli_epi32(_mm256_add_epi32(sums, _mm256_set1_epi32(UNBIAS)), 16);
    }
    const __m256i words = _mm256_permute4x64_epi64(_mm256_packus_epi32(halves[0], halves[1]), 0xd8);
    _mm_storeu_si128((__m128i *)out, _mm_packus_epi16(_mm256_castsi256_si128(words),
                                                      _mm256_extracti128_si256(words, 1)));
#endif
    return true;
#else
    (void)out, (void)columns, (void)g;
    return false;
#endif
}

static void blend_row(uint8_t *out, const strip *s, const uint8_t *upper, const uint8_t *lower,
                      vf_tap y)
{
    int16_t columns[VF_MAX_SIDE + 2 * RUN];
#pragma omp simd
    for (int x = s->from; x < s->to; x++)
        columns[x] = (int16_t)(vf_tap_blend(y, upper[x], lower[x]) - BIAS);
    for (int first = 0; first < s->count; first += GROUP) {
        if (blend_group(out + first, columns, &s->groups[first / GROUP]))
            continue;
        for (int x = first; x < vf_min(first + GROUP, s->count); x++) {
            const vf_tap tap = s->taps[x];
            out[x] = vf_view_pixel(vf_tap_blend(tap, columns[tap.low], columns[vf_tap_high(tap)]) +
                                   BIAS * VF_TAP_ONE);
        }
    }
}

typedef struct {
    vf_byte_planes in;
    const vf_view *view;
} viewing;

static void view_band(const void *work, vf_band band)
{
    const vf_byte_planes in = ((const viewing *)work)->in;
    const vf_view view = *((const viewing *)work)->view;
    for (int left = 0; left < view.out.width; left += STRIP) {
        strip s = { view.x + left, vf_min(STRIP, view.out.width - left), .from = VF_MAX_SIDE };
        for (int x = 0; x < vf_divide_up(s.count, GROUP) * GROUP; x += RUN)
            plan_run(&s, x);
        for (int plane = 0; plane < view.count; plane++)
            for (int y = band.top; y < band.bottom; y++)
                blend_row(vf_byte_row(view.out, plane, y) + left, &s,
                          vf_byte_row(in, view.first + plane, view.y[y].low),
                          vf_byte_row(in, view.first + plane, vf_tap_high(view.y[y])), view.y[y]);
    }
}

static void make_view(vf_backend *be, const vf_zoom *s, const vf_view *view)
{
    if (view->count)
        vf_cpu_bands(be, 1, (vf_size){ view->out.width, view->out.height }, view_band,
                     &(viewing){ s->octaves[view->octave], view });
}

void VF_FOR_ISA(vf_cpu_detect_zoom)(vf_backend *be, const vf_zoom *s)
{
    for (int i = 0; i < s->scales.count; i++) {
        make_view(be, s, &s->scales.on_host[i].picture);
        make_view(be, s, &s->scales.on_host[i].colours);
    }
}
