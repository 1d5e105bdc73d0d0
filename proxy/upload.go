package proxy

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// continueWait is how long a body waits for a service that ignores Expect: 100-continue.
const continueWait = time.Second

var (
	errUploadOver = errors.New("the exchange is over")
	errNoRewind   = errors.New("the request body is too long to send again")
)

// An upload streams a request's body to the service, and into the flight's copy. Methods that a relay
// calls for every request accept a nil upload.
type upload struct {
	flight *flight
	// asked is closed when the body is wanted, and over when it must no longer be read.
	asked, over chan struct{}
	proceed     func()
	timer       *time.Timer

	whole, failed atomic.Bool

	mu   sync.Mutex // held while reading
	body io.Reader
	read int
}

func newUpload(r *http.Request, f *flight) *upload {
	u := &upload{flight: f, body: r.Body, asked: make(chan struct{}), over: make(chan struct{})}
	u.proceed = sync.OnceFunc(func() { close(u.asked) })
	// Reading makes our server say 100 Continue, which only the service may decide.
	if strings.EqualFold(r.Header.Get("Expect"), "100-continue") {
		u.timer = time.AfterFunc(continueWait, u.proceed)
	} else {
		u.proceed()
	}
	return u
}

// rewind returns the body from its start. With it, net/http can resend a request that the service
// turned away unread, as it would for the client itself when a connection is being retired.
func (u *upload) rewind() (io.ReadCloser, error) { return io.NopCloser(&uploadReader{upload: u}), nil }

// answered takes the service's final status, and reports whether that came before the body's end.
func (u *upload) answered(status int) (early bool) {
	if u == nil {
		return false
	}
	if u.timer != nil && u.timer.Stop() && status < http.StatusMultipleChoices {
		u.proceed()
	}
	return !u.whole.Load()
}

// broken reports whether the client broke off its body.
func (u *upload) broken() bool { return u != nil && u.failed.Load() }

func (u *upload) stop() {
	if u != nil {
		close(u.over)
	}
}

// An uploadReader is one attempt at sending the body.
type uploadReader struct {
	*upload
	offset int
}

func (r *uploadReader) Read(p []byte) (n int, err error) {
	select {
	case <-r.asked:
	case <-r.over:
		return 0, errUploadOver
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	defer func() { r.offset += n }()
	if r.offset < r.read {
		kept := r.flight.keptRequest()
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
	r.flight.keepRequest(p[:n], whole)
	r.whole.Store(whole)
	r.failed.Store(err != nil && !whole)
	return n, err
}
