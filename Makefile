define HELP
make              build $(BUILD)/vflow and its companions
make setup        install the missing Debian or Ubuntu packages; other targets may follow it
make demo         find the flow in a sample clip
make test         run the tests
make install      copy the programs, their man pages and shell completions to PREFIX=/usr/local
make uninstall    remove them again
make dist         pack the last commit as a source tarball
make deb          build a Debian package in $(BUILD)/deb/
make ship-check   try installing, the completions and a package of this build
make debian-check follow the manual in a bare Debian root: all or STEPS=... (takes root)
make docs-check   run the commands that the README and the recipes show, and check all links
make page-check   use the report in headless Chromium
make page-bench   time a report of 10,000 events there
make gpu-check    run the tests on a GPU, also under compute-sanitizer
make gpu-kit      pack vflow, its tests and its benchmark for a GPU host that has no libraries
make quality      score the flow against the ground truth in DATA=DIR, on DEVICE=cpu|cuda
make bench        time whole commands on the clips in BENCH=DIR, on DEVICE=auto|cpu|cuda
make soak         run huge batches, kills and full disks: all or PARTS=..., at SCALE=PERCENT
make fuzz         fuzz the readers of files with clang: all or FUZZ_TARGETS=..., for FUZZ_SECONDS each
make slurm-check  run the Slurm sample on a one-node Slurm of its own (takes root)
make sample       render the sample clips again
make pictures     draw the pictures of the manual again
make clean        remove $(BUILD)/

CUDA=0|1          leave out or require the CUDA back end (default: 1 where there is nvcc)
HDF5=0|1          leave out or require vflow-denseflow's -st=h5 (default: 1 where there is libhdf5)
CUDA_ARCHS=...    compute capabilities to build kernels for, or all; the last also gets PTX
                  (default: those of this machine's GPUs, and all without one or for a package)
FONT=FILE         the TrueType font to build in, for labels (default: Debian's DejaVu Sans)
ONNX_PROTO=FILE   ONNX's schema (default: Debian's /usr/include/onnx/onnx.proto)
SANITIZE=...      a list for -fsanitize, such as address,undefined
STAGES_BUILD=DIR  link the CPU's stages of that finished build, which a sanitizer would slow 20-fold
WERROR=1          treat warnings as errors
BUILD=DIR         where everything goes
V=1               show the commands
endef

MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif
ifneq ($(V),1)
.SILENT:
endif

# setup and clean change what make learns as it reads this file, and install builds in a make of
# its own. So next to one of them, each goal gets one.
ifneq ($(and $(filter setup clean install,$(MAKECMDGOALS)),$(word 2,$(MAKECMDGOALS))),)
.PHONY: $(MAKECMDGOALS) in-turn
$(MAKECMDGOALS): in-turn
	@:
in-turn:
	set -e; for goal in $(MAKECMDGOALS); do $(MAKE) $$goal; done
else

# What the user has set, as a shell script, for `make install` to build with.
SETTINGS := CC CXX CPPFLAGS CFLAGS LDFLAGS LDLIBS CUDA CUDA_ARCHS CUDA_HOME NVCC NVCCFLAGS HDF5 FONT \
            ONNX_PROTO SANITIZE WERROR PKG_CONFIG PKG_CONFIG_PATH LD_LIBRARY_PATH PATH
FLAGS_settings := export $(strip $(foreach name,$(SETTINGS), \
    $(if $(filter command environment,$(origin $(name))),$(name)='$(subst ','\'',$(value $(name)))')))

BUILD ?= build
NVCC ?= nvcc
CUDA ?= $(if $(shell command -v $(NVCC)),1,0)
PKG_CONFIG ?= pkg-config
HDF5 ?= $(if $(call lacks_library,hdf5,lacking),0,1)
CFLAGS ?= -O2 -g
DEJAVU := /usr/share/fonts/truetype/dejavu/DejaVuSans.ttf
FONT ?= $(DEJAVU)
PROGRAMS := vflow vflow-train vflow-field vflow-denseflow

.DELETE_ON_ERROR:
.PHONY: all help setup clean FORCE
all: $(addprefix $(BUILD)/,$(PROGRAMS) completions)

help:
	$(info $(HELP))@:

clean:
	rm -rf $(BUILD)

# Dependencies. Each lacks_ function gives its second argument, a Debian package, if the first is
# not to be found.

lacks_program = $(if $(shell command -v $(firstword $(1))),,$(2))
lacks_header = $(shell $(CC) $(CPPFLAGS) -E -include $(1) - </dev/null >/dev/null 2>&1 || echo $(2))
lacks_library = $(shell $(PKG_CONFIG) --exists $(1) 2>/dev/null || echo $(2))
package_of = $(or $(PACKAGE_$(1)),lib$(1:lib%=%)-dev)
PACKAGE_freetype2 := libfreetype-dev
PACKAGE_yaml-0.1 := libyaml-dev
PACKAGE_expat := libexpat1-dev
PACKAGE_libtiff-4 := libtiff-dev
PACKAGE_icu-uc := libicu-dev

LIBRARIES := libavformat libavcodec libswscale libavutil libpng libisal libjpeg libtiff-4 libheif \
             jansson freetype2 yaml-0.1 expat icu-uc libprotobuf-c
MISSING = $(call lacks_program,$(CC),gcc) $(call lacks_header,stdio.h,libc6-dev) \
          $(call lacks_program,$(PKG_CONFIG),pkg-config) $(call lacks_header,csv.h,libcsv-dev) \
          $(call lacks_header,linear.h,liblinear-dev) \
          $(call lacks_program,protoc-c,protobuf-c-compiler) $(if $(wildcard $(ONNX_PROTO)),,libonnx-dev) \
          $(foreach name,$(LIBRARIES),$(call lacks_library,$(name),$(call package_of,$(name)))) \
          $(if $(filter 1,$(HDF5)),$(call lacks_library,hdf5,libhdf5-dev)) \
          $(if $(wildcard $(FONT)),,fonts-dejavu-core)
MISSING_FOR_TESTS = $(call lacks_program,$(CXX),g++) $(call lacks_library,check,check) \
                    $(call lacks_library,zlib,zlib1g-dev)
require = $(if $(strip $(1)),$(error Missing packages: $(strip $(1)). `make setup` installs them))

APT = $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive apt-get -qq
setup: WANTED = $(strip $(MISSING) $(MISSING_FOR_TESTS))
setup:
	set -e; wanted='$(WANTED)'; \
	if [ -z "$$wanted" ]; then echo "All packages are there."; exit; fi; \
	if ! command -v apt-get >/dev/null; then \
	    echo "No apt-get here: install this system's equivalents of $$wanted" >&2; exit 1; fi; \
	echo "Installing $$wanted"; \
	$(APT) update || echo "Going on with the package lists at hand." >&2; \
	$(APT) install -y --no-install-recommends $$wanted >/dev/null

# Compiling and linking.

WARNINGS := -Wall -Wextra -Wconversion -Wshadow $(if $(WERROR),-Werror)
# Vectorise, yet give the same bits on every instruction set.
MATH := -fopenmp-simd -fno-math-errno -fno-trapping-math -ffp-contract=off
# clang warns of each loop that it cannot vectorise, which depends on its version and on sanitizers.
MATH += $(if $(findstring clang,$(shell $(CC) --version 2>/dev/null)),-Wno-pass-failed)
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all)

pkg_config = $(shell $(PKG_CONFIG) $(1) 2>/dev/null)
LIBRARY_CFLAGS := $(patsubst -I%,-isystem %,$(call pkg_config,--cflags $(LIBRARIES)))
VF_CPPFLAGS = -I. -D_GNU_SOURCE -DVF_FONT='"$(FONT)"' $(LIBRARY_CFLAGS) $(CPPFLAGS)
VF_CFLAGS = -std=c11 -pthread $(WARNINGS) $(MATH) $(SANITIZERS) $(CFLAGS)
VF_LIBS := $(call pkg_config,--libs $(LIBRARIES)) -lcsv -lm

sources = $(sort $(shell find $(1) -name '*.c'))
objects = $(patsubst %,$(BUILD)/obj/%.o,$(1))
begin = @mkdir -p $(@D) $(if $(filter 1,$(V)),,&& printf '%-4s %s\n' $(1) '$(2)')

define COMPILE
$(call begin,CC,$(strip $< $(ISA)))
$(CC) $(VF_CPPFLAGS) $(VF_CFLAGS) -MMD -MP -c -o $@ $<
endef

define LINK
$(call begin,LD,$@)
$(CC) $(VF_CFLAGS) $(VF_LDFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(VF_LIBS) $(LDLIBS)
endef

# The CPU's stages are compiled once for each instruction set.
ISAS := baseline $(if $(findstring x86_64,$(shell $(CC) -dumpmachine 2>/dev/null)),avx2 avx512)
ISA_FLAGS_avx2 := -march=x86-64-v3
ISA_FLAGS_avx512 := -march=x86-64-v4 -mprefer-vector-width=512
CPU_STAGES := $(call sources,core/cpu/stages)

define isa_rule
$$(BUILD)/obj/%.c.$(1).o: ISA := ($(1))
$$(BUILD)/obj/%.c.$(1).o: %.c $$(BUILD)/flags/compile
	$$(COMPILE) -DVF_ISA=$(1) $$(ISA_FLAGS_$(1))
endef
$(foreach isa,$(ISAS),$(eval $(call isa_rule,$(isa))))

$(BUILD)/obj/%.c.o: %.c $(BUILD)/flags/compile
	$(COMPILE)

# Only vflow-train and the tests learn, so vflow itself runs without liblinear.
LEARNING_SOURCES := $(call sources,core/train io/labels)
LEARNING := $(call objects,$(LEARNING_SOURCES))
LEARNING_LIBS := -llinear

$(call objects,core/draw/font.c): $(wildcard $(FONT))

STAGES_BUILD ?= $(BUILD)
CORE := $(call objects,$(filter-out $(CPU_STAGES) $(LEARNING_SOURCES),$(call sources,core))) \
        $(foreach isa,$(ISAS),$(CPU_STAGES:%=$(STAGES_BUILD)/obj/%.$(isa).o))
include io/onnx/rules.mk
HEIF_PRESENT := $(call objects,io/input/image/heif.c)
HEIF_ABSENT := $(call objects,io/input/image/heif_absent.c)
# The flow network's weights take 10 MB, so only vflow itself gets them.
FLOW_WEIGHTS := $(call objects,io/model/flow_built_in.c)
IO := $(ONNX_SCHEMA) $(filter-out $(HEIF_ABSENT) $(FLOW_WEIGHTS), \
        $(call objects,$(filter-out io/denseflow/% $(LEARNING_SOURCES),$(call sources,io))))
COMMON_CLI := $(call objects,$(sort $(wildcard cli/*.c)) $(call sources,cli/args))
VFLOW_CLI := $(call objects,$(call sources,cli/vflow)) $(FLOW_WEIGHTS)
TRAIN_CLI := $(call objects,$(call sources,cli/train))
FIELD_CLI := $(call objects,$(call sources,cli/field))
DENSEFLOW_CLI := $(call objects,$(call sources,cli/denseflow))
COMPLETION_CLI := $(call objects,$(call sources,cli/completion))

$(call objects,io/model/person.c): io/model/person.yml
$(call objects,io/report/page.c): $(wildcard io/report/web/*)
$(FLOW_WEIGHTS): io/model/flow.safetensors

include cuda/rules.mk

VFLOW_PARTS := $(VFLOW_CLI) $(COMMON_CLI) $(IO) $(GPU) $(CORE) $(BUILD)/flags/link
$(BUILD)/vflow: $(VFLOW_PARTS)
	$(LINK) $(GPU_LIBS)

TRAIN_PARTS := $(TRAIN_CLI) $(COMMON_CLI) $(IO) $(LEARNING) $(CORE) $(BUILD)/flags/link
$(BUILD)/vflow-train: $(TRAIN_PARTS)
	$(LINK) $(LEARNING_LIBS)

FIELD_PARTS := $(FIELD_CLI) $(COMMON_CLI) $(IO) $(CORE) $(BUILD)/flags/link
$(BUILD)/vflow-field: $(FIELD_PARTS)
	$(LINK)

# Only vflow-denseflow links libhdf5, which brings along a good many other libraries.
H5_PRESENT := $(call objects,io/denseflow/h5.c)
H5_ABSENT := $(call objects,io/denseflow/h5_absent.c)
H5 := $(if $(filter 1,$(HDF5)),$(H5_PRESENT),$(H5_ABSENT))
H5_LIBS := $(if $(filter 1,$(HDF5)),$(call pkg_config,--libs hdf5))
$(H5_PRESENT) tidy/io/denseflow/h5.c: private VF_CPPFLAGS += \
    $(patsubst -I%,-isystem %,$(call pkg_config,--cflags hdf5))

DENSEFLOW_PARTS := $(DENSEFLOW_CLI) \
    $(filter-out %/main.c.o %/command_line.c.o $(FLOW_WEIGHTS),$(VFLOW_PARTS)) \
    $(filter-out $(H5_PRESENT) $(H5_ABSENT),$(call objects,$(call sources,io/denseflow)))
$(BUILD)/vflow-denseflow: $(DENSEFLOW_PARTS) $(H5)
	$(LINK) $(GPU_LIBS) $(H5_LIBS)

# The shells' completions come from the four programs' option tables.
$(BUILD)/completions: $(COMPLETION_CLI) $(H5_ABSENT) \
                      $(filter-out %/main.c.o,$(DENSEFLOW_PARTS) $(TRAIN_PARTS) $(FIELD_PARTS))
	$(LINK) $(GPU_LIBS) $(LEARNING_LIBS)

# flags/NAME holds FLAGS_NAME and is written only when that changes, so that what was built with
# other flags, libraries or sources is built again.
FLAGS_compile := $(CC) $(CXX) $(VF_CPPFLAGS) $(VF_CFLAGS) $(foreach isa,$(ISAS),$(ISA_FLAGS_$(isa))) \
                 $(call pkg_config,--modversion $(LIBRARIES))
FLAGS_link := $(LDFLAGS) $(VF_LIBS) $(GPU_LIBS) $(LDLIBS) $(GPU) $(H5_LIBS) $(STAGES_BUILD) \
              $(call sources,cli core io test)

$(BUILD)/flags/%: export FLAGS = $(FLAGS_$(@F))
$(BUILD)/flags/compile: | $(BUILD)/flags/settings
$(addprefix $(BUILD)/flags/,compile cuda link settings): FORCE | libraries
	@mkdir -p $(@D)
	@[ "$$FLAGS" = "$$(cat $@ 2>/dev/null)" ] || printf '%s\n' "$$FLAGS" >$@

.PHONY: libraries
libraries:
	$(call require,$(MISSING))

include .packaging/rules.mk
include samples/rules.mk
include test/rules.mk

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

endif
