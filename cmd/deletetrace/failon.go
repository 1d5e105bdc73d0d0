package main

import (
	"errors"

	"github.com/deletetrace/deletetrace/analyze/verdict"
)

// failOn is the value of --fail-on: the mildest severity that makes the exit code 1. The zero value is never.
type failOn verdict.Severity

func (f *failOn) String() string {
	if *f == 0 {
		return "never"
	}
	return verdict.Severity(*f).String()
}

func (f *failOn) Set(name string) error {
	for candidate := range failOn(verdict.Error + 1) {
		if candidate.String() == name {
			*f = candidate
			return nil
		}
	}
	return errors.New("use error, warning, info or never")
}

func (*failOn) Type() string { return "severity" }

func (f *failOn) covers(severity verdict.Severity) bool {
	return *f != 0 && severity >= verdict.Severity(*f)
}
