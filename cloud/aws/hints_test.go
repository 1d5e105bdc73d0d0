package aws

import (
	"strings"
	"testing"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
)

func TestEveryHintIsForAKindThatCanBeDeleted(t *testing.T) {
	for _, h := range hints {
		service, noun, _ := strings.Cut(h.held, " ")
		if op := awsapi.ServiceNamed(service).DeleteOf(noun); op == nil || op.Kind.FullName != h.held {
			t.Errorf("nothing deletes %q", h.held)
		}
		c := &cloud.Case{Target: cloud.Subject{Resource: cloud.Resource{Kind: h.held, Name: "a'; rm x"}}, Problem: &cloud.Problem{Message: h.phrase}}
		if actions := inspections(c); len(actions) == 0 || strings.Contains(actions[0].Command, "rm x") {
			t.Errorf("%s: got %v", h.held, actions)
		}
	}
}
