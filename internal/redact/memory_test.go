package redact

import (
	"fmt"
	"testing"

	"github.com/deletetrace/deletetrace/trace"
)

func TestAForgottenSecretIsLearnedAgain(t *testing.T) {
	const secret = "xq7-zebra-91k"
	m := newMemory()
	m.masked(secret, true)
	for i := range 2 * generation {
		m.add(fmt.Sprint("another-long-secret-", i), wasSecret)
	}
	m.masked(secret, true)
	if got := m.mask(secret); got != trace.Mask {
		t.Errorf("got %s", got)
	}
}
