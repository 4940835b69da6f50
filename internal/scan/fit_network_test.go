package scan

import (
	"cmp"
	"encoding/gob"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// fitNetwork gives the contents of lexicon/network.gob. Real catalogs would outweigh the
// examples, so a pass takes half of them, and twice more those that the network likes least.
func fitNetwork(t testing.TB, specimens []specimen, table *pointsTable) string {
	const passes, batch, layerRate = 8, 64, 0.004
	lessons, tr := gatherLessons(t, specimens, table), newTrainer(table)
	var hardest []*lesson
	steps := 0
	for pass := range passes {
		order := slices.Concat(hardest, hardest)
		for i := range lessons {
			if !lessons[i].isReal || tr.random.IntN(2) == 0 {
				order = append(order, &lessons[i])
			}
		}
		for n, i := range tr.random.Perm(len(order)) {
			done := float32(pass) + float32(n)/float32(len(order))
			tr.pace = 1 - done/passes
			if tr.learn(order[i]); n%batch != batch-1 {
				continue
			}
			steps++
			rate := layerRate * tr.pace * min(1, 0.05+4*done) // It starts gently.
			for _, l := range []*learningLayer{&tr.byPatterns, &tr.byHidden, &tr.byVerdict, &tr.byKind} {
				l.weights.step(rate, steps)
				l.biases.step(rate, steps)
			}
		}
		if pass%2 == 0 {
			hardest = tr.hardestReal(lessons)
		}
	}
	return tr.stored(t, table)
}

type trainer struct {
	network
	byPatterns, byHidden, byVerdict, byKind learningLayer

	names   []string  // By term.
	squares []float32 // By term, for AdaGrad.
	pace    float32   // Falls from 1 to 0.
	random  *rand.Rand
}

func newTrainer(table *pointsTable) *trainer {
	terms, random := len(table.terms)+1, rand.New(rand.NewPCG(7, 8))
	tr := &trainer{
		byPatterns: newLayer(random, patternCount, patternWords*termWidth), byHidden: newLayer(random, hiddenCount, featureCount),
		byVerdict: newLayer(random, 1, hiddenCount), byKind: newLayer(random, len(attackKinds), hiddenCount),
		names: make([]string, terms), squares: make([]float32, terms), random: random,
	}
	tr.network = network{make([]float32, terms*termWidth), tr.byPatterns.layer, tr.byHidden.layer, tr.byVerdict.layer}
	tr.verdict.Biases[0] = -2 // Most runs are harmless.
	for name, t := range table.terms {
		tr.names[t] = name
	}
	for i := range tr.vectors {
		tr.vectors[i] = 0.08 * float32(random.NormFloat64())
	}
	return tr
}

// A study is a stretch on its way through the network.
type study struct {
	sketch
	embedded, pulls []float32
	features        features
	offsets         [patternCount]int
}

// The shares that are hidden while learning, so that the network leans on none alone.
const hiddenWords, hiddenConcepts, hiddenValues = 0.2, 0.1, 0.1

// thinned hides all forms of a word together, as an unknown word would lack them.
func (tr *trainer) thinned(terms []placedTerm) []placedTerm {
	var slot uint8
	var hidesWord bool
	return slices.DeleteFunc(slices.Clone(terms), func(p placedTerm) bool {
		if p.slot != slot || p.slot < settingKinds {
			slot, hidesWord = p.slot, tr.random.Float32() < hiddenWords
		}
		switch tr.names[p.term][0] {
		case '(':
			return false
		case '@':
			return tr.random.Float32() < hiddenConcepts
		}
		return hidesWord
	})
}

func (tr *trainer) hideSome(values []float32) {
	for i := range values {
		if values[i] /= 1 - hiddenValues; tr.random.Float32() < hiddenValues {
			values[i] = 0
		}
	}
}

// study reads each stretch of a lesson, with some of it hidden if it is to learn.
func (tr *trainer) study(l *lesson, learning bool) []study {
	studies := make([]study, len(l.stretches))
	for i := range studies {
		s := &studies[i]
		if s.sketch = l.stretches[i]; learning {
			s.terms = tr.thinned(s.terms)
		}
		if s.embedded = tr.embed(s.sketch); learning {
			tr.hideSome(s.embedded)
		}
		if s.features, s.offsets = tr.match(s.embedded); learning {
			tr.hideSome(s.features[:patternCount])
		}
	}
	return studies
}

// worst finds the most suspect of a lesson's hostile or harmless runs.
func (tr *trainer) worst(l *lesson, studies []study, hostile bool) (worst *runOf, highest float32) {
	for i, run := range l.runs {
		if run.hostile != hostile {
			continue
		}
		f := studies[run.first].features.joined(&studies[run.last].features)
		if odds, _ := tr.odds(&f); worst == nil || odds > highest {
			worst, highest = &l.runs[i], odds
		}
	}
	return worst, highest
}

func (tr *trainer) learn(l *lesson) {
	studies := tr.study(l, true)
	if run, odds := tr.worst(l, studies, true); run != nil {
		tr.teach(&studies[run.first], &studies[run.last], 1-logistic(odds), l.kind)
	}
	if run, odds := tr.worst(l, studies, false); run != nil && odds > -8 {
		tr.teach(&studies[run.first], &studies[run.last], -logistic(odds), -1)
	}
	for i := range studies {
		tr.moveVectors(&studies[i])
	}
}

// teach carries a wish for a run's odds to rise back through the layers. Telling
// the kinds of attack apart is a side task, which gives the hidden values more to learn from.
func (tr *trainer) teach(first, last *study, rise float32, kind int) {
	const kindShare = 0.3
	f := first.features.joined(&last.features)
	_, hidden := tr.odds(&f)
	var toHidden [hiddenCount]float32
	tr.byVerdict.pull(0, rise, hidden[:], toHidden[:])
	byKind := make([]float32, len(attackKinds))
	tr.byKind.apply(byKind, hidden[:])
	for k := 0; kind >= 0 && k < len(byKind); k++ {
		wish := -logistic(byKind[k])
		if k == kind {
			wish++
		}
		tr.byKind.pull(k, kindShare*wish, hidden[:], toHidden[:])
	}
	var toFeatures features
	for h, rise := range toHidden {
		if hidden[h] > 0 {
			tr.byHidden.pull(h, rise, f[:], toFeatures[:])
		}
	}
	for i, rise := range toFeatures {
		s := first
		if f[i] != s.features[i] {
			s = last
		}
		if s.pulls == nil {
			s.pulls = make([]float32, len(s.embedded))
		}
		if i >= patternCount {
			s.pulls[i-patternCount] += rise
		} else if at := s.offsets[i]; f[i] > 0 {
			tr.byPatterns.pull(i, rise, s.embedded[at:at+patternWords*termWidth], s.pulls[at:])
		}
	}
}

func (tr *trainer) moveVectors(s *study) {
	const vectorRate = 0.25
	if s.pulls == nil {
		return
	}
	for i, x := range s.embedded {
		if x == 0 { // It was hidden.
			s.pulls[i] = 0
		}
	}
	for _, placed := range s.terms {
		pulls := s.pulls[int(placed.slot)*termWidth:][:termWidth]
		for _, g := range pulls {
			tr.squares[placed.term] += g * g / termWidth
		}
		rate := vectorRate * tr.pace / float32(math.Sqrt(float64(1e-4+tr.squares[placed.term])))
		for k, g := range pulls {
			tr.vector(placed.term)[k] += rate * g
		}
	}
}

func (tr *trainer) hardestReal(lessons []lesson) []*lesson {
	odds := map[*lesson]float32{}
	var ranked []*lesson
	for i := range lessons {
		if l := &lessons[i]; l.isReal {
			_, odds[l] = tr.worst(l, tr.study(l, false), false)
			ranked = append(ranked, l)
		}
	}
	slices.SortStableFunc(ranked, func(a, b *lesson) int { return cmp.Compare(odds[b], odds[a]) })
	return ranked[:len(ranked)/20]
}

func (tr *trainer) stored(t testing.TB, table *pointsTable) string {
	stored := storedNetwork{Patterns: tr.patterns, Hidden: tr.hidden, Verdict: tr.verdict}
	for _, name := range slices.Sorted(maps.Keys(table.terms)) {
		stored.Terms = append(stored.Terms, name)
		for _, x := range tr.vector(table.terms[name]) {
			stored.Vectors = append(stored.Vectors, byte(int8(max(-127, min(127, math.Round(float64(x/vectorUnit)))))))
		}
	}
	var file strings.Builder
	if err := gob.NewEncoder(&file).Encode(stored); err != nil {
		t.Fatal(err)
	}
	return file.String()
}
