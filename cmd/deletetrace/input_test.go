package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/deletetrace/deletetrace/analyze/verdict"
)

func TestRunsPastTheListedOnesAreStillJudged(t *testing.T) {
	var text strings.Builder
	const deletes = maxListed/2 + 1
	for i := range deletes {
		fmt.Fprintf(&text, "aws_subnet.s[%d]: Destroying... [id=subnet-%[1]d]\naws_subnet.s[%[1]d]: Destruction complete after 1s\n", i)
	}
	healthy := text.String() + fmt.Sprintf("Destroy complete! Resources: %d destroyed.\n", deletes)
	for _, trouble := range []string{
		"aws_vpc.a: Still destroying... [id=vpc-1, 19m0s elapsed]\n",
		"aws_vpc.a: Destroying... [id=vpc-1]\n\nError: deleting EC2 VPC (vpc-1): no\n\n",
	} {
		before := 2 + runsAhead + 2
		runs := analyzeFile("-", strings.NewReader(strings.Repeat(healthy, before)+trouble+healthy+healthy))
		last := runs[len(runs)-1]
		if len(runs) != 3 || last.Severity() < verdict.Warning {
			t.Fatalf("after %q: %d runs, the last at %v", trouble, len(runs), last.Severity())
		}
		if left := last.Unlisted; left.Runs < before-1 || left.Deletes != left.Runs*deletes {
			t.Errorf("after %q: left out %+v", trouble, left)
		}
	}
}

func TestRunsThatAreOnlyCountedKeepTheirNumbers(t *testing.T) {
	var text strings.Builder
	for i := range maxListed + 1 {
		fmt.Fprintf(&text, "aws_eip.e[%d]: Destroying... [id=e-%[1]d]\naws_eip.e[%[1]d]: Destruction complete after 1s\n", i)
	}
	const healthy = "Destroy complete!\naws_vpc.a: Destroying... [id=vpc-1]\naws_vpc.a: Destruction complete after 1s\n"
	text.WriteString(strings.Repeat(healthy, 10) + "Destroy complete!\naws_vpc.a: Destroying... [id=vpc-1]\n\nError: no\n")
	runs := analyzeFile("-", strings.NewReader(text.String()))
	if len(runs) != 2 || !strings.HasSuffix(runs[0].Source, "(run 1)") || !strings.HasSuffix(runs[1].Source, "(run 12)") {
		t.Errorf("got %d runs, from %q to %q", len(runs), runs[0].Source, runs[len(runs)-1].Source)
	}
}
