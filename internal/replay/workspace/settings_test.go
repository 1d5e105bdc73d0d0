package workspace

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/deletetrace/deletetrace/cloud"
)

func TestOverridesAreRead(t *testing.T) {
	want := map[string]string{"hashicorp/one": absolute("/go/bin"), "acme/two": absolute("/a {b}")}
	for _, config := range []string{
		`credentials "app.terraform.io" { token = "secret" }
		# dev_overrides { "hashicorp/old" = "/old" }
		provider_installation {
			dev_overrides {
				"HashiCorp/one" = "/go/bin" // "a comment"
				/* "hashicorp/off" = "/off" } */
				"registry.terraform.io/acme/two" = "/a {b}"
			}
			filesystem_mirror { path = "/mirror" include = ["a/b"] }
		}`,
		`{"provider_installation": [{"dev_overrides": {"hashicorp/one": "/go/bin", "acme/two": "/a {b}"}, "direct": {}}]}`,
	} {
		s := userSettings{overrides: map[string]string{}}
		s.readOverrides(config)
		if !maps.Equal(s.overrides, want) {
			t.Errorf("got %v from %s", s.overrides, config)
		}
	}
}

func TestInitGetsTheUsersPluginsAndNotTheirProject(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	if err := os.MkdirAll("my plugins/registry.terraform.io/hashicorp/one", 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", dir)
	t.Setenv("TF_CLI_CONFIG_FILE", "")
	t.Setenv("TF_CLI_ARGS_init", `-plugin-dir="my plugins"`)
	t.Setenv("TF_DATA_DIR", "real")
	s, err := readUserSettings(true)
	if err != nil {
		t.Fatal(err)
	}
	environment := s.initEnvironment()
	if slices.Contains(environment, "TF_DATA_DIR=real") || !slices.Contains(environment, "TF_CLI_ARGS_init=-plugin-dir="+strconv.Quote(absolute("my plugins"))) {
		t.Errorf("init gets %v", environment)
	}
	p := &Provider{Provider: cloud.Provider{Name: "one", Namespace: "hashicorp"}, Version: "1.0.0"}
	s.locate(p, true)
	if !p.Local || p.Version != "" || p.source != "registry.terraform.io/hashicorp/one" {
		t.Errorf("got %+v", p)
	}

	t.Setenv("TF_CLI_CONFIG_FILE", filepath.Join(dir, "mistyped"))
	if _, err := readUserSettings(false); err == nil {
		t.Error("a missing configuration was passed over")
	}
	t.Setenv("TF_CLI_CONFIG_FILE", filepath.Join(dir, ".terraformrc"))
	if _, err := readUserSettings(false); err != nil {
		t.Errorf("the usual place may be empty: %v", err)
	}
}

func TestWithNeitherProgramSaysHowToGetOne(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := FindProgram(""); err == nil || !strings.Contains(err.Error(), "https://opentofu.org") {
		t.Errorf("got %v", err)
	}
}
