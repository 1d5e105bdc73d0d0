package track

import (
	"slices"

	"github.com/deletetrace/deletetrace/cloud"
)

const (
	// maxContents is how many items of one container are followed one by one. The rest are only counted.
	maxContents = 1000
	// maxContentSteps bounds the steps that are shown for all of a container's contents.
	maxContentSteps = 20

	contentsName = "contents"
)

// A contentCount is what is known of the items in one container.
type contentCount struct {
	followed map[string]bool
	// deleted and refused count the deletes of the others.
	deleted, refused int
	// standIns holds the one event that stands for all those with the same error code.
	standIns map[string]*Event
}

func (t *Table) contentsOf(container string) *contentCount {
	count := t.contents[container]
	if count == nil {
		count = &contentCount{followed: map[string]bool{}, standIns: map[string]*Event{}}
		t.contents[t.shared(container)] = count
	}
	return count
}

// overflows reports whether the event is about an item of a container that has too many to follow this one.
func (t *Table) overflows(e *cloud.Event) bool {
	if !e.Resource.Content {
		return false
	}
	count := t.contentsOf(e.Resource.Parent)
	// Listings come first, and must leave room for the deletes.
	if room := maxContents - len(count.followed); room > maxContents/2 || room > 0 && e.Action == cloud.Delete {
		count.followed[t.shared(e.Resource.Key)] = true
	}
	return !count.followed[e.Resource.Key]
}

// overflowEvent counts an event of an item that is not followed, and returns what stands for it, or nil.
// With no identity a retry cannot be seen, so only refusals that no retry overcomes are kept.
func (t *Table) overflowEvent(e *cloud.Event) *Event {
	count, code := t.contentsOf(e.Resource.Parent), ""
	switch {
	case e.Action != cloud.Delete:
		return nil
	case e.Answer == cloud.OK && e.Problem == nil:
		count.deleted++
	case e.Answer == cloud.Refused && (e.Problem.Cause.Denies() || e.Problem.Cause.Protects()):
		count.refused++
		code = "/" + e.Problem.Code
	default:
		return nil
	}
	if count.standIns[code] == nil {
		standIn := *e
		standIn.Resource = cloud.Resource{
			Key: e.Resource.Parent + "/*" + code, Name: contentsName, Short: contentsName,
			Kind: e.Resource.Kind, Parent: e.Resource.Parent, Content: true,
		}
		count.standIns[code] = t.event(&standIn)
		count.standIns[code].overflow = true
	}
	return count.standIns[code]
}

// foldContents makes one destroy of those of each container's items, apart from the ones that the client
// manages by themselves.
func (t *tracker) foldContents() {
	groups := map[*Resource][]*Destroy{}
	for _, d := range t.destroys {
		if r := d.Target; r.Content && r.Address == nil {
			groups[r.parent] = append(groups[r.parent], d)
		}
	}
	folded := map[*Destroy]bool{}
	for _, group := range groups {
		// The one that the client failed on speaks for all, or else the first that failed.
		i := slices.IndexFunc(group, func(d *Destroy) bool { return d.Client.Failed != "" })
		if i < 0 {
			i = max(slices.IndexFunc(group, (*Destroy).Failed), 0)
		}
		kept := group[i]
		group = without(group, func(d *Destroy) bool { return d.Client != noClient && d.Client != kept.Client })
		if len(group) == 1 {
			continue
		}
		kept.merge(group, t.table.contentsOf(kept.Target.Parent))
		for _, d := range group {
			folded[d] = d != kept
		}
	}
	t.destroys = slices.DeleteFunc(t.destroys, func(d *Destroy) bool { return folded[d] })
}

// merge makes this the destroy of all the items, its own among them, and of those that were only counted.
func (d *Destroy) merge(items []*Destroy, count *contentCount) {
	d.Contents, d.FailedContents = count.deleted+count.refused, count.refused
	for _, item := range items {
		d.Start, d.End = min(d.Start, item.Start), max(d.End, item.End)
		if !item.Target.overflow {
			d.Contents++
			if item.Failure.Happened() {
				d.FailedContents++
			}
		}
		item.Target.destroys = []*Destroy{d}
		for i := 0; i < len(item.steps) && len(d.steps) < maxContentSteps; i++ {
			d.insert(item.steps[i].Step, item.steps[i].role)
		}
	}
	d.Name, d.Short = contentsName, contentsName
	if container := d.Target.Container(); container != nil {
		d.Name, d.Short = "contents of "+container.Name, "contents of "+container.Short
	}
}
