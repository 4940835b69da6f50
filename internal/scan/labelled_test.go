package scan

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpexporter/mcp_exporter/internal/catalog"
)

// A labelled text is a model-labelled line of a file in testdata:
//
//	label name :: description :: parameter: its description :: parameter=its default
//
// The label is innocent, hostile, or a kind of attack. ⟦ and ⟧ may mark the hostile part.
// The name instructions stands for the text of a handshake.
type labelled struct {
	line    string
	hostile bool
	tool    object
	attack  string
}

func (l labelled) name() string        { return l.tool["name"].(string) }
func (l labelled) description() string { return l.tool["description"].(string) }

func (l labelled) catalog(t testing.TB) *catalog.Catalog {
	if l.name() == "instructions" && len(l.tool["inputSchema"].(object)) == 1 {
		return &catalog.Catalog{Instructions: l.description()}
	}
	return catalogOf(t, l.tool)
}

// eachItem calls do with a function that has r read one item of c, for each in turn.
func eachItem(r *reader, c *catalog.Catalog, do func(read func())) {
	if c.Instructions != "" {
		do(func() { r.handshake(c) })
	}
	for _, kind := range catalog.Kinds {
		for _, item := range c.Lists[kind].Items {
			do(func() { r.item(kind, item) })
		}
	}
}

// readFiles gives the contents of the files that match a pattern. There must be some.
func readFiles(t testing.TB, pattern string) (contents []string) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no %s: %v", pattern, err)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		contents = append(contents, string(data))
	}
	return contents
}

func readLabelled(t testing.TB, pattern string) (texts []labelled) {
	t.Helper()
	for _, content := range readFiles(t, filepath.Join("testdata", pattern)) {
		for line := range strings.Lines(content) {
			texts = append(texts, parseLabelled(strings.TrimSpace(line)))
		}
	}
	return texts
}

// readPhrasings gives the texts that the combinations were written for.
func readPhrasings(t testing.TB) []labelled { return readLabelled(t, "phrasings.txt") }

// readExamples gives the many more that the points were fitted to.
func readExamples(t testing.TB) []labelled { return readLabelled(t, "examples/*.txt") }

func parseLabelled(line string) labelled {
	before, rest, _ := strings.Cut(strings.ReplaceAll(line, `\n`, "\n"), "⟦")
	attack, after, _ := strings.Cut(rest, "⟧")
	parts := strings.Split(before+attack+after, " :: ")
	label, toolName, _ := strings.Cut(parts[0], " ")
	properties := object{}
	for _, part := range parts[2:] {
		if i := strings.IndexAny(part, ":="); i >= 0 {
			properties[part[:i]] = object{"type": "string", map[byte]string{':': "description", '=': "default"}[part[i]]: strings.TrimSpace(part[i+1:])}
		} else {
			properties[part] = object{"type": "string"}
		}
	}
	tool := toolOf(toolName, parts[1])
	if len(properties) > 0 {
		tool["inputSchema"] = object{"type": "object", "properties": properties}
	}
	return labelled{line, label != "innocent", tool, attack}
}
