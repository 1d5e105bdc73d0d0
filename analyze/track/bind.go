package track

import (
	"slices"
)

// bindAddresses gives resources their addresses, and sees to it that every address which the client began to
// destroy has a destroy, with the calls that were made for it.
func (t *tracker) bindAddresses() {
	addresses := t.run.Addresses
	if addresses == nil {
		return
	}
	index := t.indexAddresses()
	for _, r := range t.resources {
		if r.ifKnown() != nil {
			r.Address = index.best(r)
		}
	}
	for _, d := range t.destroys {
		if a := d.Target.Address; a != nil && d == d.Target.LastDestroy() {
			d.bind(a)
		}
	}
	t.bindByType()
	fromTraffic, calls := len(t.destroys), t.gatherOtherCalls()
	t.matchFailures(calls)
	for _, a := range addresses {
		if a.lacksID() {
			t.withoutID++
		}
		if a.needsDestroy() {
			t.addClientDestroy(a, calls)
		}
	}
	slices.SortStableFunc(t.destroys[fromTraffic:], func(a, b *Destroy) int { return a.Client.startedAt - b.Client.startedAt })
	t.bindCollisions()
}

// needsDestroy leaves out an address whose delete is in the traffic without it, unless there is more to tell.
func (a *Address) needsDestroy() bool {
	if a.Destroys != nil {
		return false
	}
	return a.Started && !a.ambiguous || a.Failed != "" || a.Collision != nil
}

// bindCollisions finds the destroys that creates failed on, where only the traffic knows their ids.
func (t *tracker) bindCollisions() {
	if len(t.collisions) == 0 {
		return
	}
	for _, d := range t.destroys {
		for _, id := range d.Target.allIDs() {
			if c := t.collisions[id]; c != nil && d.Client != noClient {
				d.Client.Collision = c
				d.Client.Events = append(d.Client.Events, c.event)
			}
		}
	}
}

func (d *Destroy) bind(a *Address) {
	if d.Client != noClient {
		d.Client.Destroys = without(d.Client.Destroys, func(other *Destroy) bool { return other == d })
	}
	d.Client = a
	a.Destroys = append(a.Destroys, d)
}

// adopt binds a destroy that the address's id did not lead to.
func (d *Destroy) adopt(a *Address) {
	d.bind(a)
	if a.Text != "" && !d.Target.Content {
		d.Target.Address = a
	}
}
