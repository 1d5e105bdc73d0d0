package terraform

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/deletetrace/deletetrace/internal/read/logline"
	"github.com/deletetrace/deletetrace/trace"
)

func describe(events []trace.TerraformEvent) string {
	var lines []string
	for _, e := range events {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprint(e.Kind, " ", e.Address, " ", e.ID, " ", e.Reason)), " "))
	}
	return strings.Join(lines, "\n")
}

// parse reads saved output.
func parse(output string) *Parser {
	p := NewParser(nil)
	s := p.Stream()
	_, _ = io.Copy(s, logline.EndAtCR(strings.NewReader(output)))
	s.Close()
	return p
}

func read(output string) string { return describe(parse(output).Events()) }

var outputs = []struct{ name, output, want string }{
	{"healthy", `
data.aws_region.here: Refreshing state... [id=us-east-1]
module.net["a.b: c"].aws_eip.nat[0]: Refreshing state... [id=eipalloc-1]
module.net["a.b: c"].aws_eip.nat[0]: Destroying... [id=eipalloc-1]
module.net["a.b: c"].aws_eip.nat[0]: Still destroying... [id=eipalloc-1, 1m0s elapsed]
module.net["a.b: c"].aws_eip.nat[0]: Destruction complete after 1m2s`, `
refreshed module.net["a.b: c"].aws_eip.nat[0] eipalloc-1
destroy-started module.net["a.b: c"].aws_eip.nat[0] eipalloc-1
destroy-done module.net["a.b: c"].aws_eip.nat[0] eipalloc-1`},

	{"ids that are secrets", `
random_string.s: Destroying... [id=hunter2]
aws_appsync_api_key.k: Destroying... [id=api:da2-hunter2]`, `
destroy-started random_string.s
destroy-started aws_appsync_api_key.k`},

	{"values and provisioners", `
      - description = "aws_vpc.a: Destroying... [id=vpc-1]" -> null
      - user_data   = <<-EOT
            aws_vpc.b: Destroying... [id=vpc-2]
          - aws_vpc.c: Destroying... [id=vpc-3]
            Error: no
        EOT -> null
aws_vpc.d (local-exec): aws_vpc.e: Destroying... [id=vpc-5]
transcript = <<EOT
aws_vpc.f: Destroying... [id=vpc-6]
EOT
aws_vpc.g: Destroying... [id=vpc-7]`, `
destroy-started aws_vpc.g vpc-7`},

	{"errors that name ids", `
azurerm_subnet.a: Destroying... [id=/subscriptions/1/resourceGroups/rg/subnets/a]
azurerm_subnet.b: Destroying... [id=/subscriptions/1/resourceGroups/rg/subnets/b]
azurerm_resource_group.rg: Destroying... [id=/subscriptions/1/resourceGroups/rg]
╷
│ Error: deleting Subnet (Subscription: "1"
│ Resource Group Name: "rg"
│ Subnet Name: "b"): polling after Delete: context deadline
│ exceeded
╵
╷
│ Error: deleting Subnet (Subscription: "1"
│ Resource Group Name: "rg"
│ Subnet Name: "a"): in use by /subscriptions/1/resourceGroups/rg/subnets/b
╵`, `
destroy-started azurerm_subnet.a /subscriptions/1/resourceGroups/rg/subnets/a
destroy-started azurerm_subnet.b /subscriptions/1/resourceGroups/rg/subnets/b
destroy-started azurerm_resource_group.rg /subscriptions/1/resourceGroups/rg
destroy-failed azurerm_subnet.b /subscriptions/1/resourceGroups/rg/subnets/b timed-out
destroy-failed azurerm_subnet.a /subscriptions/1/resourceGroups/rg/subnets/a other`},

	{"elimination, then a second run", `
ibm_resource_group.g: Destroying... [id=abc]
ibm_is_vpc.v: Destroying... [id=def]
ibm_is_vpc.v: Destruction complete after 1s

Error: [ERROR] Error Deleting resource group: it is not empty

ibm_resource_group.g: Destroying... [id=abc]
ibm_resource_group.g: Destruction complete after 1s`, `
destroy-started ibm_resource_group.g abc
destroy-started ibm_is_vpc.v def
destroy-done ibm_is_vpc.v def
destroy-failed ibm_resource_group.g abc other
destroy-started ibm_resource_group.g abc
destroy-done ibm_resource_group.g abc`},

	{"errors of something else", `
aws_vpc.a: Destroying... [id=vpc-1]

Error: updating Queue (q): refused

  with aws_sqs_queue.q,
  on main.tf line 1, in resource "aws_sqs_queue" "q":

Error: Process completed with exit code 1.`, `
destroy-started aws_vpc.a vpc-1
other-failed other
other-failed other`},

	{"one error for two destroys", `
aws_vpc.a: Destroying... [id=vpc-1]
null_resource.n: Destroying... [id=1]
Error: local-exec provisioner error`, `
destroy-started aws_vpc.a vpc-1
destroy-started null_resource.n
destroy-failed other`},

	{"interrupted", `
aws_vpc.a: Destroying... [id=vpc-1]
aws_vpc.b: Destroying... [id=vpc-2]
Error: execution halted`, `
destroy-started aws_vpc.a vpc-1
destroy-started aws_vpc.b vpc-2
destroy-failed aws_vpc.a vpc-1 interrupted
destroy-failed aws_vpc.b vpc-2 interrupted`},

	{"already exists", `
azurerm_api.a: Creating...
aws_iam_role.r: Creating...

Error: a resource with the ID "/subscriptions/1/apis/x;rev=1" already exists - to be managed via Terraform

  with azurerm_api.a,
  on main.tf line 20, in resource "azurerm_api" "a":

Error: creating IAM Role (deploy): EntityAlreadyExists: Role with name deploy already exists.

  on main.tf line 2, in resource "aws_iam_role" "r":`, `
create-started azurerm_api.a /subscriptions/1/apis/x;rev=1
create-started aws_iam_role.r deploy
create-failed azurerm_api.a /subscriptions/1/apis/x;rev=1 already-exists
create-failed aws_iam_role.r deploy already-exists`},

	{"an error that says applying, and is one resource's", `
google_project_iam_member.m: Destroying... [id=p/roles/viewer]

Error: Error applying IAM policy for project "p": googleapi: Error 400: No., badRequest`, `
destroy-started google_project_iam_member.m p/roles/viewer
destroy-failed google_project_iam_member.m p/roles/viewer other`},

	{"deposed", `
aws_instance.a: Creating...
aws_instance.a: Creation complete after 9s [id=i-new]
aws_instance.a (deposed object 1a2b3c4d): Destroying... [id=i-old]
aws_instance.a: Still destroying... [id=i-old, 10s elapsed]
aws_instance.a: Destruction complete after 11s`, `
create-started aws_instance.a i-new
create-done aws_instance.a i-new
destroy-started aws_instance.a i-old
destroy-done aws_instance.a i-old`},

	{"shortened ids", `
azurerm_lb.a: Refreshing state... [id=/subscriptions/1/loadBalancers/a]
azurerm_lb.a: Still destroying... [id=/subscri...ers/a, 10s elapsed]
azurerm_lb.b: Still destroying... [id=/subscri...ers/b, 10s elapsed] ╷ │ Error: deleting Balancer (Name: "b"): timed out │ ╵`, `
refreshed azurerm_lb.a /subscriptions/1/loadBalancers/a
destroy-started azurerm_lb.a /subscriptions/1/loadBalancers/a
destroy-started azurerm_lb.b /subscri...ers/b
destroy-failed azurerm_lb.b /subscri...ers/b timed-out`},

	{"Terraform 0.11", `
module.net.aws_eip.nat.0: Destroying... (ID: eipalloc-1)
aws_vpc.main: Still destroying... (ID: vpc-1, 10s elapsed)
module.net.aws_eip.nat.0: Destruction complete
Error: Error applying plan:

1 error(s) occurred:

* aws_vpc.main (destroy): 1 error(s) occurred:

* aws_vpc.main: timeout while waiting for state to become 'gone'`, `
destroy-started module.net.aws_eip.nat[0] eipalloc-1
destroy-started aws_vpc.main vpc-1
destroy-done module.net.aws_eip.nat[0] eipalloc-1
destroy-failed aws_vpc.main vpc-1 timed-out`},

	{"-json", `
{"@level":"info","@message":"aws_vpc.a: Destroying... [id=vpc-1]","@module":"tofu.ui","type":"apply_start"}
{"@level":"info","@message":"aws_vpc.a: Destruction errored after 9s","@module":"tofu.ui","type":"apply_errored"}
{"@level":"error","@message":"Error: x","@module":"tofu.ui","diagnostic":{"severity":"error","summary":"deleting VPC (vpc-1): context deadline exceeded"},"type":"diagnostic"}`, `
destroy-started aws_vpc.a vpc-1
destroy-failed aws_vpc.a vpc-1 timed-out`},
}

func TestOutputs(t *testing.T) {
	for _, c := range outputs {
		if got := read(c.output); got != c.want[1:] {
			t.Errorf("%s: got\n%s\nwant%s", c.name, got, c.want)
		}
	}
}

func TestSavedOutputReadsTheSame(t *testing.T) {
	prefixes := []string{"", "2024-05-06T07:08:09.1234567Z ", "[2024-05-06T07:08:09.123Z] ", "07:08:09  ", "[unit] ",
		" 2024/05/06 07:08:09 Terraform destroy | ", "07:08:09.123 STDOUT [net/vpc] tofu: ", "infra-1  | ", "\x1b[0m\x1b[1m"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		c := outputs[random.IntN(len(outputs))]
		prefix := prefixes[random.IntN(len(prefixes))] + prefixes[random.IntN(len(prefixes))]
		saved := strings.ReplaceAll(c.output, "\n", []string{"\n", "\r\n", "\r", "\r\r\n", "ESC[0m\n"}[random.IntN(5)]+prefix)
		if got := read(saved); got != c.want[1:] {
			t.Fatalf("%s behind %q: got\n%s\nwant%s", c.name, prefix, got, c.want)
		}
	}
}

func TestUnitsKeepTheirOwnAddresses(t *testing.T) {
	got := read(`07:08:09.123 STDOUT [a] terraform: aws_vpc.this: Destroying... [id=vpc-a]
time=2024-05-06T07:08:09Z level=stdout prefix=b tf-path=tofu msg=aws_vpc.this: Destroying... [id=vpc-b]
07:08:09.123 STDERR [a] terraform: Error: it broke
{"time":"2024-05-06T07:08:09Z","level":"stdout","working-dir":"b","msg":"aws_vpc.this: Destruction complete after 1s\n"}`)
	want := `destroy-started aws_vpc.this vpc-a
destroy-started aws_vpc.this vpc-b
destroy-failed aws_vpc.this vpc-a other
destroy-done aws_vpc.this vpc-b`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestStdoutCanLagBehindStderr(t *testing.T) {
	now := time.Unix(100, 0)
	p := NewParser(func() time.Time { return now })
	stdout, stderr := p.Stream(), p.Stream()
	fmt.Fprint(stdout, "aws_vpc.a: Destroying... [id=vpc-1]\naws_vpc.b: Destr")
	fmt.Fprint(stdout, "oying... [id=vpc-2]\n")
	fmt.Fprint(stderr, "Error: it broke\n")
	if events := p.Events(); len(events) != 3 || events[2].Address != "" {
		t.Errorf("before it is known which destroy failed:\n%s", describe(events))
	}
	fmt.Fprint(stdout, "aws_vpc.a: Destruction complete after 1s\n")
	want := trace.TerraformEvent{Kind: trace.DestroyFailed, Time: now, Address: "aws_vpc.b", ID: "vpc-2", Reason: trace.OtherError, Error: "it broke"}
	if events := p.Events(); !slices.Contains(events, want) {
		t.Errorf("got\n%s", describe(events))
	}
}

func TestVersions(t *testing.T) {
	p := parse(`OpenTofu v1.11.5
Terraform will perform the following actions:
- Installed hashicorp/aws v6.46.0 (signed by HashiCorp)
{"@level":"info","@message":"Terraform 1.15.5","@module":"terraform.ui","type":"version"}`)
	got := p.Versions()
	if want := "[{OpenTofu 1.11.5} {terraform-provider-aws 6.46.0} {Terraform 1.15.5}]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range outputs {
		f.Add(c.output)
	}
	for _, c := range errorTexts {
		f.Add(c.output)
	}
	f.Fuzz(expectWellFormed)
}

func expectWellFormed(t *testing.T, output string) {
	p := parse(output)
	for _, e := range p.Events() {
		if failed := strings.HasSuffix(string(e.Kind), "failed"); e.Address+e.Error == "" || failed != (e.Reason != "") || len(e.Error) > 2*maxMessage {
			t.Fatalf("malformed event %+v from %q", e, output)
		}
	}
}

// scrambled joins stretches of the samples, with some lines cut or run together.
func scrambled(random *rand.Rand) string {
	lines := strings.Split(samplePlan, "\n")
	for _, c := range slices.Concat(outputs, errorTexts) {
		lines = append(lines, strings.Split(c.output, "\n")...)
	}
	var output strings.Builder
	for at := 0; output.Len() < 1500; at++ {
		if at == 0 || random.IntN(4) == 0 {
			at = random.IntN(len(lines))
		}
		line := lines[at%len(lines)]
		n := random.IntN(len(line) + 1)
		output.WriteString([]string{line, line, line, line[:n], line[n:]}[random.IntN(5)])
		output.WriteString([]string{"\n", "\n", "\n\n", "", " "}[random.IntN(5)])
	}
	return output.String()
}

func TestScrambledOutputIsRead(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 9))
	for range 500 {
		expectWellFormed(t, scrambled(random))
	}
}

func TestPlanGivesAnIDInABlock(t *testing.T) {
	p := parse(`  # kubernetes_namespace_v1.shop will be destroyed
  - resource "kubernetes_namespace_v1" "shop" {
      - id = "shop" -> null

      - metadata {
          - labels = {
              - uid = "a-label"
            } -> null
          - uid    = "u-1" -> null
        }
    }
`)
	if events := p.Events(); len(events) != 1 || events[0].FullID != "u-1" {
		t.Errorf("got %+v", events)
	}
}
