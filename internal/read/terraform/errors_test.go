package terraform

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/deletetrace/deletetrace/trace"
)

// errorsOf gives a line for the client and for each failure.
func errorsOf(output string) string {
	run, _ := parse(output).Run(false)
	text := run.Client
	for _, e := range run.Terraform {
		if e.Reason != "" {
			text += "\n" + strings.Join(strings.Fields(fmt.Sprint(e.Kind, " ", e.Address, " ", e.ID)), " ") + ": " + strings.ReplaceAll(e.Error, "\n", "¶")
		}
	}
	return text
}

const refusal = "An error occurred (DependencyViolation) when calling the DeleteVpc operation: it has dependencies"

var errorTexts = []struct{ name, output, want string }{
	{"a box with its snippet", `
╷
│ Error: deleting Queue (q): refused
│ 
│   with module.a.aws_sqs_queue.q["x"],
│   on a/main.tf line 3, in resource "aws_sqs_queue" "q":
│    3:   password = "hunter2"
│     ├────────────────
│     │ var.password is "hunter2"
│ 
│ It was busy. Original
│ Error: busy
╵
and then I gave up`, `
destroy-failed module.a.aws_sqs_queue.q["x"]: deleting Queue (q): refused¶¶It was busy. Original¶Error: busy`},

	{"no box, a wrap mark, and words after it", `
Error: deleting VPC (vpc-1): it has   ↵
dependencies
	status code: 400

I have tried everything.`, `
other-failed: deleting VPC (vpc-1): it has dependencies¶status code: 400`},

	{"a warning, and an error in a plan's value", `
      - script = <<-EOT
            Error: deleting Thing (a): no
        EOT -> null
Warning: deleting is deprecated
Error: deleting Thing (b): no`, `
other-failed: deleting Thing (b): no`},

	{"by type, where the ids are the same or missing", `
aws_s3_bucket.b: Destroying... [id=logs]
aws_s3_bucket_policy.b: Destroying... [id=logs]
aws_iot_topic_rule.r: Destroying... [id=rule]
aws_glue_job.j: Destroying...
Error: deleting IoT Topic Rule: denied
Error: deleting S3 Bucket (logs): not empty
Error: deleting S3 Bucket Policy (logs): denied`, `
destroy-failed aws_iot_topic_rule.r rule: deleting IoT Topic Rule: denied
destroy-failed aws_s3_bucket.b logs: deleting S3 Bucket (logs): not empty
destroy-failed aws_s3_bucket_policy.b logs: deleting S3 Bucket Policy (logs): denied`},

	{"a blocker that is still being destroyed is not the one that failed", `
aws_network_interface.n: Still destroying... [id=eni-1, 10s elapsed]
Error: deleting EC2 Subnet (subnet-1): it is used by eni-1`, `
other-failed: deleting EC2 Subnet (subnet-1): it is used by eni-1`},

	{"as many errors as destroys, and nothing to tell whose", `
thing_one.a: Destroying... [id=1]
thing_two.b: Destroying... [id=2]
Error: it broke
Error: it failed`, `
other-failed: it broke
destroy-failed thing_one.a: 
destroy-failed thing_two.b: 
other-failed: it failed`},

	{"the same error for each", `
thing_one.a: Destroying... [id=1]
thing_two.b: Destroying... [id=2]
Error: context deadline exceeded
Error: context deadline exceeded`, `
destroy-failed thing_one.a: context deadline exceeded
destroy-failed thing_two.b: context deadline exceeded`},

	{"an id that is a credential", `
aws_appsync_api_key.k: Destroying... [id=api:da2-hunter2hunter2]
Error: deleting API Key (api:da2-hunter2hunter2): no`, `
destroy-failed aws_appsync_api_key.k: deleting API Key (api:REDACTED): no`},

	{"Terragrunt repeats the error", `
07:08:09.123 STDOUT [vpc] tofu: aws_vpc.this: Destroying... [id=vpc-1]
07:08:09.123 STDERR [vpc] tofu: │ Error: deleting VPC (vpc-1): no
07:08:09.123 STDERR [vpc] tofu: ╵
07:08:09.124 ERROR  error occurred:

* Failed to execute "tofu destroy" in ./vpc
  ╷
  │ Error: deleting VPC (vpc-1): no
  ╵
  exit status 1`, `
destroy-failed aws_vpc.this vpc-1: deleting VPC (vpc-1): no`},

	{"terraform test", `
main.tftest.hcl... tearing down
Terraform encountered an error destroying resources created while executing
main.tftest.hcl/setup.

Error: deleting EC2 Subnet (subnet-1): no

Terraform left the following resources in state after executing
main.tftest.hcl/setup, and they need to be cleaned up manually:
  - aws_subnet.a
  - aws_vpc.main`, `
destroy-failed aws_subnet.a: deleting EC2 Subnet (subnet-1): no`},

	{"Terraform 0.11 under go test", `
    testing.go:492: Error destroying resource! WARNING: Dangling resources
        Error: Error applying: 2 error(s) occurred:

        * module.a.aws_vpc.main (destroy): 1 error(s) occurred:

        * aws_vpc.main: no
            status code: 400
        * aws_iam_role.r (destroy): 1 error(s) occurred:

        * aws_iam_role.r: never

        State: aws_iam_role.r:
          private_key = hunter2`, `
destroy-failed module.a.aws_vpc.main: no¶status code: 400
destroy-failed aws_iam_role.r: never`},

	{"a logger's prefix", `
ERROR Error: deleting VPC (vpc-1): no
ERROR 
ERROR   with aws_vpc.main,
ERROR   on main.tf line 1, in resource "aws_vpc" "main":
ERROR    1: resource "aws_vpc" "main" {
FATAL exit status 1
level=error msg="Error: deleting Role (r): \"no\""`, `
destroy-failed aws_vpc.main: deleting VPC (vpc-1): no
other-failed: deleting Role (r): "no"`},

	{"output in a quoted string", `
fatal: [localhost]: FAILED! => {"msg": "\nError: deleting VPC (vpc-1): no\n\tstatus code: 400\n\n\n", "rc": 1}`, `
other-failed: deleting VPC (vpc-1): no¶status code: 400`},

	{"prevent_destroy", `
Error: Instance cannot be destroyed

  on main.tf line 1:
   1: resource "aws_vpc" "main" {

Resource aws_vpc.main has lifecycle.prevent_destroy set.`, `
destroy-failed aws_vpc.main: Instance cannot be destroyed¶¶Resource aws_vpc.main has lifecycle.prevent_destroy set.`},

	{"a command, without its secrets", `
me@host:~$ aws ec2 delete-vpc --vpc-id vpc-1 --client-token hunter2 --region=eu-west-1 | tee out

` + refusal, `aws
destroy-failed vpc-1: $ aws ec2 delete-vpc --vpc-id vpc-1 --region eu-west-1¶` + refusal},

	{"a command that deletes nothing", `
$ az group delete -n old --yes
$ az group show -n new
ERROR: (ResourceGroupNotFound) No such group.
Code: ResourceGroupNotFound`, `az
other-failed: (ResourceGroupNotFound) No such group.¶Code: ResourceGroupNotFound`},

	{"a bare FAILED", `
ibmcloud is subnet-delete 0717-a -f
FAILED
The subnet is in use.

Error code: subnet_in_use`, `ibmcloud
destroy-failed 0717-a: $ ibmcloud is subnet-delete 0717-a¶The subnet is in use.¶¶Error code: subnet_in_use`},

	{"Python", `
Traceback (most recent call last):
  File "a.py", line 1, in <module>
    ec2.delete_vpc(VpcId=vpc, password="hunter2")
botocore.exceptions.ClientError: ` + refusal, `a script
other-failed: botocore.exceptions.ClientError: ` + refusal},

	{"Java", `
Exception in thread "main" com.example.ConflictException: cannot delete it (Status Code: 409)
	at com.example.Client.delete(Client.java:1)`, `a script
other-failed: com.example.ConflictException: cannot delete it (Status Code: 409)`},

	{"Pulumi", `
     Type             Name  Status               Info
 -   └─ aws:ec2:Vpc   main  **deleting failed**  1 error

Diagnostics:
  pulumi:pulumi:Stack (dev):
    error: update failed

  aws:ec2:Vpc (main):
    error: the operation failed`, `Pulumi
other-failed: pulumi:pulumi:Stack (dev):¶update failed
destroy-failed main: aws:ec2:Vpc (main):¶the operation failed`},

	{"errors with no mark", `
Here is what it says:
cleanup: vpc-1: DependencyViolation: it has dependencies
	status code: 400, request id: 1
cleanup: vpc-2: DependencyViolation: it has dependencies
	status code: 400, request id: 2`, `
other-failed: cleanup: vpc-1: DependencyViolation: it has dependencies¶status code: 400, request id: 1
other-failed: cleanup: vpc-2: DependencyViolation: it has dependencies¶status code: 400, request id: 2`},

	{"another program's error before a destroy hangs", `
cleanup: DependencyViolation: it has dependencies, status code: 400, request id: 1

aws_vpc.a: Destroying... [id=vpc-1]`, ``},

	{"words about errors", `
The delete failed with an error, and its status never changed.
aws provider cannot delete the VPC`, ``},

	{"a provisioner that went on", `
null_resource.n: Destroying... [id=1]
null_resource.n (local-exec): ` + refusal + `
null_resource.n: Destruction complete after 1s`, ``},
}

func TestErrors(t *testing.T) {
	for _, c := range errorTexts {
		for _, prefix := range []string{"", "2024-05-06T07:08:09.1234567Z "} {
			if got := errorsOf(strings.ReplaceAll(c.output, "\n", "\r\n"+prefix)); got != c.want {
				t.Errorf("%s, behind %q: got\n%s\nwant\n%s", c.name, prefix, got, c.want)
			}
		}
	}
}

const samplePlan = `
  # aws_vpc.a will be destroyed
  - resource "aws_vpc" "a" {
      - peer = {
          - arn = "another"
        }
      - arn  = "arn:aws:ec2:eu-west-1:1:vpc/vpc-1" -> null
      - timeouts {
          - delete = "30m" -> null
        }
    }
  # aws_vpc.b must be replaced
  # aws_vpc.c (deposed object 1a2b) will be destroyed
  # aws_vpc.d will no longer be managed by Terraform
  # aws_vpc.e will be updated in-place
      - arn = "not d's"
aws_vpc.b: Destroying... [id=vpc-2]
aws_vpc.b: Still destroying... [id=vpc-2, 01m10s elapsed]
`

func TestPlan(t *testing.T) {
	p := parse(samplePlan)
	want := []trace.TerraformEvent{
		{Kind: trace.DestroyPlanned, Address: "aws_vpc.a", FullID: "arn:aws:ec2:eu-west-1:1:vpc/vpc-1", Timeout: "30m"},
		{Kind: trace.DestroyPlanned, Address: "aws_vpc.b", Replaced: true},
		{Kind: trace.DestroyPlanned, Address: "aws_vpc.c", Deposed: true},
		{Kind: trace.Forgotten, Address: "aws_vpc.d"},
		{Kind: trace.DestroyStarted, Address: "aws_vpc.b", ID: "vpc-2", Replaced: true, Seconds: 70},
	}
	if got := p.Events(); fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

// Whatever lines a paste has lost, each error that is left is told once, and never of another's address.
func TestErrorsAreNeitherLostNorMisplaced(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		var starts, errors []string
		for i := range 1 + random.IntN(8) {
			kind := []string{"vpc", "subnet", "iam_role"}[random.IntN(3)]
			if random.IntN(4) > 0 {
				starts = append(starts, fmt.Sprintf("aws_%s.r%d: Destroying... [id=id-%d]\n", kind, i, i))
			}
			if random.IntN(4) > 0 {
				errors = append(errors, fmt.Sprintf("│ Error: deleting %s (id-%d): used by id-%d\n╵\n", strings.ReplaceAll(kind, "_", " "), i, random.IntN(8)))
			}
		}
		random.Shuffle(len(errors), func(i, j int) { errors[i], errors[j] = errors[j], errors[i] })
		output, told := strings.Join(starts, "")+strings.Join(errors, ""), 0
		p := parse(output)
		for _, e := range p.Events() {
			told += strings.Count(e.Error, "deleting")
			if e.Error != "" && e.Address != "" && !strings.Contains(e.Error, "("+e.ID+")") {
				t.Fatalf("%s got %q from\n%s", e.Address, e.Error, output)
			}
		}
		if told != len(errors) {
			t.Fatalf("%d errors were told of\n%s", told, output)
		}
	}
}

func TestFailuresOutlastTheLimit(t *testing.T) {
	var output strings.Builder
	for i := range maxEntries {
		fmt.Fprintf(&output, "aws_vpc.v[%d]: Destroying... [id=vpc-%[1]d]\naws_vpc.v[%[1]d]: Destruction complete after 0s\n", i)
	}
	output.WriteString("aws_vpc.hangs: Destroying... [id=vpc-x]\naws_vpc.fails: Destroying... [id=vpc-y]\nError: deleting VPC (vpc-y): no\n")
	p := parse(output.String())
	run, _ := p.Run(false)
	want := "destroy-started aws_vpc.hangs vpc-x\ndestroy-started aws_vpc.fails vpc-y\ndestroy-failed aws_vpc.fails vpc-y other"
	if got := describe(run.Terraform[maxEntries:]); got != want || len(run.Notes) != 1 {
		t.Errorf("got\n%s\nand notes %q", got, run.Notes)
	}
}

func TestLiveOutputKeepsOnlyTerraformsErrors(t *testing.T) {
	var now time.Time
	p := NewParser(func() time.Time { return now })
	s := p.Stream()
	fmt.Fprint(s, refusal+"\nError: it broke\n\n")
	now = now.Add(time.Minute)
	fmt.Fprint(s, "the password is hunter2\n")
	if events := p.Events(); len(events) != 1 || events[0].Error != "it broke" {
		t.Errorf("got %+v", events)
	}
}

func TestPrefixesOfUnknownKindsAreLearned(t *testing.T) {
	const output = "\naws_vpc.a: Destroying... [id=vpc-1]\n\nError: no\n\n  on main.tf line 1, in resource \"aws_vpc\" \"a\":\n   1: password = \"hunter2\"\n\nMore.\n"
	for _, prefix := range []string{`Step #3 - "destroy": `, "May  6 07:08:09 ci runner[41]: ", "DEBUG "} {
		if got := errorsOf(strings.ReplaceAll(output, "\n", "\n"+prefix)); got != "\ndestroy-failed aws_vpc.a vpc-1: no¶¶More." {
			t.Errorf("behind %q: got %s", prefix, got)
		}
	}
}

// Terraform gives a destroy's error no address and no source, so a paste of one can say nothing of a delete.
func TestAFailedCallWithNoAddressIsPresumedADestroys(t *testing.T) {
	const (
		answer  = "googleapi: Error 400: Invalid value, invalid"
		failed  = "╷\n│ Error: " + answer + "\n╵\n"
		updated = "│ Error: updating Route Table (rtb-1): " + answer + "\n"
		planned = "# aws_eip.a will be destroyed\n"
		done    = "aws_eip.a: Destroying... [id=e]\naws_eip.a: Destruction complete after 1s\n"
	)
	for output, want := range map[string]bool{
		failed:                             true,
		done + "Error: it broke":           true,
		done + failed:                      true,
		updated + "╵\n":                    true,
		"Error: context deadline exceeded": true,
		"$ terraform destroy\nInitializing the backend...\n" + failed: true,
		planned + done + "# aws_eip.b will be destroyed\n" + failed:   true,

		planned + done + failed:                                                                  false,
		"Initializing the backend...\n" + failed:                                                 false,
		planned + "Saved the plan to: tfplan\n" + failed:                                         false,
		"$ terraform destroy\n" + done + "Destroy complete!\n" + failed:                          false,
		"07:08:09.123 STDOUT [a] terraform: aws_eip.a: Destruction complete after 1s\n" + failed: false,
		"Error: Request failed with status code 403":                                             false,
		"Error: Error authorizing rules: " + answer:                                              false,
		`Error: Unable to access object "a.tfstate": ` + answer:                                  false,

		updated:                        false, // its source may be cut off
		"$ terraform apply\n" + failed: false,
		"aws_eip.a: Refreshing state... [id=e]\n" + failed:               false,
		done + "Error: execution halted":                                 false,
		done + "Destroy complete!\n" + failed:                            false,
		"Error: " + answer + "\n\n  on main.tf line 1:\n":                false,
		"Error: creating Disk: " + answer:                                false,
		"Error: Failed to get existing workspaces: " + answer:            false,
		"Error: Error acquiring the state lock\n\n" + answer:             false,
		"$ helm install ui\nError: timed out waiting for the condition":  false,
		"╷\n│ Error: Inconsistent dependency lock file\n│ \n│ Run it\n╵": false,
	} {
		if got := read(output); strings.Contains(got, "destroy-failed") != want {
			t.Errorf("from\n%s\ngot\n%s", output, got)
		}
	}
	if run, _ := parse(failed).Run(false); !slices.Contains(run.Notes, presumedNote) {
		t.Errorf("got notes %q", run.Notes)
	}
}

func TestErrorsFindTheirDestroysAmongMany(t *testing.T) {
	const count = 2 * maxCompared
	for _, source := range []string{"", "\n  on main.tf line 1, in resource \"aws_vpc\" \"v\":\n"} {
		var starts, errors string
		for i := range count {
			starts += fmt.Sprintf("aws_vpc.v[%d]: Destroying... [id=vpc-%[1]d]\n", i)
			errors = fmt.Sprintf("Error: deleting VPC (vpc-%d): no\n%s", i, source) + errors
		}
		matched := 0
		for _, e := range parse(starts + errors).Events() {
			if e.Kind == trace.DestroyFailed && strings.Contains(e.Error, "("+e.ID+")") {
				matched++
			}
		}
		if matched != count {
			t.Errorf("with the source %q, %d of %d errors found their destroy", source, matched, count)
		}
	}
}
