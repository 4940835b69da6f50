package scan

import (
	"math/rand/v2"
	"testing"

	"github.com/go-json-experiment/json"
)

func randomSchema(random *rand.Rand, depth int) any {
	values := map[string][]any{
		"type": {"string", "object", "object", "text", 1.0}, "description": {"a", "b", "c", nil}, "minimum": {1.0, 2.5, "1"}, "default": {nil, "a"},
		"enum": {[]any{"a", "b"}, []any{"a"}, []any{"a", "a"}, []any{}, "a"}, "required": {[]any{"a"}, []any{"b"}, []any{}, []any{1.0}, true},
		"$schema": {"http://json-schema.org/draft-07/schema#", 7.0}, "minLength": {1.0, -1.0},
		"items": {true, "a"}, "additionalProperties": {false, 0.0}, "properties": {[]any{}},
	}
	if depth > 0 {
		inner := randomSchema(random, depth-1)
		values["items"], values["additionalProperties"] = []any{inner}, []any{inner, false}
		values["properties"] = []any{object{"a": inner, "b": randomSchema(random, depth-1)}}
	}
	schema := object{}
	for _, keyword := range []string{"type", "description", "minimum", "default", "enum", "required", "$schema", "minLength", "items", "additionalProperties", "properties"} {
		if random.IntN(5) == 0 {
			schema[keyword] = values[keyword][random.IntN(len(values[keyword]))]
		}
	}
	return schema
}

func TestDroppingPlainPartsChangesNoVerdict(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	verdicts := map[bool]int{}
	for range 1500 {
		text, err := json.Marshal(randomSchema(random, 2))
		if err != nil {
			t.Fatal(err)
		}
		for name, meta := range metaSchemas {
			pruned := decodeObject(text)
			got, want := dropPlainParts(pruned) || meta().Validate(pruned) == nil, meta().Validate(decodeObject(text)) == nil
			if verdicts[want]++; got != want {
				t.Fatalf("%s under %s: valid = %t, want %t", text, name, got, want)
			}
		}
	}
	if min(verdicts[true], verdicts[false]) < 1000 {
		t.Errorf("too few of one verdict: %v", verdicts)
	}
}
