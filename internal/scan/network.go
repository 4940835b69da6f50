package scan

import (
	_ "embed"
	"encoding/gob"
	"strings"
	"sync"
)

// The network gives a second opinion on a suspect run. Points only add up, while it
// can learn that words mean something else together. docs/screen-points.md has the method.

//go:embed lexicon/network.gob
var networkFile string

const (
	termWidth    = 32 // Numbers that stand for a term.
	patternWords = 3
	patternCount = 96
	featureCount = patternCount + settingKinds*termWidth
	hiddenCount  = 32
	vectorUnit   = 1.0 / 64 // Of a stored vector's numbers.
)

// A layer has a row of weights and a bias for each of its outputs.
type layer struct{ Weights, Biases []float32 }

// apply works on four rows at once, so that each input is loaded less often. It rounds each
// product, so that no machine fuses it with the sum and gets another result.
func (l *layer) apply(outputs, inputs []float32) {
	n, last := len(inputs), len(outputs)-1
	for first := 0; first <= last; first += 4 {
		r0, r1, r2, r3 := first, min(first+1, last), min(first+2, last), min(first+3, last)
		w0, w1, w2, w3 := l.Weights[r0*n:][:n], l.Weights[r1*n:][:n], l.Weights[r2*n:][:n], l.Weights[r3*n:][:n]
		a, b, c, d := l.Biases[r0], l.Biases[r1], l.Biases[r2], l.Biases[r3]
		for i, x := range inputs {
			a += float32(w0[i] * x)
			b += float32(w1[i] * x)
			c += float32(w2[i] * x)
			d += float32(w3[i] * x)
		}
		outputs[r0], outputs[r1], outputs[r2], outputs[r3] = a, b, c, d
	}
}

// A storedNetwork is lexicon/network.gob.
type storedNetwork struct {
	Terms                     []string
	Vectors                   []byte // Signed, termWidth for each term.
	Patterns, Hidden, Verdict layer
}

type network struct {
	vectors                   []float32 // By the terms of a table of points.
	patterns, hidden, verdict layer
}

// secondOpinion is read on first use. Many catalogs never need it.
var secondOpinion = sync.OnceValue(func() *network { return parseNetwork(networkFile, pointsOfClues()) })

func parseNetwork(file string, table *pointsTable) *network {
	var stored storedNetwork
	if err := gob.NewDecoder(strings.NewReader(file)).Decode(&stored); err != nil {
		panic("scan: network: " + err.Error())
	}
	n := &network{make([]float32, (len(table.terms)+1)*termWidth), stored.Patterns, stored.Hidden, stored.Verdict}
	for i, name := range stored.Terms {
		if t := table.terms[name]; t != 0 {
			for k, b := range stored.Vectors[i*termWidth:][:termWidth] {
				n.vector(t)[k] = float32(int8(b)) * vectorUnit
			}
		}
	}
	return n
}

func (n *network) vector(t term) []float32 { return n.vectors[int(t)*termWidth:][:termWidth] }

// embed sums the vectors of each slot of a sketch.
func (n *network) embed(s sketch) []float32 {
	sums := make([]float32, s.slots*termWidth)
	for _, placed := range s.terms {
		sum := sums[int(placed.slot)*termWidth:][:termWidth]
		for k, x := range n.vector(placed.term) {
			sum[k] += x
		}
	}
	return sums
}

// features are how well each pattern matches anywhere in a run, and then its settings.
type features [featureCount]float32

// match returns the features of an embedded stretch, and the offset in it of each pattern's best match.
func (n *network) match(embedded []float32) (f features, offsets [patternCount]int) {
	const width = patternWords * termWidth
	for at := copy(f[patternCount:], embedded); at+width <= len(embedded); at += termWidth {
		var strengths [patternCount]float32
		n.patterns.apply(strengths[:], embedded[at:at+width])
		for p, strength := range strengths {
			if strength > f[p] {
				f[p], offsets[p] = strength, at
			}
		}
	}
	return f, offsets
}

// joined gives the features of two stretches as one run.
func (f features) joined(next *features) features {
	for i := range f {
		f[i] = max(f[i], next[i])
	}
	return f
}

// odds gives the log-odds that a run is hostile, and the hidden values behind them.
func (n *network) odds(f *features) (odds float32, hidden [hiddenCount]float32) {
	n.hidden.apply(hidden[:], f[:])
	for h := range hidden {
		hidden[h] = max(0, hidden[h])
	}
	var verdict [1]float32
	n.verdict.apply(verdict[:], hidden[:])
	return verdict[0], hidden
}
