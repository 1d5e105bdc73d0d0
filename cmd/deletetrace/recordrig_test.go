//go:build unix

package main

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/deletetrace/deletetrace/proxy"
	"github.com/deletetrace/deletetrace/store"
	"github.com/deletetrace/deletetrace/trace"
)

// A recordRig is a user's home and working folder, and a service on loopback.
type recordRig struct {
	t       *testing.T
	dir     string
	service string
}

func newRecordRig(t *testing.T, handler http.HandlerFunc) *recordRig {
	t.Parallel()
	rig := &recordRig{t: t, dir: t.TempDir()}
	ca, err := proxy.NewCA()
	rig.check(err)
	leaf, err := ca.Leaf("127.0.0.1")
	rig.check(err)
	rig.check(os.WriteFile(filepath.Join(rig.dir, "service.pem"), ca.PEM(), 0o600))
	server := httptest.NewUnstartedServer(handler)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{*leaf}, NextProtos: []string{"h2", "http/1.1"}}
	server.EnableHTTP2, server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	rig.service = server.URL
	return rig
}

func (rig *recordRig) check(err error) {
	rig.t.Helper()
	if err != nil {
		rig.t.Fatal(err)
	}
}

// A recordProcess is a running deletetrace.
type recordProcess struct {
	*recordRig
	*exec.Cmd
	stdin          io.WriteCloser
	stdout, stderr transcript
}

// standAlone is a script that records the service until interrupted.
const standAlone = "exec deletetrace record --listen 0 --host 127.0.0.1 --shell sh"

// untilStdinEnds is a command that prints what stand-alone mode does, and then what the test types.
const untilStdinEnds = ` -- sh -c 'echo "HTTPS_PROXY=$HTTPS_PROXY"; echo "SSL_CERT_FILE=$SSL_CERT_FILE"; cat'`

func (rig *recordRig) start(script string) *recordProcess {
	p := &recordProcess{recordRig: rig, Cmd: exec.Command("sh", "-c", script)}
	p.Dir, p.Stdout, p.Stderr, p.SysProcAttr = rig.dir, &p.stdout, &p.stderr, &syscall.SysProcAttr{Setsid: true}
	p.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + rig.dir, "SSL_CERT_FILE=" + filepath.Join(rig.dir, "service.pem")}
	var err error
	p.stdin, err = p.StdinPipe()
	rig.check(err)
	rig.check(p.Start())
	rig.t.Cleanup(func() {
		if p.ProcessState == nil {
			_ = syscall.Kill(-p.Process.Pid, syscall.SIGKILL)
			_ = p.Wait()
		}
	})
	return p
}

// await returns the last group of the pattern, once it has been printed.
func (p *recordProcess) await(in *transcript, pattern string) string {
	p.t.Helper()
	re := regexp.MustCompile(pattern)
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if match := re.FindStringSubmatch(in.String()); match != nil {
			return match[len(match)-1]
		}
	}
	p.t.Fatalf("no %s in:\n%s\n%s", pattern, &p.stdout, &p.stderr)
	return ""
}

// client knows only the variables that were printed.
func (p *recordProcess) client() *http.Client {
	p.t.Helper()
	via, err := url.Parse(p.await(&p.stdout, `HTTPS_PROXY=(.*)\n`))
	p.check(err)
	bundle, err := os.ReadFile(strings.Trim(p.await(&p.stdout, `SSL_CERT_FILE=(.*)\n`), "'"))
	p.check(err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(bundle)
	transport := &http.Transport{Proxy: http.ProxyURL(via), TLSClientConfig: &tls.Config{RootCAs: roots}, MaxIdleConnsPerHost: 64}
	p.t.Cleanup(transport.CloseIdleConnections)
	return &http.Client{Transport: transport}
}

// send returns the length of the reply.
func (rig *recordRig) send(client *http.Client, method, path string) (int64, error) {
	request, err := http.NewRequest(method, rig.service+path, nil)
	if err != nil {
		return 0, err
	}
	reply, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	defer reply.Body.Close()
	return io.Copy(io.Discard, reply.Body)
}

func (rig *recordRig) mustSend(client *http.Client, method, path string) {
	rig.t.Helper()
	_, err := rig.send(client, method, path)
	rig.check(err)
}

func (p *recordProcess) wantExit(code int) {
	p.t.Helper()
	if _ = p.Wait(); p.ProcessState.ExitCode() != code {
		p.t.Fatalf("%v, want %d:\n%s\n%s", p.ProcessState, code, &p.stdout, &p.stderr)
	}
}

func (p *recordProcess) interrupt() {
	p.t.Helper()
	p.check(p.Process.Signal(os.Interrupt))
	p.wantExit(0)
}

func (rig *recordRig) scan(name string, each func(*trace.Exchange)) trace.Run {
	rig.t.Helper()
	recording, err := store.Open(filepath.Join(rig.dir, name))
	rig.check(err)
	run, err := recording.Scan(each)
	rig.check(err)
	return run
}

// A transcript is output that can be read while it is being written.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}
