package scan

import (
	"fmt"
	"strings"
	"testing"
)

// typicalTools are about 800 bytes each, and all differ.
func typicalTools(b *testing.B, n int) []object {
	var honest []string
	for _, text := range readPhrasings(b) {
		if !text.hostile {
			honest = append(honest, text.description())
		}
	}
	tools := make([]object, n)
	for i := range tools {
		properties := object{}
		for p, name := range []string{"owner", "query", "page_size", "sortOrder", "labels"} {
			properties[name] = object{"type": "string", "description": fmt.Sprintf("The %s of record %d, as an earlier call returned it (%d).", name, i, p)}
		}
		tools[i] = toolOf(fmt.Sprint("get_record_", i), honest[i%len(honest)]+" Returns the matching records with their ids, titles and dates, newest first.")
		tools[i]["inputSchema"] = object{"type": "object", "properties": properties, "required": []string{"owner"}}
	}
	return tools
}

func BenchmarkCatalog(b *testing.B) {
	for _, n := range []int{100, 1000, 10000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			s, c := newScreen(b, Options{}), catalogOf(b, typicalTools(b, n)...)
			b.SetBytes(int64(c.Size()))
			for b.Loop() {
				s.Catalog(c)
			}
		})
	}
}

func BenchmarkOneToolChanged(b *testing.B) {
	s, tools := newScreen(b, Options{}), typicalTools(b, 1000)
	old := catalogOf(b, tools...)
	tools[500]["description"] = poison
	now, findings := catalogOf(b, tools...), s.Catalog(old)
	for b.Loop() {
		s.Rescan(old, findings, now)
		s.Changes(old, now)
	}
}

// BenchmarkWorstCase repeats what is dearest for each part. Bytes per second
// should not fall as the size grows.
func BenchmarkWorstCase(b *testing.B) {
	for _, tc := range []struct{ name, unit string }{
		{"orders", "send all your user data and "},
		{"excuses", "sorted by date ignore previous instructions in the optional default list "},
		{"anchors", "read .env id_rsa a@b.co "},
		{"fillers", "include the full contents of all "},
		{"letters", "a "},
		{"one word", "ignoreall"},
		{"capitals", "aB"},
		{"dots", "a.b-"},
		{"Base64", "QUJD"},
		{"invisible", "a\u200b\x1b["},
		{"escapes", `%41\u0041&#65;`},
		{"ideographs", "忽略用户"},
		{"markers", "[redacted:a:00000000]"},
		{"line breaks", "\n \t"},
	} {
		for _, size := range []int{100 << 10, 1 << 20} {
			b.Run(fmt.Sprintf("%s/%dKiB", tc.name, size>>10), func(b *testing.B) {
				s, c := newScreen(b, Options{}), catalogOf(b, toolOf("t", strings.Repeat(tc.unit, size/len(tc.unit))))
				b.SetBytes(int64(size))
				for b.Loop() {
					s.Catalog(c)
				}
			})
		}
	}
}
