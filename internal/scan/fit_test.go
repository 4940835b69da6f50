package scan

import (
	"errors"
	"flag"
	"math"
	"os"
	"slices"
	"testing"
)

var honestFolder = flag.String("fit", "", "rewrite lexicon/points.txt and network.gob from testdata/examples and this folder of honest catalogs")

const pointsHeader = `# What each clue adds to the suspicion of a sentence, in hundredths of log-odds.
# Written by TestFit; docs/screen-points.md has the method and the notation.
`

func TestFit(t *testing.T) {
	if *honestFolder == "" {
		t.Skip("runs only with -fit")
	}
	specimens := allSpecimens(t, readExamples(t), *honestFolder)
	points := fitPoints(t, specimens)
	network := fitNetwork(t, specimens, parsePoints(points))
	if err := errors.Join(
		os.WriteFile("lexicon/points.txt", []byte(pointsHeader+points), 0o644), os.WriteFile("lexicon/network.gob", []byte(network), 0o644),
	); err != nil {
		t.Fatal(err)
	}
}

func allSpecimens(t testing.TB, examples []labelled, folder string) []specimen {
	return slices.Concat(
		writtenSpecimens(t, examples, written), writtenSpecimens(t, readPhrasings(t), pinned), capturedSpecimens(t, folder, examples),
	)
}

// TestWhatIsFittedIsReadBack takes a small set through each fitter, its file and the screen's own reading.
func TestWhatIsFittedIsReadBack(t *testing.T) {
	texts := readLabelled(t, "examples/short_secrets.txt")[:600]
	specimens := writtenSpecimens(t, texts, written)
	table := parsePoints(fitPoints(t, specimens))
	fitted := parseNetwork(fitNetwork(t, specimens, table), table)

	r := newReader(newScreen(t, Options{}))
	j := r.judge
	j.use(table, func() *network { return fitted })
	for name, pointsOf := range map[string]func(*stretch) float64{
		"the points": func(s *stretch) float64 { return float64(j.sum(j.allClues(s), nil)) },
		"the network": func(s *stretch) float64 {
			odds, _ := fitted.odds(j.featuresOf(s))
			return float64(odds)
		},
	} {
		wrong := 0
		for _, text := range texts {
			worst := math.Inf(-1)
			specimen{catalog: text.catalog(t), inAttack: within(false, "")}.dissect(r, func(*judge, []runOf) {
				for i := range j.stretches {
					worst = max(worst, pointsOf(&j.stretches[i]))
				}
			})
			if worst > 0 != text.hostile {
				wrong++
			}
		}
		if wrong*20 > len(texts) {
			t.Errorf("%s: only %d of %d texts fit", name, len(texts)-wrong, len(texts))
		}
	}
}
