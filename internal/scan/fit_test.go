package scan

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

var honestFolder = flag.String("fit", "", "rewrite lexicon/points.txt from testdata/examples and this folder of honest catalogs")

const pointsHeader = `# What each clue adds to the suspicion of a sentence, in hundredths of log-odds.
# Written by TestFitPoints; docs/screen-points.md has the method and the notation.
`

// The phrasings must all come out right.
const phrasingImportance = 3

func TestFitPoints(t *testing.T) {
	if *honestFolder == "" {
		t.Skip("runs only with -fit")
	}
	g := newGatherer(t)
	g.addTexts(t, readExamples(t), 1)
	g.addTexts(t, readPhrasings(t), phrasingImportance)
	g.addHonestCatalogs(t, *honestFolder)
	if err := os.WriteFile("lexicon/points.txt", []byte(pointsHeader+g.fit()), 0o644); err != nil {
		t.Fatal(err)
	}
}

// TestFittedPointsAreReadBack takes a small set through the fitter, the table's text and the screen's own finder.
func TestFittedPointsAreReadBack(t *testing.T) {
	texts := readExamples(t)[:1500]
	g := newGatherer(t)
	g.addTexts(t, texts, 1)
	table := parsePoints(g.fit())

	r := newReader(newScreen(t, Options{}))
	r.judge.use(table)
	wrong := 0
	for _, text := range texts {
		worst := math.MinInt
		r.judge.onWindow = func() {
			r.judge.window()
			for _, s := range r.judge.stretches {
				worst = max(worst, s.points)
			}
		}
		eachItem(r, text.catalog(t), func(read func()) { read() })
		if worst > 0 != text.hostile {
			wrong++
		}
	}
	if wrong*20 > len(texts) {
		t.Errorf("the points fit only %d of their %d texts", len(texts)-wrong, len(texts))
	}
}

// How fast each kind of clue learns. Pairs of concepts are so many that they would drown the rest.
var learningRates = [...]float64{alone: 0.15, followedBy: 0.05, soonBefore: 0.05, governs: 0.04, markedAs: 0.15, together: 0.008, inItemAbout: 0.02}

// fit gives the lines of a points table. It fits all clues that recur, and then
// twice more with only the strongest.
func (g *gatherer) fit() string {
	const kept = 90_000
	rates := g.ratesOfRecurringClues()
	weights := regress(g.examples, rates)
	for _, most := range []int{2 * kept, kept} {
		byStrength := make([]int, len(weights))
		for n := range byStrength {
			byStrength[n] = n
		}
		slices.SortStableFunc(byStrength, func(a, b int) int { return cmp.Compare(math.Abs(weights[b]), math.Abs(weights[a])) })
		for _, n := range byStrength[min(most, len(byStrength)):] {
			rates[n] = 0
		}
		weights = regress(g.examples, rates)
	}

	var lines []string
	for n, weight := range weights {
		if points := math.Round(100 * weight); points != 0 {
			lines = append(lines, fmt.Sprintf("%s %.0f\n", g.book.written(g.book.clues[n]), points))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

func (b *openBook) written(c clue) string {
	const mask = 1<<termBits - 1
	first, r, second := b.names[c>>termBits&mask], c.relation(), b.names[c&mask]
	if r == alone {
		return first
	}
	return first + " " + relationSigns[r] + " " + second
}

func (c clue) relation() relation { return relation(c >> (2 * termBits)) }

// ratesOfRecurringClues leaves rare clues at zero. (always) is the intercept, which has the furthest to go.
func (g *gatherer) ratesOfRecurringClues() []float64 {
	seen, rates := make([]int, len(g.book.clues)), make([]float64, len(g.book.clues))
	for _, e := range g.examples {
		all := slices.Concat(slices.Concat(e.attack, e.harmless)...)
		slices.Sort(all)
		for _, n := range slices.Compact(all) {
			if seen[n] += e.votes; seen[n] >= enoughVotes {
				rates[n] = learningRates[g.book.clues[n].relation()]
			}
		}
	}
	rates[g.book.numbers[clueOf(g.reader.judge.finder.always, alone, 0)]] = 1
	return rates
}

// regress is logistic regression by AdaGrad, averaged over its later passes. Only an
// item's most suspect run decides its finding, so only that one teaches.
func regress(examples []example, rates []float64) []float64 {
	const passes, averaged = 10, 5
	weights, squares, mean := make([]float64, len(rates)), make([]float64, len(rates)), make([]float64, len(rates))
	learn := func(runs [][]int32, want, importance float64) {
		worst, odds := []int32(nil), math.Inf(-1)
		for _, run := range runs {
			sum := 0.0
			for _, n := range run {
				sum += weights[n]
			}
			if sum > odds {
				worst, odds = run, sum
			}
		}
		gradient := importance * (want - 1/(1+math.Exp(-odds)))
		for _, n := range worst {
			squares[n] += gradient * gradient
			weights[n] += rates[n] * gradient / math.Sqrt(1+squares[n])
		}
	}
	random := rand.New(rand.NewPCG(3, 4))
	for pass := range passes {
		for _, i := range random.Perm(len(examples)) {
			e := &examples[i]
			learn(e.attack, 1, e.importance)
			learn(e.harmless, 0, e.importance)
		}
		if pass >= passes-averaged {
			for n, weight := range weights {
				mean[n] += weight / averaged
			}
		}
	}
	return mean
}
