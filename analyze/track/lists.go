package track

import "slices"

// maxCandidates bounds what is weighed for one resource, so that work does not grow with the square of a run.
const maxCandidates = 256

// latest returns the last maxCandidates values.
func latest[T any](all []T) []T { return all[max(len(all)-maxCandidates, 0):] }

// without returns a copy that lacks some values. It is nil if none is left.
func without[T any](all []T, unwanted func(T) bool) (kept []T) {
	for _, value := range all {
		if !unwanted(value) {
			kept = append(kept, value)
		}
	}
	return kept
}

// mapped returns a copy in which each value is replaced.
func mapped[T any](values []T, replace func(T) T) []T {
	values = slices.Clone(values)
	for i, value := range values {
		values[i] = replace(value)
	}
	return values
}

// union returns a, and then the texts of b that it lacks. It changes neither.
func union(a, b []string) []string {
	if len(b) == 0 {
		return a
	}
	seen := map[string]bool{}
	for _, text := range a {
		seen[text] = true
	}
	a = slices.Clip(a)
	for _, text := range b {
		if !seen[text] {
			seen[text] = true
			a = append(a, text)
		}
	}
	return a
}
