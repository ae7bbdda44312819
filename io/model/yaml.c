#include <string.h>
#include <yaml.h>

#include "io/model/parse_tree.h"

typedef struct {
    vf_document document;
    vf_parse_tree *tree;
    yaml_parser_t parser;
    yaml_event_t event;
} yaml_reader;

static int event_line(const yaml_reader *in)
{
    return (int)in->event.start_mark.line + 1;
}

static vf_status fail_with_cause(const yaml_reader *in, vf_error *err)
{
    const yaml_parser_t *parser = &in->parser;
    const vf_document document = in->document;
    if (parser->error == YAML_MEMORY_ERROR)
        return vf_fail_memory(err);
    if (parser->error == YAML_READER_ERROR)
        return vf_refuse(err, document.name, vf_document_line(document, parser->problem_offset),
                         "not text in UTF-8: %s", parser->problem);
    const int line = (int)parser->problem_mark.line + 1;
    const int last_line = vf_document_line(document, document.size - 1);
    if (line > last_line)
        return vf_refuse(err, document.name, last_line, "the file is cut short");
    return vf_refuse(err, document.name, line, "invalid YAML: %s", parser->problem);
}

static vf_status advance(yaml_reader *in, vf_error *err)
{
    yaml_event_delete(&in->event);
    return yaml_parser_parse(&in->parser, &in->event) ? VF_OK : fail_with_cause(in, err);
}

static vf_status read_value(yaml_reader *in, vf_error *err);

/* The entries of a list or a mapping, and its end. */
static vf_status read_children(yaml_reader *in, yaml_event_type_t end, vf_error *err)
{
    const bool keyed = end == YAML_MAPPING_END_EVENT;
    for (;;) {
        VF_TRY(advance(in, err));
        if (in->event.type == end)
            return VF_OK;
        if (keyed && in->event.type != YAML_SCALAR_EVENT)
            return vf_refuse(err, in->document.name, event_line(in), "a key must be plain text");
        const char *key = keyed ? (const char *)in->event.data.scalar.value : NULL;
        VF_TRY(vf_node_begin(in->tree, key, event_line(in), err));
        if (keyed)
            VF_TRY(advance(in, err));
        VF_TRY(read_value(in, err));
        vf_node_end(in->tree);
    }
}

/* Fills the open node with the value that begins at the present event. */
static vf_status read_value(yaml_reader *in, vf_error *err)
{
    switch (in->event.type) {
    case YAML_SCALAR_EVENT:
        return vf_node_add_text(in->tree, (const char *)in->event.data.scalar.value,
                                in->event.data.scalar.length, err);
    case YAML_SEQUENCE_START_EVENT:
        return read_children(in, YAML_SEQUENCE_END_EVENT, err);
    case YAML_MAPPING_START_EVENT:
        return read_children(in, YAML_MAPPING_END_EVENT, err);
    default:
        return vf_refuse(err, in->document.name, event_line(in), "the file may not use aliases");
    }
}

static vf_status read_first_document(yaml_reader *in, vf_error *err)
{
    VF_TRY(advance(in, err)); /* the stream's start */
    VF_TRY(advance(in, err));
    if (in->event.type != YAML_DOCUMENT_START_EVENT)
        return VF_OK;
    VF_TRY(advance(in, err));
    VF_TRY(vf_node_begin(in->tree, NULL, event_line(in), err));
    return read_value(in, err);
}

/* OpenCV begins its files with a line that is not YAML. The line break stays, to be counted. */
static vf_document without_opencv_header(vf_document document)
{
    static const char header[] = "%YAML:1.0";
    if (document.size >= strlen(header) && memcmp(document.text, header, strlen(header)) == 0) {
        document.text += strlen(header);
        document.size -= strlen(header);
    }
    return document;
}

vf_status vf_parse_yaml(vf_document document, vf_parse_tree *tree, vf_error *err)
{
    /* libyaml compares each %TAG directive with all before it, which can take hours. */
    const char *directive = memmem(document.text, document.size, "%TAG", strlen("%TAG"));
    if (directive)
        return vf_refuse(err, document.name,
                         vf_document_line(document, (size_t)(directive - document.text)),
                         "the file may not use %%TAG");

    yaml_reader in = { .document = without_opencv_header(document), .tree = tree };
    if (!yaml_parser_initialize(&in.parser))
        return vf_fail_memory(err);
    yaml_parser_set_encoding(&in.parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&in.parser, (const unsigned char *)in.document.text,
                                 in.document.size);
    const vf_status status = read_first_document(&in, err);
    yaml_event_delete(&in.event);
    yaml_parser_delete(&in.parser);
    return status;
}
