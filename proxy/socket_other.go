//go:build !linux || race

package proxy

import "net"

func readSocket(conn *net.TCPConn, p []byte) (int, error)  { return conn.Read(p) }
func writeSocket(conn *net.TCPConn, p []byte) (int, error) { return conn.Write(p) }
