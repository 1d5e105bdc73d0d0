package terraform

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestFlattenedOutputReadsTheSame(t *testing.T) {
	const plan = `
aws_vpc.a: Refreshing state... [id=vpc-1]
Terraform will perform the following actions:

  # aws_vpc.a will be destroyed
  # (because aws_vpc.a is not in configuration)
  - resource "aws_vpc" "a" {
      - script = "echo Plan: 2 steps; on Error: deleting it, use hunter2" -> null
    }

  # module.m["x y"].aws_eip.b must be replaced
-/+ resource "aws_eip" "b" {
    }

Plan: 1 to add, 0 to change, 2 to destroy.
module.m["x y"].aws_eip.b: Destroying... [id=eipalloc-1]
aws_vpc.a: Destroying... [id=vpc-1]
module.m["x y"].aws_eip.b: Destruction complete after 3s
aws_vpc.a: Still destroying... [id=vpc-1, 1m10s elapsed]
`
	for _, output := range []string{
		plan,
		plan + "aws_vpc.a: Destruction complete after 2m0s\n\nApply complete! Resources: 2 destroyed.",
		plan + "\nError: deleting VPC (vpc-1): Error: in use\n\nReleasing state lock. This may take a few moments...",
		plan + "╷\n│ Warning: old\n╵\n╷\n│ Error: deleting VPC (vpc-1): in use\n│ \n╵\nand then I gave up",
		"Error: deleting VPC (vpc-1): no\n\n  with aws_vpc.a,\n  on main.tf line 1, in resource \"aws_vpc\" \"a\":\n   1: key = \"hunter2\"",
		"│ Error: deleting VPC (vpc-1): no\n│ \n│   with aws_vpc.a,\n│   on main.tf line 1:\n│    1: key = var.key\n│     ├──────\n│     │ var.key is \"hunter2\"\n╵",
		outputs[len(outputs)-1].output,
	} {
		want := parse(output).Events()
		for _, flat := range []string{oneLine(output), strings.ReplaceAll(output, "\n", " ")} {
			got := parse(flat).Events()
			for i := range got {
				got[i].Error = oneLine(got[i].Error)
			}
			if !slices.Equal(got, want) || len(got) == 0 || strings.Contains(fmt.Sprint(got), "hunter2") {
				t.Errorf("from %s\ngot  %v\nwant %v", flat, got, want)
			}
		}
	}
	if run, _ := parse(oneLine(plan)).Run(false); !slices.Contains(run.Notes, flattenedNote) {
		t.Errorf("got notes %q", run.Notes)
	}
}
