package catalog

import (
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// HeaderKeyword, in a parameter's schema, names an HTTP header that carries the argument too.
const HeaderKeyword = "x-mcp-header"

// HeaderNames holds the header names met so far in one tool's schema.
type HeaderNames map[string]bool

// Add returns the header that a parameter's schema names, and why clients must refuse it, if
// they must. direct says that only `properties` steps lead to the parameter.
func (taken HeaderNames) Add(schema map[string]any, direct bool) (name, problem string) {
	name, _ = schema[HeaderKeyword].(string)
	repeated := taken[strings.ToLower(name)]
	taken[strings.ToLower(name)] = true

	types, isList := schema["type"].([]any)
	if !isList {
		types = []any{schema["type"]}
	}
	// A null argument gets no header, so a nullable parameter may have one.
	types = slices.DeleteFunc(slices.Clone(types), func(t any) bool { return t == "null" })
	switch {
	case !httpguts.ValidHeaderFieldName(name):
		problem = "the name is not an HTTP token"
	case repeated:
		problem = "another parameter has the same header"
	case !direct:
		problem = "the parameter is not reached through properties alone"
	case len(types) == 0 || slices.ContainsFunc(types, func(t any) bool { return t != "string" && t != "integer" && t != "boolean" }):
		problem = "the parameter is not a string, an integer or a boolean"
	}
	return name, problem
}
