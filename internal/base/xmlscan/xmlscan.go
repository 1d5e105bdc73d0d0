// Package xmlscan reads the plain XML that APIs send. encoding/xml is some ten times slower, and cannot say
// where in the text an attribute stands.
package xmlscan

import (
	"html"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxDepth is far beyond any API's nesting. A deeper document counts as broken.
const maxDepth = 1000

// Kind says what a token is.
type Kind uint8

// The kinds of token. An element such as <a/> gives a Start and then an End that covers no text.
const (
	Start Kind = iota + 1
	End
	// Text is character data, which can be blank.
	Text
	CDATA
	Comment
	// Directive is a declaration, a processing instruction or a doctype.
	Directive
)

// A Scanner yields the tokens of one document in order. Its fields describe the current one.
type Scanner struct {
	Kind Kind
	// Name is that of a Start or an End, with any prefix.
	Name string
	// From and To are where the whole token stands in the document.
	From, To int

	text        string
	open        []string
	selfClosing bool
	broken      bool
}

// New returns a scanner that stands before the first token.
func New(text string) *Scanner { return &Scanner{text: text, open: make([]string, 0, 12)} }

// Reset starts on another document, and keeps the scanner's memory.
func (s *Scanner) Reset(text string) { *s = Scanner{text: text, open: s.open[:0]} }

// Next moves to the next token. It returns false at the end of the text, or where that is broken.
func (s *Scanner) Next() bool {
	s.From = s.To
	rest := s.text[s.From:]
	switch {
	case s.selfClosing:
		s.Kind, s.selfClosing, s.open = End, false, s.open[:len(s.open)-1]
		return true
	case rest == "" || s.broken:
		return false
	case rest[0] != '<':
		length := strings.IndexByte(rest, '<')
		if length < 0 {
			length = len(rest)
		}
		s.Kind, s.To = Text, s.From+length
		return true
	case len(rest) < len("<a>"):
		return s.fail()
	case rest[1] == '/':
		return s.endTag(rest)
	case rest[1] == '?':
		return s.upTo(Directive, "<?", "?>")
	case rest[1] != '!':
		return s.startTag(rest)
	case strings.HasPrefix(rest, "<![CDATA["):
		return s.upTo(CDATA, "<![CDATA[", "]]>")
	case strings.HasPrefix(rest, "<!--"):
		return s.upTo(Comment, "<!--", "-->")
	}
	return s.upTo(Directive, "<!", ">")
}

func (s *Scanner) fail() bool {
	s.broken = true
	return false
}

func (s *Scanner) upTo(kind Kind, opener, closer string) bool {
	length := strings.Index(s.text[s.From+len(opener):], closer)
	if length < 0 {
		return s.fail()
	}
	s.Kind, s.To = kind, s.From+len(opener)+length+len(closer)
	return true
}

func (s *Scanner) startTag(rest string) bool {
	end := nameEnd(rest, 1)
	s.Name = rest[1:end]
	if s.Name == "" || len(s.open) == maxDepth {
		return s.fail()
	}
	for end < len(rest) && rest[end] != '>' {
		switch {
		case rest[end] <= ' ':
		case strings.HasPrefix(rest[end:], "/>"):
			s.selfClosing = true
		default:
			attribute, ok := attributeAt(rest, end)
			if !ok {
				return s.fail()
			}
			end = attribute.To
		}
		end++
	}
	if end == len(rest) {
		return s.fail()
	}
	s.Kind, s.To = Start, s.From+end+1
	s.open = append(s.open, s.Name)
	return true
}

func (s *Scanner) endTag(rest string) bool {
	last := len(s.open) - 1
	if last < 0 || !strings.HasPrefix(rest[2:], s.open[last]) {
		return s.fail()
	}
	end := skipSpace(rest, 2+len(s.open[last]))
	if end == len(rest) || rest[end] != '>' {
		return s.fail()
	}
	s.Kind, s.Name, s.To, s.open = End, s.open[last], s.From+end+1, s.open[:last]
	return true
}

// Leaf is a short cut for most elements. If the current Start holds nothing but character data, it returns that as it
// stands, with its escapes, and moves on to the End.
func (s *Scanner) Leaf() (text string, ok bool) {
	rest := s.text[s.To:]
	if s.selfClosing {
		return "", s.Next()
	}
	length := 0
	if rest != "" && rest[0] != '<' {
		length = strings.IndexByte(rest, '<')
	}
	end := length + len("</") + len(s.Name)
	if length < 0 || end >= len(rest) || rest[length+1] != '/' || rest[end] != '>' || rest[length+len("</"):end] != s.Name {
		return "", false
	}
	s.Kind, s.From, s.To, s.open = End, s.To+length, s.To+end+1, s.open[:len(s.open)-1]
	return rest[:length], true
}

// Open returns the names of the elements that are open after the current token, outermost first. The next
// call to Next changes it.
func (s *Scanner) Open() []string { return s.open }

// Whole reports, once Next has returned false, whether the text was well formed to its end.
func (s *Scanner) Whole() bool { return !s.broken && len(s.open) == 0 }

// Content returns where the current Text, CDATA or Comment stands without its delimiters.
func (s *Scanner) Content() (from, to int) {
	switch s.Kind {
	case CDATA:
		return s.From + len("<![CDATA["), s.To - len("]]>")
	case Comment:
		return s.From + len("<!--"), s.To - len("-->")
	}
	return s.From, s.To
}

// Value returns the current Text, CDATA or Comment with its escapes undone.
func (s *Scanner) Value() string {
	from, to := s.Content()
	if s.Kind == Text {
		return html.UnescapeString(s.text[from:to])
	}
	return s.text[from:to]
}

// An Attribute is one of a start tag's. From and To are where its escaped value stands in the document.
type Attribute struct {
	Name     string
	From, To int
}

// Attributes yields those of the current Start.
func (s *Scanner) Attributes() iter.Seq[Attribute] {
	return func(yield func(Attribute) bool) {
		tag := s.text[:s.To]
		for at := s.From + 1 + len(s.Name); ; {
			attribute, ok := attributeAt(tag, skipSpace(tag, at))
			if !ok || !yield(attribute) {
				return
			}
			at = attribute.To + 1
		}
	}
}

func attributeAt(text string, at int) (Attribute, bool) {
	end := nameEnd(text, at)
	if end == at || !strings.HasPrefix(text[end:], `="`) && !strings.HasPrefix(text[end:], `='`) {
		return Attribute{}, false
	}
	length := strings.IndexByte(text[end+2:], text[end+1])
	return Attribute{text[at:end], end + 2, end + 2 + length}, length >= 0
}

// inName is a table, since names are most of a document.
var inName = func() (table [256]bool) {
	for c := range table {
		table[c] = c >= utf8.RuneSelf || unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c)) || strings.ContainsRune(":_-.", rune(c))
	}
	return table
}()

func nameEnd(text string, at int) int {
	for at < len(text) && inName[text[at]] {
		at++
	}
	return at
}

func skipSpace(text string, at int) int {
	for at < len(text) && text[at] <= ' ' {
		at++
	}
	return at
}
