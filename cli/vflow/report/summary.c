#include "cli/vflow/report/summary.h"

#include <sys/resource.h>

#include "cli/console.h"
#include "cli/program.h"
#include "io/name.h"
#include "io/units.h"

static const char *const step_names[VF_STEPS] = {
    [VF_STEP_READ] = "read",      [VF_STEP_INGEST] = "ingest", [VF_STEP_ANALYSE] = "analyse",
    [VF_STEP_COLLECT] = "decide", [VF_STEP_ENCODE] = "encode", [VF_STEP_COMMIT] = "commit",
};

static void print_speed(FILE *out, const vf_config *config, const vf_run_totals *totals)
{
    const bool pairs = config->output.needs_pair;
    const int64_t count = pairs ? totals->report.pairs : totals->report.frames;
    fprintf(out, "%s in %s s (%s a second)", vf_count_text(count, pairs ? "pair" : "frame").text,
            vf_rounded_text(totals->seconds).text,
            vf_rounded_text(count ? (double)count / totals->seconds : 0).text);
}

static void print_destination(FILE *out, const char **separator, const char *what, const char *name)
{
    if (!name)
        return;
    fprintf(out, "%s%s to %s", *separator, what, vf_output_label(name));
    *separator = ", ";
}

static void print_counts(FILE *out, const vf_settings *settings, const int64_t *counts)
{
    const vf_outputs outputs = vf_outputs_of(settings, true);
    for (int i = 0, said = 0; outputs.items[i]; i++) {
        const vf_output *output = outputs.items[i];
        if (!output->noun || (!counts[i] && output->is_sparse))
            continue;
        fprintf(out, "%s%s", output->position == said + 1 ? output->joint : "; ",
                vf_count_text(counts[i], output->noun).text);
        said = output->position;
    }
}

static bool repeats_directory(const vf_settings *settings, vf_destination to)
{
    for (vf_destination earlier = 0; earlier < to; earlier++)
        if (vf_route_of(settings, earlier) == VF_ROUTE_FOLDERS &&
            vf_same_file(settings->analyses[earlier].destination,
                         settings->analyses[to].destination))
            return true;
    return false;
}

static void print_written(FILE *out, const char **separator, const vf_settings *settings,
                          vf_destination to, vf_written written)
{
    const vf_route route = vf_route_of(settings, to);
    char files[128];
    snprintf(files, sizeof files, "%s (%s)", vf_count_text(written.files, "file").text,
             vf_bytes_text((double)written.bytes).text);
    const char *name = settings->analyses[to].destination;
    if (route == VF_ROUTE_NONE || (route == VF_ROUTE_FOLDERS && repeats_directory(settings, to)))
        return;
    print_destination(out, separator,
                      route == VF_ROUTE_STREAM ? settings->analyses[to].analysis->content : files,
                      name);
    /* Someone who typed --detect people.csv may expect a file. */
    if (route == VF_ROUTE_FOLDERS && *vf_path_last(name))
        fputc('/', out);
}

void vf_say_summary(const vf_config *config, const vf_run_totals *totals)
{
    if (!totals->report.frames) {
        if (totals->jobs == 1 &&
            totals->ends[VF_ENDED_SKIPPED] + totals->ends[VF_ENDED_PARTIAL] > 0)
            vf_say("already done; nothing to resume");
        return;
    }
    const vf_write_settings *output = &config->output;
    char line[4096] = "";
    FILE *out = fmemopen(line, sizeof line, "w");
    if (!out)
        return;
    print_speed(out, config, totals);
    print_counts(out, &config->settings, totals->counts);
    const char *separator = "; wrote ";
    for (vf_destination to = 0; to < VF_MAX_ANALYSES; to++)
        print_written(out, &separator, &config->settings, to, totals->written[to]);
    print_destination(out, &separator, "records", output->json);
    print_destination(out, &separator, "a table", output->csv);
    print_destination(out, &separator, "a summary", output->summary);
    fclose(out);
    vf_say("%s", line);
}

static void name_failures(const vf_run_totals *totals)
{
    for (int i = 0; i < VF_NAMED_FAILURES && totals->failures[i]; i++)
        vf_say("failed: %s", vf_input_label(totals->failures[i]->name));
    if (totals->ends[VF_ENDED_FAILED] > VF_NAMED_FAILURES)
        vf_say("failed: and %zu more", totals->ends[VF_ENDED_FAILED] - VF_NAMED_FAILURES);
}

void vf_say_batch_summary(const vf_config *config, const vf_run_totals *totals)
{
    const size_t *ends = totals->ends, waiting = totals->jobs - vf_run_totals_ended(totals);
    char rest[128] = "";
    if (ends[VF_ENDED_INTERRUPTED] || waiting)
        snprintf(rest, sizeof rest, ", %zu interrupted, %zu not started",
                 ends[VF_ENDED_INTERRUPTED], waiting);
    name_failures(totals);
    vf_say_summary(config, totals);
    vf_say("%s: %zu done, %zu partial, %zu failed, %zu skipped%s",
           vf_count_text((int64_t)totals->jobs, "job").text, ends[VF_ENDED_DONE],
           ends[VF_ENDED_PARTIAL], ends[VF_ENDED_FAILED], ends[VF_ENDED_SKIPPED], rest);
}

/* The share of its threads' time that a step was at work. Each job has a thread for each step,
 * except that all encode on the pool. */
static double load_of(const vf_run_totals *totals, vf_step step, int cpus)
{
    const double seconds = step == VF_STEP_ENCODE ? cpus * totals->seconds : totals->report.seconds;
    return seconds > 0 ? totals->report.busy[step] / seconds : 0;
}

static void print_steps(FILE *out, const vf_run_totals *totals, int cpus)
{
    vf_step bottleneck = VF_STEP_READ;
    fprintf(out, "%-10s %9s %6s\n", "step", "seconds", "busy");
    for (vf_step step = VF_STEP_READ; step < VF_STEPS; step++) {
        const double load = load_of(totals, step, cpus);
        fprintf(out, "%-10s %9.3f %5.0f%%", step_names[step], totals->report.busy[step],
                100 * load);
        if (step == VF_STEP_ENCODE)
            fprintf(out, " of %s", vf_count_text(cpus, "thread").text);
        fputc('\n', out);
        if (load > load_of(totals, bottleneck, cpus))
            bottleneck = step;
    }
    fprintf(out, "bottleneck: %s\n", step_names[bottleneck]);
}

void vf_print_stats(FILE *out, const vf_config *config, const vf_run_totals *totals)
{
    const vf_job_report *report = &totals->report;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);

    print_steps(out, totals, config->threads);
    fprintf(out, "device:     %s (%s), %s\n", totals->device_type, totals->device_name,
            vf_count_text(config->threads, "CPU thread").text);
    if (totals->jobs > 1)
        fprintf(out, "jobs:       up to %d at once\n", totals->most_at_once);
    fprintf(out, "decoding:   %s by NVDEC, %s by several decoders at once\n",
            vf_count_text(totals->decoding.by_nvdec, "frame").text,
            vf_count_text(totals->decoding.in_parallel, "frame").text);
    fprintf(out, "batch:      %s\n", vf_count_text(report->batch, "frame").text);
    fprintf(out, "memory:     %s for %sanalysis on the device, %s at most on the host\n",
            vf_bytes_text((double)report->device_bytes).text, totals->jobs > 1 ? "one job's " : "",
            vf_bytes_text(1024.0 * (double)usage.ru_maxrss).text);
    fprintf(out,
            "outside:    %.3f s to start the device and the decoder, and to close the outputs\n",
            vf_program_seconds() - totals->seconds);
    fputs("speed:      ", out);
    print_speed(out, config, totals);
    fputc('\n', out);
}
