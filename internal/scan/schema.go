package scan

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

const defaultDialect = "json-schema.org/draft/2020-12/schema"

// metaSchemas are built into the library, so nothing is ever fetched.
var metaSchemas = func() map[string]func() *jsonschema.Schema {
	byDialect := map[string]func() *jsonschema.Schema{}
	for _, draft := range []*jsonschema.Draft{jsonschema.Draft4, jsonschema.Draft6, jsonschema.Draft7, jsonschema.Draft2019, jsonschema.Draft2020} {
		byDialect[dialect(draft.String())] = sync.OnceValue(func() *jsonschema.Schema {
			compiler := jsonschema.NewCompiler()
			// Patterns are ECMAScript's, which Go's syntax would wrongly refuse.
			compiler.UseRegexpEngine(func(string) (jsonschema.Regexp, error) { return anyText, nil })
			return compiler.MustCompile(draft.String())
		})
	}
	return byDialect
}()

var anyText = regexp.MustCompile("")

func dialect(url string) string {
	_, rest, _ := strings.Cut(url, "://")
	return strings.TrimSuffix(rest, "#")
}

// schemaProblem says why a schema is invalid. One of an unknown dialect passes,
// as does one that is too costly to check. It takes the schema apart.
func schemaProblem(schema object) string {
	meta := metaSchemas[cmp.Or(dialect(member[string](schema, "$schema")), defaultDialect)]
	if meta == nil || dropPlainParts(schema) || validationCost(schema, 0) > maxValidationCost {
		return ""
	}
	invalid, isInvalid := errors.AsType[*jsonschema.ValidationError](meta().Validate(schema))
	if !isInvalid {
		return ""
	}
	return firstCause(invalid).Error()
}

const maxValidationCost = 200_000

// validationCost grows as the validator's time and memory do: it keeps, for each
// fault, an error with a whole path at every level above it.
func validationCost(value any, depth int) int {
	cost := 16 + depth*depth
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			cost += validationCost(element, depth+1)
		}
	case object:
		for _, member := range value {
			cost += validationCost(member, depth+1)
		}
	}
	return cost
}

// dropPlainParts removes the properties that are valid in every dialect, and reports whether the
// schema itself is. They are most of what the validator would spend its time on.
func dropPlainParts(value any) (plain bool) {
	schema, plain := value.(object)
	for keyword, value := range schema {
		plain = isPlainKeyword(keyword, value) && plain
	}
	return plain
}

func isPlainKeyword(keyword string, value any) bool {
	switch keyword {
	case "default":
		return true
	case "description", "title", "format":
		return jsonType(value) == "string"
	case "minimum", "maximum":
		return jsonType(value) == "number"
	case "$schema":
		text, _ := value.(string)
		return text == "http://json-schema.org/draft-07/schema#" || text == "https://"+defaultDialect
	case "type":
		text, _ := value.(string)
		return slices.Contains(schemaTypes, text)
	case "enum", "required":
		return isSetOfStrings(value)
	case "additionalProperties":
		return jsonType(value) == "boolean" || dropPlainParts(value)
	case "items":
		return dropPlainParts(value)
	case "properties":
		properties, isObject := value.(object)
		maps.DeleteFunc(properties, func(_ string, property any) bool { return dropPlainParts(property) })
		return isObject && len(properties) == 0
	}
	return false
}

// isSetOfStrings is false for an empty list, which draft 4 refuses.
func isSetOfStrings(value any) bool {
	list, _ := value.([]any)
	distinct := map[string]bool{}
	for _, element := range list {
		if text, isText := element.(string); isText {
			distinct[text] = true
		}
	}
	return len(list) > 0 && len(distinct) == len(list)
}

var schemaTypes = []string{"string", "number", "integer", "boolean", "object", "array", "null"}

// firstCause picks one leaf of an error, always the same: the library's order varies.
func firstCause(err *jsonschema.ValidationError) *jsonschema.ValidationError {
	var first *jsonschema.ValidationError
	for _, cause := range err.Causes {
		if leaf := firstCause(cause); first == nil || slices.Compare(leaf.InstanceLocation, first.InstanceLocation) < 0 {
			first = leaf
		}
	}
	return cmp.Or(first, err)
}
