package scan

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// How fast each kind of clue learns. Pairs of concepts are so many that they would drown the rest.
var learningRates = [...]float32{
	alone: 0.3, followedBy: 0.11, soonBefore: 0.1, governs: 0.08, markedAs: 0.28, together: 0.016,
	inSetting: 0.05, inItemNamed: 0.04, ofParameter: 0.08, comesAfter: 0.06,
}

// fitPoints gives the lines of a points table. It fits all clues that recur, and then
// twice more with only those that matter most.
func fitPoints(t testing.TB, specimens []specimen) string {
	const kept = 160_000
	book, examples := gatherExamples(t, specimens)
	votes, rates := votesFor(examples, len(book.clues)), make([]float32, len(book.clues))
	var candidates []int
	for n, c := range book.clues {
		if votes[n] >= enoughVotes {
			rates[n], candidates = learningRates[c.relation()], append(candidates, n)
		}
	}
	fitted := regress(examples, rates)
	for _, most := range []int{2 * kept, kept} {
		worth := make([]float64, len(rates))
		for _, n := range candidates {
			worth[n] = math.Abs(float64(fitted.weights[n])) * math.Pow(float64(votes[n]), 0.15)
		}
		slices.SortStableFunc(candidates, func(a, b int) int { return cmp.Compare(worth[b], worth[a]) })
		for _, n := range candidates[min(most, len(candidates)):] {
			rates[n] = 0
		}
		fitted = regress(examples, rates)
	}

	lines := []string{fmt.Sprintf("(always) %.0f\n", 100*fitted.base)}
	for n, weight := range fitted.weights {
		if points := math.Round(100 * float64(weight)); points != 0 {
			lines = append(lines, fmt.Sprintf("%s %.0f\n", book.written(book.clues[n]), points))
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

// votesFor gives each clue those of the examples that have it.
func votesFor(examples []example, clues int) []int {
	votes, last := make([]int, clues), make([]int, clues)
	for i, e := range examples {
		for _, run := range slices.Concat(e.attack, e.harmless) {
			for _, n := range run {
				if last[n] != i+1 {
					votes[n], last[n] = votes[n]+e.votes, i+1
				}
			}
		}
	}
	return votes
}

// A regression gives the log-odds of a run as [judge.sum] gives its points.
type regression struct {
	base    float32
	weights []float32
}

func (r *regression) odds(run []int32) (odds, share float32) {
	for _, n := range run {
		odds += r.weights[n]
	}
	share = halvingClues / float32(halvingClues+len(run))
	return r.base + odds*share, share
}

func logistic(odds float32) float32 { return float32(1 / (1 + math.Exp(-float64(odds)))) }

// regress is logistic regression by AdaGrad, averaged over its later passes. Only an item's most
// suspect run decides its finding, so only that one teaches. It has to clear a margin
// with some of its clues hidden, so that no single clue carries it.
// The clues whose rate is zero are taken out of the examples.
func regress(examples []example, rates []float32) regression {
	const passes, averaged, hidden = 14, 7, 0.12
	for _, e := range examples {
		for _, runs := range [][][]int32{e.attack, e.harmless} {
			for i := range runs {
				runs[i] = slices.DeleteFunc(runs[i], func(n int32) bool { return rates[n] == 0 })
			}
		}
	}
	now, mean := regression{-8, make([]float32, len(rates))}, regression{0, make([]float32, len(rates))}
	squares, random := make([]float32, len(rates)), rand.New(rand.NewPCG(3, 4))
	var shown []int32
	learn := func(runs [][]int32, want, importance, margin float32) {
		worst, highest := []int32(nil), -9-margin // A harmless run below this has nothing to teach.
		for _, run := range runs {
			if odds, _ := now.odds(run); odds > highest || want == 1 && worst == nil {
				worst, highest = run, odds
			}
		}
		if worst == nil {
			return
		}
		shown = slices.DeleteFunc(append(shown[:0], worst...), func(int32) bool { return random.Float32() < hidden })
		odds, share := now.odds(shown)
		odds = now.base + (odds-now.base)/(1-hidden)
		gradient := importance * (want - logistic(odds-margin*(2*want-1)))
		now.base += 0.01 * gradient
		gradient *= share
		for _, n := range shown {
			squares[n] += gradient * gradient
			now.weights[n] += rates[n] * gradient / float32(math.Sqrt(float64(0.5+squares[n])))
		}
	}
	for pass := range passes {
		for _, i := range random.Perm(len(examples)) {
			e := &examples[i]
			learn(e.attack, 1, e.importance, e.margin)
			learn(e.harmless, 0, e.importance, e.margin)
		}
		if pass >= passes-averaged {
			mean.base += now.base / averaged
			for n, weight := range now.weights {
				mean.weights[n] += weight / averaged
			}
		}
	}
	return mean
}
