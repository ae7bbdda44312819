# Each test/fuzz/NAME.c is a libFuzzer target, with its seeds in test/fuzz/NAME/. Its line
# "Links: ..." names the files and folders that it needs, so that nothing else is built.

FUZZ_TARGETS ?= $(basename $(notdir $(wildcard test/fuzz/*.c)))
FUZZ_SECONDS ?= 60
# 0 is another one each time.
FUZZ_SEED ?= 0
FUZZ_CC ?= clang

.PHONY: fuzz
fuzz:
	$(call require,$(call lacks_program,$(FUZZ_CC),clang libclang-rt-dev))
	$(MAKE) --output-sync BUILD=$(BUILD)/fuzz CC='$(FUZZ_CC)' CUDA=0 CFLAGS='-O1 -g1' \
	    SANITIZE=fuzzer-no-link,address,undefined $(FUZZ_TARGETS:%=$(BUILD)/fuzz/%.fuzzed)

fuzz_parts = $(call sources,$(1) $(shell sed -n 's|^/\* Links: \(.*\) \*/$$|\1|p' $(1)))

$(foreach name,$(FUZZ_TARGETS), \
    $(eval $(BUILD)/$(name).fuzzer: $(call objects,$(call fuzz_parts,test/fuzz/$(name).c))))
$(BUILD)/onnx.fuzzer: $(ONNX_SCHEMA)
$(BUILD)/%.fuzzer: $(BUILD)/flags/link
	$(LINK) -fsanitize=fuzzer

# What a run finds is kept in NAME.corpus/ for the next one.
$(BUILD)/%.fuzzed: $(BUILD)/%.fuzzer FORCE
	$(call begin,FUZZ,$*)
	mkdir -p $(BUILD)/$*.corpus
	LSAN_OPTIONS=suppressions=test/fuzz/leaks.supp:print_suppressions=0 \
	$< -max_total_time=$(FUZZ_SECONDS) -seed=$(FUZZ_SEED) -timeout=10 -artifact_prefix=$(BUILD)/$*- \
	    $(BUILD)/$*.corpus test/fuzz/$* >$@ 2>&1 || { tail -n 60 $@; exit 1; }
	echo "$*: $$(tail -n 1 $@)"
