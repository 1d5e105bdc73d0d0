package tflog

import (
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/trace"
)

const (
	// A request that has waited for longer than staleAfter has most likely failed unseen.
	staleAfter = 2 * time.Minute
	// sentSlack allows for the time between a request's entry and the start of its logged duration.
	sentSlack = 20 * time.Millisecond
)

// choose returns the request that a response most likely answers, and any others that it may answer.
func (p *pairer) choose(m *message) (likeliest *call, rivals []*call) {
	fits := p.candidates[:0]
	for _, c := range p.pending {
		if c.mayGet(m) {
			fits = append(fits, c)
		}
	}
	p.candidates = fits
	if len(fits) == 0 {
		return nil, nil
	}
	// An earlier response may have gone to the wrong request, which then still waits for this one.
	for i, c := range fits {
		if c.ambiguity != nil && !slices.ContainsFunc(fits[:i], func(other *call) bool { return other.ambiguity == c.ambiguity }) {
			for _, guess := range c.ambiguity.latest() {
				if guess.mayGet(m) {
					fits = append(fits, guess)
				}
			}
		}
	}
	if len(fits) == 1 {
		return fits[0], nil
	}
	fits = weigh(fits, m)
	likeliest = fits[0]
	if likeliest.Response.Status != 0 {
		return likeliest.ambiguity.waiting[0], fits
	}
	// Of equal requests the latest is taken, so that one which failed unseen does not shift the rest.
	equal := func(c *call) bool { return c.Response.Status == 0 && sameRequest(c, likeliest) }
	for _, c := range fits[1:] {
		if equal(c) {
			likeliest = c
		}
	}
	return likeliest, slices.DeleteFunc(fits, equal)
}

// mayGet applies what the log states outright.
func (c *call) mayGet(m *message) bool {
	switch said := &m.request; {
	case c.ID > m.lastID || c.Failure != trace.NoFailure:
		return false
	case c.format != nil && m.format != nil && c.format != m.format:
		return false
	case c.format != nil && (c.key != m.key || c.Operation != m.operation):
		return false
	case said.Method != "" && said.Method != c.Request.Method:
		return false
	default:
		return said.URL == "" || m.key != "" || c.hasURL(said.URL)
	}
}

// weigh applies the evidence, the strongest first. Each piece counts only if some request fits it.
func weigh(fits []*call, m *message) []*call {
	fits = narrow(fits, func(c *call) bool { return c.source == m.source })
	fits = narrow(fits, func(c *call) bool { return c.Request.URL == m.request.URL })
	if m.format != nil {
		for _, name := range m.format.RequestIDs {
			if id := m.response.Header.Get(name); id != "" {
				fits = narrow(fits, func(c *call) bool { return c.Request.Header.Get(name) == id })
			}
		}
	}
	for _, known := range all.Clouds {
		if fit := known.Logs.Fit; fit != nil {
			fits = best(fits, func(c *call) int { return fit(&c.Request, &m.response) })
		}
	}
	fits = narrow(fits, func(c *call) bool { return c.announced == m.response.Status })
	fits = narrow(fits, func(c *call) bool { return c.announced == 0 })
	if !m.sent.IsZero() {
		fits = narrow(fits, func(c *call) bool { return c.logged.Sub(m.sent).Abs() < sentSlack })
	}
	fits = narrow(fits, func(c *call) bool { return m.at.Sub(c.logged) < staleAfter })
	fits = narrow(fits, func(c *call) bool { return suits(c, &m.response) })
	return mostNamed(fits, m.response.Body.Text)
}

// narrow keeps the items that fit, unless none does.
func narrow[T any](items []T, fits func(T) bool) []T {
	if len(items) < 2 || !slices.ContainsFunc(items, fits) {
		return items
	}
	return slices.DeleteFunc(items, func(item T) bool { return !fits(item) })
}

// best keeps the items with the highest score.
func best[T any](items []T, score func(T) int) []T {
	if len(items) < 2 {
		return items
	}
	kept, highest := items[:0], math.MinInt
	for _, item := range items {
		if n := score(item); n > highest {
			kept, highest = append(kept[:0], item), n
		} else if n == highest {
			kept = append(kept, item)
		}
	}
	return kept
}

// suits reports whether a request with this method usually gets such a response.
func suits(c *call, response *trace.Response) bool {
	method := c.Request.Method
	if signIn := strings.HasSuffix(c.Request.URL, "/token"); response.Status == http.StatusOK &&
		signIn != strings.Contains(response.Body.Text, `"access_token"`) {
		return false
	}
	switch response.Status {
	case http.StatusOK:
		if response.Body.Empty() {
			return method != http.MethodGet
		}
		return method != http.MethodDelete || response.Body.Text == ""
	case http.StatusCreated:
		return method == http.MethodPut || method == http.MethodPost
	case http.StatusAccepted, http.StatusNoContent, http.StatusConflict, http.StatusPreconditionFailed, http.StatusLocked:
		return method != http.MethodGet
	}
	return true
}

// mostNamed keeps the requests whose identifiers the body shows. A body also names the resources that
// its own belongs to, so if several are shown, only the one that it gives as its id settles it.
func mostNamed(fits []*call, body string) []*call {
	if len(fits) < 2 || body == "" {
		return fits
	}
	ids, users := map[*call][]string{}, map[string]int{}
	for _, c := range fits {
		ids[c] = identifiers(&c.Request)
		for _, id := range ids[c] {
			users[id]++
		}
	}
	shown := func(c *call, in func(id string) bool) bool {
		return slices.ContainsFunc(ids[c], func(id string) bool { return users[id] < len(ids) && in(id) })
	}
	fits = narrow(fits, func(c *call) bool { return shown(c, func(id string) bool { return containsWord(body, id) }) })
	own := gjson.Get(body, "id").Str
	return narrow(fits, func(c *call) bool { return shown(c, func(id string) bool { return id == own }) })
}

// identifiers returns the last part of a request's path, and the values in its query and short body.
func identifiers(request *trace.Request) []string {
	_, path, query := trace.SplitURL(request.URL)
	ids := []string{path[strings.LastIndexByte(path, '/')+1:]}
	if body := request.Body.Text; strings.HasPrefix(body, "Action=") && len(body) < 2048 {
		query += "&" + body
	} else if strings.HasPrefix(body, "{") && len(body) < 2048 {
		for _, value := range gjson.Parse(body).ForEach {
			for _, item := range value.Array() {
				ids = append(ids, item.Str)
			}
		}
	}
	for pair := range strings.SplitSeq(query, "&") {
		if key, value, _ := strings.Cut(pair, "="); !strings.HasSuffix(strings.ToLower(key), "version") && !strings.HasSuffix(key, ".Name") {
			ids = append(ids, value)
		}
	}
	for i, id := range ids {
		ids[i], _ = url.PathUnescape(id)
	}
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id string) bool { return len(id) < 3 || id == "true" || id == "false" })
}

// containsWord finds id in text, but not as part of a longer name.
func containsWord(text, id string) bool {
	inName := func(i int) bool {
		return 0 <= i && i < len(text) && (text[i] == '-' || text[i] == '_' || text[i]-'0' < 10 || text[i]|0x20-'a' < 26)
	}
	for from := 0; ; from++ {
		i := strings.Index(text[from:], id)
		if i < 0 {
			return false
		}
		from += i
		if !inName(from-1) && !inName(from+len(id)) {
			return true
		}
	}
}

func sameRequest(a, b *call) bool {
	return a.Request.Method == b.Request.Method && a.Request.URL == b.Request.URL && a.Request.Body == b.Request.Body
}

// hasURL allows for a missing host, and for what the format prints in more than one way.
func (c *call) hasURL(url string) bool {
	own := c.Request.URL
	if len(own) == 0 || len(url) == 0 || own[len(own)-1] != url[len(url)-1] {
		return own == url
	}
	return own == url || own[0] == '/' && strings.HasSuffix(url, own) || c.format != nil && c.format.SameURL != nil && c.format.SameURL(own, url)
}
