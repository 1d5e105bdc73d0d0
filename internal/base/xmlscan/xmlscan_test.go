package xmlscan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/deletetrace/deletetrace/internal/base/xmlscan"
)

func tokens(text string) (described string, whole bool) {
	var out []string
	s := xmlscan.New(text)
	for s.Next() {
		switch s.Kind {
		case xmlscan.Start:
			out = append(out, "+"+s.Name)
			for a := range s.Attributes() {
				out = append(out, a.Name+"="+text[a.From:a.To])
			}
		case xmlscan.End:
			out = append(out, "-"+s.Name)
		default:
			out = append(out, fmt.Sprintf("%q", s.Value()))
		}
	}
	return strings.Join(out, " "), s.Whole()
}

const document = `<?xml version="1.0"?><r a="1>2" n:b='"'><e/>x &amp; y<![CDATA[<&amp;>]]><!--c--><f ></f ></r>`

func TestTokens(t *testing.T) {
	const want = `"<?xml version=\"1.0\"?>" +r a=1>2 n:b=" +e -e "x & y" "<&amp;>" "c" +f -f -r`
	if got, whole := tokens(document); got != want || !whole {
		t.Errorf("got %s, whole %v", got, whole)
	}
}

func TestBrokenDocuments(t *testing.T) {
	broken := []string{"<a></b>", "<a></ab>", "</a>", "<a b></a>", "<>", strings.Repeat("<a>", 2000) + strings.Repeat("</a>", 2000)}
	for cut := strings.Index(document, "<r") + 1; cut < len(document); cut++ {
		broken = append(broken, document[:cut])
	}
	for _, text := range broken {
		if _, whole := tokens(text); whole {
			t.Errorf("%.40s passed for whole", text)
		}
	}
}

func TestLeafIsOnlyAShortCut(t *testing.T) {
	ends := func(s *xmlscan.Scanner, short bool) (found []string) {
		for s.Next() {
			if short && s.Kind == xmlscan.Start {
				s.Leaf()
			}
			if s.Kind == xmlscan.End {
				found = append(found, fmt.Sprint(s.Name, s.From, s.To, s.Open()))
			}
		}
		return append(found, fmt.Sprint(s.Whole()))
	}
	const whole = `<r><a>x&amp;</a><b/><c></c><d>y<e>z</e></d><f>1</f ><g>2</gg></r>`
	reused := new(xmlscan.Scanner)
	for cut := range len(whole) + 1 {
		reused.Reset(whole[:cut])
		if got, want := ends(reused, true), ends(xmlscan.New(whole[:cut]), false); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", whole[:cut], got, want)
		}
	}
}
