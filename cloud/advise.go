package cloud

import (
	"cmp"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud/advice"
)

// A Setting is a provider's argument that gets a destroy through. A test checks each against the provider's schema.
type Setting struct {
	// Type is the resource type, such as "aws_s3_bucket". Kind is its Resource.Kind, and stands in where the type
	// is not known. Of several settings with one Kind, only the first one's Type is then taken.
	Type, Kind string
	// It applies to any of the Causes, or to any problem that has Phrase in its code or message, in lower case.
	// With neither, it applies when no reason is known.
	Causes []Cause
	Phrase string

	// Argument has a dot after each block that it lies in. It is the provider block's if OfProvider is set.
	Argument, Value string
	OfProvider      bool
	// Effect completes "Set this on ADDRESS, so that".
	Effect   string
	Destroys bool
}

// Edits returns the settings that apply to a case, as actions. A deposed object gets none of a resource's, since
// they would act on its replacement.
func Edits(settings []Setting, c *Case) (actions []advice.Action) {
	if !c.Terraform {
		return nil
	}
	resourceType := c.Target.Type
	for _, s := range settings {
		if resourceType == "" && s.Kind != "" && strings.EqualFold(s.Kind, c.Target.Kind) {
			resourceType = s.Type
		}
		if s.Type == resourceType && s.applies(c.Problem) && (s.OfProvider || !c.Deposed) {
			actions = append(actions, s.action(c.Target.Address))
		}
	}
	return actions
}

func (s *Setting) applies(p *Problem) bool {
	if p == nil {
		return s.Causes == nil && s.Phrase == ""
	}
	return slices.Contains(s.Causes, p.Cause) || s.Phrase != "" && strings.Contains(strings.ToLower(p.Code+" "+p.Message), s.Phrase)
}

func (s *Setting) action(address string) advice.Action {
	path := strings.Split(s.Argument, ".")
	assignment := path[len(path)-1] + " = " + s.Value
	code := assignment
	for _, block := range slices.Backward(path[:len(path)-1]) {
		code = block + " {\n  " + strings.ReplaceAll(code, "\n", "\n  ") + "\n}"
	}
	switch {
	case s.OfProvider:
		provider, _, _ := strings.Cut(s.Type, "_")
		code = `provider "` + provider + "\" {\n  " + strings.ReplaceAll(code, "\n", "\n  ") + "\n}"
		address = "the provider"
	case address == "":
		address = "the " + cmp.Or(s.Type, "resource")
	}
	return advice.Action{Kind: advice.Edit, Text: "Set this on " + address + ", so that " + s.Effect + ".", Code: code, Destroys: s.Destroys}
}

// A Case is a destroy that did not get through, as Cloud.Advise needs to know it. Its strings are recorded
// text, which must reach a command only through advice.Command.
type Case struct {
	Target Subject
	// Problem is the last refusal, failure or hold. It is nil when no reason is known.
	Problem *Problem
	// Operation is the Call.Operation of the call that failed.
	Operation string
	// Blockers are known to be in the way and still there. Suspects only might be, and never get a fix.
	Blockers, Suspects []Subject
	// AlsoHeld are the targets of other refused destroys that one of the Blockers holds too.
	AlsoHeld []Subject
	// Deposed is set when a replacement has already taken the target's address, so that a setting there
	// would act on the new resource. Replaced is set when one is still to be created.
	Deposed, Replaced bool
	// Terraform is set when the client is Terraform or OpenTofu.
	Terraform bool
}

// A Subject is a resource, with all that the run shows of it merged.
type Subject struct {
	API API
	// Resource has only its Name and Key if nothing but an error's text knows of it.
	Resource
	// Address and Type are Terraform's, if it manages the resource.
	Address, Type string
	// Deleted is set when the run deletes it, or tries to.
	Deleted bool
	// OwnedBy is the resource that Resource.Owner names, if the run shows it.
	OwnedBy *Subject
}

// Unproven is the Detail of a resource that a probe found by its name alone, where the run may never have been.
// It is "yes" or "no".
const Unproven = "unproven"

// MayBeNamesake reports whether what probes found may only share its name with the run's resource. No fix may
// then rest on it, unless that can act on nothing but the run's own.
func (c *Case) MayBeNamesake() bool {
	return c.Target.Detail(Unproven) == "yes" || slices.ContainsFunc(c.Blockers, func(b Subject) bool { return b.Detail(Unproven) == "yes" })
}
