package report

import (
	"slices"
	"strconv"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/internal/show/timeline"
)

// slowAnswer is the wait from which a row says how long its answer took. A race can hang on it.
const slowAnswer = 3 * time.Second

// rows returns a delete's own steps in about limit rows. Related deletes get timelines of their own.
func (r *Report) rows(s *verdict.Sequence, limit int) []timeline.Row {
	rows := slices.DeleteFunc(timeline.Rows(r.result, s), func(row timeline.Row) bool { return row.Related })
	rows = timeline.Abridge(rows, limit)
	for i, row := range rows {
		if len(row.Exchanges) != 1 {
			continue
		}
		if call := r.result.Calls[row.Exchanges[0]-1]; call.End-call.Start >= slowAnswer {
			rows[i].Answer += ", after " + printable.Duration(call.End-call.Start)
		}
	}
	return rows
}

// repeats says how often a folded row came, and until when on the clock of origin: "×179, until 30m00s".
func (r *Report) repeats(row timeline.Row, origin *verdict.Sequence) string {
	if len(row.Exchanges) < 2 {
		return ""
	}
	times := "×" + strconv.Itoa(len(row.Exchanges))
	last := r.result.Calls[row.Exchanges[len(row.Exchanges)-1]-1]
	if until := timeline.Offset(r.result, last.Start-origin.Start); until != "" {
		return times + ", until " + until
	}
	return times
}

// relatedTo returns the first two related deletes that have a timeline.
func relatedTo(s *verdict.Sequence) []*verdict.Sequence {
	related := slices.DeleteFunc(timeline.Related(s), func(other *verdict.Sequence) bool { return len(other.Steps) == 0 })
	return related[:min(len(related), 2)]
}
