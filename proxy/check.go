package proxy

import (
	"context"
	"crypto/tls"
	"errors"
	"slices"
	"sync"
	"time"
)

// checkWait leaves a client time for its own handshake, for which Go allows ten seconds.
const checkWait = 5 * time.Second

// The names of the protocols in a TLS handshake.
const http2Protocol, http1Protocol = "h2", "http/1.1"

var httpProtocols = []string{http2Protocol, http1Protocol}

// A hostCheck returns whether a host speaks HTTP/2, or the error of mayDecrypt.
type hostCheck = func() (hasHTTP2 bool, err error)

// mayDecrypt returns the protocols in which a client that trusts the roots can be answered in the host's name. Its
// error is errTunnel if the client must meet the host itself, or else the reason why the host cannot be reached.
func (p *Proxy) mayDecrypt(authority string, hello *tls.ClientHelloInfo) (protocols []string, err error) {
	host := hostOf(authority)
	offersHTTP1 := len(hello.SupportedProtos) == 0 || slices.Contains(hello.SupportedProtos, http1Protocol)
	offersHTTP := offersHTTP1 || slices.Contains(hello.SupportedProtos, http2Protocol)
	if !offersHTTP || hello.ServerName != "" && hostOf(hello.ServerName) != host {
		p.notices.post(NotHTTPS, host, nil)
		return nil, errTunnel
	}
	if p.upstream.replacement != nil {
		return httpProtocols, nil
	}
	check, _ := p.checks.LoadOrStore(authority, sync.OnceValues(func() (bool, error) { return p.check(authority) }))
	hasHTTP2, err := check.(hostCheck)()
	if offersHTTP1 && !hasHTTP2 {
		return []string{http1Protocol}, err // as the host itself would choose
	}
	return httpProtocols, err
}

// check shakes hands with a host. A client of one that our roots do not vouch for must have roots of its
// own, which lack our CA, and we cannot show a client's certificate. Only a clear answer is remembered.
func (p *Proxy) check(authority string) (hasHTTP2 bool, err error) {
	host := hostOf(authority)
	conn, err := p.upstream.dialSecure(p.serving, "tcp", authority)
	if err != nil {
		p.checks.Delete(authority)
		if isChainError(err) {
			p.notices.post(ChainFailed, host, err)
		} else {
			p.notices.post(Unreachable, host, err)
		}
		return false, err
	}
	asked := false
	secure := tls.Client(conn, &tls.Config{
		RootCAs: p.upstream.roots, ServerName: host, NextProtos: httpProtocols,
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			asked = true
			return &tls.Certificate{}, nil
		},
	})
	defer secure.Close()
	ctx, cancel := context.WithTimeout(p.serving, checkWait)
	defer cancel()
	err = secure.HandshakeContext(ctx)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case untrusted:
		p.notices.post(PrivateCA, host, err)
	case asked:
		p.notices.post(WantsCertificate, host, nil)
	case err != nil:
		p.checks.Delete(authority)
		p.notices.post(Unchecked, host, err)
	default:
		return secure.ConnectionState().NegotiatedProtocol == http2Protocol, nil
	}
	return false, errTunnel
}
