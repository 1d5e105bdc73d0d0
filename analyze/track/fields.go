package track

import (
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
)

// This file is the one place that lists the fields of events. A test fails when one is missing, since two
// events that differ only in it would be taken for one.

// An encoder spells a value so that equal values, and only they, give equal bytes.
type encoder []byte

func (b *encoder) texts(texts ...string) {
	for _, text := range texts {
		*b = append(append(*b, text...), 0)
	}
	*b = append(*b, 1)
}

func (b *encoder) flags(flags ...bool) {
	for _, flag := range flags {
		if flag {
			*b = append(*b, 2)
		}
		*b = append(*b, 3)
	}
}

func (b *encoder) resource(r *cloud.Resource) []byte {
	*b = (*b)[:0]
	b.texts(r.Key, r.Name, r.Short, r.Kind, r.Parent, r.Owner, r.Description)
	for _, list := range [...][]string{r.Aliases, r.IDs, r.Uses, r.UsedBy, r.Holds, r.Enables, r.Collections, r.Ends} {
		b.texts(list...)
	}
	b.flags(r.Singleton, r.Group, r.Lock, r.Implicit, r.Content)
	for _, detail := range r.Details {
		b.texts(detail.Name, detail.Value)
	}
	return *b
}

// event leaves out the resource, and the URLs of links, which are not kept.
func (b *encoder) event(e *cloud.Event) []byte {
	*b = append((*b)[:0], byte(e.Action), byte(e.Answer), byte(e.Progress), byte(e.State), byte(e.Anomaly))
	b.texts(e.Word, e.Polls)
	for _, link := range e.Links {
		b.texts(link.Key)
		b.flags(link.ByStatus)
	}
	if l := e.Listing; l != nil {
		b.texts(l.Collection, l.KeyPrefix)
		b.flags(l.Complete, l.Continues)
	}
	if p := e.Problem; p != nil {
		*b = append(*b, byte(p.Cause))
		b.texts(p.Code, p.Message, p.Explanation)
		b.texts(p.BlockerKinds...)
		b.texts(p.Needs...)
		b.texts(p.Finalizers...)
		b.flags(p.ClearsItself)
		for _, blocker := range p.Blockers {
			b.texts(blocker.Name)
			b.texts(blocker.Keys...)
			b.flags(blocker.Managed, blocker.ByID)
		}
	}
	return *b
}

// copyResource lets go of the body that the strings were cut from. Keys stay as they are, and are never shown.
func (t *Table) copyResource(r cloud.Resource) cloud.Resource {
	r.Key, r.Kind, r.Parent, r.Owner = t.shared(r.Key), t.shared(r.Kind), t.shared(r.Parent), t.shared(r.Owner)
	for _, keys := range [...]*[]string{&r.Aliases, &r.Uses, &r.UsedBy, &r.Holds, &r.Enables, &r.Collections, &r.Ends} {
		*keys = mapped(*keys, t.shared)
	}
	name := strings.Clone(r.Name)
	endOfName := func(text string) string {
		if strings.HasSuffix(name, text) {
			return name[len(name)-len(text):]
		}
		return strings.Clone(text)
	}
	r.Name, r.Short, r.IDs = name, endOfName(r.Short), mapped(r.IDs, endOfName)
	r.Description = strings.Clone(r.Description)
	r.Details = mapped(r.Details, func(d cloud.Detail) cloud.Detail {
		return cloud.Detail{Name: t.shared(d.Name), Value: strings.Clone(d.Value)}
	})
	return r
}

func (t *Table) copyProblem(original *cloud.Problem) *cloud.Problem {
	if original == nil {
		return nil
	}
	p := *original
	p.Code, p.Message, p.Explanation = strings.Clone(p.Code), strings.Clone(p.Message), strings.Clone(p.Explanation)
	p.BlockerKinds, p.Needs = mapped(p.BlockerKinds, t.shared), mapped(p.Needs, t.shared)
	p.Finalizers = mapped(p.Finalizers, t.shared)
	p.Blockers = mapped(p.Blockers, func(m cloud.Mention) cloud.Mention {
		m.Name, m.Keys = strings.Clone(m.Name), mapped(m.Keys, t.shared)
		return m
	})
	return &p
}
