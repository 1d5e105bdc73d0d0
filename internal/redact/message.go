package redact

import (
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/trace"
)

// message returns a service's sentence without what it quotes of programs and objects, without the values that
// were masked earlier in the run, and without credentials.
func (m *masker) message(text string) string {
	if text == "" {
		return ""
	}
	return m.memory.scrub(withoutOutput(text), m.signedIn)
}

func (m *memory) scrub(text string, signedIn bool) string {
	return Text(withoutSecretPaths(m.mask(withoutObjects(text)), signedIn))
}

// outputMarks introduce a program's output or its command line, in which no rule could tell a secret from the rest.
var outputMarks = []string{
	"[stdout]", "[stderr]", "<stdout>", "<stderr>", "stdout:", "stderr:", "stdout=", "stderr=", "stdout :", "stderr :",
	"standard output:", "standard error:", "output:", "output was:", "output follows", "logs:\n", "log:\n", "logs: ", "log tail:",
	"log lines:", "termination message:", "termination log:", "command failed:", "command failed with", "running command",
	"executing command:", "executing command '", "executing command \"", "command line:", "script failed:", "at line:", "\n+ ",
	"ran:", "executed:", "command was:",
}

// signInPrograms take a credential among their arguments.
var signInPrograms = []string{
	"curl", "wget", "mysql", "mysqladmin", "mysqldump", "psql", "sqlcmd", "sshpass", "redis-cli", "mongo", "mongosh", "ldapdelete", "ipmitool",
}

// outputAt returns where a message starts to quote a program, or its length.
func outputAt(text string) int {
	folded, at := string(fold(make([]byte, 0, len(text)), text)), len(text)
	marks := outputMarks
	if anyof.Contains(folded, "exit status", "exit code", "exited with", "non-zero exit") {
		marks = slices.Concat(marks, []string{"command '", `command "`, "command `", "command [", "cmd:", "args:"})
	}
	for _, mark := range marks {
		// Such a word can also end an id's type or a field's name.
		for from := 0; ; {
			i := strings.Index(folded[from:], mark)
			if i < 0 {
				break
			}
			i += from
			if i == 0 || !is(mark[0], letter) || !is(text[i-1], wordByte) && text[i-1] != ':' && text[i-1] != '/' {
				at = min(at, i+len(strings.TrimRight(mark, " \n'\"`[")))
				break
			}
			from = i + 1
		}
	}
	// A script's path, or such a program, starts a command line.
	for start, end := 0, 0; start < at; start = end + 1 {
		end = until(text, start, delimiter)
		if word := text[start:end]; end < at && text[end] == ' ' && anyof.HasPrefix(text[end:], " -", " \"", " '") &&
			(strings.HasPrefix(word, "./") || anyof.HasSuffix(word, ".sh", ".ps1") || slices.Contains(signInPrograms, word)) {
			return end
		}
	}
	return at
}

// withoutOutput cuts a message where it starts to quote a program. Nothing marks where that ends.
func withoutOutput(text string) string {
	if at := outputAt(text); strings.TrimSpace(text[at:]) != "" {
		return text[:at] + " " + trace.Mask
	}
	return text
}

// withoutClientOutput is withoutOutput for a client's error. Where the program that it ran is a cloud's own
// client, as in a provisioner, the line with that one's error stays.
func withoutClientOutput(text string) string {
	at := outputAt(text)
	if at == len(text) || tellsOfRefusal(text[:at]) {
		return withoutOutput(text)
	}
	lines := strings.Split(text[at:], "\n")
	for i := len(lines) - 1; i >= max(0, len(lines)-40); i-- {
		if line := lines[i][outputAt(lines[i])%max(1, len(lines[i])):]; tellsOfRefusal(line) && outputAt(line) == len(line) {
			if i == 0 && line == lines[0] {
				return text[:at] + line
			}
			return text[:at] + " " + trace.Mask + "\n" + strings.TrimSpace(line)
		}
	}
	return withoutOutput(text)
}

func tellsOfRefusal(text string) bool {
	failure, ok := all.ReadError(cloud.ErrorText{Text: text})
	return ok && failure.API.Cloud != all.Fallback().Name && len(failure.Events) > 0 && failure.Events[0].Problem != nil
}

// withoutObjects empties the objects that a message prints as Go does: core.Pod{Name:"a"} and map[a:b].
func withoutObjects(text string) string {
	s := splicer{text: text}
	for i := 1; i < len(text); i++ {
		opener := text[i]
		isStruct := opener == '{' && (is(text[i-1], alphanumeric) || text[i-1] == '&' || text[i-1] == '}')
		if !isStruct && (opener != '[' || !strings.HasSuffix(text[:i], "map") || strings.HasPrefix(text[i:], "[string]")) {
			continue
		}
		end := i + 1
		for depth := 1; end < len(text); end++ {
			switch text[end] {
			case '"':
				end = closingQuote(text, end+1, `"`)
			case opener:
				depth++
			case opener + 2: // the closing brace or bracket
				depth--
			}
			if depth == 0 {
				break
			}
		}
		end = min(end, len(text))
		if strings.Contains(text[i:end], ":") || strings.HasSuffix(text[:i], "]string") {
			if !strings.HasPrefix(text[i:], `{"`) || strings.HasSuffix(text[:i], "string") || text[i-1] == '}' { // JSON is read field by field
				s.replace(i+1, end, trace.Mask)
			}
		}
		i = end
	}
	return s.result()
}

// withoutSecretPaths treats the URLs in a message as it would requests to them.
func withoutSecretPaths(text string, signedIn bool) string {
	s := splicer{text: text}
	for at := 0; ; {
		i := strings.Index(text[at:], "://")
		if i < 0 {
			return s.result()
		}
		start := at + i
		at = until(text, start, delimiter)
		address, _, _ := strings.Cut(strings.TrimRight(text[start:at], `.,;:)]\`), "?")
		host, path, _ := trace.SplitURL("https" + address)
		if _, kind := all.Host(host); kind != cloud.OtherHost || docLinkLength(text[start+len("://"):]) > 0 {
			continue
		}
		l := layoutOf(&trace.Exchange{Request: trace.Request{Method: http.MethodGet, URL: "https" + address}})
		l.release()
		if l.UnknownAPI && anyof.HasSuffix(text[:start], "http", "https") {
			called := signedIn || followsMethod(text[:start])
			origin, path := unknownAddress(address[:len(address)-len(path)], path, called, func(id string) string { return tagged(id, processKey()) })
			s.replace(start, start+len(address), origin+path)
		}
	}
}

// followsMethod reports whether a URL is that of a client's own call, as in `DELETE "https`.
func followsMethod(before string) bool {
	before = strings.TrimRight(strings.TrimRight(before, "htps"), "\" \n\\")
	return hasSuffixFold(before, "delete") || hasSuffixFold(before, "get") || hasSuffixFold(before, "url:")
}

// docLinkLength returns the length of the link to a cloud's documentation that text starts with, after its
// "://", or 0.
func docLinkLength(text string) int {
	if !anyof.HasPrefix(text, docSites()...) {
		return 0
	}
	link := text[:until(text, 0, delimiter)]
	if _, query, _ := strings.Cut(link, "?"); len(query) > 20 || len(link) > 256 || strings.Contains(link, "@") {
		return 0
	}
	return len(strings.TrimRight(link, `.,;:)]\`))
}

var docSites = sync.OnceValue(func() (sites []string) {
	for _, c := range all.Clouds {
		sites = append(sites, strings.Fields(c.Redaction.Docs)...)
	}
	return sites
})
