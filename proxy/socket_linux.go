//go:build !race

package proxy

import (
	"io"
	"net"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// These calls never block, so the scheduler need not be told of them. Package net does tell it, and its monitor
// thread then wakes every 20 µs, which takes an eighth of a busy proxy's time. All but the usual case is left to net.
// So is all under the race detector, which learns from net that a write comes before its read.

func readSocket(conn *net.TCPConn, p []byte) (int, error) {
	raw, err := conn.SyscallConn()
	if err != nil || len(p) == 0 {
		return conn.Read(p)
	}
	var n uintptr
	var errno unix.Errno
	err = raw.Read(func(fd uintptr) (done bool) {
		n, _, errno = unix.RawSyscall6(unix.SYS_RECVFROM, fd, uintptr(unsafe.Pointer(&p[0])), uintptr(len(p)), unix.MSG_DONTWAIT, 0, 0)
		return errno != unix.EAGAIN
	})
	switch {
	case err != nil || errno == unix.EINTR:
		return conn.Read(p)
	case errno != 0: // The system reports it only once.
		return 0, &net.OpError{Op: "read", Net: "tcp", Source: conn.LocalAddr(), Addr: conn.RemoteAddr(), Err: os.NewSyscallError("read", errno)}
	case n == 0:
		return 0, io.EOF
	}
	return int(n), nil
}

func writeSocket(conn *net.TCPConn, p []byte) (int, error) {
	raw, err := conn.SyscallConn()
	if err != nil || len(p) == 0 {
		return conn.Write(p)
	}
	sent := 0
	_ = raw.Write(func(fd uintptr) (done bool) {
		n, _, errno := unix.RawSyscall6(unix.SYS_SENDTO, fd, uintptr(unsafe.Pointer(&p[0])), uintptr(len(p)), unix.MSG_DONTWAIT|unix.MSG_NOSIGNAL, 0, 0)
		if errno == 0 {
			sent = int(n)
		}
		return true
	})
	if sent == len(p) {
		return sent, nil
	}
	n, err := conn.Write(p[sent:])
	return sent + n, err
}
