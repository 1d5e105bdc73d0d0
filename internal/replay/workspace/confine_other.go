//go:build !linux

package workspace

import "os/exec"

func runConfined(cmd *exec.Cmd, _ int, _ ...string) error { return cmd.Run() }
