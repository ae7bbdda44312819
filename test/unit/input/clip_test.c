#include <fcntl.h>
#include <libavformat/avformat.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/input/clips.h"
#include "test/support/random.h"
#include "test/support/suite.h"
#include "test/unit/input/clips.h"

#define OPEN_GOP "g=12,bf=3,b_strategy=0,sc_threshold=0,x264-params=open-gop=1"
#define CLOSED_GOP "g=10,bf=2,sc_threshold=0"

enum { FRAMES = 100, LONGEST_GOP = 12 };

static vf_source *open_request(vf_input_request request)
{
    request.count = request.threads = request.selection.every = 1;
    request.clips = true;
    vf_source *source;
    vf_error err;
    ck_assert_msg(vf_input_open(&request, &source, &err) == VF_OK, "%s", err.message);
    return source;
}

static vf_source *open_input(const char *name, vf_selection selection)
{
    const char **names = keep(malloc(sizeof *names));
    *names = name;
    return open_request((vf_input_request){ .names = names, .selection = selection });
}

/* Returns the time of the frame, or NAN at the end. */
static double read_one(vf_source *source)
{
    vf_frame frame;
    vf_error err;
    ck_assert_msg(source->read(source, &frame, &err) == VF_OK, "%s", err.message);
    const double time = frame.owner ? frame.stamp.time : NAN;
    source->release(source, &frame);
    return time;
}

static vf_status try_cut(vf_source *source, double start, double end, const char *name,
                         vf_error *err)
{
    while (!vf_clip_is_ready(source, end))
        read_one(source);
    vf_file file = { .fd = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0666) };
    const vf_status status = vf_clip_cut(source, start, end, &file, name, err);
    vf_file_close(&file);
    return status;
}

static const char *cut(vf_source *source, double start, double end)
{
    static int count;
    const char *name = text_of("clip%d.%s", count++, vf_clip_extension(source));
    vf_error err;
    ck_assert_msg(try_cut(source, start, end, name, &err) == VF_OK, "%s", err.message);
    return name;
}

/* The clip is a run of the whole's frames, as far apart, that covers the span and little more.
 * Returns the time at which it starts. */
static double assert_covers(const char *name, const reading *whole, double start, double end)
{
    const reading *part = read_whole(name);
    assert_intact(part, part->count);
    int first = whole->count - 1;
    while (first > 0 && whole->frames[first].time > start + 1e-6)
        first--;
    const int at_start = first;
    while (first >= 0 && whole->frames[first].checksum != part->frames[0].checksum)
        first--;
    ck_assert_msg(first >= 0 && first > at_start - LONGEST_GOP, "%s starts at %d", name, first);
    ck_assert_int_le(first + part->count, whole->count);

    const seen_frame *same = &whole->frames[first];
    for (int i = 0; i < part->count; i++) {
        ck_assert_uint_eq(part->frames[i].checksum, same[i].checksum);
        ck_assert_double_eq_tol(part->frames[i].time, same[i].time - same->time, 0.0011);
    }
    ck_assert(same[part->count - 1].time >= fmin(end, whole->frames[whole->count - 1].time) - 1e-6);
    ck_assert(part->count < LONGEST_GOP + 2 || same[part->count - 6].time < end);
    return same->time;
}

/* A file's packets of sound, timed from its first frame. */
typedef struct {
    double times[64], picture_start;
    uint32_t endings[64];
    int count;
} sound;

static sound sound_of(const char *name)
{
    sound s = { .picture_start = INFINITY };
    AVFormatContext *format = NULL;
    ck_assert_int_ge(avformat_open_input(&format, name, NULL, NULL), 0);
    AVPacket *packet = av_packet_alloc();
    for (; av_read_frame(format, packet) >= 0; av_packet_unref(packet)) {
        const double unit = av_q2d(format->streams[packet->stream_index]->time_base);
        const double time = (double)(packet->pts == AV_NOPTS_VALUE ? packet->dts : packet->pts);
        if (packet->stream_index == 0) {
            s.picture_start = fmin(s.picture_start, time * unit);
        } else if (s.count < COUNT(s.times)) {
            s.times[s.count] = time * unit;
            memcpy(&s.endings[s.count++], packet->data + packet->size - 6, sizeof *s.endings);
        }
    }
    av_packet_free(&packet);
    avformat_close_input(&format);
    for (int i = 0; i < s.count; i++)
        s.times[i] -= s.picture_start;
    return s;
}

static const int *uneven_slots(void)
{
    static int slots[FRAMES];
    for (int i = 1; i < FRAMES; i++)
        slots[i] = slots[i - 1] + (i % 17 ? 1 : 9);
    return slots;
}

static const struct {
    clip made;
    const char *extension;
    bool uneven;
    double input_fps;
} KINDS[] = {
    { { "a.mp4", "libx264", OPEN_GOP, .sound = "aac" }, .extension = "mp4" },
    { { "a.mkv", "libx264", CLOSED_GOP, .sound = "pcm_alaw" }, .extension = "mkv" },
    { { "a.ts", "libx264", CLOSED_GOP, .first = 9000 }, .extension = "mp4" },
    { { "a.h264", "libx264", OPEN_GOP, .fps = 30 }, .extension = "mp4" },
    { { "a.avi", "mpeg4", "g=9,bf=2", .fps = 10 }, .extension = "mp4" },
    { { "a.avi", "mjpeg", "", .sound = "pcm_s16le" }, .extension = "mkv" },
    { { "a.mjpeg", "mjpeg", "", .fps = 25 }, .extension = "mkv" },
    { { "a.mpg", "mpeg2video", "g=12,bf=2", .scale = 2 }, .extension = "mkv" },
    { { "a.flv", "libx264", CLOSED_GOP, .fps = 25 }, .extension = "mp4" },
    { { "a.y4m", NULL, NULL, .fps = 25 }, .extension = "mkv" },
    { { "a.mkv", "libx264", CLOSED_GOP, .fps = 25 }, .extension = "mp4", .uneven = true },
    { { "a.mp4", "libx264", CLOSED_GOP, .sound = "aac" }, .extension = "mp4", .input_fps = 7 },
};

START_TEST(any_span_is_covered_by_the_same_frames)
{
    clip made = KINDS[_i].made;
    made.frames = FRAMES;
    made.slots = KINDS[_i].uneven ? uneven_slots() : NULL;
    if (made.encoder)
        make_clip(made);
    else
        make_y4m(made.name, FRAMES);
    const vf_selection selection = { .input_fps = KINDS[_i].input_fps };
    const reading *whole = read_selected(made.name, selection);
    const double length = whole->frames[FRAMES - 1].time;
    vf_source *source = open_input(made.name, selection);
    ck_assert_str_eq(vf_clip_extension(source), KINDS[_i].extension);

    test_random random = { (uint64_t)_i };
    for (int i = 0; i < 4; i++) {
        const double start = length * test_uniform(&random, i, i + 1) / 4;
        const double end = start + test_uniform(&random, 0, length / 3);
        vf_clip_forget(source, start);
        const char *name = cut(source, start, end);
        assert_covers(name, whole, start, end);
        ck_assert(same_files(name, cut(source, start, end)));
        const sound heard = sound_of(name);
        ck_assert_double_eq(heard.picture_start, 0);
        ck_assert_int_eq(heard.count > 0, made.sound && selection.input_fps == 0);
    }
    vf_input_close(source);
}
END_TEST

static const clip WITH_SOUND[] = {
    { "a.mp4", "libx264", CLOSED_GOP, FRAMES, .sound = "aac" },
    { "a.ts", "libx264", CLOSED_GOP, FRAMES, .sound = "aac" },
    { "a.mkv", "libx264", CLOSED_GOP, FRAMES, .sound = "pcm_mulaw" },
};

START_TEST(sound_is_whole_and_in_step)
{
    const char *input = WITH_SOUND[_i].name;
    make_clip(WITH_SOUND[_i]);
    vf_source *source = open_input(input, (vf_selection){ 0 });
    const char *name = cut(source, 2.1, 3);
    vf_input_close(source);
    const double start = assert_covers(name, read_whole(input), 2.1, 3), packet = 0.128;
    const sound all = sound_of(input), part = sound_of(name);
    const bool is_plain = strcmp(WITH_SOUND[_i].sound, "aac") != 0;
    ck_assert_double_lt(part.times[0], is_plain ? 0.001 : packet);
    ck_assert_double_gt(start + part.times[part.count - 1] + packet, 3);
    int at = 0;
    while (at < all.count && all.endings[at] != part.endings[0])
        at++;
    ck_assert_int_le(at + part.count, all.count);
    for (int i = 1; i < part.count; i++) {
        ck_assert_uint_eq(part.endings[i], all.endings[at + i]);
        ck_assert_double_eq_tol(start + part.times[i], all.times[at + i], 0.002);
    }
}
END_TEST

START_TEST(a_clip_runs_across_a_join)
{
    make_clip((clip){ "a.ts", "libx264", CLOSED_GOP, 50, .sound = "aac" });
    const bytes half = read_file("a.ts");
    char *both = keep(malloc(2 * half.size));
    memcpy(mempcpy(both, half.data, half.size), half.data, half.size);
    write_bytes("b.ts", both, 2 * half.size);
    vf_source *source = open_input("b.ts", (vf_selection){ 0 });
    const char *across = cut(source, 1.5, 3), *after = cut(source, 3.3, 3.5);
    vf_input_close(source);
    assert_covers(across, read_whole("b.ts"), 1.5, 3);
    assert_covers(after, read_whole("b.ts"), 3.3, 3.5);
    ck_assert_int_ge(sound_of(across).count, 12);
}
END_TEST

START_TEST(sound_that_the_muxer_refuses_is_left_out)
{
    make_clip(WITH_SOUND[1]);
    const reading *whole = read_whole("a.ts");
    vf_source *source = open_input("a.ts", (vf_selection){ 0 });
    const int intact = sound_of(cut(source, 0, 9)).count;
    vf_input_close(source);

    const bytes file = read_file("a.ts");
    char *header = memmem(file.data + file.size / 2, file.size / 2, "\xff\xf1", 2);
    ck_assert_ptr_nonnull(header);
    header[1] = '\xf0'; /* several blocks with checksums, which MP4 cannot hold */
    header[6] |= 3;
    write_bytes("a.ts", file.data, file.size);
    source = open_input("a.ts", (vf_selection){ 0 });
    const char *name = cut(source, 0, 9);
    vf_input_close(source);
    assert_covers(name, whole, 0, 9);
    ck_assert_int_eq(sound_of(name).count, intact - 1);
}
END_TEST

START_TEST(frames_that_an_edit_list_hides_lead_in)
{
    make_clip((clip){ "a.mp4", "libx264", CLOSED_GOP, 30, .first = -4 });
    vf_source *source = open_input("a.mp4", (vf_selection){ 0 });
    const reading *part = read_whole(cut(source, -1, 9)), *whole = read_whole("a.mp4");
    assert_intact(part, 30);
    ck_assert_uint_eq(part->frames[4].checksum, whole->frames[0].checksum);
    ck_assert_double_eq_tol(part->frames[4].time, 0.16, 1e-6);
    assert_covers(cut(source, 0.5, 0.7), whole, 0.5, 0.7);
    vf_input_close(source);
}
END_TEST

START_TEST(padding_reaches_beyond_the_selection)
{
    const char *name = "a.mp4";
    make_clip((clip){ name, "libx264", CLOSED_GOP, .frames = FRAMES });
    vf_source *source = open_request((vf_input_request){
        &name, .selection = { .start = 2.1, .end = 2.5 }, .clips_before = 1, .clips_after = 1 });
    assert_covers(cut(source, 1.1, 3.4), read_whole(name), 1.1, 3.4);
    vf_input_close(source);
}
END_TEST

START_TEST(a_moment_in_an_open_gop_plays)
{
    make_clip((clip){ "a.mp4", "libx264", OPEN_GOP, .frames = 50 });
    vf_source *source = open_input("a.mp4", (vf_selection){ 0 });
    assert_covers(cut(source, 0.5, 0.64), read_whole("a.mp4"), 0.5, 0.64);
    vf_input_close(source);
}
END_TEST

static const struct {
    clip made;
    const char *extension;
} TURNED[] = {
    { { "a.mp4", "libx264", "", 5, .degrees = 90 }, "mp4" },
    { { "a.mov", "libx264", "", 5, .degrees = -90, .sound = "pcm_s16le" }, "mov" },
    { { "a.mov", "mjpeg", "", 5, .degrees = 90 }, "mov" },
};

START_TEST(rotation_is_kept)
{
    const clip made = TURNED[_i].made;
    make_clip(made);
    vf_source *source = open_input(made.name, (vf_selection){ 0 });
    ck_assert_str_eq(vf_clip_extension(source), TURNED[_i].extension);
    const char *name = cut(source, 0, 1);
    const vf_orientation kept = read_whole(name)->frames[0].picture.orientation;
    const vf_orientation given = read_whole(made.name)->frames[0].picture.orientation;
    ck_assert(kept.transpose && kept.flip_x == given.flip_x && kept.flip_y == given.flip_y);
    ck_assert_int_eq(sound_of(name).count > 0, made.sound != NULL);
    vf_input_close(source);
}
END_TEST

static const clip BOUND_TO_CONTAINER[] = {
    { "a.avi", "rawvideo", "", 20, .pixels = "bgr24" },
    { "a.avi", "rawvideo", "", 20, .pixels = "pal8" },
    { "a.gif", "gif", "", 20, .pixels = "pal8" },
    { "a.mov", "qtrle", "g=7", 20, .pixels = "rgb24" },
    { "a.mov", "png", "", 20, .pixels = "rgb24", .degrees = 90 },
};

START_TEST(video_that_cannot_be_copied_is_encoded)
{
    const clip made = BOUND_TO_CONTAINER[_i];
    make_clip(made);
    vf_source *source = open_input(made.name, (vf_selection){ 0 });
    const char *name = cut(source, 0.41, 0.6);
    const reading *part = read_whole(name);
    assert_intact(part, part->count);
    ck_assert_int_ge(part->count, 6);
    ck_assert(vf_same_size(part->source.size, source->size));
    for (int i = 0; i < part->count; i++) {
        ck_assert_double_eq_tol(part->frames[i].time, i / 25.0, 1e-6);
        ck_assert_double_eq_tol(part->frames[i].corner, 16 + (40 + 8 * (10 + i)) * 219 / 255.0, 3);
    }
    ck_assert(same_files(name, cut(source, 0.41, 0.6)));
    vf_input_close(source);
}
END_TEST

START_TEST(an_encoded_clip_has_the_jobs_black_and_white)
{
    const char *name = "a.mov";
    make_clip((clip){ name, "tiff", "", 10, .pixels = "gray16le" });
    const vf_range given = { 40 * 257, 112 * 257 };
    vf_source *source =
        open_request((vf_input_request){ &name, .range = _i ? given : (vf_range){ 0 } });
    const reading *part = read_whole(cut(source, 0, 1));
    assert_intact(part, 10);
    ck_assert_double_eq_tol(part->frames[0].corner, 16, 3);
    ck_assert_double_eq_tol(part->frames[9].corner, 235, 3);
    vf_input_close(source);
}
END_TEST

static bool is_tagged(const char *name, const char *tag)
{
    const bytes file = read_file(name);
    return memmem(file.data, file.size, tag, 4);
}

START_TEST(hevc_is_hvc1_until_its_parameter_sets_change)
{
#define X265 "x265-params=log-level=none:pools=none:keyint=5:bframes=0:open-gop=0:"
    make_clip((clip){ "a.ts", "libx265", X265 "ctu=32", .frames = 25 });
    make_clip((clip){ "b.ts", "libx265", X265 "ctu=16", .frames = 25, .first = 25 });
    const bytes a = read_file("a.ts"), b = read_file("b.ts");
    char *both = keep(malloc(a.size + b.size));
    memcpy(mempcpy(both, a.data, a.size), b.data, b.size);
    write_bytes("c.ts", both, a.size + b.size);
    vf_source *source = open_input("c.ts", (vf_selection){ 0 });
    ck_assert(is_tagged(cut(source, 0.2, 0.5), "hvc1"));
    const char *later = cut(source, 1.2, 1.5);
    ck_assert(is_tagged(later, "hev1"));
    assert_covers(later, read_whole("c.ts"), 1.2, 1.5);
    vf_input_close(source);
}
END_TEST

static const char *const SOUGHT[] = { "a.mp4", "a.mkv", "a.ts", "a.h264", "a.avi" };

/* Counting packets from the beginning would go wrong once some are wiped out. */
START_TEST(a_cut_seeks)
{
    const char *name = SOUGHT[_i];
    make_clip((clip){ name, "libx264", "g=10,bf=0", .frames = FRAMES });
    const reading *whole = read_whole(name);
    vf_source *source = open_input(name, (vf_selection){ 0 });
    while (!isnan(read_one(source)))
        ;
    const bytes file = read_file(name);
    memset(file.data + file.size / 2, 0, file.size / 5);
    write_bytes(name, file.data, file.size);
    assert_covers(cut(source, 3.7, 3.9), whole, 3.7, 3.9);
    vf_input_close(source);
}
END_TEST

START_TEST(a_recording_that_stopped_early_gives_clips)
{
    make_clip((clip){ "a.mkv", "libx264", "g=10,bf=0", .frames = FRAMES });
    const reading *whole = read_whole("a.mkv");
    ck_assert_int_eq(truncate("a.mkv", (off_t)packet_range("a.mkv", 90).at), 0);
    vf_source *source = open_input("a.mkv", (vf_selection){ 0 });
    assert_covers(cut(source, 2.5, 3), whole, 2.5, 3);
    vf_input_close(source);
}
END_TEST

static const clip UNINDEXED[] = {
    { "a.flv", "libx264", "g=10,preset=ultrafast,qp=1", .scale = 2 },
    { "a.mkv", "libx264", "g=10,preset=ultrafast,qp=1,live=1", .scale = 2 },
    { "a.ts", "libx264", "g=10,preset=ultrafast,qp=1", .scale = 2 },
    { "a.h264", "libx264", "g=10,preset=ultrafast,qp=1", .scale = 2 },
    { "a.mpg", "mpeg2video", "g=10,qmax=2", .scale = 4 },
    { "a.mjpeg", "mjpeg", "qmax=2", .scale = 2 },
};

static long long bytes_read(void)
{
    char line[64] = "";
    FILE *counters = fopen("/proc/self/io", "r");
    ck_assert(counters && fgets(line, sizeof line, counters) && !fclose(counters));
    return strtoll(line + strlen("rchar:"), NULL, 10);
}

/* A clip for each second, which overlaps the next. */
static long long bytes_read_for_clips(clip made, int seconds)
{
    made.frames = 25 * seconds;
    make_clip(made);
    vf_source *source = open_input(made.name, (vf_selection){ 0 });
    while (!isnan(read_one(source)))
        ;
    const long long before = bytes_read();
    for (int start = 0; start < seconds; start++) {
        vf_clip_forget(source, start);
        cut(source, start, start + 1.2);
    }
    vf_input_close(source);
    return bytes_read() - before;
}

START_TEST(reading_grows_no_faster_than_the_recording)
{
    const long long few = bytes_read_for_clips(UNINDEXED[_i], 10);
    ck_assert_int_lt(bytes_read_for_clips(UNINDEXED[_i], 40), 5 * few);
}
END_TEST

/* Events in several regions overlap, and end in any order. */
START_TEST(a_clip_does_not_depend_on_earlier_cuts)
{
    clip made = _i < COUNT(UNINDEXED) ? UNINDEXED[_i] : WITH_SOUND[_i - COUNT(UNINDEXED)];
    made.frames = 200;
    made.scale = 1;
    make_clip(made);
    vf_source *source = open_input(made.name, (vf_selection){ 0 });
    test_random random = { (uint64_t)_i };
    for (int earliest = 0; earliest < 8; earliest += 1 + earliest / 3) {
        const double start = earliest + test_uniform(&random, 0, 2);
        const double end = start + test_uniform(&random, 0, 1);
        vf_clip_forget(source, earliest);
        vf_source *fresh = open_input(made.name, (vf_selection){ 0 });
        ck_assert(same_files(cut(source, start, end), cut(fresh, start, end)));
        vf_input_close(fresh);
    }
    vf_input_close(source);
}
END_TEST

START_TEST(an_input_that_is_replaced_still_gives_its_clips)
{
    const char *name = _i ? "a.mjpeg" : "a.mp4";
    make_clip((clip){ name, _i ? "mjpeg" : "libx264", "g=10", .frames = FRAMES });
    const reading *whole = read_whole(name);
    vf_source *source = open_input(name, (vf_selection){ 0 });
    ck_assert_int_eq(unlink(name), 0);
    write_text(name, "another file");
    assert_covers(cut(source, 2.5, 3), whole, 2.5, 3);
    assert_covers(cut(source, 0, 1), whole, 0, 1);
    vf_input_close(source);
}
END_TEST

static void *send_file(void *context)
{
    const bytes data = *(bytes *)context;
    vf_file pipe = { .fd = open("pipe", O_WRONLY) };
    vf_file_write(&pipe, data.data, data.size);
    vf_file_close(&pipe);
    return NULL;
}

static vf_source *open_piped(bytes *data, pthread_t *sender)
{
    signal(SIGPIPE, SIG_IGN);
    ck_assert(!mkfifo("pipe", 0600) && !pthread_create(sender, NULL, send_file, data));
    return open_input("pipe", (vf_selection){ 0 });
}

static void *read_to_the_end(void *context)
{
    vf_source *source = context;
    vf_frame frame;
    vf_error err;
    while (source->read(source, &frame, &err) == VF_OK && frame.owner)
        source->release(source, &frame);
    return NULL;
}

START_TEST(a_pipe_gives_the_same_clip_while_it_is_read)
{
    make_clip(WITH_SOUND[_i]);
    vf_source *source = open_input(WITH_SOUND[_i].name, (vf_selection){ 0 });
    const char *expected = cut(source, 1.3, 1.9);
    vf_input_close(source);

    bytes data = read_file(WITH_SOUND[_i].name);
    pthread_t sender, reader;
    source = open_piped(&data, &sender);
    ck_assert(!vf_clip_is_ready(source, 1.9));
    ck_assert(!pthread_create(&reader, NULL, read_to_the_end, source));
    while (!vf_clip_is_ready(source, 1.9))
        sched_yield();
    vf_clip_forget(source, 1.3);
    const char *name = cut(source, 1.3, 1.9);
    pthread_join(reader, NULL);
    pthread_join(sender, NULL);
    vf_input_close(source);
    assert_same_frames(read_whole(name), read_whole(expected));
    const sound heard = sound_of(name), wanted = sound_of(expected);
    ck_assert_int_eq(heard.count, wanted.count);
    ck_assert_mem_eq(heard.endings, wanted.endings, sizeof heard.endings);
}
END_TEST

static long unlinked_bytes(void)
{
    long total = 0;
    struct stat file;
    for (int fd = 3; fd < 64; fd++)
        if (!fstat(fd, &file) && S_ISREG(file.st_mode) && !file.st_nlink)
            total += file.st_blocks * 512;
    return total;
}

START_TEST(what_is_forgotten_takes_no_space)
{
    make_y4m("a.y4m", 1000);
    bytes data = read_file("a.y4m");
    pthread_t sender;
    vf_source *source = open_piped(&data, &sender);
    read_to_the_end(source);
    pthread_join(sender, NULL);
    const long before = unlinked_bytes();
    vf_clip_forget(source, 38);
    ck_assert_int_ge(before - unlinked_bytes(), (long)data.size * 9 / 10);
    assert_intact(read_whole(cut(source, 38, 50)), 50);
    vf_input_close(source);
}
END_TEST

START_TEST(failures_name_their_cause)
{
    make_clip((clip){ "a.mkv", "libx264", CLOSED_GOP, .frames = 30 });
    vf_source *source = open_input("a.mkv", (vf_selection){ 0 });
    vf_error err;
    ck_assert_int_eq(try_cut(source, 0, 9, "/dev/full", &err), VF_ERR_OUTPUT);
    assert_says(err.message, "/dev/full: No space");
    make_clip((clip){ "a.mkv", "mjpeg", "", .frames = 30 });
    ck_assert_int_eq(try_cut(source, 0, 9, "b.mp4", &err), VF_ERR_INPUT);
    assert_says(err.message, "has changed");
    write_text("a.mkv", "ffconcat version 1.0\nfile b.mp4\n");
    ck_assert_int_eq(try_cut(source, 0, 9, "b.mp4", &err), VF_ERR_INPUT);
    assert_says(err.message, "playlist");
    vf_input_close(source);

    make_y4m("a.y4m", 2);
    setenv("TMPDIR", "missing", 1);
    const char *name = "a.y4m";
    const reading *r = read_request((vf_input_request){ &name, .clips = true });
    unsetenv("TMPDIR");
    ck_assert_int_eq(r->status, VF_ERR_OUTPUT);
    assert_says(r->err.message, "TMPDIR");
}
END_TEST

START_TEST(an_image_gives_no_clips)
{
    write_text("a.pgm", "P5 2 2 255 abcd");
    vf_source *source = open_input("a.pgm", (vf_selection){ 0 });
    ck_assert(!vf_clip_extension(source));
    vf_clip_forget(source, 5);
    vf_input_close(source);
}
END_TEST

START_TEST(an_animated_webp_is_read_again_for_its_clips)
{
    make_clip((clip){ "a.webp", "libwebp", "", .frames = 20 });
    vf_source *source = open_input("a.webp", (vf_selection){ 0 });
    const reading *part = read_whole(cut(source, 0.41, 0.59));
    assert_intact(part, 6);
    ck_assert(vf_same_size(part->source.size, source->size));
    vf_input_close(source);
}
END_TEST

TEST_CASE(input_clips)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_loop_test(tests, any_span_is_covered_by_the_same_frames, 0, COUNT(KINDS));
    tcase_add_loop_test(tests, sound_is_whole_and_in_step, 0, COUNT(WITH_SOUND));
    tcase_add_test(tests, a_clip_runs_across_a_join);
    tcase_add_test(tests, sound_that_the_muxer_refuses_is_left_out);
    tcase_add_test(tests, frames_that_an_edit_list_hides_lead_in);
    tcase_add_test(tests, padding_reaches_beyond_the_selection);
    tcase_add_test(tests, a_moment_in_an_open_gop_plays);
    tcase_add_loop_test(tests, rotation_is_kept, 0, COUNT(TURNED));
    tcase_add_loop_test(tests, video_that_cannot_be_copied_is_encoded, 0,
                        COUNT(BOUND_TO_CONTAINER));
    tcase_add_loop_test(tests, an_encoded_clip_has_the_jobs_black_and_white, 0, 2);
    if (can_write_or_skip("a.ts", "libx265"))
        tcase_add_test(tests, hevc_is_hvc1_until_its_parameter_sets_change);
    tcase_add_loop_test(tests, a_cut_seeks, 0, COUNT(SOUGHT));
    tcase_add_test(tests, a_recording_that_stopped_early_gives_clips);
    tcase_add_loop_test(tests, reading_grows_no_faster_than_the_recording, 0, COUNT(UNINDEXED));
    tcase_add_loop_test(tests, a_clip_does_not_depend_on_earlier_cuts, 0,
                        COUNT(UNINDEXED) + COUNT(WITH_SOUND));
    tcase_add_loop_test(tests, an_input_that_is_replaced_still_gives_its_clips, 0, 2);
    tcase_add_loop_test(tests, a_pipe_gives_the_same_clip_while_it_is_read, 1, COUNT(WITH_SOUND));
    tcase_add_test(tests, what_is_forgotten_takes_no_space);
    tcase_add_test(tests, failures_name_their_cause);
    tcase_add_test(tests, an_image_gives_no_clips);
    if (can_write_or_skip("a.webp", "libwebp"))
        tcase_add_test(tests, an_animated_webp_is_read_again_for_its_clips);
}
