package mcp

import (
	"fmt"
	"testing"
)

func TestParameterHeaders(t *testing.T) {
	const invalid = "the tool's schema has an invalid x-mcp-header"
	text := `{"a":{"type":"string","x-mcp-header":"A"}}`
	for _, tc := range []struct{ properties, arguments, want string }{
		{text, `{"a":"us-west 1"}`, "map[Mcp-Param-A:[us-west 1]]"},
		{text, `{"a":" x"}`, "map[Mcp-Param-A:[=?base64?IHg=?=]]"},
		{text, `{"a":"a\r\nb"}`, "map[Mcp-Param-A:[=?base64?YQ0KYg==?=]]"},
		{text, `{"a":"=?base64??="}`, "map[Mcp-Param-A:[=?base64?PT9iYXNlNjQ/Pz0=?=]]"},
		{text, `{"a":null}`, "map[]"},
		{`{"o":{"properties":{"n":{"type":"integer","x-mcp-header":"N"}}}}`, `{"o":{"n":1e3}}`, "map[Mcp-Param-N:[1000]]"},
		{`{"x-mcp-header":{"type":"string","default":{"x-mcp-header":""}}}`, `{}`, "map[]"},
		{`{"a":{"type":"null","x-mcp-header":"A"}}`, `{}`, invalid},
		{`{"a":{"type":"number","x-mcp-header":"A"}}`, `{}`, invalid},
		{`{"a":{"type":"string","x-mcp-header":"A B"}}`, `{}`, invalid},
		{`{"a":{"items":{"type":"string","x-mcp-header":"A"}}}`, `{}`, invalid},
		{`{"a":{"type":"string","x-mcp-header":"A"},"b":{"type":"string","x-mcp-header":"a"}}`, `{}`, invalid},
	} {
		header, err := ParameterHeaders([]byte(`{"properties":`+tc.properties+`}`), []byte(tc.arguments))
		got := fmt.Sprint(header)
		if err != nil {
			got = err.Error()
		}
		if got != tc.want {
			t.Errorf("ParameterHeaders(%s, %s) = %s, want %s", tc.properties, tc.arguments, got, tc.want)
		}
	}
}
