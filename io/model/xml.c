#include <expat.h>

#include "io/model/parse_tree.h"

/* Expat may call a handler or two more after it has been stopped. */
typedef struct {
    XML_Parser parser;
    vf_parse_tree *tree;
    vf_status status;
    vf_error *err;
} xml_reader;

static int line_of(const xml_reader *in)
{
    return (int)XML_GetCurrentLineNumber(in->parser);
}

static void stop_unless_ok(xml_reader *in, vf_status status)
{
    in->status = status;
    if (status != VF_OK)
        XML_StopParser(in->parser, XML_FALSE);
}

static void on_start(void *context, const char *name, const char **attributes)
{
    (void)attributes;
    xml_reader *in = context;
    if (in->status == VF_OK)
        stop_unless_ok(in, vf_node_begin(in->tree, name, line_of(in), in->err));
}

static void on_text(void *context, const char *text, int length)
{
    xml_reader *in = context;
    if (in->status == VF_OK)
        stop_unless_ok(in, vf_node_add_text(in->tree, text, (size_t)length, in->err));
}

static void on_end(void *context, const char *name)
{
    (void)name;
    xml_reader *in = context;
    if (in->status == VF_OK)
        vf_node_end(in->tree);
}

/* Refusing a DOCTYPE leaves no entities to expand or to fetch. */
static void on_doctype(void *context, const char *name, const char *system, const char *public,
                       int has_subset)
{
    (void)name, (void)system, (void)public, (void)has_subset;
    xml_reader *in = context;
    stop_unless_ok(
        in, vf_refuse(in->err, in->tree->name, line_of(in), "a model may not have a DOCTYPE"));
}

static vf_status fail_with_cause(const xml_reader *in)
{
    const enum XML_Error error = XML_GetErrorCode(in->parser);
    if (error == XML_ERROR_NO_MEMORY)
        return vf_fail_memory(in->err);
    if (error == XML_ERROR_NO_ELEMENTS || error == XML_ERROR_UNCLOSED_TOKEN)
        return vf_refuse(in->err, in->tree->name, line_of(in), "the file is cut short");
    return vf_refuse(in->err, in->tree->name, line_of(in), "invalid XML: %s",
                     XML_ErrorString(error));
}

vf_status vf_parse_xml(vf_document document, vf_parse_tree *tree, vf_error *err)
{
    /* A file that declares UTF-16 has been decoded already. */
    xml_reader in = { .parser = XML_ParserCreate("UTF-8"), .tree = tree, .err = err };
    if (!in.parser)
        return vf_fail_memory(err);
    XML_SetUserData(in.parser, &in);
    XML_SetElementHandler(in.parser, on_start, on_end);
    XML_SetCharacterDataHandler(in.parser, on_text);
    XML_SetStartDoctypeDeclHandler(in.parser, on_doctype);
    if (XML_Parse(in.parser, document.text, (int)document.size, XML_TRUE) != XML_STATUS_OK &&
        in.status == VF_OK)
        in.status = fail_with_cause(&in);
    XML_ParserFree(in.parser);
    return in.status;
}
