package analyze_test

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/deletetrace/deletetrace/analyze"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/trace"
)

// A story is a short trace with its verdict, from testdata/rules/RULE.txt. Those in testdata/tracking are about
// no one rule.
//
//	== faulty: what happens         or "healthy:", a look-alike on which RULE must not fire
//	0 DELETE ~subnets/a -> 202 async
//	10..60/10 probe GET op -> 200 {"status":"InProgress"}
//	70-75 for=aws_vpc ec2 DeleteVpc VpcId=vpc-1 -> 400 !DependencyViolation It has dependencies.
//	tf destroy-started ADDRESS ID at=5
//	tf destroy-failed ADDRESS ID REASON seconds=30 deposed | the error      - stands for no address or id
//	tf destroyed ADDRESS ID                     the start and the end together, as is "tf failed"
//	run live gaps probed complete standins rough noclock ended=60      any of them
//	client NAME, command WORDS                  as in trace.Run
//	=> NAME OUTCOME RULE:FAULT:SEVERITY...      one line for each sequence, in order
//	says TEXT                                   must occur in a summary, an advice or a related resource
//	never TEXT                                  must not
//	has FACT                                    must be one of factsOf the result
//	lacks TEXT                                  must occur in none of them
//	left ADDRESS WHY                            one line for each, if there is any such line
//
// Times are seconds. for= is the resource type that a log gives a call. ~ starts the id of a network resource, op,
// op2... are operation URLs, and testdata/abbreviations.txt spells out each $word.
type story struct {
	rule, title                         string
	faulty                              bool
	exchanges                           []*trace.Exchange
	run                                 trace.Run
	want, says, never, has, lacks, left []string
}

//go:embed testdata/abbreviations.txt
var abbreviations string

var abbreviation = regexp.MustCompile(`\$[a-zA-Z]+`)

func expand(text string) string {
	return abbreviation.ReplaceAllStringFunc(text, func(word string) string {
		_, rest, known := strings.Cut(abbreviations, "\n"+word+" ")
		if !known {
			return word
		}
		meaning, _, _ := strings.Cut(rest, "\n")
		return expand(strings.TrimSpace(meaning))
	})
}

const (
	armHost    = "https://management.azure.com"
	armGroup   = "/subscriptions/11111111-2222-3333-4444-555555555555/resourceGroups/rg"
	armNetwork = armGroup + "/providers/Microsoft.Network/"
	armOps     = armHost + "/subscriptions/11111111-2222-3333-4444-555555555555/providers/Microsoft.Network/locations/x/operations/"
)

var storyStart = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)

func (s *story) Scan(each func(*trace.Exchange)) (trace.Run, error) {
	for _, x := range s.exchanges {
		each(x)
	}
	return s.run, nil
}

func loadStories(t testing.TB) (stories []*story) {
	files, _ := filepath.Glob("testdata/*/*.txt")
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, section := range strings.Split(string(text), "== ")[1:] {
			s := parseStory(section)
			s.rule = strings.TrimSuffix(filepath.Base(file), ".txt")
			stories = append(stories, s)
		}
	}
	return stories
}

func parseStory(text string) *story {
	title, body, _ := strings.Cut(text, "\n")
	s := &story{title: title, faulty: strings.HasPrefix(title, "faulty")}
	for line := range strings.Lines(strings.NewReplacer("~~", armGroup, "~", armNetwork).Replace(expand(body))) {
		switch word, rest, _ := strings.Cut(strings.TrimSpace(line), " "); word {
		case "":
		case "=>":
			s.want = append(s.want, rest)
		case "says":
			s.says = append(s.says, rest)
		case "never":
			s.never = append(s.never, rest)
		case "has":
			s.has = append(s.has, rest)
		case "lacks":
			s.lacks = append(s.lacks, rest)
		case "left":
			s.left = append(s.left, rest)
		case "client":
			s.run.Client = rest
		case "command":
			s.run.Command = rest
		case "run":
			s.describeRun(rest)
		case "tf":
			s.addEvents(parseEvent(rest))
		default:
			s.addExchanges(word, rest)
		}
	}
	return s
}

func (s *story) describeRun(line string) {
	flags := map[string]*bool{"live": &s.run.Live, "gaps": &s.run.Gaps, "probed": &s.run.Probed, "complete": &s.run.Complete, "standins": &s.run.StandIns}
	for word := range strings.FieldsSeq(line) {
		switch name, value, _ := strings.Cut(word, "="); name {
		case "noclock":
			s.run.Clock = trace.NoClock
		case "rough":
			s.run.Clock = trace.RoughClock
		case "ended":
			s.run.Ended = storyStart.Add(seconds(value))
		default:
			*flags[name] = true
		}
	}
}

func (s *story) addEvents(e trace.TerraformEvent) {
	if end := map[trace.TerraformKind]trace.TerraformKind{"destroyed": trace.DestroyDone, "failed": trace.DestroyFailed}[e.Kind]; end != "" {
		start := e
		start.Kind, start.Reason, start.Error, start.Seconds = trace.DestroyStarted, "", "", 0
		s.run.Terraform = append(s.run.Terraform, start)
		e.Kind = end
		if !e.Time.IsZero() {
			e.Time = e.Time.Add(time.Duration(e.Seconds * float64(time.Second)))
		}
	}
	s.run.Terraform = append(s.run.Terraform, e)
}

func parseEvent(line string) (e trace.TerraformEvent) {
	line, e.Error, _ = strings.Cut(line, " | ")
	fields := []*string{(*string)(&e.Kind), &e.Address, &e.ID, (*string)(&e.Reason)}
	for word := range strings.FieldsSeq(line) {
		switch name, value, _ := strings.Cut(word, "="); name {
		case "seconds":
			e.Seconds = seconds(value).Seconds()
		case "at":
			e.Time = storyStart.Add(seconds(value))
		case "full":
			e.FullID = value
		case "unit":
			e.Unit = value
		case "deposed", "replaced", "removed":
			e.Deposed, e.Replaced, e.Removed = name == "deposed", name == "replaced", name == "removed"
		case "-":
			fields = fields[1:]
		default:
			*fields[0], fields = word, fields[1:]
		}
	}
	return e
}

func seconds(text string) time.Duration {
	n, _ := strconv.ParseFloat(text, 64)
	return time.Duration(n * float64(time.Second))
}

func (s *story) addExchanges(when, line string) {
	first, repeats, _ := strings.Cut(when, "..")
	last, every, _ := strings.Cut(repeats, "/")
	first, end, _ := strings.Cut(first, "-")
	length := max(seconds(end)-seconds(first), 100*time.Millisecond)
	for at := seconds(first); ; at += seconds(every) {
		x := parseExchange(line)
		x.ID, x.Start, x.End = len(s.exchanges)+1, storyStart.Add(at), storyStart.Add(at+length)
		s.exchanges = append(s.exchanges, x)
		if at+seconds(every) > seconds(last) || every == "" {
			return
		}
	}
}

var awsVersions = map[string]string{"ec2": "2016-11-15", "iam": "2010-05-08", "elasticloadbalancing": "2012-06-01", "rds": "2014-10-31"}

var awsTargets = map[string]string{"acm": "CertificateManager", "events": "AWSEvents"}

func parseExchange(line string) *trace.Exchange {
	x := new(trace.Exchange)
	line, x.Probe = strings.CutPrefix(line, "probe ")
	line, x.Uncertain = strings.CutPrefix(line, "uncertain ")
	if typed, ok := strings.CutPrefix(line, "for="); ok {
		x.ResourceType, line, _ = strings.Cut(typed, " ")
	}
	request, response, _ := strings.Cut(line, " -> ")
	words := append(strings.SplitN(request, " ", 3), "")
	errorForm := `{"error":{"code":%q,"message":%q}}`
	if version := awsVersions[words[0]]; version != "" {
		x.Request = trace.Request{
			Method: "POST", URL: "https://" + words[0] + ".us-east-1.amazonaws.com/",
			Header: trace.Header{{Name: "Content-Type", Value: "application/x-www-form-urlencoded"}},
			Body:   trace.NewBody("Action=" + words[1] + "&Version=" + version + "&" + words[2]),
		}
		errorForm = "<ErrorResponse><Error><Code>%s</Code><Message>%s</Message></Error></ErrorResponse>"
	} else if target := awsTargets[words[0]]; target != "" {
		x.Request = trace.Request{
			Method: "POST", URL: "https://" + words[0] + ".us-east-1.amazonaws.com/", Body: trace.NewBody(words[2]),
			Header: trace.Header{{Name: "X-Amz-Target", Value: target + "." + words[1]}},
		}
	} else {
		x.Request = trace.Request{Method: words[0], URL: fullURL(words[1]), Body: trace.NewBody(words[2])}
	}

	status, body, _ := strings.Cut(response, " ")
	x.Response.Status, _ = strconv.Atoi(status)
	if x.Response.Status == 0 {
		x.Failure = trace.Failure(status)
	}
	if id, tagged := strings.CutPrefix(body, "request="); tagged {
		id, body, _ = strings.Cut(id, " ")
		defer func() {
			x.Response.Header = append(x.Response.Header, trace.Field{Name: "x-amzn-RequestId", Value: id})
		}()
	}
	word, rest, _ := strings.Cut(body, " ")
	kind, link, _ := strings.Cut(word, "=")
	if name := map[string]string{"async": "Azure-AsyncOperation", "location": "Location"}[kind]; name != "" {
		if link == "" {
			link = "op"
		}
		x.Response.Header, body = trace.Header{{Name: name, Value: fullURL(link)}}, rest
	}
	if word == "retry-after" {
		x.Response.Header, body = trace.Header{{Name: "Retry-After", Value: "30"}}, rest
	}
	if code, isError := strings.CutPrefix(word, "!"); isError {
		body = fmt.Sprintf(errorForm, code, rest)
	}
	if strings.HasPrefix(body, "<html") {
		x.Response.Header = trace.Header{{Name: "Content-Type", Value: "text/html"}}
	}
	x.Response.Body = trace.NewBody(body)
	if body == "cut" {
		x.Response.Body = trace.Body{Text: `{"id":`, Size: 9000, Loss: trace.Cut}
	}
	return x
}

func fullURL(target string) string {
	switch {
	case strings.HasPrefix(target, "op"):
		return armOps + target + "?api-version=2024-01-01&s=signature"
	case strings.HasPrefix(target, "/"):
		return armHost + target
	}
	return target
}

func judge(t testing.TB, source trace.Source) *verdict.Result {
	result, err := analyze.Run(source)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// verdictOf spells a result as the => lines of a story do.
func verdictOf(result *verdict.Result) (lines []string) {
	for _, s := range result.Sequences {
		words := []string{lastWord(s.Short), string(s.Outcome)}
		var findings []string
		for _, f := range s.Findings {
			findings = append(findings, fmt.Sprintf("%s:%s:%s", f.Rule, f.Fault, f.Severity))
		}
		slices.Sort(findings)
		lines = append(lines, strings.Join(append(words, findings...), " "))
	}
	return lines
}

func lastWord(short string) string { return short[strings.LastIndexAny(short, "/ ")+1:] }
