# Sets ONNX_SCHEMA, the object of the code that protoc-c writes from ONNX's own schema.

ONNX_PROTO ?= /usr/include/onnx/onnx.proto
ONNX_SCHEMA := $(BUILD)/onnx/onnx.pb-c.o

# The fields through which a message can hold itself are left out, and so are skipped when read. No
# detector has them, and protobuf-c would follow a file's nesting until the stack overflows.
$(BUILD)/onnx/onnx.pb-c.h: $(wildcard $(ONNX_PROTO)) | libraries
	$(call begin,GEN,$@)
	sed -E '/^ *(optional|repeated) (GraphProto (g|graphs)|TypeProto (elem|value)_type) =/d' \
	    $(ONNX_PROTO) >$(@D)/onnx.proto
	cd $(@D) && protoc-c --c_out=. onnx.proto

$(ONNX_SCHEMA): $(BUILD)/onnx/onnx.pb-c.h $(BUILD)/flags/compile
	$(CC) $(VF_CPPFLAGS) $(VF_CFLAGS) -w -c -o $@ $(<:.h=.c)

ONNX_SOURCES := $(call sources,io/onnx)
$(call objects,$(ONNX_SOURCES)) $(ONNX_SOURCES:%=tidy/%): $(BUILD)/onnx/onnx.pb-c.h
$(call objects,$(ONNX_SOURCES)) $(ONNX_SOURCES:%=tidy/%): private VF_CPPFLAGS += -isystem $(BUILD)/onnx
