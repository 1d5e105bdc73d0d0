package redact

import (
	"strings"
	"unicode/utf8"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/trace"
)

// errorPageLength is how much is kept of an error that is no document, such as a gateway's page.
const errorPageLength = 1024

func (m *masker) body(body trace.Body, header trace.Header, content cloud.Content, isError bool) trace.Body {
	if body.Text == "" {
		return body
	}
	if body.Loss == trace.NoLoss || body.Size == 0 {
		body.Size = max(body.Size, int64(len(body.Text)))
	}
	z := ordinary
	switch {
	case isError:
		z = inError
	case content == cloud.Payload:
		// A token request's secrets may come back in the error.
		if m.inRequest && len(body.Text) < 1<<14 {
			walk(m, m.root(inSecret), body.Text, header)
		}
		return dropped(body)
	case isStateFile(body.Text):
		return dropped(body)
	case content == cloud.Secrets:
		z = inSecret
	}
	if m.Reduce != nil {
		switch text, ok := m.Reduce(body); {
		case !ok:
			return dropped(body)
		case text != body.Text || !body.Whole():
			body.Text, body.Loss = text, trace.Masked
		}
	}
	if body.Whole() {
		m.document = body.Text
		if text, ok := walk(m, m.root(z), body.Text, header); ok {
			return rewritten(body, text)
		}
	}
	if isError {
		return m.errorPage(body)
	}
	return dropped(body)
}

func isStateFile(text string) bool {
	head := text[:min(len(text), 160)]
	return strings.Contains(head, `"terraform_version"`) && anyof.Contains(head, `"serial"`, `"lineage"`, `"format_version"`)
}

func (m *masker) errorPage(body trace.Body) trace.Body {
	// Look well past the cut, so that a secret which straddles it is still recognised.
	text := body.Text[:min(len(body.Text), 16*errorPageLength)]
	if start := strings.TrimSpace(text); anyof.HasPrefix(start, "{", "[", "<?xml") || strings.Contains(text, "\x00") {
		return dropped(body) // a broken document, whose values nothing has sorted
	}
	cut := len(text) < len(body.Text)
	text = m.message(text)
	if cut || len(text) > errorPageLength {
		text = text[:max(0, strings.LastIndexAny(text[:min(len(text), errorPageLength)], " \n<"))]
		body.Loss = trace.Cut
	}
	if text == "" || !utf8.ValidString(text) {
		return dropped(body)
	}
	return rewritten(body, text)
}

func rewritten(body trace.Body, text string) trace.Body {
	if body.Loss == trace.NoLoss && text != body.Text {
		body.Loss = trace.Masked
	}
	body.Text = text
	return body
}

func dropped(body trace.Body) trace.Body { return trace.Body{Size: body.Size, Loss: trace.Dropped} }
