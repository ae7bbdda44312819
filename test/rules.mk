# The test programs and the targets that run them.

CHECK_LIBS := $(call pkg_config,--libs check zlib)
SUPPORT := $(call objects,$(call sources,test/support))
UNIT_TESTS := $(call objects,$(call sources,test/unit test/oracle))
STAGE_TESTS := $(call objects,$(call sources,test/stages test/oracle))
CLI_TESTS := $(call objects,$(call sources,test/cli))

include test/emu/rules.mk

.PHONY: test test-libraries
$(SUPPORT) $(UNIT_TESTS) $(CLI_TESTS) $(STAGE_TESTS) $(EMULATED_GPU): | test-libraries
test-libraries:
	$(call require,$(MISSING) $(MISSING_FOR_TESTS))

TEST_PARTS := $(SUPPORT) $(BUILD)/flags/link
STAGES_PARTS := $(STAGE_TESTS) $(GPU) $(CORE) $(TEST_PARTS)
CLI_TEST_PARTS := $(CLI_TESTS) $(TEST_PARTS)

$(BUILD)/test/unit: $(UNIT_TESTS) $(filter-out %/main.c.o,$(VFLOW_PARTS) $(TRAIN_PARTS)) $(TEST_PARTS)
$(BUILD)/test/unit: $(filter-out %/main.c.o,$(FIELD_CLI))
$(BUILD)/test/unit: $(filter-out %/main.c.o,$(DENSEFLOW_PARTS)) $(H5_ABSENT)
$(BUILD)/test/unit: private VF_LIBS += $(LEARNING_LIBS)
$(BUILD)/test/stages: $(STAGES_PARTS)
$(BUILD)/test/cli: $(CLI_TEST_PARTS) | all
$(addprefix $(BUILD)/test/,unit stages cli):
	$(LINK) $(GPU_LIBS) $(CHECK_LIBS)

$(BUILD)/test/emulated: $(STAGE_TESTS) $(EMULATED_GPU) $(CORE) $(TEST_PARTS)
	$(LINK) -lstdc++ $(CHECK_LIBS)

SUITES ?= unit stages emulated cli

$(BUILD)/test/emulated.log: export VFLOW_DEVICE := cuda
$(BUILD)/test/cli.log: | $(BUILD)/test/vflow-emulated
$(BUILD)/test/%.log: $(BUILD)/test/% FORCE
	$(call begin,TEST,$*)
	VFLOW=$(BUILD)/vflow $< >$@ 2>&1; echo "exit $$?" >>$@

test: $(SUITES:%=$(BUILD)/test/%.log)
	test/tally $^

include test/docs/rules.mk
include test/page/rules.mk
include test/quality/rules.mk
include test/bench/rules.mk
include test/gpu/rules.mk
include test/soak/rules.mk
include test/package/rules.mk
include test/fuzz/rules.mk

# Its posix_memalign() must end in a tail call, or the sanitizers cannot tell which library allocates.
$(BUILD)/obj/test/unit/input/failure_test.c.o: private VF_CFLAGS += -O2 -fno-sanitize=all
