package kubernetes

import (
	"strings"
	"testing"
	"time"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/trace"
)

func TestNamesakeInAnotherClusterGetsNoLastResort(t *testing.T) {
	service := heldJSON("Service", "web", cleanupOfBalancer)
	markedAt, err := time.Parse(time.RFC3339, readBody(trace.NewBody(service), services).Metadata.DeletionTimestamp)
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		event  trace.TerraformEvent
		ranIn  string
		proves bool
	}{
		"a name alone":      {},
		"the plan's uid":    {event: trace.TerraformEvent{FullID: "u-web"}, proves: true},
		"another uid":       {event: trace.TerraformEvent{FullID: "u-other"}},
		"the same moment":   {event: trace.TerraformEvent{Kind: trace.DestroyStarted, Time: markedAt}, proves: true},
		"another day":       {event: trace.TerraformEvent{Kind: trace.DestroyStarted, Time: markedAt.AddDate(0, 0, 1)}},
		"the user's word":   {ranIn: "test", proves: true},
		"another's context": {ranIn: "prod"},
	} {
		r := newRig(t, map[string]string{"/api/v1/namespaces/shop/services/web": service})
		q := &cloud.Question{
			Target: cloud.Subject{Resource: named("services/shop/web")}, FromFile: true, FromText: true,
			Run: &trace.Run{Terraform: []trace.TerraformEvent{c.event}}, RanIn: []string{c.ranIn},
		}
		if err := r.prober.Investigate(t.Context(), q, r); err != nil {
			t.Fatal(err)
		}
		text := advice.Text(advise(caseOf(t, r.recorded...)))
		if strings.Contains(text, " patch ") != c.proves || strings.Contains(text, "--ran-in=test") == c.proves {
			t.Errorf("%s:\n%s", name, text)
		}
	}
}
