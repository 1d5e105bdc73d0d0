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
