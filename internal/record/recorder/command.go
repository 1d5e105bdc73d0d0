package recorder

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/trace"
)

// Any other word of a command line can be a secret, or say who runs it.
var (
	knownPrograms    = []string{"terraform", "tofu", "terragrunt", "terramate", "cdktf", "pulumi"}
	knownSubcommands = []string{"destroy", "apply", "test", "run", "run-all", "stack", "deploy", "up", "down"}
	knownFlags       = []string{
		"all", "auto-approve", "chdir", "continue-on-error", "destroy", "exclude", "input", "json", "lock", "lock-timeout", "no-color",
		"non-interactive", "parallelism", "refresh", "replace", "skip-preview", "target", "var", "var-file", "yes",
	}
)

func programOf(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return strings.TrimSuffix(filepath.Base(args[0]), ".exe")
}

// harmlessWords returns the program, its subcommands and the names of its flags, as far as they are known.
func harmlessWords(args []string) string {
	words := []string{programOf(args)}
	if !slices.Contains(knownPrograms, words[0]) {
		return ""
	}
	for _, arg := range args[1:] {
		flag, _, _ := strings.Cut(arg, "=")
		if slices.Contains(knownSubcommands, arg) {
			words = append(words, arg)
		} else if name := strings.TrimLeft(flag, "-"); name != flag && slices.Contains(knownFlags, name) {
			words = append(words, flag)
		}
	}
	return strings.Join(slices.Compact(words), " ")
}

// lockedProviders returns the versions of the clouds' providers that Terraform's lock file pins. Another
// program may run Terraform in any folder, so it gets none.
func lockedProviders(args []string) (versions []trace.Version) {
	if program := programOf(args); program != "terraform" && program != "tofu" {
		return nil
	}
	dir := "."
	for _, arg := range args[1:] {
		if path, ok := strings.CutPrefix(arg, "-chdir="); ok {
			dir = path
		}
	}
	lock, _ := os.ReadFile(filepath.Join(dir, ".terraform.lock.hcl"))
	product := ""
	for line := range strings.Lines(string(lock)) {
		keyword, rest, _ := strings.Cut(line, `"`)
		value, _, _ := strings.Cut(rest, `"`)
		keyword = strings.Trim(keyword, " \t=")
		switch {
		case keyword == "provider":
			product = ""
			c, provider := all.OfType(value[strings.LastIndexByte(value, '/')+1:])
			if c != nil && strings.HasSuffix(strings.ToLower(value), strings.ToLower("/"+provider.Namespace+"/"+provider.Name)) {
				product = provider.Product()
			}
		case keyword == "version" && product != "":
			versions = append(versions, trace.Version{Name: product, Version: value})
		}
	}
	return versions
}
