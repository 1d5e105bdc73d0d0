package analyze

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
)

// maxWaitGap is how soon after one destroy's end the next must start, to be taken as having waited for it.
const maxWaitGap = 2 * time.Second

// slowestPath returns the longest chain of destroys that ended well, each starting as the one before ended.
// Steps of less than a second are left out.
func slowestPath(sequences []*verdict.Sequence) []*verdict.Sequence {
	type link struct {
		*verdict.Sequence
		before *link
		total  time.Duration
	}
	var links []*link
	for _, s := range sequences {
		if s.EndedWell() && s.End-s.Start >= time.Second {
			links = append(links, &link{Sequence: s, total: s.End - s.Start})
		}
	}
	slices.SortStableFunc(links, func(a, b *link) int { return cmp.Compare(a.End, b.End) })
	var longest *link
	for _, l := range links {
		const maxWeighed = 16
		ended := links[:sort.Search(len(links), func(i int) bool { return links[i].End > l.Start })]
		for _, before := range ended[max(len(ended)-maxWeighed, 0):] {
			if l.Start-before.End <= maxWaitGap && before.Client.Unit == l.Client.Unit && (l.before == nil || before.total > l.before.total) {
				l.before, l.total = before, before.total+l.End-l.Start
			}
		}
		if longest == nil || l.total > longest.total {
			longest = l
		}
	}
	var path []*verdict.Sequence
	for l := longest; l != nil; l = l.before {
		path = append(path, l.Sequence)
	}
	slices.Reverse(path)
	return path
}
