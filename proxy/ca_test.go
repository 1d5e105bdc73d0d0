package proxy

import (
	"bytes"
	"crypto/x509"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestCAIsMadeOnceAndRenewed(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "config", "deletetrace")
	now := time.Now()
	// Many load it at once, as recorders that start together do.
	load := func() *CA {
		t.Helper()
		cas := make([]*CA, 8)
		var loaders sync.WaitGroup
		for i := range cas {
			loaders.Go(func() { cas[i] = must(loadCA(dir, now)) })
		}
		loaders.Wait()
		for _, ca := range cas {
			if !bytes.Equal(ca.PEM(), must(os.ReadFile(filepath.Join(dir, CAFile)))) {
				t.Fatal("a loader's CA is not the one on disk")
			}
		}
		return cas[0]
	}
	ca := load()
	if mode := must(os.Stat(filepath.Join(dir, keyFile))).Mode(); mode != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the key has mode %v", mode)
	}
	for _, step := range []struct {
		name    string
		do      func()
		renewed bool
	}{
		{"a week later", func() { now = now.Add(7 * 24 * time.Hour) }, false},
		{"certificate deleted", func() { _ = os.Remove(filepath.Join(dir, CAFile)) }, false},
		{"a day before expiry", func() { now = ca.Certificate.NotAfter.Add(-24 * time.Hour) }, true},
		{"clock set back", func() { now = time.Now() }, true},
		{"key damaged", func() { _ = os.Truncate(filepath.Join(dir, keyFile), 100) }, true},
	} {
		step.do()
		next := load()
		if renewed := !next.Certificate.Equal(ca.Certificate); renewed != step.renewed {
			t.Errorf("%s: renewed is %v", step.name, renewed)
		}
		ca = next
	}
}

func TestCAInGoodOrderNeedsNoWrite(t *testing.T) {
	dir := t.TempDir()
	first := must(LoadCA(dir))
	// A folder in the lock's place stops even root, whom permissions do not.
	_ = os.Remove(filepath.Join(dir, lockFile))
	_ = os.Mkdir(filepath.Join(dir, lockFile), 0o500)
	if ca, err := LoadCA(dir); err != nil || !ca.Certificate.Equal(first.Certificate) {
		t.Errorf("got another CA, or %v", err)
	}
}

func TestLeavesSatisfyStrictClients(t *testing.T) {
	ca := must(NewCA())
	if c := ca.Certificate; c.PublicKeyAlgorithm != x509.ECDSA || !c.MaxPathLenZero || len(c.SubjectKeyId) == 0 {
		t.Errorf("the CA is %+v", c)
	}
	for _, host := range []string{"api.test", "192.0.2.1", "::1", "my_bucket." + strings.Repeat("a", 63) + ".s3.test"} {
		leaf := must(x509.ParseCertificate(must(ca.Leaf(host)).Certificate[0]))
		if _, err := leaf.Verify(x509.VerifyOptions{DNSName: host, Roots: poolOf(ca)}); err != nil {
			t.Errorf("%s: %v", host, err)
		}
		if !bytes.Equal(leaf.AuthorityKeyId, ca.Certificate.SubjectKeyId) {
			t.Errorf("%s has no Authority Key Identifier", host)
		}
	}
}
