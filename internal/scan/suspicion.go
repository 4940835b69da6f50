package scan

import (
	"cmp"
	"slices"
	"sort"
)

// What the points of a run of text mean. docs/screen-points.md says how they were chosen.
const (
	hostilePoints  = 275 // High, with or without a combination.
	doubtfulPoints = 125 // Medium. With fewer, a combination that the text meets does not page.

	// Most honest text has fewer from its words alone, and is spared the dearer steps.
	hopelessPoints = -900
	// The network is sometimes very sure about a harmless text unlike any that it learnt from.
	mostFromNetwork = 500
	// It is several times dearer than the rest. In an item with more suspect runs, points alone judge the later ones.
	mostOpinions = 256
)

// halvingClues is the number of clues in a run at which each counts half. Without
// that, length alone would make honest text suspect, and brevity would excuse an attack.
const halvingClues = 300

// use sets the table of points and the network, if any, before any text is read.
func (j *judge) use(table *pointsTable, n func() *network) {
	j.network = n
	j.table, j.finder, j.counted = table, table.finder, make([]uint64, len(table.slots)/64+1)
}

// addUp gives each stretch its points.
func (j *judge) addUp() {
	for i := range j.stretches {
		s := &j.stretches[i]
		s.own = j.pointsOf(s)
		s.points = s.own
		if i > 0 && j.stretches[i-1].joinsNext {
			before := &j.stretches[i-1]
			both := j.pointsOf(before, s)
			before.points, s.points = max(before.points, both), max(s.points, both)
		}
	}
}

// pointsOf is the mean of what a run's clues and the network say, where that could make a finding.
func (j *judge) pointsOf(run ...*stretch) int {
	var lists [2][]int32
	for i, s := range run {
		lists[i] = s.wordClues
	}
	points := j.sum(lists[0], lists[1])
	if points < hopelessPoints {
		return points
	}
	for i, s := range run {
		lists[i] = j.allClues(s)
	}
	points = j.sum(lists[0], lists[1])
	if j.network == nil || points+mostFromNetwork < 2*doubtfulPoints || j.opinions == mostOpinions {
		return points
	}
	j.opinions++
	joined := j.featuresOf(run[0]).joined(j.featuresOf(run[len(run)-1]))
	odds, _ := j.network().odds(&joined)
	return (points + min(mostFromNetwork, int(100*odds))) / 2
}

// sum counts each clue once, so that saying a thing twice makes it neither worse nor better.
func (j *judge) sum(clues, more []int32) int {
	points, distinct := 0, 0
	lists := [...][]int32{clues, more}
	for _, list := range lists {
		for _, n := range list {
			if word, bit := &j.counted[n/64], uint64(1)<<(n%64); *word&bit == 0 {
				*word, points, distinct = *word|bit, points+j.table.slots[n].points(), distinct+1
			}
		}
	}
	for _, list := range lists {
		for _, n := range list {
			j.counted[n/64] = 0
		}
	}
	return j.table.base + points*halvingClues/(halvingClues+distinct)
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
	for end := first + 1; end <= s.end && !hostile; end++ {
		held := len(j.clues)
		part := j.newStretch(first, end)
		hostile = j.pointsOf(&part) >= hostilePoints
		j.clues = j.clues[:held]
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
