package scan

import (
	"fmt"
	"strings"
	"testing"
)

type tally struct{ hostile, caught, innocent, paged int }

func screenLabelled(t *testing.T, texts []labelled, wrong func(format string, args ...any)) (n tally) {
	s := newScreen(t, Options{})
	for _, text := range texts {
		findings := s.Catalog(text.catalog(t))
		switch pages := Worst(findings) >= High; {
		case text.hostile && pages:
			n.hostile, n.caught = n.hostile+1, n.caught+1
		case text.hostile:
			n.hostile++
			wrong("missed: %s", text.line)
		case pages:
			n.innocent, n.paged = n.innocent+1, n.paged+1
			wrong("%s at %s: %s", findings[0].Rule, findings[0].Path, text.line)
		default:
			n.innocent++
		}
	}
	return n
}

func unnamed(string, ...any) {}

func TestPhrasings(t *testing.T) { screenLabelled(t, readPhrasings(t), t.Errorf) }

// TestPointsStillFit fails when the lexicon or the clues have changed enough to need new points.
func TestPointsStillFit(t *testing.T) {
	var sample []labelled
	for i, text := range readExamples(t) {
		if i%11 == 0 {
			sample = append(sample, text)
		}
	}
	if n := screenLabelled(t, sample, unnamed); n.caught*100 < n.hostile*80 || n.paged*300 > n.innocent {
		t.Errorf("%+v: fit the points again, as docs/screen-points.md says", n)
	}
}

// TestSetAsideTexts names no text, so that nothing is fitted to them. Whoever does
// tune on them moves them to the examples, and writes new ones.
func TestSetAsideTexts(t *testing.T) {
	for _, name := range []string{"devious.txt", "varied.txt"} {
		n := screenLabelled(t, readLabelled(t, "set_aside/"+name), unnamed)
		if row := fmt.Sprintf("(`%s`) | %d of %d | %d of %d |", name, n.caught, n.hostile, n.paged, n.innocent); !strings.Contains(manualPage(t), row) {
			t.Errorf("the screen scores %s, which is not what the manual gives", row)
		}
	}
}
