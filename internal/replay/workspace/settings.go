package workspace

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/deletetrace/deletetrace/internal/base/anyof"
)

const terraformRegistry, tofuRegistry = "registry.terraform.io", "registry.opentofu.org"

// userSettings say where the user's Terraform gets its providers.
type userSettings struct {
	configFile string
	// overrides holds the folders of dev_overrides, by namespace and name in lower case.
	overrides map[string]string
	// initArguments is TF_CLI_ARGS_init with pluginDirs made absolute, since init runs in another folder.
	initArguments string
	pluginDirs    []string
}

func readUserSettings(tofu bool) (userSettings, error) {
	s := userSettings{overrides: map[string]string{}}
	pluginDir := regexp.MustCompile(`--?plugin-dir[= ]\s*("[^"]*"|'[^']*'|\S+)`)
	s.initArguments = pluginDir.ReplaceAllStringFunc(os.Getenv("TF_CLI_ARGS_init"), func(argument string) string {
		dir := absolute(strings.Trim(pluginDir.FindStringSubmatch(argument)[1], `"'`))
		s.pluginDirs = append(s.pluginDirs, dir)
		return "-plugin-dir=" + strconv.Quote(dir)
	})

	home, _ := os.UserHomeDir() // without one, there is no such file
	candidates := []string{filepath.Join(home, ".terraformrc"), filepath.Join(os.Getenv("APPDATA"), "terraform.rc")}
	if tofu {
		candidates = slices.Concat([]string{filepath.Join(home, ".tofurc"), filepath.Join(os.Getenv("APPDATA"), "tofu.rc")}, candidates,
			[]string{filepath.Join(os.Getenv("XDG_CONFIG_HOME"), "opentofu", "tofurc")})
	}
	named := cmp.Or(os.Getenv("TF_CLI_CONFIG_FILE"), os.Getenv("TERRAFORM_CONFIG"))
	// Images often name the usual place, whether or not a file is there.
	required := named != "" && !slices.Contains(candidates, absolute(named))
	if named != "" {
		candidates = []string{absolute(named)}
	}
	for _, file := range slices.DeleteFunc(candidates, func(file string) bool { return !filepath.IsAbs(file) }) {
		text, err := os.ReadFile(file)
		if err == nil {
			s.configFile = file
			s.readOverrides(string(text))
			break
		} else if required {
			// Going on would test the released provider in place of the patched one.
			return s, fmt.Errorf("cannot read TF_CLI_CONFIG_FILE: %w; mend it, or unset it to use the released provider", err)
		}
	}
	return s, nil
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

// readOverrides finds the dev_overrides in a CLI configuration, in HCL or JSON.
func (s *userSettings) readOverrides(config string) {
	token := regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"|/\*.*?\*/|(?:#|//)[^\n]*|dev_overrides|\}`)
	inside, source := false, ""
	for _, word := range token.FindAllString(config, -1) {
		text, err := strconv.Unquote(word)
		switch {
		case word == "dev_overrides" || text == "dev_overrides":
			inside = true
		case word == "}":
			inside, source = false, ""
		case !inside || err != nil:
		case source == "":
			source = strings.ToLower(text)
		default:
			source = strings.TrimPrefix(strings.TrimPrefix(source, terraformRegistry+"/"), tofuRegistry+"/")
			s.overrides[source], source = absolute(text), ""
		}
	}
}

// locate decides where a provider comes from. Its namespace and name are ours, never the recording's.
func (s *userSettings) locate(p *Provider, tofu bool) {
	name := strings.ToLower(p.Namespace + "/" + p.Name)
	p.override = s.overrides[name]
	p.Local = p.override != "" || len(s.pluginDirs) > 0
	if p.Local {
		p.Version = ""
	}
	p.source = terraformRegistry + "/" + name
	if tofu && !slices.ContainsFunc(s.pluginDirs, func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, p.source))
		return err == nil
	}) {
		p.source = tofuRegistry + "/" + name
	}
}

// initEnvironment is the user's, without the variables that would make init read or write another project.
func (s *userSettings) initEnvironment() []string {
	environment := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "TF_") && !anyof.HasPrefix(variable, "TF_PLUGIN_CACHE_", "TF_REGISTRY_", "TF_TOKEN_")
	})
	if s.configFile != "" {
		environment = append(environment, "TF_CLI_CONFIG_FILE="+s.configFile)
	}
	return append(environment, "TF_CLI_ARGS_init="+s.initArguments, "CHECKPOINT_DISABLE=1")
}
