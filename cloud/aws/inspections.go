package aws

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
)

// isHeld reports whether something may be in a destroy's way. With no reason known, that is the usual one.
func isHeld(p *cloud.Problem) bool {
	return p == nil || p.Cause == cloud.InUse || p.Cause == cloud.NotEmpty
}

func usualDelay(c *cloud.Case) []advice.Action {
	for _, delay := range usualDelays {
		if c.Problem == nil && isAmong(c.Target.Kind, delay.held) {
			return []advice.Action{{Kind: advice.Inspect, Text: delay.text}}
		}
	}
	return nil
}

// inspections returns the commands that show what holds a case's target.
func inspections(c *cloud.Case) (actions []advice.Action) {
	add := func(shows, template, id string) {
		if command, ok := fill(template, c.Target.API.Region, func(string) []string { return []string{id} }); ok {
			actions = append(actions, advice.Action{Kind: advice.Inspect, Text: "List " + shows + ":", Command: command})
		}
	}
	var message string
	if c.Problem != nil {
		message = strings.ToLower(c.Problem.Message)
	}
	rows := filter(lookupsFor(lookups, c.Target.Kind), func(l *lookup) bool { return l.shows != "" })
	if named := filter(rows, func(l *lookup) bool { return l.phrase != "" && strings.Contains(message, l.phrase) }); named != nil {
		rows = named
	}
	for _, l := range rows {
		add(l.shows, l.command(), l.idIn(c))
	}
	for _, h := range hints {
		if h.held == c.Target.Kind && strings.Contains(message, h.phrase) {
			add(h.shows, h.command, new(lookup).idIn(c))
		}
	}
	return actions
}

// partInspections lists what holds the first part of a stack or a node group that its failure names.
func partInspections(c *cloud.Case) []advice.Action {
	for _, part := range c.Problem.Blockers {
		noun := nounOfID(part.Name)
		if !part.Managed || noun == "" {
			continue
		}
		target := cloud.Subject{Resource: cloud.Resource{Kind: "ec2 " + noun, Name: part.Name}, API: c.Target.API}
		actions := inspections(&cloud.Case{Target: target})
		if actions != nil {
			actions[0].Text = "Its own " + part.Name + " is what is held. " + actions[0].Text
		}
		return actions
	}
	return nil
}

// idIn returns the id that a lookup takes in a case, from the target or else its error. Failing that it is a word
// for the user to replace.
func (l *lookup) idIn(c *cloud.Case) string {
	service, noun, _ := strings.Cut(strings.TrimSuffix(c.Target.Kind, " attachment"), " ")
	if l.after != "" {
		noun = "Vpc" // from which a gateway could not be detached
	} else if id := idOf(&c.Target.Resource); isPlain(id) {
		return id
	}
	words := c.Target.Ends
	if c.Problem != nil {
		words = slices.Concat(words, wordsOf(c.Problem.Message))
	}
	for _, word := range words {
		arn, isARN := awsapi.ParseARN(word)
		isOfKind := isARN && arn.Service == service && strings.EqualFold(arn.Type, noun) || nounOfID(word) == noun
		if id := idOf(&cloud.Resource{Kind: c.Target.Kind, Name: word}); isOfKind && isPlain(id) {
			return id
		}
	}
	if service == "ec2" {
		return strings.ToUpper(noun) + "_ID"
	}
	return strings.ToUpper(joinWords(cmp.Or(l.by, noun), '_'))
}

// command returns the lookup as a template for the CLI.
func (l *lookup) command() string {
	service, operation, _ := strings.Cut(l.call, " ")
	command := "aws " + service + " " + hyphenate(operation)
	switch {
	case service == "s3":
		command = "aws s3api " + hyphenate(operation) + " --bucket <held> --max-items 20"
	case l.by == "":
	case service == "ec2":
		command += " --filters Name=" + l.by + ",Values=<held>"
	default:
		command += " --" + hyphenate(l.by) + " <held>"
	}
	switch {
	case l.query == "":
		return command
	case strings.Contains(l.query, "!"): // An interactive shell expands that between double quotes.
		return command + " --query " + advice.Command(l.query)
	}
	return command + ` --query "` + l.query + `"`
}

// hyphenate spells a name as the CLI does: "ListMFADevices" is "list-mfa-devices".
func hyphenate(name string) string { return joinWords(name, '-') }

// joinWords puts a separator between the words of a name in camel case, and gives it in lower case.
func joinWords(name string, separator rune) string {
	var joined strings.Builder
	letters := []rune(" " + name + " ")
	for i := 1; i < len(letters)-1; i++ {
		before, r, after := letters[i-1], letters[i], letters[i+1]
		startsWord := unicode.IsLower(before) || unicode.IsDigit(before) || unicode.IsUpper(before) && unicode.IsLower(after)
		if unicode.IsUpper(r) && startsWord {
			joined.WriteRune(separator)
		}
		joined.WriteRune(unicode.ToLower(r))
	}
	return joined.String()
}
