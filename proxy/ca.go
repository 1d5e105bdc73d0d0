package proxy

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"sync"
	"time"
)

const (
	caName     = "deletetrace CA"
	caLifetime = 30 * 24 * time.Hour
	// clockSkew allows for a client, such as one in a container or VM, whose clock is behind.
	clockSkew = 24 * time.Hour
)

// A CA signs the certificates that clients see for decrypted hosts.
type CA struct {
	// Certificate is what clients must trust.
	Certificate *x509.Certificate
	key         *ecdsa.PrivateKey
	leaves      sync.Map
}

// NewCA returns a CA that exists only in memory.
func NewCA() (*CA, error) { return newCA(time.Now()) }

func newCA(now time.Time) (*CA, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		// The serial number tells a renewed CA from the old one in a trust store that holds both.
		Subject:   pkix.Name{CommonName: caName, Organization: []string{"deletetrace"}, SerialNumber: rand.Text()[:8]},
		NotBefore: now.Add(-clockSkew), NotAfter: now.Add(caLifetime),
		IsCA: true, BasicConstraintsValid: true, MaxPathLenZero: true,
		KeyUsage:    x509.KeyUsageCertSign,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	certificate, err := x509.ParseCertificate(der)
	return &CA{Certificate: certificate, key: key}, err
}

// PEM returns the CA's certificate as a file holds it.
func (ca *CA) PEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: ca.Certificate.Raw})
}

// Leaf returns a server certificate for a host name or address. It carries the Authority Key
// Identifier that Python 3.13 and the Azure CLI insist on.
func (ca *CA) Leaf(host string) (*tls.Certificate, error) {
	if leaf, ok := ca.leaves.Load(host); ok {
		return leaf.(*tls.Certificate), nil
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		// A common name holds at most 64 characters, fewer than some cloud hosts have.
		Subject:   pkix.Name{Organization: []string{"deletetrace"}},
		NotBefore: ca.Certificate.NotBefore, NotAfter: ca.Certificate.NotAfter,
		BasicConstraintsValid: true,
		KeyUsage:              x509.KeyUsageDigitalSignature,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	if ip := net.ParseIP(host); ip != nil {
		template.IPAddresses = []net.IP{ip}
	} else {
		template.DNSNames = []string{host}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, ca.Certificate, key.Public(), ca.key)
	if err != nil {
		return nil, err
	}
	leaf := &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}
	ca.leaves.Store(host, leaf)
	return leaf, nil
}
