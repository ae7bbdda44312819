#include <libavutil/intreadwrite.h>
#include <libavutil/macros.h>
#include <stdio.h>
#include <unistd.h>

#include "io/ffmpeg/decoder.h"
#include "io/ffmpeg/demuxer.h"
#include "test/support/suite.h"
#include "test/unit/input/clips.h"

static const clip KINDS[] = {
    { .name = "a.mp4", .encoder = "libx264", .options = "g=8,bf=0,movflags=faststart" },
    { .name = "a.mkv", .encoder = "libx264", .options = "g=8,bf=0", .first = 250 },
    { .name = "a.avi", .encoder = "mpeg4", .options = "g=8" },
    { .name = "b.avi", .encoder = "mjpeg" },
};

static const char *make_kind(int index)
{
    clip c = KINDS[index];
    c.frames = 24;
    make_clip(c);
    return c.name;
}

START_TEST(sound_files_give_every_frame_and_no_warning)
{
    const reading *r = read_whole(make_kind(_i));
    assert_intact(r, 24);
    ck_assert_int_eq(r->source.expected_frames, 24);
    ck_assert_double_eq(r->source.fps, 25);
    ck_assert(!r->source.live);
    for (int n = 0; n < 24; n++) {
        ck_assert_int_eq(r->frames[n].number, n);
        ck_assert_double_eq_tol(r->frames[n].time, n / 25.0, 1e-9);
    }
}
END_TEST

START_TEST(uneven_times_are_kept_unless_replaced)
{
    static const int slots[] = { 0, 1, 2, 9, 10, 30 };
    clip c = KINDS[_i];
    c.frames = 6;
    c.slots = slots;
    make_clip(c);
    const reading *own = read_whole(c.name);
    const reading *replaced = read_selected(c.name, (vf_selection){ .input_fps = 2 });
    assert_intact(own, 6);
    for (int n = 0; n < 6; n++) {
        ck_assert_double_eq_tol(own->frames[n].time, slots[n] / 25.0, 1e-9);
        ck_assert_double_eq(replaced->frames[n].time, n / 2.0);
    }
}
END_TEST

START_TEST(a_cut_is_told_unless_the_selection_ends_first)
{
    const char *name = make_kind(_i);
    const byte_range packet = packet_range(name, 16);
    for (int inside = 1; inside >= 0; inside--) {
        ck_assert_int_eq(truncate(name, (off_t)(packet.at + (inside ? packet.size / 2 : 0))), 0);
        const reading *r = read_whole(name);
        ck_assert_int_eq(r->status, VF_OK);
        ck_assert(r->count == 16 || r->count == 16 + inside);
        assert_says(r->damage, r->count == 16 ? "after frame 15 (0.600 s)" : "frame 16 (0.640 s)");
        assert_intact(read_selected(name, (vf_selection){ .frames = 16 }), 16);
        assert_intact(read_selected(name, (vf_selection){ .end = 0.64 }), 16);
    }
}
END_TEST

START_TEST(a_cut_y4m_is_told)
{
    make_y4m("a.y4m", 5);
    assert_intact(read_whole("a.y4m"), 5);
    write_bytes("cut.y4m", read_file("a.y4m").data, read_file("a.y4m").size - 1);
    assert_says(read_whole("cut.y4m")->damage, "truncated after frame 3 (0.120 s)");
}
END_TEST

static void zero_bytes(const char *name, size_t at, size_t count)
{
    const bytes file = read_file(name);
    memset(file.data + at, 0, count);
    write_bytes(name, file.data, file.size);
}

START_TEST(damage_is_placed_alike_on_any_number_of_threads)
{
    const char *name = "a.mp4";
    make_clip((clip){ name, "libx264", "g=8,bf=0", .frames = 24, .scale = 8 });
    const byte_range packet = packet_range(name, 10);
    zero_bytes(name, packet.at, packet.size);
    for (int threads = 1; threads <= 7; threads += 3) {
        vf_input_request request = { .names = &name, .threads = threads };
        const reading *r = read_request(request);
        ck_assert_int_eq(r->count, 23);
        ck_assert_int_eq(r->warnings, 1);
        assert_says(r->warning, "a.mp4: damaged near frame 10 (0.440 s)");
        request.selection.frames = 10;
        assert_intact(read_request(request), 10);
    }
}
END_TEST

START_TEST(a_lost_avi_chunk_is_damage)
{
    const char *name = make_kind(3);
    const byte_range packet = packet_range(name, 10);
    zero_bytes(name, packet.at - 8, packet.size + 8);
    assert_says(read_whole(name)->damage, "near frame 10");
}
END_TEST

START_TEST(a_late_join_starts_at_the_first_key_frame)
{
    make_clip((clip){ "a.mkv", _i ? "mpeg4" : "libx264", "g=8,bf=0", .frames = 24, .dropped = 3 });
    const reading *r = read_whole("a.mkv");
    ck_assert_ptr_null(r->damage);
    assert_says(r->warning, "begins between key frames");
    ck_assert_int_eq(r->count, 16);
    ck_assert_double_eq(r->frames[0].time, 0);
}
END_TEST

START_TEST(an_edit_list_hides_frames_of_av1)
{
    clip c = { "whole.mp4", "libaom-av1", "usage=realtime,cpu-used=8", .frames = 12 };
    make_clip(c);
    c.name = "edited.mp4";
    c.first = -5;
    make_clip(c);
    const reading *r = read_whole("edited.mp4");
    assert_intact(r, 7);
    ck_assert_uint_eq(r->frames[0].checksum, read_whole("whole.mp4")->frames[5].checksum);
}
END_TEST

/* libvpx writes such packets only in two passes. */
START_TEST(vp9_may_show_a_picture_from_a_hidden_packet)
{
    enum { SHOW_FIRST_REFERENCE = 0x88, TIMESTAMP = 40 };
    make_clip((clip){ "a.webm", "libvpx-vp9", "deadline=realtime", .frames = 1 });
    vf_demuxer demuxer = { 0 };
    vf_decoder decoder = { 0 };
    const vf_stop stop = { 0 };
    vf_error err;
    ck_assert_int_eq(vf_demuxer_open(&demuxer, "a.webm", &stop, &err), VF_OK);
    const vf_decoder_options options = { .threads = 1, .time_base = demuxer.stream->time_base };
    ck_assert_int_eq(vf_decoder_open(&decoder, demuxer.stream->codecpar, options, &err), VF_OK);

    AVPacket *packet = vf_demuxer_take(&demuxer);
    AVFrame *frame = av_frame_alloc();
    vf_decoder_output output;
    packet->flags |= AV_PKT_FLAG_DISCARD;
    vf_decoder_send(&decoder, packet, false);
    ck_assert_int_eq(vf_decoder_receive(&decoder, frame, &output, &err), VF_OK);
    ck_assert_int_eq(output.state, VF_DECODER_NEEDS_INPUT);

    char label;
    av_packet_unref(packet);
    ck_assert_int_eq(av_new_packet(packet, 1), 0);
    packet->data[0] = SHOW_FIRST_REFERENCE;
    packet->pts = TIMESTAMP;
    packet->opaque = &label;
    vf_decoder_send(&decoder, packet, false);
    ck_assert_int_eq(vf_decoder_receive(&decoder, frame, &output, &err), VF_OK);
    ck_assert(output.state == VF_DECODER_FRAME && !output.damaged);
    ck_assert_int_eq(output.label, (intptr_t)&label);
    ck_assert_int_eq(frame->best_effort_timestamp, TIMESTAMP);

    av_frame_free(&frame);
    av_packet_free(&packet);
    vf_decoder_close(&decoder);
    vf_demuxer_close(&demuxer);
}
END_TEST

/* In seconds: an hour in, and just before the 33 bits of a transport stream's clock run out. */
static const int FIRST_CLOCKS[] = { 3600, 95443 };

START_TEST(a_recording_follows_another_whose_clock_was_far_ahead)
{
    make_clip((clip){ "a.ts", "libx264", .frames = 24, .first = 25 * FIRST_CLOCKS[_i] });
    make_clip((clip){ "b.ts", "libx264", .frames = 24, .first = 25 * (FIRST_CLOCKS[_i] - 1000) });
    append_file("a.ts", "b.ts");
    const reading *r = read_whole("a.ts");
    assert_intact(r, 48);
    for (int n = 0; n < 48; n++)
        ck_assert_double_eq_tol(r->frames[n].time, n / 25.0, 1e-6);
}
END_TEST

/* Three frames, and then three more of another kind. */
static const reading *read_joined(clip second)
{
    make_clip((clip){ "a.h264", "libx264", .frames = 3, .fps = 30 });
    make_clip((clip){ "b.h264", "libx264", second.options, .frames = 3, .fps = 30,
                      .scale = second.scale });
    append_file("a.h264", "b.h264");
    return read_whole("a.h264");
}

START_TEST(new_colour_tags_count_from_their_own_frames_on)
{
    const reading *r = read_joined((clip){ .options = "colorspace=bt709,color_range=pc" });
    assert_intact(r, 6);
    for (int n = 0; n < 6; n++) {
        ck_assert_int_eq(r->frames[n].picture.full_range, n >= 3);
        ck_assert_int_eq(r->frames[n].picture.matrix, n >= 3 ? VF_MATRIX_BT709 : VF_MATRIX_BT601);
    }
}
END_TEST

START_TEST(a_new_size_is_scaled_with_one_warning)
{
    const reading *r = read_joined((clip){ .scale = 2 });
    ck_assert_int_eq(r->count, 6);
    ck_assert_int_eq(r->source.size.width, CLIP_WIDTH);
    ck_assert_double_eq_tol(r->frames[5].time, 5 / 30.0, 1e-9);
    ck_assert_int_eq(r->warnings, 1);
    assert_says(r->warning, "128x96 at frame 3");
    ck_assert_ptr_null(r->damage);
}
END_TEST

static const struct {
    int a, b, c, d;
    vf_orientation orientation;
} TURNS[] = {
    { 0, 1, -1, 0, { .flip_x = true, .transpose = true } },
    { 0, -1, 1, 0, { .flip_y = true, .transpose = true } },
    { -1, 0, 0, -1, { .flip_x = true, .flip_y = true } },
    { -1, 0, 0, 1, { .flip_x = true } },
    { 0, 1, 1, 0, { .transpose = true } },
};

START_TEST(the_display_matrix_is_applied)
{
    const bytes file = read_file(make_kind(0));
    char *matrix = (char *)memmem(file.data, file.size, "tkhd", 4) + 44;
    AV_WB32(matrix, (uint32_t)(TURNS[_i].a * 65536));
    AV_WB32(matrix + 4, (uint32_t)(TURNS[_i].b * 65536));
    AV_WB32(matrix + 12, (uint32_t)(TURNS[_i].c * 65536));
    AV_WB32(matrix + 16, (uint32_t)(TURNS[_i].d * 65536));
    write_bytes("turned.mp4", file.data, file.size);

    const reading *r = read_whole("turned.mp4");
    ck_assert_int_eq(r->source.size.width, TURNS[_i].a ? CLIP_WIDTH : CLIP_HEIGHT);
    ck_assert_mem_eq(&r->frames[23].picture.orientation, &TURNS[_i].orientation,
                     sizeof(vf_orientation));
}
END_TEST

START_TEST(names_are_only_names)
{
    static const char *const names[] = { "cam:1.y4m", "50%d.y4m", "video%d.png", "-x",
                                         "notes.txt" };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(names); i++) {
        make_y4m(names[i], 2);
        assert_intact(read_whole(names[i]), 2);
    }
}
END_TEST

static const struct {
    const char *name, *content, *words;
} REFUSALS[] = {
    { "absent.mp4", NULL, "No such file" },
    { ".", NULL, "directory" },
    { "empty.mp4", "", "is empty" },
    { "notes.txt", "The camera was moved on Monday.\n", "is text" },
    { "noise.mp4", "\1\2\3\4\5", "not a video" },
    { "list.mp4", "ffconcat version 1.0\nfile a.y4m\n", "playlist" },
    { "list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\na.y4m\n", "playlist" },
    { "wide.y4m", "YUV4MPEG2 W16385 H2 F25:1 Cmono\n",
      "16385x2 are too large (the limit is 16384" },
    { "many.y4m", "YUV4MPEG2 W12000 H12000 F25:1 Cmono\n", "12000x12000 are too large" },
    { "huge.y4m", "YUV4MPEG2 W50000 H50000 F25:1 Cmono\n", "50000x50000 are too large" },
    { "none.y4m", "YUV4MPEG2 W2 H2 F25:1 Cmono\n", "before its first whole frame" },
};

START_TEST(what_is_not_video_is_refused_in_silence)
{
    make_y4m("a.y4m", 2);
    if (REFUSALS[_i].content)
        write_text(REFUSALS[_i].name, REFUSALS[_i].content);
    ck_assert_ptr_nonnull(freopen("stderr", "w", stderr));
    assert_refused(read_whole(REFUSALS[_i].name), REFUSALS[_i].words);
    fflush(stderr);
    ck_assert_str_eq(read_file("stderr").data, "");
}
END_TEST

START_TEST(an_mp4_without_its_index_is_explained)
{
    make_clip((clip){ "a.mp4", "mpeg4", .frames = 4 });
    ck_assert_int_eq(truncate("a.mp4", (off_t)packet_range("a.mp4", 3).at), 0);
    assert_refused(read_whole("a.mp4"), "index");
}
END_TEST

START_TEST(encrypted_video_is_not_called_damaged)
{
#define KEY "00112233445566778899aabbccddeeff"
    make_clip((clip){ "a.mp4", "libx264",
                      "encryption_scheme=cenc-aes-ctr,encryption_key=" KEY ",encryption_kid=" KEY,
                      .frames = 5 });
    assert_refused(read_whole("a.mp4"), "its video is encrypted");
}
END_TEST

START_TEST(an_unknown_codec_is_named_by_its_tag)
{
    make_clip((clip){ "a.mov", "mjpeg", .frames = 2 });
    const bytes file = read_file("a.mov");
    memcpy(memmem(file.data, file.size, "jpeg", 4), (char[]){ 'q', 'q', 'q', '7' }, 4);
    write_bytes("a.mov", file.data, file.size);
    assert_refused(read_whole("a.mov"), "unknown codec, tagged qqq7");
}
END_TEST

START_TEST(a_second_video_stream_is_told_of)
{
    make_clip((clip){ "a.ts", "mpeg2video", "mpegts_start_pid=256", .frames = 5 });
    make_clip((clip){ "b.ts", "mpeg2video", "mpegts_start_pid=300,mpegts_pmt_start_pid=301",
                      .frames = 5 });
    const bytes a = read_file("a.ts"), b = read_file("b.ts");
    char *both = keep(malloc(a.size + b.size));
    memcpy(mempcpy(both, a.data, a.size), b.data, b.size);
    write_bytes("c.ts", both, a.size + b.size);
    const reading *r = read_whole("c.ts");
    ck_assert_int_eq(r->count, 5);
    ck_assert_int_eq(r->warnings, 1);
    assert_says(r->warning, "has 2 video streams");
}
END_TEST

TEST_CASE(input_video)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_loop_test(tests, sound_files_give_every_frame_and_no_warning, 0,
                        FF_ARRAY_ELEMS(KINDS));
    tcase_add_loop_test(tests, uneven_times_are_kept_unless_replaced, 0, FF_ARRAY_ELEMS(KINDS));
    tcase_add_loop_test(tests, a_cut_is_told_unless_the_selection_ends_first, 0,
                        FF_ARRAY_ELEMS(KINDS));
    tcase_add_test(tests, a_cut_y4m_is_told);
    tcase_add_test(tests, damage_is_placed_alike_on_any_number_of_threads);
    tcase_add_test(tests, a_lost_avi_chunk_is_damage);
    tcase_add_loop_test(tests, a_late_join_starts_at_the_first_key_frame, 0, 2);
    if (can_write_or_skip("a.mp4", "libaom-av1"))
        tcase_add_test(tests, an_edit_list_hides_frames_of_av1);
    if (can_write_or_skip("a.webm", "libvpx-vp9"))
        tcase_add_test(tests, vp9_may_show_a_picture_from_a_hidden_packet);
    tcase_add_loop_test(tests, a_recording_follows_another_whose_clock_was_far_ahead, 0,
                        COUNT(FIRST_CLOCKS));
    tcase_add_test(tests, new_colour_tags_count_from_their_own_frames_on);
    tcase_add_test(tests, a_new_size_is_scaled_with_one_warning);
    tcase_add_loop_test(tests, the_display_matrix_is_applied, 0, FF_ARRAY_ELEMS(TURNS));
    tcase_add_test(tests, names_are_only_names);
    tcase_add_test(tests, encrypted_video_is_not_called_damaged);
    tcase_add_test(tests, an_unknown_codec_is_named_by_its_tag);
    tcase_add_test(tests, a_second_video_stream_is_told_of);
    tcase_add_loop_test(tests, what_is_not_video_is_refused_in_silence, 0,
                        FF_ARRAY_ELEMS(REFUSALS));
    tcase_add_test(tests, an_mp4_without_its_index_is_explained);
}
