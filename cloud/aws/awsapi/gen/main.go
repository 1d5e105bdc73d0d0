// Gen makes awsapi's table from botocore's service models. BOTOCORE_DATA names their folder.
package main

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
)

func main() {
	log.SetFlags(0)
	out := flag.String("o", "table.zip", "the file to write")
	flag.Parse()
	models, err := loadModels(os.Getenv("BOTOCORE_DATA"))
	if err != nil {
		log.Fatal(err)
	}
	files, err := tableFiles(models)
	if err != nil {
		log.Fatal(err)
	}
	if err := writeZip(*out, files); err != nil {
		log.Fatal(err)
	}
}

// tableFiles returns the text of each of the table's files.
func tableFiles(models []*model) (map[string]string, error) {
	files := map[string]string{awsapi.IndexFile: indexFile(models)}
	for _, m := range models {
		text, err := serviceFile(m, models)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", m.name, err)
		}
		files[m.name] = text
	}
	return files, nil
}

func indexFile(models []*model) string {
	services := map[string][]string{}
	for _, m := range models {
		meta := m.Metadata
		names := []string{m.name, m.signing(), meta.EndpointPrefix, meta.ServiceID, meta.TargetPrefix}
		if m.speaksQuery() {
			names = append(names, meta.APIVersion)
		}
		if m.signing() == "rds" && m.name != "rds" {
			// Neptune and DocumentDB are RDS under other names, and clients mix them.
			services[awsapi.Fold(meta.ServiceID)] = []string{"rds"}
		}
		for _, name := range append(names, otherNames[m.name]...) {
			name = awsapi.Fold(name)
			if name != "" && !slices.Contains(services[name], m.name) {
				services[name] = append(services[name], m.name)
			}
		}
	}
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(services)) {
		// The service that bears the name comes first.
		if at := slices.IndexFunc(services[name], func(s string) bool { return s == "rds" || awsapi.Fold(s) == name }); at > 0 {
			first := services[name][at]
			services[name] = slices.Insert(slices.Delete(services[name], at, at+1), 0, first)
		}
		fmt.Fprintf(&text, "%s\t%s\n", name, strings.Join(services[name], "\t"))
	}
	return text.String()
}

func serviceFile(m *model, all []*model) (string, error) {
	kinds, err := findKinds(m)
	if err != nil {
		return "", err
	}
	operations, meta := bindOperations(m, kinds), m.Metadata
	text, err := appendJSON(nil, awsapi.Service{
		Name: m.name, Signing: m.signing(), Version: meta.APIVersion,
		ID: meta.ServiceID, Host: meta.EndpointPrefix, Target: meta.TargetPrefix, JSONVersion: meta.JSONVersion,
		Query: m.speaksQuery(), Global: m.global, Named: namedFields(m, kinds),
		SensitiveErrors: m.sensitiveErrors(), Maps: m.mapFields(), Enums: m.enumFields(),
	})
	for _, op := range m.operations {
		if err != nil {
			break
		}
		bound := operations[op.Name]
		bound.SensitiveParams, bound.SensitiveResults = m.sensitiveInAny(all, op.Name)
		text, err = appendJSON(fmt.Appendf(text, "%s\t%s\t", op.Name, m.route(op)), bound)
	}
	return string(text), err
}

// appendJSON ends a line with a value.
func appendJSON[T any](text []byte, value T) ([]byte, error) {
	encoded, err := json.Marshal(value, json.Deterministic(true), json.OmitZeroStructFields(true), json.FormatNilSliceAsNull(true))
	return append(append(text, encoded...), '\n'), err
}

func writeZip(path string, files map[string]string) error {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		return flate.NewWriter(w, flate.BestCompression)
	})
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file, err := archive.Create(name)
		if err != nil {
			return err
		}
		if _, err := io.WriteString(file, files[name]); err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return os.WriteFile(path, buffer.Bytes(), 0o644)
}
