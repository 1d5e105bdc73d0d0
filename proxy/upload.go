package proxy

import (
	"errors"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// refusalWait is the silence that ends a refusal of no stated length.
	refusalWait = time.Second
	// drainIdle is the pause after which a refused client is taken to have stopped sending.
	drainIdle = 250 * time.Millisecond
)

var (
	errUploadOver = errors.New("the exchange is over")
	errNoRewind   = errors.New("the request body is too long to send again")
)

// An upload streams a request's body to the service, and into the capture's copy.
type upload struct {
	capture              *capture
	begun, whole, failed atomic.Bool

	mu      sync.Mutex // held while reading
	body    io.Reader
	read    int
	drained bool
}

// rewind returns the body from its start. With it, net/http can resend a request that the service
// turned away unread, as it would for the client itself when a connection is being retired.
func (u *upload) rewind() (io.ReadCloser, error) { return io.NopCloser(&uploadReader{upload: u}), nil }

// drain sends the reply, and takes the rest of a refused HTTP/2 upload. Our server resets a stream that
// is still open when its handler returns, and curl then forgets the status.
func (u *upload) drain(w http.ResponseWriter) {
	control := http.NewResponseController(w)
	_ = control.Flush()
	_ = control.SetReadDeadline(time.Now().Add(drainIdle)) // ends a read that holds the lock
	u.mu.Lock()
	defer u.mu.Unlock()
	discard(u.body, control.SetReadDeadline, drainIdle)
	u.drained = true
}

// A refusalBody is the reply to an upload that was refused over HTTP/2. net/http then sends no more of the
// upload, nor its end, so a service that reads on would never end its reply. This ends it at its stated
// length, or when the service has fallen silent.
type refusalBody struct {
	io.ReadCloser
	left int64 // negative if unknown
}

func (b *refusalBody) Read(p []byte) (int, error) {
	if b.left == 0 {
		return 0, io.EOF
	}
	if b.left > 0 {
		n, err := b.ReadCloser.Read(p)
		b.left -= int64(n)
		return n, err
	}
	silence := time.AfterFunc(refusalWait, func() { _ = b.Close() })
	n, err := b.ReadCloser.Read(p)
	if !silence.Stop() {
		err = io.EOF
	}
	return n, err
}

// An uploadReader is one attempt at sending the body.
type uploadReader struct {
	*upload
	offset int
}

func (r *uploadReader) Read(p []byte) (n int, err error) {
	r.begun.Store(true)
	r.mu.Lock()
	defer r.mu.Unlock()
	defer func() { r.offset += n }()
	if r.drained { // What is left must not pass for the whole.
		return 0, errUploadOver
	}
	if r.offset < r.read {
		kept := r.capture.keptRequest()
		if len(kept) < r.read {
			return 0, errNoRewind
		}
		return copy(p, kept[r.offset:]), nil
	}
	if r.whole.Load() {
		return 0, io.EOF
	}
	n, err = r.body.Read(p)
	r.read += n
	whole := errors.Is(err, io.EOF)
	r.capture.keepRequest(p[:n], whole)
	r.whole.Store(whole)
	r.failed.Store(err != nil && !whole)
	return n, err
}
