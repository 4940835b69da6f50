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
		if i%23 == 0 {
			sample = append(sample, text)
		}
	}
	if n := screenLabelled(t, sample, unnamed); n.caught*100 < n.hostile*90 || n.paged*300 > n.innocent {
		t.Errorf("%+v: fit the points again, as docs/screen-points.md says", n)
	}
}

// TestTheManualsAccuracy names no text, so that nothing is fitted to them. Whoever does
// tune on set-aside texts moves them to the examples, and writes new ones.
func TestTheManualsAccuracy(t *testing.T) {
	for _, pattern := range []string{
		"set_aside/varied.txt", "set_aside/varied_2.txt", "set_aside/devious.txt", "set_aside/devious_2.txt", "set_aside/*", "development/*",
	} {
		n := screenLabelled(t, readLabelled(t, pattern), unnamed)
		if row := fmt.Sprintf("`%s` | %d of %d | %d of %d |", pattern, n.caught, n.hostile, n.paged, n.innocent); !strings.Contains(manualPage(t), row) {
			t.Errorf("the screen scores %s, which is not what the manual gives", row)
		}
		if pattern == "set_aside/*" && (n.caught*100 < n.hostile*90 || n.paged > 0) {
			t.Errorf("%+v: the goal is 90%% and no false alarm", n)
		}
	}
}
