package child

import (
	"bytes"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/deletetrace/deletetrace/internal/base/atomicfile"
)

const (
	// maxCAFile is many times the size of all public roots.
	maxCAFile = 16 << 20
	// staleBundle is an age at which no recorder can still be using a bundle.
	staleBundle = 60 * 24 * time.Hour
)

// WriteBundle puts the system's roots, the user's own and ca in one file in dir, and returns its path.
// Most CA variables replace a program's roots, and tunnelled hosts still need those. The file is named
// by its content, so recorders share it and exported variables outlive a restart.
func WriteBundle(dir string, ca *x509.Certificate) (string, error) {
	var bundle bytes.Buffer
	seen := map[string]bool{}
	for _, der := range slices.Concat(systemRoots(), userRoots("SSL_CERT_DIR"), [][]byte{ca.Raw}) {
		if !seen[string(der)] {
			seen[string(der)] = true
			_ = pem.Encode(&bundle, &pem.Block{Type: "CERTIFICATE", Bytes: der}) // a buffer takes every write
		}
	}
	removeStaleBundles(dir)
	sum := sha256.Sum256(bundle.Bytes())
	path, err := filepath.Abs(filepath.Join(dir, fmt.Sprintf("bundle-%x.pem", sum[:6])))
	if err != nil {
		return "", err
	}
	if existing, _ := os.ReadFile(path); bytes.Equal(existing, bundle.Bytes()) {
		return path, nil
	}
	return path, atomicfile.Write(path, bundle.Bytes(), 0o644)
}

func removeStaleBundles(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		isBundle, _ := filepath.Match("bundle-*.pem", entry.Name())
		if info, err := entry.Info(); isBundle && err == nil && time.Since(info.ModTime()) > staleBundle {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// UpstreamRoots returns the roots that the command would have trusted without a proxy, or nil if those
// are the system's. A company's CA is often named only in one SDK's variable.
func UpstreamRoots() *x509.CertPool {
	own := userRoots()
	if len(own) == 0 {
		return nil
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	for _, der := range own {
		if certificate, err := x509.ParseCertificate(der); err == nil {
			pool.AddCert(certificate)
		}
	}
	return pool
}

// userRoots returns the certificates in the files and folders that the CA variables, and any more, name.
func userRoots(more ...string) (roots [][]byte) {
	var paths []string
	for _, name := range slices.Concat(caVariables, more) {
		paths = append(paths, filepath.SplitList(os.Getenv(name))...)
	}
	for _, path := range cloudBundles() {
		paths = append(paths, path)
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		roots = append(roots, readCertificates(path)...)
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			roots = append(roots, readCertificates(filepath.Join(path, entry.Name()))...)
		}
	}
	return roots
}

func readCertificates(path string) [][]byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, maxCAFile))
	return certificatesIn(bytes.TrimPrefix(text, []byte("\ufeff")))
}

// certificatesIn leaves out all else, such as a private key kept in the same file.
func certificatesIn(text []byte) (certificates [][]byte) {
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			certificates = append(certificates, block.Bytes)
		}
	}
	return certificates
}
