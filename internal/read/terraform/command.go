package terraform

import (
	"cmp"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/internal/base/address"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
)

// A command is a line that runs a cloud's command-line client.
type command struct {
	tool string
	// text leaves out any argument that could be a secret. target is the name of what it deletes, if it shows one.
	text, target string
	deletes      bool
}

// readCommand finds a command at the start of a line, or after a shell's prompt.
func readCommand(line string) command {
	for range 5 {
		word, rest, more := strings.Cut(strings.TrimLeft(line, " `\""), " ")
		if !more {
			break
		}
		if isTool(word) {
			return parseCommand(strings.Clone(word), rest)
		}
		if word != "sudo" && word != "Run" && !strings.ContainsAny(word, "$#%>+➜❯@~[]") {
			break
		}
		line = rest
	}
	return command{}
}

func isTool(word string) bool {
	for _, c := range all.Clouds {
		for _, tool := range c.Logs.Tools {
			if tool.Name == word {
				return true
			}
		}
	}
	return false
}

func parseCommand(tool, arguments string) command {
	if end := strings.IndexAny(arguments, "|;&>`#"); end >= 0 {
		arguments = arguments[:end]
	}
	c := command{tool: tool}
	kept := []string{tool}
	// flag waits for its value, and named is the value of one that names the target.
	var flag, named string
	for word := range strings.FieldsSeq(head(arguments, 2000)) {
		if strings.HasPrefix(word, "-") {
			var hasValue bool
			flag, word, hasValue = strings.Cut(word, "=")
			if !hasValue && isSwitch(flag) {
				kept, flag = append(kept, flag), ""
			}
			if !hasValue {
				continue
			}
		}
		word = strings.Trim(word, `"'`)
		switch {
		case strings.TrimLeftFunc(word, isArgumentRune) != "", isSecretFlag(flag):
		case flag != "":
			kept = append(kept, flag, word)
			if namesTarget(flag) || flag == "-n" && named == "" {
				named = word
			}
		case isCommonWord(word):
			return command{} // a sentence about the tool
		case c.deletes:
			kept = append(kept, word)
			_, afterScheme, _ := strings.Cut(word, "://")
			c.target = cmp.Or(afterScheme, word)
		default:
			kept = append(kept, word)
			c.deletes = isDeleteVerb(word)
		}
		flag = ""
	}
	c.text = strings.Join(kept, " ")
	c.target = strings.Clone(cmp.Or(c.target, named))
	return c
}

func isArgumentRune(r rune) bool { return address.IsNameRune(r) || strings.ContainsRune("./:*", r) }

func isSwitch(flag string) bool {
	return anyof.HasPrefix(flag, "--no-", "--force", "--skip-", "--all") ||
		slices.Contains([]string{"--quiet", "-q", "--yes", "-y", "--wait", "--recursive", "--debug", "--verbose", "--async", "--purge"}, flag)
}

func namesTarget(flag string) bool {
	return anyof.HasSuffix(flag, "-id", "-ids", "-arn", "-identifier", "-name", "--bucket") && !anyof.Contains(flag, "account", "snapshot-identifier")
}

func isSecretFlag(flag string) bool {
	if anyof.HasSuffix(flag, "-id", "-name", "-arn") {
		return false
	}
	return flag == "-p" || anyof.Contains(flag, "pass", "secret", "token", "key", "cred", "auth", "sas", "connection", "set", "mfa", "code")
}

func isDeleteVerb(word string) bool {
	for part := range strings.SplitSeq(word, "-") {
		if slices.Contains([]string{"delete", "uninstall", "destroy", "remove", "rm", "rb", "terminate", "deregister", "release", "purge"}, part) {
			return true
		}
	}
	return false
}

func isCommonWord(word string) bool {
	return slices.Contains([]string{"the", "to", "not", "cannot", "was", "does", "fails", "failed", "provider", "and", "a", "when", "will"}, word)
}
