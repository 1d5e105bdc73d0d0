package proxy

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/deletetrace/deletetrace/trace"
)

const (
	// maxBody is the longest body that is recorded whole, before and after Content-Encoding is undone.
	maxBody = 16 << 20
	// maxRequestBody is lower, as a longer request is an upload, and says nothing of a delete.
	maxRequestBody = 4 << 20
	// headOfLongBody is all that is kept of a longer one, since analysis reads no cut body.
	headOfLongBody = 64 << 10
	// longBodiesBudget bounds what the bodies longer than that take together, until they are handed over.
	longBodiesBudget = 24 << 20
)

// A bodyCopy keeps a capped copy of a body that streams past.
type bodyCopy struct {
	kept strings.Builder
	// size counts the bytes that have passed. announced is the Content-Length, or -1.
	size, announced int64
	// reserved is how long the body may grow without asking again.
	reserved   int64
	cut, ended bool
}

// add asks reserve before the copy grows past headOfLongBody, with the further bytes that it needs.
func (c *bodyCopy) add(p []byte, reserve func(bytes int64) bool) {
	c.size += int64(len(p))
	if need := max(c.size, c.announced); !c.cut && need > max(c.reserved, headOfLongBody) {
		room := need
		if c.announced < 0 {
			room = min(2*need, maxBody)
		}
		c.cut = need > maxBody || !reserve(room-c.reserved)
		if !c.cut {
			c.reserved = room
		} else if long := c.kept.String(); len(long) > headOfLongBody {
			c.kept.Reset()
			c.kept.WriteString(long[:headOfLongBody])
		}
	}
	if c.cut {
		p = p[:min(len(p), headOfLongBody-c.kept.Len())]
	} else if c.kept.Len() == 0 && len(p) > 0 && c.announced > 0 {
		c.kept.Grow(int(c.announced))
	}
	c.kept.Write(p)
}

func (c *bodyCopy) body() trace.Body {
	body := trace.Body{Text: c.kept.String(), Size: max(c.size, c.announced)}
	if int64(len(body.Text)) < body.Size || c.announced < 0 && !c.ended {
		body.Loss = trace.Cut
	}
	return body
}

var gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}

// decode undoes the Content-Encoding that header names. A body in an unknown encoding is dropped.
func decode(body trace.Body, header trace.Header) trace.Body {
	for _, field := range slices.Backward(header) {
		if !named(field, "Content-Encoding") {
			continue
		}
		for _, encoding := range slices.Backward(strings.Split(field.Value, ",")) {
			encoding = strings.ToLower(strings.TrimSpace(encoding))
			if body.Text != "" && encoding != "" && encoding != "identity" {
				body = decodeOnce(body, encoding)
			}
		}
	}
	return body
}

func decodeOnce(body trace.Body, encoding string) trace.Body {
	var (
		encoded = strings.NewReader(body.Text)
		decoder io.Reader
		err     error
	)
	switch encoding {
	case "gzip", "x-gzip":
		reader := gzipReaders.Get().(*gzip.Reader)
		defer gzipReaders.Put(reader)
		decoder, err = reader, reader.Reset(encoded)
	case "deflate":
		decoder, err = zlib.NewReader(encoded)
	case "zstd":
		reader, _ := zstd.NewReader(encoded, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxBody)) // Only a wrong option fails.
		defer reader.Close()
		decoder = reader
	}
	if decoder == nil || err != nil {
		return trace.Body{Size: body.Size, Loss: trace.Dropped}
	}
	decoded := readBody(decoder)
	if body.Loss != trace.NoLoss {
		decoded.Loss, decoded.Size = body.Loss, max(decoded.Size, body.Size)
	}
	return decoded
}

// ReadReply reads a reply as it is recorded.
func ReadReply(reply *http.Response) trace.Response {
	header := Fields(reply.Header)
	return trace.Response{Status: reply.StatusCode, Header: header, Body: decode(readBody(reply.Body), header)}
}

// readBody stops soon after maxBody, and an error leaves the body cut.
func readBody(r io.Reader) trace.Body {
	buffer := copyBuffers.Get().(*[32 << 10]byte)
	defer copyBuffers.Put(buffer)
	c := bodyCopy{announced: -1}
	for c.size <= maxBody {
		n, err := r.Read(buffer[:])
		c.add(buffer[:n], func(int64) bool { return true })
		if err != nil {
			c.ended = err == io.EOF
			break
		}
	}
	return c.body()
}
