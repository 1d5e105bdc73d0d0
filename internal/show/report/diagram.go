package report

import (
	"slices"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/show/timeline"
)

// A diagram is a sequence diagram. The client's lifeline comes first, and then Lanes.
type diagram struct {
	Lanes  []string
	Arrows []arrow
}

// An arrow is a row of a timeline: a request to one lane, and its answer.
type arrow struct {
	timeline.Row
	Time, Repeats string
	// Lane counts from 1. Other is set when it is a related resource's.
	Lane  int
	Other bool
	// Transcripts holds the first, the last and the decisive ones of the row's exchanges.
	Transcripts []transcript
	// order is an exchange number, which also holds without a clock.
	order int
}

// A diagrammer draws diagrams until their transcripts have filled the room.
type diagrammer struct {
	*Report
	room      int
	timelines map[*verdict.Sequence][]timeline.Row
}

// draw returns the diagram of a delete and of what it waited for, and the evidence that lies outside it.
func (dg *diagrammer) draw(s *verdict.Sequence) (d diagram, elsewhere []transcript) {
	evidence := decisive(s)
	drawn := map[int]bool{}
	for _, party := range append([]*verdict.Sequence{s}, relatedTo(s)...) {
		d.Lanes = append(d.Lanes, party.Title())
		lane, order := len(d.Lanes), 0
		for _, row := range dg.timeline(party) {
			if len(row.Exchanges) > 0 { // a gap stays behind the row before it
				order = row.Exchanges[0]
			}
			a := arrow{Row: row, Lane: lane, Other: party != s, order: order}
			a.Time, a.Repeats = timeline.Offset(dg.result, row.At+party.Start-s.Start), dg.repeats(row, s)
			if row.Role == verdict.RolePoll && party == s {
				d.Lanes = append(d.Lanes[:1], "its operation")
				a.Lane = 2
			}
			for i, number := range row.Exchanges {
				edge := i == 0 || i == len(row.Exchanges)-1
				if slices.Contains(evidence, number) || edge && dg.room > 0 {
					a.Transcripts = append(a.Transcripts, dg.transcribe(number))
					drawn[number] = true
				}
			}
			d.Arrows = append(d.Arrows, a)
		}
	}
	slices.SortStableFunc(d.Arrows, func(a, b arrow) int { return a.order - b.order })
	for _, number := range evidence {
		if !drawn[number] {
			elsewhere = append(elsewhere, dg.transcribe(number))
		}
	}
	return d, elsewhere
}

func (dg *diagrammer) transcribe(number int) transcript {
	limit := pageBody
	if dg.room <= 0 {
		limit /= 32
	}
	t := dg.transcript(number, limit)
	dg.room -= len(t.Request) + len(t.Response)
	return t
}

// timeline remembers timelines, since one blocker with a long one can be in every diagram.
func (dg *diagrammer) timeline(s *verdict.Sequence) []timeline.Row {
	if dg.timelines[s] == nil {
		dg.timelines[s] = dg.rows(s, pageRows)
	}
	return dg.timelines[s]
}
