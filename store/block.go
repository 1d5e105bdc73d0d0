package store

import (
	"encoding/binary"
	"time"
	"unsafe"

	"github.com/deletetrace/deletetrace/trace"
)

const (
	// fullBlock is the weight at which a block is closed: enough to compress well, and little enough to
	// unpack for the sake of one exchange.
	fullBlock = 512 << 10
	// maxShared is the longest string that is written once in a block and then referred to.
	maxShared = 256
)

const (
	probeFlag = 1 << iota
	uncertainFlag
	// resourceTypeFlag is set only in a Cache. A recording has no such field.
	resourceTypeFlag
)

// redactionShift is where the flags hold trace.Exchange.Redaction.
const redactionShift = 3

// A blockEncoder turns exchanges into the content of one block.
type blockEncoder struct {
	content []byte
	contents
	shared      map[string]uint64
	lastID      int64
	lastSeconds int64
}

func (e *blockEncoder) full() bool { return weight(len(e.content), e.contents) >= fullBlock }

// pack returns the block as it stands. More can be added afterwards.
func (e *blockEncoder) pack(number uint32) record {
	return pack(key{blockKind, number}, e.Exchanges, e.content, e.contents)
}

func (e *blockEncoder) reset() {
	clear(e.shared)
	*e = blockEncoder{content: e.content[:0], shared: e.shared}
}

func (e *blockEncoder) add(x *trace.Exchange) {
	if e.shared == nil {
		e.shared = map[string]uint64{}
	}
	e.Exchanges++
	flags := int64(x.Redaction) << redactionShift
	if x.ResourceType != "" {
		flags |= resourceTypeFlag
	}
	if x.Probe {
		flags |= probeFlag
	}
	if x.Uncertain {
		flags |= uncertainFlag
	}
	e.number(flags)
	e.number(int64(x.ID) - e.lastID)
	e.lastID = int64(x.ID)
	e.time(x.Start)
	e.time(x.End)
	e.text(string(x.Failure))
	e.text(x.Error)
	e.text(x.Operation)
	if x.ResourceType != "" {
		e.text(x.ResourceType)
	}
	e.text(x.Request.Method)
	e.text(x.Request.URL)
	e.text(x.Request.Proto)
	e.message(x.Request.Header, x.Request.Body)
	e.number(int64(x.Response.Status))
	e.message(x.Response.Header, x.Response.Body)
}

func (e *blockEncoder) message(header trace.Header, body trace.Body) {
	e.Fields += uint32(len(header))
	e.number(int64(len(header)))
	for _, field := range header {
		e.text(field.Name)
		e.text(field.Value)
	}
	e.number(body.Size)
	e.text(string(body.Loss))
	e.text(body.Text)
}

func (e *blockEncoder) number(n int64) { e.content = binary.AppendVarint(e.content, n) }

func (e *blockEncoder) time(t time.Time) {
	e.number(t.Unix() - e.lastSeconds)
	e.lastSeconds = t.Unix()
	e.number(int64(t.Nanosecond()))
}

// text writes a length and the bytes, or, as a negative number, which earlier string this one repeats.
func (e *blockEncoder) text(s string) {
	if s != "" && len(s) <= maxShared {
		if place, ok := e.shared[s]; ok {
			e.number(-int64(place))
			return
		}
		e.shared[s] = uint64(len(e.shared) + 1)
	}
	e.number(int64(len(s)))
	e.content = append(e.content, s...)
}

// exchanges decodes a block. Their strings are slices of one buffer.
func (r record) exchanges() ([]trace.Exchange, error) {
	content, err := r.unpack()
	if err != nil {
		return nil, err
	}
	d := blockDecoder{
		content: unsafe.String(unsafe.SliceData(content), len(content)), // Nothing writes to it again.
		fields:  make(trace.Header, r.Contents.Fields),
		shared:  make([]string, 0, 4*r.Contents.Exchanges+64),
	}
	exchanges := make([]trace.Exchange, r.Contents.Exchanges)
	for i := range exchanges {
		d.exchange(&exchanges[i])
	}
	if d.failed || d.at != len(content) {
		return nil, errDamaged
	}
	return exchanges, nil
}

// A blockDecoder mirrors blockEncoder. Past a fault it yields zero values.
type blockDecoder struct {
	content     string
	at          int
	failed      bool
	fields      trace.Header
	shared      []string
	lastID      int64
	lastSeconds int64
}

func (d *blockDecoder) exchange(x *trace.Exchange) {
	flags := d.number()
	x.Probe, x.Uncertain = flags&probeFlag != 0, flags&uncertainFlag != 0
	x.Redaction = uint8(flags >> redactionShift)
	d.lastID += d.number()
	x.ID = int(d.lastID)
	x.Start = d.time()
	x.End = d.time()
	x.Failure = trace.Failure(d.text())
	x.Error = d.text()
	x.Operation = d.text()
	if flags&resourceTypeFlag != 0 {
		x.ResourceType = d.text()
	}
	x.Request.Method = d.text()
	x.Request.URL = d.text()
	x.Request.Proto = d.text()
	d.message(&x.Request.Header, &x.Request.Body)
	x.Response.Status = int(d.number())
	d.message(&x.Response.Header, &x.Response.Body)
}

func (d *blockDecoder) message(header *trace.Header, body *trace.Body) {
	switch count := d.number(); {
	case count < 0 || count > int64(len(d.fields)):
		d.failed = true
	case count > 0:
		fields := d.fields[:count:count]
		for i := range fields {
			fields[i].Name = d.text()
			fields[i].Value = d.text()
		}
		*header, d.fields = fields, d.fields[count:]
	}
	body.Size = d.number()
	body.Loss = trace.Loss(d.text())
	body.Text = d.text()
}

// number is binary.Varint for a string.
func (d *blockDecoder) number() int64 {
	var zigzag uint64
	for shift := 0; d.at < len(d.content) && shift < 64; shift += 7 {
		b := d.content[d.at]
		d.at++
		zigzag |= uint64(b&0x7f) << (shift & 63)
		if b < 0x80 {
			return int64(zigzag>>1) ^ -int64(zigzag&1)
		}
	}
	d.failed = true
	return 0
}

func (d *blockDecoder) time() time.Time {
	d.lastSeconds += d.number()
	return time.Unix(d.lastSeconds, d.number()).UTC()
}

func (d *blockDecoder) text() string {
	n := d.number()
	switch {
	case n < -int64(len(d.shared)) || n > int64(len(d.content)-d.at):
		d.failed = true
		return ""
	case n < 0:
		return d.shared[-n-1]
	case n == 0:
		return ""
	}
	s := d.content[d.at : d.at+int(n)]
	d.at += len(s)
	if len(s) <= maxShared {
		d.shared = append(d.shared, s)
	}
	return s
}
