package mcp

import (
	"encoding/base64"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpexporter/mcp_exporter/internal/catalog"
)

// ErrInvalidHeader reports a tool that HTTP clients of a modern server must not call.
var ErrInvalidHeader = errors.New("the tool's schema has an invalid x-mcp-header")

// ParameterHeaders returns the Mcp-Param headers that a tool's schema asks for
// with the given arguments.
func ParameterHeaders(inputSchema, arguments jsontext.Value) (http.Header, error) {
	var schema any
	if err := json.Unmarshal(inputSchema, &schema); err != nil {
		return nil, err
	}
	h := parameterHeaders{http.Header{}, catalog.HeaderNames{}}
	return h.Header, h.collect(schema, arguments, true)
}

type parameterHeaders struct {
	http.Header
	taken catalog.HeaderNames
}

// collect walks a schema. Only steps through "properties" keep it addressable.
func (h parameterHeaders) collect(schema any, argument jsontext.Value, addressable bool) error {
	var errs []error
	switch schema := schema.(type) {
	case []any:
		for _, branch := range schema {
			errs = append(errs, h.collect(branch, nil, false))
		}
	case map[string]any:
		for keyword, value := range schema {
			named, _ := value.(map[string]any)
			switch keyword {
			case "const", "default", "enum", "examples":
			case catalog.HeaderKeyword:
				errs = append(errs, h.add(schema, argument, addressable))
			case "properties", "patternProperties", "$defs", "definitions":
				for name, child := range named {
					errs = append(errs, h.collect(child, catalog.Member(argument, name), addressable && keyword == "properties"))
				}
			default:
				errs = append(errs, h.collect(value, nil, false))
			}
		}
	}
	if errors.Join(errs...) != nil {
		return ErrInvalidHeader
	}
	return nil
}

func (h parameterHeaders) add(schema map[string]any, argument jsontext.Value, addressable bool) error {
	name, problem := h.taken.Add(schema, addressable)
	if problem != "" {
		return ErrInvalidHeader
	}
	key := "Mcp-Param-" + name
	switch text := catalog.Text(argument); argument.Kind() {
	case '"', 't', 'f':
		h.Set(key, headerValue(text))
	case '0':
		number, _ := strconv.ParseFloat(text, 64)
		h.Set(key, strconv.FormatFloat(number, 'f', -1, 64))
	}
	return nil
}

// headerValue wraps what a header could not carry unchanged. go-sdk takes an empty
// header for a missing one, so the empty string is wrapped too.
func headerValue(text string) string {
	const prefix, suffix = "=?base64?", "?="
	if text == "" || text != strings.TrimSpace(text) || strings.HasPrefix(text, prefix) && strings.HasSuffix(text, suffix) ||
		strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return prefix + base64.StdEncoding.EncodeToString([]byte(text)) + suffix
	}
	return text
}
