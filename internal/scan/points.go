package scan

import (
	_ "embed"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:embed lexicon/points.txt
var pointsText string

// A pointsTable says what each clue adds to the suspicion of a text.
type pointsTable struct {
	terms  map[string]term
	base   int // The points of (always).
	finder *clueFinder
	// A clue's number is its place among the slots. Each holds the points too, so that
	// a look-up reads memory once: the screen makes several for each word.
	slots []slot
	// Most clues of a text have no points. A clear bit here says so from the processor's cache.
	mayBeKnown [1 << filterBits / 64]uint64
}

const filterBits = 21

// A slot is a clue above its points, or zero.
type slot uint64

func (s slot) clue() clue  { return clue(s >> 16) }
func (s slot) points() int { return int(int16(s)) }

func (c clue) hash() uint64 {
	const goldenRatio = 0x9e3779b97f4a7c15
	return uint64(c) * goldenRatio
}

func (p *pointsTable) filter(c clue) (word *uint64, bit uint64) {
	hash := c.hash() >> (64 - filterBits)
	return &p.mayBeKnown[hash/64], 1 << (hash % 64)
}

// place returns the slot that has c, or else the free one that would.
func (p *pointsTable) place(c clue) int32 {
	at, _ := bits.Mul64(c.hash(), uint64(len(p.slots)))
	for p.slots[at] != 0 && p.slots[at].clue() != c {
		if at++; at == uint64(len(p.slots)) {
			at = 0
		}
	}
	return int32(at)
}

func (p *pointsTable) term(name string) term { return p.terms[name] }

func (p *pointsTable) number(c clue) (int32, bool) {
	if word, bit := p.filter(c); *word&bit == 0 {
		return 0, false
	}
	n := p.place(c)
	return n, p.slots[n] != 0
}

// pointsOfClues is read on first use, which keeps it out of every command's start-up.
var pointsOfClues = sync.OnceValue(func() *pointsTable {
	go language() // The table needs it only at the end, so the two are read side by side.
	return parsePoints(pointsText)
})

func parsePoints(text string) *pointsTable {
	clues := strings.Count(text, "\n")
	p := &pointsTable{terms: make(map[string]term, clues/4), slots: make([]slot, clues*3/2+2)}
	termOf := func(name string) term {
		t := p.terms[name]
		if t == 0 {
			t = term(len(p.terms) + 1)
			p.terms[name] = t
		}
		return t
	}
	var words []string
	for line := range strings.Lines(text) {
		words = slices.AppendSeq(words[:0], strings.FieldsSeq(line))
		if len(words) == 0 || words[0] == "#" {
			continue
		}
		points, err := strconv.ParseInt(words[len(words)-1], 10, 16)
		if err != nil {
			panic(fmt.Sprintf("scan: points %q: %v", line, err))
		}
		if len(words) == 2 && words[0] == "(always)" {
			p.base = int(points)
			continue
		}
		first, r, second := termOf(words[0]), alone, term(0)
		if len(words) > 2 {
			r, second = relation(slices.Index(relationSigns[:], words[1])), termOf(words[2])
		}
		c := clueOf(first, r, second)
		word, bit := p.filter(c)
		*word |= bit
		p.slots[p.place(c)] = slot(c)<<16 | slot(uint16(points))
	}
	p.finder = newClueFinder(p)
	return p
}
