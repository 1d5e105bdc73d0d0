package document

import (
	"strings"

	"github.com/deletetrace/deletetrace/internal/show/pretty"
	"github.com/deletetrace/deletetrace/trace"
	"github.com/deletetrace/deletetrace/tui/internal/styled"
)

// colour appends one line of a laid-out body to spans.
func colour(spans styled.Line, text string, syntax pretty.Syntax) styled.Line {
	for text != "" {
		length, tone := len(text), styled.Plain
		switch syntax {
		case pretty.JSON, pretty.CBOR:
			length, tone = jsonToken(text)
		case pretty.XML:
			length, tone = xmlToken(text)
		case pretty.Form:
			if name, value, found := strings.Cut(text, " = "); found {
				return showMasks(append(spans, styled.Name.Of(name), styled.Muted.Of(" = ")), styled.Quoted, value)
			}
		}
		spans, text = showMasks(spans, tone, text[:length]), text[length:]
	}
	return spans
}

func jsonToken(text string) (int, styled.Tone) {
	if rest := strings.TrimLeft(text, " {}[],:"); len(rest) < len(text) {
		return len(text) - len(rest), styled.Plain
	}
	length := pretty.JSONToken(text)
	switch {
	case strings.HasPrefix(text[length:], ":"):
		return length, styled.Name
	case text[0] == '"':
		return length, styled.Quoted
	}
	return length, styled.Literal
}

func xmlToken(text string) (int, styled.Tone) {
	if content, _, _ := strings.Cut(text, "<"); content != "" {
		return len(content), styled.Plain
	}
	tag, _, _ := strings.Cut(text, ">")
	return min(len(tag)+1, len(text)), styled.Name
}

// showMasks appends text to spans, with what redaction removed set apart.
func showMasks(spans styled.Line, tone styled.Tone, text string) styled.Line {
	for {
		before, after, found := strings.Cut(text, trace.Mask)
		spans = append(spans, tone.Of(before))
		if !found {
			return spans
		}
		spans, text = append(spans, styled.Masked.Of(trace.Mask)), after
	}
}
