package workspace

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// landlockWithNetwork is the first version of Landlock that knows of TCP. Linux 6.7 has it.
const landlockWithNetwork = 4

// canConfine reports whether the kernel can hold Terraform to its folders and the proxy's port.
func canConfine() bool {
	version, _, failed := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	return failed == 0 && version >= landlockWithNetwork
}

// runConfined runs a command that can write only below the folders and connect only to the port. Landlock
// binds a thread and its children, so the command gets a thread of its own, which ends with it.
func runConfined(cmd *exec.Cmd, port int, folders ...string) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
		if canConfine() {
			if err := confineThread(port, folders); err != nil {
				done <- fmt.Errorf("cannot confine it: %w", err)
				return
			}
		}
		done <- cmd.Run()
	}()
	return <-done
}

func confineThread(port int, folders []string) error {
	const (
		fileWrites = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
		allWrites  = fileWrites | unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE | unix.LANDLOCK_ACCESS_FS_REFER |
			unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK |
			unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_SYM
		portRule = 2 // LANDLOCK_RULE_NET_PORT
	)
	handled := unix.LandlockRulesetAttr{Handled_access_fs: allWrites, Handled_access_net: unix.LANDLOCK_ACCESS_NET_CONNECT_TCP}
	ruleset, _, failed := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if failed != 0 {
		return failed
	}
	defer unix.Close(int(ruleset))
	allow := func(kind uintptr, rule unsafe.Pointer) error {
		if _, _, failed := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, kind, uintptr(rule), 0, 0, 0); failed != 0 {
			return failed
		}
		return nil
	}
	allowPath := func(path string, access uint64) error {
		file, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
		if err != nil {
			return err
		}
		defer unix.Close(file)
		return allow(unix.LANDLOCK_RULE_PATH_BENEATH, unsafe.Pointer(&unix.LandlockPathBeneathAttr{Allowed_access: access, Parent_fd: int32(file)}))
	}
	err := errors.Join(
		allow(portRule, unsafe.Pointer(&struct{ access, port uint64 }{unix.LANDLOCK_ACCESS_NET_CONNECT_TCP, uint64(port)})),
		allowPath(os.DevNull, fileWrites),
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	for _, folder := range folders {
		err = errors.Join(err, allowPath(folder, allWrites))
	}
	if err != nil {
		return err
	}
	if _, _, failed := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); failed != 0 {
		return failed
	}
	return nil
}
