package aws

import (
	"strings"

	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
	"github.com/deletetrace/deletetrace/internal/base/printable"
)

// expand replaces each <name> in a text.
func expand(template string, value func(name string) string) string {
	text := make([]byte, 0, 128)
	for template != "" {
		before, rest, found := strings.Cut(template, "<")
		text = append(text, before...)
		if !found {
			break
		}
		var name string
		name, template, _ = strings.Cut(rest, ">")
		text = append(text, value(name)...)
	}
	return string(text)
}

// fill makes a line for a shell from a template of our own, whose commands are joined by " && ". It reports false
// if a value is missing, or could be taken for more than a value.
//
//   - <name> is a value, or several as words of their own.
//   - <?name> is the same, and with no value its command is left out.
//   - <*name> repeats its command for each value.
//   - <default group> asks for the default security group of the VPC <vpc>, unless "other groups" has values.
func fill(template, region string, values func(name string) []string) (line string, ok bool) {
	group := defaultGroup
	if len(values("other groups")) > 0 {
		group = "<other groups>"
	}
	template = withRegion(strings.ReplaceAll(template, "<default group>", group), region)

	var commands []string
	ok = true
	add := func(command, repeated string) {
		commands = append(commands, expand(command, func(name string) string {
			given := []string{repeated}
			if name[0] != '*' {
				given = values(strings.TrimPrefix(name, "?"))
			}
			words, areSafe := shellWords(name, given)
			ok = ok && areSafe
			return words
		}))
	}
	for command := range strings.SplitSeq(template, " && ") {
		optional, repeated := markedName(command, "<?"), markedName(command, "<*")
		switch {
		case optional != "" && len(values(optional)) == 0:
		case repeated == "":
			add(command, "")
		default:
			for _, value := range values(repeated) {
				add(command, value)
			}
		}
	}
	return strings.Join(commands, " && "), ok && len(commands) > 0
}

const defaultGroup = `"$(aws ec2 describe-security-groups --filters Name=vpc-id,Values=<vpc> ` +
	`Name=group-name,Values=default --query 'SecurityGroups[0].GroupId' --output text)"`

// markedName returns the name that follows a mark in a template, or "".
func markedName(template, mark string) string {
	_, rest, _ := strings.Cut(template, mark)
	name, _, _ := strings.Cut(rest, ">")
	return name
}

// shellWords reports whether there are values, and all are safe to use.
func shellWords(name string, values []string) (string, bool) {
	words := make([]string, len(values))
	for i, value := range values {
		if !isPlain(value) && !isRule(name, value) {
			return "", false
		}
		words[i] = printable.ShellWord(value)
	}
	return strings.Join(words, " "), len(words) > 0
}

// withRegion puts the region before the first option of each call of the CLI.
func withRegion(template, region string) string {
	if !awsapi.IsRegion(region) {
		return template
	}
	parts := strings.Split(template, "aws ")
	for i := 1; i < len(parts); i++ {
		if before, after, found := strings.Cut(parts[i], " --"); found {
			parts[i] = before + " --region " + region + " --" + after
		} else {
			parts[i] += " --region " + region
		}
	}
	return strings.Join(parts, "aws ")
}

// isRule accepts the rules of a security group as describeGroup spells them.
func isRule(name, value string) bool {
	return strings.HasSuffix(name, "gress") && strings.Count(value, "=") <= 5 && isPlain(strings.NewReplacer("[{", "", "}]", "").Replace(value))
}
