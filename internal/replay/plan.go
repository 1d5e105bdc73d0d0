package replay

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/internal/base/address"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/internal/replay/loopback"
	"github.com/deletetrace/deletetrace/internal/replay/playback"
	"github.com/deletetrace/deletetrace/internal/replay/workspace"
	"github.com/deletetrace/deletetrace/trace"
)

const (
	// maxResources bounds the workspace, all of which is destroyed at once.
	maxResources = 200
	maxIDLength  = 4096
)

// A plan is the workspace that replays some destroys. This file is all that lies between a stranger's text
// and Terraform's files.
type plan struct {
	providers []*workspace.Provider
	destroys  []*playback.Destroy
	resources map[*playback.Destroy]*workspace.Resource
}

// choose returns the destroys that have a finding, and those that these involve. If none has, it returns all.
func choose(destroys []*playback.Destroy) []*playback.Destroy {
	chosen := slices.DeleteFunc(slices.Clone(destroys), func(d *playback.Destroy) bool {
		return !slices.ContainsFunc(d.Sequences, func(s *verdict.Sequence) bool { return s.Severity() >= verdict.Warning })
	})
	if len(chosen) == 0 {
		return destroys
	}
	for _, d := range slices.Clone(chosen) {
		for _, related := range d.Related {
			if !slices.Contains(chosen, related) {
				chosen = append(chosen, related)
			}
		}
	}
	return chosen
}

func (s *session) plan() (*plan, error) {
	p := &plan{resources: map[*playback.Destroy]*workspace.Resource{}}
	chosen := choose(s.cloud.Destroys)
	if len(chosen) > maxResources {
		return nil, fmt.Errorf("it has %d deletes to replay, and the limit is %d; pick some with 'deletetrace report --resource'", len(chosen), maxResources)
	}
	for _, d := range chosen {
		s.obstacles[d] = s.add(p, d)
		if s.obstacles[d] == "" {
			p.destroys = append(p.destroys, d)
		}
	}
	if len(p.destroys) == 0 {
		return nil, fmt.Errorf("cannot replay %s: %s", printable.Shorten(chosen[0].Main().Title(), 200), s.obstacles[chosen[0]])
	}
	s.order(p)
	return p, nil
}

// add puts a destroy's resource into the plan, or says why it cannot.
func (s *session) add(p *plan, d *playback.Destroy) (obstacle string) {
	main := d.Main()
	if main.Address == "" {
		return "its Terraform address is not known; add Terraform's console output with --terraform-output, or name a client after --"
	}
	parsed, ok := address.Parse(main.Address)
	if !ok || len(parsed.Type) > 200 || strings.Trim(parsed.Type, "abcdefghijklmnopqrstuvwxyz0123456789_") != "" {
		return "that is no valid Terraform address"
	}
	known, provider := all.OfType(parsed.Type)
	block, runs := "", false
	if known != nil {
		block, runs = s.cloud.Setups[known.Name].Blocks[provider.Name]
	}
	if !runs {
		return "replay does not run the provider of " + parsed.Type + "; name a client after --"
	}
	isValid := func(id string) bool { return isPlain(id) && known.Replay.ValidID(id) }
	r := &workspace.Resource{Type: parsed.Type, Name: p.freeName(parsed), ID: cmp.Or(s.recordedID(d), main.Resource), Timeout: d.Timeout()}
	switch {
	case r.ID == "" || strings.Contains(r.ID, trace.Mask):
		return "its id is missing or masked"
	case !isValid(r.ID):
		return "its id is not a valid one"
	}
	if known.Replay.Attributes != nil {
		r.Attributes = slices.DeleteFunc(known.Replay.Attributes(r.Type, d.Calls()), func(a cloud.ReplayAttribute) bool {
			return !isValid(a.Value) || strings.Contains(a.Value, trace.Mask)
		})
	}
	i := slices.IndexFunc(p.providers, func(have *workspace.Provider) bool { return have.Provider == provider })
	if i < 0 {
		version := strings.TrimPrefix(cmp.Or(s.ProviderVersion, s.recordedVersion(provider)), "latest")
		i = len(p.providers)
		p.providers = append(p.providers, &workspace.Provider{Provider: provider, Block: block, Version: version})
	}
	r.Provider, p.resources[d] = p.providers[i], r
	return ""
}

// isPlain reports whether a text is one line that cannot lead a provider to this machine.
func isPlain(text string) bool {
	isHidden := func(r rune) bool { return !unicode.IsPrint(r) }
	return len(text) <= maxIDLength && utf8.ValidString(text) && !strings.ContainsFunc(text, isHidden) && !loopback.In(text)
}

var releaseNumber = lazy.Compile(`^\d{1,4}\.\d{1,4}\.\d{1,4}(-(alpha|beta|rc)\d{0,3})?$`)

// IsVersion reports whether a text is the number of a provider's release.
func IsVersion(text string) bool { return releaseNumber().MatchString(text) }

func (s *session) recordedVersion(provider cloud.Provider) string {
	for _, v := range s.recorded.Versions {
		if v.Name == provider.Product() && IsVersion(v.Version) {
			return v.Version
		}
	}
	return ""
}

// firstEvent returns the index of the first recorded event of a kind that tells of a destroy.
func (s *session) firstEvent(d *playback.Destroy, kind trace.TerraformKind) (index int, found bool) {
	for _, sequence := range d.Sequences {
		for _, i := range sequence.Terraform {
			e := &s.recorded.Run.Terraform[i]
			isOwn := e.Address == sequence.Address && e.Unit == sequence.Client.Unit && e.Deposed == sequence.Client.Deposed
			if e.Kind == kind && isOwn && (!found || i < index) {
				index, found = i, true
			}
		}
	}
	return index, found
}

// recordedID is Terraform's id of the resource, unless it printed none or shortened it.
func (s *session) recordedID(d *playback.Destroy) string {
	for _, kind := range []trace.TerraformKind{trace.DestroyStarted, trace.DestroyFailed, trace.DestroyDone, trace.Refreshed} {
		if i, found := s.firstEvent(d, kind); found {
			if id := s.recorded.Run.Terraform[i].ID; id != "" && !strings.Contains(id, "...") {
				return id
			}
		}
	}
	return ""
}

// freeName spells an address's modules, name and keys as one plain name. Each instance must be a resource
// of its own, since a state knows no order among the instances of one.
func (p *plan) freeName(a address.Address) string {
	var words []string
	for _, step := range append(a.Modules, a.Step) {
		words = append(words, strings.FieldsFunc(step.Name+" "+step.Key, func(r rune) bool {
			return r > unicode.MaxASCII || !address.IsNameRune(r)
		})...)
	}
	stem := strings.Join(words, "_")
	stem = stem[:min(len(stem), 80)]
	if stem == "" || !unicode.IsLetter(rune(stem[0])) {
		stem = "r" + stem
	}
	name := stem
	hasName := func(d *playback.Destroy) bool { return p.resources[d].Address() == a.Type+"."+name }
	for n := 2; slices.ContainsFunc(p.destroys, hasName); n++ {
		name = fmt.Sprint(stem, "_", n)
	}
	return name
}

// order makes each destroy wait for those that Terraform had finished when it began that one.
func (s *session) order(p *plan) {
	for _, d := range p.destroys {
		started, found := s.firstEvent(d, trace.DestroyStarted)
		for _, earlier := range p.destroys {
			done, finished := s.firstEvent(earlier, trace.DestroyDone)
			began, _ := s.firstEvent(earlier, trace.DestroyStarted)
			if found && finished && done < started && began < started {
				p.resources[d].After = append(p.resources[d].After, p.resources[earlier])
			}
		}
	}
}

// groups sorts destroys into those that bear on each other, by their findings or their order.
func groups(destroys []*playback.Destroy, resources map[*playback.Destroy]*workspace.Resource) [][]*playback.Destroy {
	neighbours := map[*playback.Destroy][]*playback.Destroy{}
	ofResource, left := map[*workspace.Resource]*playback.Destroy{}, map[*playback.Destroy]bool{}
	for _, d := range destroys {
		ofResource[resources[d]], left[d] = d, true
	}
	for _, d := range destroys {
		others := slices.Clone(d.Related)
		if r := resources[d]; r != nil {
			for _, earlier := range r.After {
				others = append(others, ofResource[earlier])
			}
		}
		for _, other := range others {
			neighbours[d], neighbours[other] = append(neighbours[d], other), append(neighbours[other], d)
		}
	}
	var found [][]*playback.Destroy
	for _, d := range destroys {
		var group []*playback.Destroy
		for queue := []*playback.Destroy{d}; len(queue) > 0; queue = queue[1:] {
			if next := queue[0]; left[next] {
				left[next] = false
				group = append(group, next)
				queue = append(queue, neighbours[next]...)
			}
		}
		if group != nil {
			found = append(found, group)
		}
	}
	return found
}
