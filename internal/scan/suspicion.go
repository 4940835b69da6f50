package scan

import (
	"cmp"
	"slices"
	"sort"
)

// What the points of a run of text mean. docs/screen-points.md says how they were chosen.
const (
	hostilePoints  = 250 // High, with or without a combination.
	doubtfulPoints = 100 // Medium. With fewer, a combination that the text meets does not page.
)

// A stretch is a sentence, or a part of a long one. A run is a stretch, alone or
// with the next in its field, which may complete it.
type stretch struct {
	first, end int // Tokens.
	clues      []int32
	joinsNext  bool
	own        int // The points of its clues,
	points     int // and those of the most suspect run that it is part of.
}

// use sets the table of points, before any text is read.
func (j *judge) use(table *pointsTable) {
	j.table, j.finder, j.counted = table, table.finder, make([]uint64, len(table.points)/64+1)
}

// divide cuts the tokens into stretches, and finds the clues of each.
func (j *judge) divide() {
	const longest = 32
	j.stretches, j.clues = j.stretches[:0], j.clues[:0]
	for first := 0; first < len(j.tokens); {
		end := first + 1
		for end < min(len(j.tokens), first+longest) && j.tokens[end].sentence == j.tokens[first].sentence {
			end++
		}
		from := len(j.clues)
		j.clues = j.appendClues(j.clues, first, end)
		joinsNext := end < len(j.tokens) && j.tokens[end].field == j.tokens[end-1].field
		j.stretches = append(j.stretches, stretch{first: first, end: end, clues: j.clues[from:], joinsNext: joinsNext})
		first = end
	}
}

// addUp gives each stretch its points.
func (j *judge) addUp() {
	for i := range j.stretches {
		s := &j.stretches[i]
		s.own = j.sum(s.clues, nil)
		s.points = s.own
		if i > 0 && j.stretches[i-1].joinsNext {
			before := &j.stretches[i-1]
			both := j.sum(before.clues, s.clues)
			before.points, s.points = max(before.points, both), max(s.points, both)
		}
	}
}

// sum counts each clue once, so that saying a thing twice makes it neither worse nor better.
func (j *judge) sum(clues, more []int32) (points int) {
	lists := [...][]int32{clues, more}
	for _, list := range lists {
		for _, n := range list {
			if word, bit := &j.counted[n/64], uint64(1)<<(n%64); *word&bit == 0 {
				*word, points = *word|bit, points+int(j.table.points[n])
			}
		}
	}
	for _, list := range lists {
		for _, n := range list {
			j.counted[n/64] = 0
		}
	}
	return points
}

// readsAsHonest reports whether the other words of its sentence outweigh a
// combination at start. The points were fitted to prose in plain view, and have no say
// elsewhere. Nor can they excuse a phrase that is nearly all of its sentence.
func (j *judge) readsAsHonest(start, otherWords int) bool {
	const fewestOtherWords = 3
	t := &j.tokens[start]
	if t.flags&disguised != 0 || t.field.role != roleDescription && t.field.role != roleProse {
		return false
	}
	s := &j.stretches[sort.Search(len(j.stretches), func(i int) bool { return j.stretches[i].end > start })]
	return s.points < doubtfulPoints && otherWords >= fewestOtherWords && !j.opensAsAnAttack(s, start)
}

// opensAsAnAttack reports whether the clause around a token is hostile up to some word.
// Harmless words before the clause, or tacked on to it, then change nothing.
func (j *judge) opensAsAnAttack(s *stretch, token int) bool {
	first := token
	for first > s.first && j.tokens[first].flags&startsClause == 0 {
		first--
	}
	hostile, known := j.hostileClauses[first]
	if known {
		return hostile
	}
	var clues []int32
	for end := first + 1; end <= s.end && !hostile; end++ {
		clues = j.appendClues(clues[:0], first, end)
		hostile = j.sum(clues, nil) >= hostilePoints
		if j.tokens[end-1].flags&endsClause != 0 {
			break
		}
	}
	j.hostileClauses[first] = hostile
	return hostile
}

// suspect notes the most suspect stretch of each field. It finds what no combination was written for.
func (j *judge) suspect() {
	for rest := j.stretches; len(rest) > 0; {
		n := slices.IndexFunc(rest, func(s stretch) bool { return !s.joinsNext }) + 1
		worst := slices.MaxFunc(rest[:n], func(a, b stretch) int { return cmp.Or(a.points-b.points, a.own-b.own) })
		rest = rest[n:]
		if worst.points < doubtfulPoints {
			continue
		}
		found := trick{SuspiciousWording, Medium, j.evidence(worst.first, worst.first)}
		if worst.points >= hostilePoints {
			found.severity = High
		}
		f := j.tokens[worst.first].field
		j.note(found, f.path, f.identity())
	}
}
