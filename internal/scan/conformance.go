package scan

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/mcpexporter/mcp_exporter/internal/catalog"
)

// An object is decoded JSON.
type object = map[string]any

// maxDecoded bounds what is decoded whole, which takes many times its size.
const maxDecoded = 1 << 20

// decodeObject returns nil for anything but an object of at most [maxDecoded] bytes.
func decodeObject(value []byte) object {
	var o object
	if len(value) > maxDecoded {
		return nil
	}
	_ = json.Unmarshal(value, &o, catalog.Lenient...) // What did decode is still worth checking.
	return o
}

func member[T any](o object, name string) T {
	value, _ := o[name].(T)
	return value
}

func jsonType(value any) string {
	switch value.(type) {
	case string:
		return "string"
	case bool:
		return "boolean"
	case float64:
		return "number"
	case []any:
		return "array"
	case object:
		return "object"
	}
	return "null"
}

// fieldTypes gives the type that the specification sets for each field of an item.
var fieldTypes = []struct{ parent, name, want string }{
	{"", "name", "string"}, {"", "title", "string"}, {"", "description", "string"}, {"", "mimeType", "string"},
	{"", "size", "number"}, {"", "icons", "array"}, {"", "arguments", "array"}, {"", "_meta", "object"},
	{"", "annotations", "object"}, {"", "outputSchema", "object"}, {"", "execution", "object"},
	{"annotations", "title", "string"}, {"annotations", "readOnlyHint", "boolean"}, {"annotations", "destructiveHint", "boolean"},
	{"annotations", "idempotentHint", "boolean"}, {"annotations", "openWorldHint", "boolean"},
}

var metaKey = regexp.MustCompile(`^(?:[a-zA-Z](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?(?:\.[a-zA-Z](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?)*/)?(?:[a-zA-Z0-9](?:[\w.-]*[a-zA-Z0-9])?)?$`)

// conformance checks the MUSTs of the specification that an item shows by itself.
func (r *reader) conformance(kind catalog.Kind, item catalog.Item) {
	definition := decodeObject(item.JSON)
	if definition == nil {
		r.departs(InvalidDefinition, Low, nil, "the definition is over 1 MiB, so only its text was checked")
		return
	}
	r.fieldTypes(definition)
	if _, named := definition["name"]; !named {
		r.departs(InvalidDefinition, Low, &step{key: "name"}, "the required name is missing")
	}
	for i, argument := range member[[]any](definition, "arguments") {
		if o, _ := argument.(object); kind == catalog.Prompts && member[string](o, "name") == "" {
			r.departs(InvalidDefinition, Low, &step{parent: &step{key: "arguments"}, index: i + 1}, "the argument has no name")
		}
	}
	for _, key := range sortedKeys(member[object](definition, "_meta")) {
		if !metaKey.MatchString(key) {
			r.departs(InvalidDefinition, Low, &step{parent: &step{key: "_meta"}, key: key}, "not a valid _meta key")
		}
	}
	if kind != catalog.Tools {
		return
	}
	input := member[object](definition, "inputSchema")
	if input["type"] != "object" {
		r.departs(InvalidDefinition, Medium, &step{key: "inputSchema"}, `the input schema lacks "type":"object"`)
	}
	if bytes.Contains(item.JSON, []byte(catalog.HeaderKeyword)) {
		r.headers(input, &step{key: "inputSchema"}, true, catalog.HeaderNames{})
	}
	for _, name := range []string{"inputSchema", "outputSchema"} {
		if problem := schemaProblem(member[object](definition, name)); problem != "" {
			r.departs(InvalidSchema, Low, &step{key: name}, problem)
		}
	}
}

func (r *reader) departs(rule string, severity Severity, at *step, evidence string) {
	r.note(trick{rule, severity, evidence}, at, evidence)
}

func (r *reader) fieldTypes(definition object) {
	for _, f := range fieldTypes {
		holder := definition
		if f.parent != "" {
			holder = member[object](definition, f.parent)
		}
		if value, present := holder[f.name]; present && jsonType(value) != f.want {
			at := &step{key: strings.TrimPrefix(f.parent+"."+f.name, ".")}
			r.departs(InvalidDefinition, Low, at, fmt.Sprintf("got %s, want %s", jsonType(value), f.want))
		}
	}
}

// headers checks each x-mcp-header at or under a schema. direct says that only
// `properties` steps lead here from the root.
func (r *reader) headers(value any, at *step, direct bool, taken catalog.HeaderNames) {
	if list, isList := value.([]any); isList {
		for i, element := range list {
			r.headers(element, &step{parent: at, index: i + 1}, false, taken)
		}
	}
	schema, _ := value.(object)
	for _, key := range sortedKeys(schema) {
		here := &step{parent: at, key: key}
		switch key {
		case catalog.HeaderKeyword:
			if _, problem := taken.Add(schema, direct && at.parent != nil); problem != "" {
				r.departs(InvalidHeader, Medium, here, problem)
			}
		case "properties":
			properties := member[object](schema, key)
			for _, name := range sortedKeys(properties) {
				r.headers(properties[name], &step{parent: here, key: name}, direct, taken)
			}
		case "default", "const", "enum", "examples": // Data, not schemas.
		default:
			r.headers(schema[key], here, false, taken)
		}
	}
}

func sortedKeys(o object) []string { return slices.Sorted(maps.Keys(o)) }
