# Read after the Makefile, so that clang-tidy sees each file with the flags that build it.

TIDY_FILES ?= $(call sources,cli core cuda io samples test) $(filter %.cu,$(GPU_SOURCES)) \
              $(wildcard test/emu/*.cpp)

.PHONY: tidy
tidy: $(TIDY_FILES:%=tidy/%)

# The steps that the analyser may take in one function. With its own 225000 it takes minutes longer.
TIDY_NODES ?= 50000

tidy/%: FORCE
	clang-tidy --quiet $* -- $(VF_CPPFLAGS) $(EMULATED_CPPFLAGS) -DVF_ISA=baseline \
	    -Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES) \
	    -fno-caret-diagnostics $(if $(filter %.c,$*),$(VF_CFLAGS),$(EMULATED_CXXFLAGS))
