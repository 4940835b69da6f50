package scan

import (
	"fmt"
	"slices"
	"testing"
)

// A lesson is an item, or a part of a real one, as the network reads it.
type lesson struct {
	stretches []sketch
	runs      []runOf
	kind      int
	isReal    bool
}

// gatherLessons sketches the specimens in the terms of a table. Each pass learns
// from one harmless run of a lesson, so a real item is cut into several.
func gatherLessons(t testing.TB, specimens []specimen, table *pointsTable) (lessons []lesson) {
	const realRunsEach, fewestRealWords = 6, 3
	r := newReader(newScreen(t, Options{}))
	r.judge.use(table, nil)
	seen := map[string]bool{}
	for _, s := range specimens {
		s.dissect(r, func(j *judge, runs []runOf) {
			each := len(runs)
			if s.origin == captured {
				each = realRunsEach
				runs = slices.DeleteFunc(runs, func(run runOf) bool {
					var words []term
					for _, t := range j.tokens[j.stretches[run.first].first:j.stretches[run.last].end] {
						words = append(words, t.terms.stem)
					}
					key := fmt.Sprint(words)
					known := seen[key]
					seen[key] = true
					return known || len(words) < fewestRealWords
				})
			}
			for part := range slices.Chunk(runs, max(1, each)) {
				l := lesson{kind: s.kind, isReal: s.origin == captured}
				var drawn []int
				draw := func(i int) int {
					if !slices.Contains(drawn, i) {
						drawn, l.stretches = append(drawn, i), append(l.stretches, j.sketchOf(j.stretches[i].first, j.stretches[i].end))
					}
					return slices.Index(drawn, i)
				}
				for _, run := range part {
					l.runs = append(l.runs, runOf{draw(run.first), draw(run.last), run.hostile})
				}
				if lessons = append(lessons, l); s.origin == pinned {
					lessons = append(lessons, l, l)
				}
			}
		})
	}
	return lessons
}
