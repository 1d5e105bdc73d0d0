package model

import (
	"slices"

	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/tui/internal/document"
)

// A Binding ties keys to an action. The hint bar and the help are made from the bindings.
type Binding struct {
	// Keys are characters, or names such as "enter" and "ctrl-d". The hint bar shows the first.
	Keys []string
	// Hint is a word or two for the hint bar, or "" to stay out of it.
	Hint string
	// help is "" where another binding's covers this one.
	help string
	// when is nil for a binding that always applies.
	when func(*Browser) bool
	do   func(*Browser)
}

type group struct {
	title    string
	bindings []Binding
}

// shows reports whether the visible page is a P.
func shows[P any](b *Browser) bool {
	_, is := b.Page().(P)
	return is
}

func keys(names ...string) []string { return names }

// groups lists every binding. Hints come in this order, and of two for one key the first that applies wins.
func groups() []group {
	hasDelete := func(b *Browser) bool { return b.delete() != nil }
	hasExchange := func(b *Browser) bool { return b.exchange() != nil }
	copies := func(kinds ...advice.Kind) func(*Browser) bool {
		return func(b *Browser) bool {
			return hasDelete(b) && b.delete().toCopy() != nil && slices.Contains(kinds, b.delete().toCopy()[0].Kind)
		}
	}
	canFold := func(b *Browser) bool { return shows[*Timeline](b) && b.Page().(*Timeline).canFold() }
	reading := shows[reader]
	searching := func(b *Browser) bool { return reading(b) && b.hasQuery() }
	edit := func(b *Browser) { b.Editing = true }
	move := func(rows int) func(*Browser) { return func(b *Browser) { b.Page().Move(rows) } }
	scroll := func(halves int) func(*Browser) {
		return func(b *Browser) { b.Page().Move(halves * max(b.Page().Height()/2, 1)) }
	}
	showTab := func(tab int) func(*Browser) { return func(b *Browser) { b.showTab(tab) } }

	return []group{
		{"Look closer", []Binding{
			{keys("enter", "→", "l"), "open", "open the selected delete or exchange", (*Browser).canOpen, (*Browser).open},
			{keys("x"), "copy fix", "copy the commands that clear the way, or else the edit or the command that shows the cause",
				copies(advice.Fix), (*Browser).copyFix},
			{keys("x"), "copy edit", "", copies(advice.Edit), (*Browser).copyFix},
			{keys("x"), "copy command", "", copies(advice.Inspect, advice.Rerun), (*Browser).copyFix},
			{keys("x"), "", "", hasDelete, (*Browser).copyFix},
			{keys("n"), "next match", "next match of a search", searching, func(b *Browser) { b.Page().(reader).NextMatch() }},
			{keys("N"), "", "previous match", searching, func(b *Browser) { b.Page().(reader).PreviousMatch() }},
			{keys("esc", "←", "h", "backspace"), "back", "clear the filter or search, or go back",
				(*Browser).canGoBack, (*Browser).back},
			{keys("space"), "unfold", "unfold or fold a row of repeats",
				canFold, func(b *Browser) { b.Page().(*Timeline).toggleFold() }},
			{keys("z"), "zoom", "waterfall: zoom to the selected delete and its blockers",
				shows[*Waterfall], func(b *Browser) { b.waterfall.Zoomed = !b.waterfall.Zoomed }},
			{keys("s"), "sort", "waterfall: slowest first, or in order of start",
				shows[*Waterfall], func(b *Browser) { b.waterfall.toggleOrder() }},
			{keys("r"), "related", "go to the related resource, such as the blocker",
				(*Browser).canOpenRelated, (*Browser).openRelated},
			{keys("r"), "its delete", "traffic: go to the delete that an exchange is part of",
				func(b *Browser) bool { return b.inTraffic() && hasDelete(b) },
				func(b *Browser) { b.push(newTimeline(b.delete())) }},
			{keys("o"), "", "go straight to the offending response", (*Browser).canOpenOffending, (*Browser).openOffending},
			{keys("d"), "changes", "show what changed since the previous poll", shows[*Exchange], (*Browser).toggleChanges},
			{keys("d"), "", "",
				func(b *Browser) bool { return hasExchange(b) && deleteListOf(b.Page()) == nil }, (*Browser).toggleChanges},
			{keys("/"), "filter", "filter a list, or search an exchange",
				func(b *Browser) bool { return shows[Searchable](b) && !reading(b) }, edit},
			{keys("/"), "search", "", reading, edit},
			{keys("f"), "", "read a delete's findings in full", hasDelete, (*Browser).openFindings},
		}},
		{"Take away", []Binding{
			{keys("w"), "report", "write the bug report for this delete", hasDelete, (*Browser).writeReport},
			{keys("y"), "copy id", "copy the request id", hasExchange, (*Browser).copyRequestID},
			{keys("c"), "curl", "copy a curl line, with placeholders for credentials", hasExchange, (*Browser).copyCurl},
			{keys("Y"), "", "copy the resource's whole id",
				hasDelete, func(b *Browser) { b.copy("resource id", b.delete().Resource) }},
		}},
		{"Move", []Binding{
			{keys("↓", "j"), "", "down", nil, move(1)},
			{keys("↑", "k"), "", "up", nil, move(-1)},
			{keys("pgdn", "ctrl-f"), "", "a page down", nil, scroll(2)},
			{keys("pgup", "ctrl-b"), "", "a page up", nil, scroll(-2)},
			{keys("ctrl-d"), "", "half a page down", nil, scroll(1)},
			{keys("ctrl-u"), "", "half a page up", nil, scroll(-1)},
			{keys("home", "g"), "", "to the start", nil, move(-end)},
			{keys("end", "G"), "", "to the end, and stay there as a live list grows", nil, move(end)},
			{keys("]"), "next", "from an open delete or exchange to the next", (*Browser).canStep, func(b *Browser) { b.step(1) }},
			{keys("["), "", "to the previous one", (*Browser).canStep, func(b *Browser) { b.step(-1) }},
			{keys("tab"), "section", "in an exchange: the next body or headers",
				func(b *Browser) bool { return reading(b) && len(b.opened) > 0 }, func(b *Browser) { b.Page().(reader).NextSection() }},
		}},
		{"Views", []Binding{
			{keys("1"), "", "deletes, worst first", nil, showTab(0)},
			{keys("2"), "", "waterfall: all deletes on one time axis", nil, showTab(1)},
			{keys("3"), "", "traffic: every exchange", nil, showTab(2)},
			{keys("4"), "", "summary: what is still there, and what holds it", nil, showTab(3)},
			{keys("tab"), "", "the next view", nil, func(b *Browser) { b.showTab(b.Tab + 1) }},
			{keys("shift-tab"), "", "the previous view", nil, func(b *Browser) { b.showTab(b.Tab - 1) }},
			{keys("i"), "", "about this run: notes and versions", nil, func(b *Browser) {
				b.openText("About this run", func(run *Run) *document.Document { return describeRun(b.Subject.Name, run) })
			}},
			{keys("?"), "help", "this help", nil, func(b *Browser) { b.openText("Help", help) }},
			{keys("q", "ctrl-c"), "quit", "quit", nil, func(b *Browser) { b.host.Quit() }},
		}},
	}
}

// A reader is a page that shows a document.
type reader interface {
	NextSection()
	NextMatch()
	PreviousMatch()
}

// Press does what the named key does on the visible page.
func (b *Browser) Press(key string) {
	b.Notice = nil
	for binding := range b.applicable {
		if slices.Contains(binding.Keys, key) {
			binding.do(b)
			return
		}
	}
}

// Hints returns the bindings to advertise on the visible page. The last two are always help and quit.
func (b *Browser) Hints() []Binding {
	return slices.DeleteFunc(slices.Collect(b.applicable), func(binding Binding) bool { return binding.Hint == "" })
}

// applicable yields the bindings that apply on the visible page.
func (b *Browser) applicable(yield func(Binding) bool) {
	for _, g := range groups() {
		for _, binding := range g.bindings {
			if (binding.when == nil || binding.when(b)) && !yield(binding) {
				return
			}
		}
	}
}
