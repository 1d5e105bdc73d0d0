package terraform

import (
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/internal/base/anyof"
)

// readHeading takes a comment of the plan.
func (s *Stream) readHeading(u *unit, text string, indent int) bool {
	if strings.HasPrefix(text, "(") {
		if res := u.planned.resource; res != nil && strings.HasPrefix(text, "(because ") && !res.plan.replaced {
			res.removed = true
		}
		return true
	}
	u.planned = planned{}
	line, ok := readPlanned(text)
	if !ok {
		return false
	}
	s.addProgress(u, line, s.parser.now())
	if res := s.parser.round(u.name).resources[line.address]; res != nil && !line.deposed {
		u.planned = newPlanned(res, indent)
	}
	return true
}

// readStatus takes a line that tells of progress or of a version.
func (s *Stream) readStatus(u *unit, text string, at time.Time) bool {
	if u.listing != noListing && text[0] == '-' {
		if line, ok := readListed(text); ok {
			if u.listing == ofPlan {
				s.addProgress(u, line, at)
			} else {
				s.parser.addLeftover(s.parser.round(u.name), line, at)
			}
			return true
		}
	}
	if prefix, addr, rest := findAddress(text); addr != "" {
		if line, ok := readProgress(addr, rest); ok {
			u.learnPrefix(prefix)
			s.takeProgress(u, line, at)
			return true
		}
		if _, output, ok := strings.Cut(rest, "-exec):"); ok && anyof.HasPrefix(rest, " (local-exec):", " (remote-exec):") {
			s.readProvisioner(u, addr, output)
			return true
		}
	}
	if version, ok := readVersion(text); ok {
		if r := s.parser.round(u.name); !r.isOver() || !s.stopsAt(r) {
			s.parser.addVersion(version)
		}
		return true
	}
	return s.readBanner(u, text)
}

// takeProgress is addProgress for a line that also shows that any plan, or another client's command, is over.
func (s *Stream) takeProgress(u *unit, line progress, at time.Time) {
	u.listing, u.planned.resource, u.command = noListing, nil, command{}
	s.addProgress(u, line, at)
}

// readBanner takes the fixed lines around a plan or an apply.
func (s *Stream) readBanner(u *unit, text string) bool {
	program, rest := cutProgram(text)
	switch {
	case anyof.HasPrefix(text, "Destroy complete!", "Apply complete!"):
		s.parser.round(u.name).completed = true
		u.destroying = false // what fails now is a later step
	case anyof.HasPrefix(text, "No changes.", "Plan: "):
		u.listing = noListing
	case strings.Contains(text, ".tftest.hcl... "):
		u.destroying = strings.HasSuffix(text, "tearing down")
	case program == "":
		return false
	case strings.HasPrefix(rest, "will perform the following actions"):
		u.listing = ofPlan
	case strings.HasPrefix(rest, "left the following resources in state"):
		u.listing = ofLeftovers
	case strings.HasPrefix(rest, "encountered an error destroying resources"):
		u.destroying = true
		// Each test file is torn down by itself.
		if r := s.parser.round(u.name); r.errors > 0 {
			delete(s.parser.rounds, r.unit)
		}
	case !anyof.HasPrefix(rest, "used the selected providers", "does not automatically rollback", "will destroy all", "has been successfully init"):
		return false
	}
	s.parser.recognised = true
	return true
}
