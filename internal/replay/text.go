package replay

import (
	"fmt"
	"strings"

	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/internal/replay/playback"
	"github.com/deletetrace/deletetrace/internal/show/timeline"
)

// mostUnrecorded is how many refused requests the text lists.
const mostUnrecorded = 20

var marks = map[Status]string{
	CameBack: timeline.MarkError, NotReplayed: timeline.MarkUnexplained, Changed: timeline.MarkWarning, Fixed: timeline.MarkFine,
}

// Count returns how many checks have a status.
func (r *Result) Count(status Status) (count int) {
	for _, c := range r.Checks {
		if c.Status == status {
			count++
		}
	}
	return count
}

// Text words the result, safely for a terminal.
func (r *Result) Text() string {
	var text strings.Builder
	line := func(format string, args ...any) {
		text.WriteString(printable.Line(fmt.Sprintf(format, args...)) + "\n")
	}
	for _, c := range r.Checks {
		line("%s %s  %s: %s", marks[c.Status], c.Title, c.Rule, c.Status)
		if c.Reason != "" {
			line("    %s", printable.Shorten(c.Reason, 600))
		}
	}
	if len(r.Unrecorded) > 0 {
		text.WriteString("\nRefused, since the recording holds no answer:\n")
	}
	for i, u := range r.Unrecorded {
		if i == mostUnrecorded {
			line("    and %d more", len(r.Unrecorded)-i)
			break
		}
		line("    %s", describeUnrecorded(u))
	}
	if text.Len() > 0 {
		line("")
	}
	var tally []string
	for _, status := range worstFirst {
		if count := r.Count(status); count > 0 {
			tally = append(tally, fmt.Sprint(count, " ", status))
		}
	}
	switch {
	case tally != nil:
		line("%s: %s.", printable.Count(len(r.Checks), "finding"), strings.Join(tally, ", "))
	case r.Trouble != "":
		line("The recording has no warning or error, and the replay did not finish: %s.", r.Trouble)
	default:
		line("The recording has no warning or error that could come back.")
	}
	return printable.Escape(text.String())
}

func describeUnrecorded(u playback.Unrecorded) string {
	var notes []string
	if u.Why != "" {
		notes = append(notes, u.Why)
	}
	if u.InRefresh {
		notes = append(notes, "in the refresh")
	}
	if u.Count > 1 {
		notes = append(notes, fmt.Sprint(u.Count, " times"))
	}
	if notes == nil {
		return u.Request
	}
	return u.Request + "  (" + strings.Join(notes, "; ") + ")"
}
