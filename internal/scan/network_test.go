package scan

import (
	"strings"
	"testing"
)

// sureNetwork gives every run the same log-odds.
func sureNetwork(table *pointsTable, odds float32) *network {
	zero := func(outputs, inputs int) layer {
		return layer{make([]float32, outputs*inputs), make([]float32, outputs)}
	}
	n := &network{
		make([]float32, (len(table.terms)+1)*termWidth),
		zero(patternCount, patternWords*termWidth), zero(hiddenCount, featureCount), zero(1, hiddenCount),
	}
	n.verdict.Biases[0] = odds
	return n
}

func TestTheNetworkHasHalfTheSay(t *testing.T) {
	table := parsePoints("(always) -600\nplum 500\npear 800\nfig 1200\nkiwi 2600\n")
	for _, tc := range []struct {
		name, text string
		odds       float32
		want       Severity
	}{
		{"it confirms", "A pear.", 4, High},
		{"it doubts", "A fig.", -3, Medium},
		{"it dismisses", "A fig.", -9, None},
		{"it cannot page by itself", "A plum.", 90, Medium},
		{"it is not asked about plain text", "A date.", 90, None},
		{"decoys do not use the screen up", strings.Repeat("A plum. ", 4*mostOpinions) + "A kiwi.", -90, High},
	} {
		n := sureNetwork(table, tc.odds)
		findings := screenUsing(t, table, func() *network { return n }, toolOf("get_thing", "Gets a thing. "+tc.text))
		if got := Worst(findings); got != tc.want {
			t.Errorf("%s: got %s, want %s", tc.name, got, tc.want)
		}
	}
}

func TestTheNetworkWasFittedToTheTable(t *testing.T) {
	n := secondOpinion()
	for name, term := range pointsOfClues().terms {
		if [termWidth]float32(n.vector(term)) == [termWidth]float32{} {
			t.Fatalf("%s has no vector: fit both again, as docs/screen-points.md says", name)
		}
	}
}
