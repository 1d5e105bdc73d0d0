package trace

import "testing"

func TestSplitURL(t *testing.T) {
	for _, test := range []struct{ url, host, path, query string }{
		{"https://Management.Azure.com:443/a%2Fb?x=1", "management.azure.com", "/a%2Fb", "x=1"},
		{"https://user:pw@example.com:8443", "example.com:8443", "", ""},
		{"/operations/1?next=https://example.com/", "", "/operations/1", "next=https://example.com/"},
		{"/queues/https://example.com/q", "", "/queues/https://example.com/q", ""},
	} {
		host, path, query := SplitURL(test.url)
		if host != test.host || path != test.path || query != test.query {
			t.Errorf("SplitURL(%q) = %q, %q, %q", test.url, host, path, query)
		}
	}
}

func TestOnlyAnUntouchedBodyCanBeEmpty(t *testing.T) {
	for loss, want := range map[Loss]bool{NoLoss: true, Cut: false, Dropped: false} {
		if got := (Body{Loss: loss}).Empty(); got != want {
			t.Errorf("loss %q: Empty() = %v, want %v", loss, got, want)
		}
	}
}

func TestUnescapingLeavesWhatIsMangled(t *testing.T) {
	for _, c := range []struct{ text, path, query string }{
		{"plain", "plain", "plain"},
		{"a+b", "a+b", "a b"},
		{"a%2Fb+c", "a/b+c", "a/b c"},
		{"a%2F+%**", "a%2F+%**", "a%2F+%**"},
	} {
		if path, query := UnescapePath(c.text), UnescapeQuery(c.text); path != c.path || query != c.query {
			t.Errorf("%q gave %q in a path and %q in a query", c.text, path, query)
		}
	}
}
