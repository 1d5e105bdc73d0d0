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
	if len(values("other groups")) > 0 {
		template = strings.ReplaceAll(template, "<default group>", "<other groups>")
	}
	template = strings.ReplaceAll(template, "<default group>", `"$(aws ec2 describe-security-groups --filters Name=vpc-id,Values=<vpc> `+
		`Name=group-name,Values=default --query 'SecurityGroups[0].GroupId' --output text)"`)
	var commands []string
	ok = true
	for command := range strings.SplitSeq(withRegion(template, region), " && ") {
		rounds := [][]string{nil}
		if _, rest, found := strings.Cut(command, "<?"); found && len(values(rest[:strings.IndexByte(rest, '>')])) == 0 {
			continue
		}
		if _, rest, found := strings.Cut(command, "<*"); found {
			rounds = nil
			for _, value := range values(rest[:strings.IndexByte(rest, '>')]) {
				rounds = append(rounds, []string{value})
			}
		}
		for _, words := range rounds {
			commands = append(commands, expand(command, func(name string) string {
				given := words
				if name[0] != '*' {
					given = values(strings.TrimPrefix(name, "?"))
				}
				ok = ok && len(given) > 0
				quoted := make([]string, len(given))
				for i, value := range given {
					ok = ok && (isPlain(value) || isRule(name, value))
					quoted[i] = printable.ShellWord(value)
				}
				return strings.Join(quoted, " ")
			}))
		}
	}
	return strings.Join(commands, " && "), ok && len(commands) > 0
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
