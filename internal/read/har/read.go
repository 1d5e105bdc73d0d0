package har

import (
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/deletetrace/deletetrace/trace"
)

// MaxEntry is the most bytes that one entry may take in the file, bodies included.
const MaxEntry = 64 << 20

var (
	errEntryTooBig = fmt.Errorf("one entry of this HAR is larger than the limit of %d MiB; export it again without that download or upload", MaxEntry>>20)
	errNewer       = errors.New("a newer deletetrace wrote this HAR; upgrade to read it")
	errNoEntries   = errors.New("this HAR holds no requests; capture the traffic again, for example with 'deletetrace record -- terraform destroy'")
)

// Scan hands each entry of the HAR that r starts with to each. When the HAR is cut or damaged, the entries before
// that point count, and the run says so. Otherwise rest holds what was read beyond it, and is not nil.
func Scan(r io.Reader, each func(*trace.Exchange)) (run trace.Run, rest []byte, err error) {
	input := &meter{r: r}
	s := scanner{input: input, each: each}
	s.dec = jsontext.NewDecoder(input, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	whole := false
	for name := range s.members() {
		if string(name) == "log" {
			s.log()
			whole = s.err == nil
		} else {
			s.value()
		}
	}
	switch {
	case s.err == nil:
		rest = append([]byte{}, s.dec.UnreadBuffer()...)
	case whole && errors.Is(s.err, io.ErrUnexpectedEOF):
		s.err = nil // only the last brace is missing
	}
	run, err = s.finish()
	return run, rest, err
}

type scanner struct {
	tokens
	input *meter
	each  func(*trace.Exchange)
	facts *logFacts
	// fields is where a header is gathered.
	fields trace.Header

	count, timed, skipped int
}

func (s *scanner) log() {
	for name := range s.members() {
		switch string(name) {
		case "entries":
			s.entries()
		case "_deletetrace":
			s.facts = decode[logFacts](&s.tokens)
			if s.facts.Version > factsVersion {
				s.err = errNewer
			}
		default:
			s.value()
		}
	}
}

func (s *scanner) entries() {
	if !s.enter('[') {
		return
	}
	for s.more(']') {
		s.input.limit = s.dec.InputOffset() + MaxEntry
		e := s.entry()
		switch {
		case s.err != nil:
		case e.Request.URL == "" && s.facts == nil:
			s.skipped++
		default:
			s.count++
			e.ID = s.count
			if !e.Start.IsZero() {
				s.timed++
			}
			s.each(e)
		}
	}
}

func (s *scanner) finish() (trace.Run, error) {
	var run trace.Run
	switch {
	case s.facts != nil:
		run = s.facts.Run
	case s.timed == 0:
		run.Clock = trace.NoClock
		run.Notes = []string{"The HAR gives no readable times, so durations are unknown."}
	case s.timed < s.count:
		run.Clock = trace.RoughClock
	}
	if run.Format == "" {
		run.Format = "HAR"
	}
	if s.skipped > 0 {
		run.Gaps = true
		run.Notes = append(run.Notes, fmt.Sprintf("Entries of the HAR that hold no request were left out: %d.", s.skipped))
	}

	// The decoder's own messages quote the file, which can hold secrets.
	damage := "is cut short"
	switch {
	case errors.Is(s.err, errNewer):
		return run, errNewer
	case s.input.err != nil:
		return run, s.input.err
	case s.err == nil && s.count == 0 && len(run.Terraform) == 0:
		return run, errNoEntries
	case s.err == nil:
		return run, nil
	case s.dec.StackDepth() == 0 || !errors.Is(s.err, io.ErrUnexpectedEOF):
		damage = fmt.Sprintf("is not valid JSON, or nests too deeply, near byte %d", s.dec.InputOffset())
	}
	if s.count == 0 {
		return run, fmt.Errorf("this HAR %s, before its first whole entry; export or copy it again", damage)
	}
	run.Gaps, run.Complete = true, false
	run.Notes = append(run.Notes, fmt.Sprintf("The HAR %s; nothing after entry %d could be read.", damage, s.count))
	return run, nil
}

// A meter stops the decoder from buffering an endless value, and tells a failure to read from damage.
type meter struct {
	r           io.Reader
	read, limit int64
	err         error
}

func (m *meter) Read(p []byte) (int, error) {
	room := max(m.limit, MaxEntry) - m.read
	if room <= 0 {
		m.err = errEntryTooBig
		return 0, m.err
	}
	n, err := m.r.Read(p[:min(int64(len(p)), room)])
	m.read += int64(n)
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		m.err = err
	}
	return n, err
}
