package workspace

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestConfinement(t *testing.T) {
	if !canConfine() {
		t.Skip("this kernel's Landlock cannot limit TCP")
	}
	listen := func() int {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = listener.Close() })
		return listener.Addr().(*net.TCPAddr).Port
	}
	proxy, other, inside, outside := listen(), listen(), t.TempDir(), t.TempDir()
	for script, allowed := range map[string]bool{
		fmt.Sprint(": 3<>/dev/tcp/127.0.0.1/", proxy): true,
		fmt.Sprint(": 3<>/dev/tcp/127.0.0.1/", other): false,
		": >" + filepath.Join(inside, "file"):         true,
		": >" + filepath.Join(outside, "file"):        false,
		": >/dev/null":                                true,
	} {
		cmd := exec.CommandContext(t.Context(), "bash", "-c", script)
		killAsGroup(cmd)
		if err := runConfined(cmd, proxy, inside); (err == nil) != allowed {
			t.Errorf("%s: got %v", script, err)
		}
	}
	if err := os.WriteFile(filepath.Join(outside, "ours"), nil, 0o600); err != nil {
		t.Errorf("we were confined too: %v", err)
	}
}
