#include "cli/vflow/usage.h"

#include "cli/args/help.h"
#include "cli/program.h"
#include "cli/vflow/config.h"
#include "core/analyses/tensor/activations.h"
#include "cuda/cuda.h"
#include "io/ffmpeg/version.h"

static const char introduction[] =
    "Usage: vflow [OPTION]... [--] INPUT...\n"
    "Find optical flow, people and motion in videos, on a CUDA GPU or on the CPU.\n"
    "\n"
    "Examples:\n"
    "  vflow input.mp4 --flow out/        # flow fields and their pictures\n"
    "  vflow input.mp4 --detect people/   # a table of boxes, and their pictures\n"
    "  vflow cam.mp4 --motion events/     # the moments that matter, with clips\n"
    "  vflow videos/ --summary motion.csv # how much moves in each video\n";

static const char more_examples[] =
    "  vflow input.mp4 --measure flow     # how much moves in each frame, as JSON\n"
    "  vflow videos/ --flow out/ --resume # a folder for each video; safe to repeat\n"
    "  vflow a.png b.png --flow out/ --preset best --backward --occlusion\n"
    "  vflow clip.mp4 --flow out/ --stack --flow-dtype u8 --short-side 256\n"
    "  vflow mice.avi --measure flow --region left=0,0,320,0,320,480,0,480 --csv -\n"
    "  vflow clip.mp4 --flow - --flow-format color | ffplay -\n"
    "  vflow street.mp4 --detect out/ --track --detect-format mot --annotate a.mp4\n"
    "  vflow photos/ --detect - --model cars.yml --min-height 32\n"
    "  vflow cctv/ --motion events/ --require person --region-file door.txt\n"
    "  vflow clip.mp4 --diff out/ --step 5 --diff-map sqrt\n"
    "  vflow clip.mp4 --tensor out/ --stack --size 224x224 --scale 1/255\n"
    "  vflow ucf101/ --flow out/ --stack --shard 3/8 --device cuda:0,1 --resume\n"
    "  find data -name '*.avi' -print0 | vflow --from - -0 --root data --flow out/\n"
    "\n"
    "INPUT is a video file, a URL, - for standard input, a numbered pattern such as\n"
    "frames/%05d.png, image files in order, or a directory, in which each video and\n"
    "each folder of images is a job. --dry-run shows the jobs.\n";

static const char ending[] =
    "\n"
    "Exit status: 0 done, 1 failed, 2 usage error, 3 damaged input or some jobs\n"
    "failed, with all the rest written, 130 or 143 interrupted.\n"
    "'man vflow' defines every file and number.\n";

void vf_print_short_help(FILE *out)
{
    fprintf(out, "%s\nCommon options:\n", introduction);
    vf_help_common(out, vf_options());
}

void vf_print_help(FILE *out)
{
    fprintf(out, "%s%s", introduction, more_examples);
    vf_help_all(out, vf_options());
    fputs(ending, out);
}

void vf_print_maps(FILE *out)
{
    for (const vf_activation *a = vf_activations; a < vf_activations + VF_ACTIVATIONS; a++) {
        char usage[VF_USAGE_SIZE];
        vf_activation_usage(a, usage);
        fprintf(out, "%-36s %s\n", usage, a->formula);
    }
}

void vf_print_version(FILE *out)
{
    fprintf(out, "vflow " VF_VERSION "\nFFmpeg %s\n", vf_ffmpeg_version());
    const vf_cuda_versions cuda = vf_cuda_get_versions();
    if (!cuda.runtime)
        fputs("CUDA is not built in\n", out);
    else if (!cuda.driver)
        fprintf(out, "CUDA %d.%d, no driver\n", VF_CUDA_VERSION_PARTS(cuda.runtime));
    else
        fprintf(out, "CUDA %d.%d, driver for %d.%d\n", VF_CUDA_VERSION_PARTS(cuda.runtime),
                VF_CUDA_VERSION_PARTS(cuda.driver));
}
