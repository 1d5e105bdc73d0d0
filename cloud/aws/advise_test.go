package aws

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/advice"
)

func subject(kind, name, region string) cloud.Subject {
	return cloud.Subject{API: cloud.API{Region: region}, Resource: cloud.Resource{Kind: kind, Name: name, Short: name, Details: []cloud.Detail{{Name: "0", Value: name}}}}
}

func TestFixesAndEditsAreGivenOnlyWhereTheyAreSafe(t *testing.T) {
	bucket, subnet := subject("s3 Bucket", "assets", ""), subject("ec2 Subnet", "subnet-0000000a", "eu-west-1")
	vpc, managed := subject("ec2 Vpc", "vpc-0000000a", "eu-west-1"), subnet
	managed.Address = "aws_subnet.private"
	notEmpty, inUse := &cloud.Problem{Cause: cloud.NotEmpty}, &cloud.Problem{Cause: cloud.InUse}
	for name, c := range map[string]struct {
		cloud.Case
		want string
	}{
		"bucket":               {cloud.Case{Target: bucket, Problem: notEmpty, Terraform: true}, "inspect fix edit"},
		"deposed bucket":       {cloud.Case{Target: bucket, Problem: notEmpty, Terraform: true, Deposed: true}, "inspect fix"},
		"bucket of another":    {cloud.Case{Target: bucket, Problem: notEmpty}, "inspect fix"},
		"name with a region":   {cloud.Case{Target: subject("ecr Repository", "app", "eu-west-1"), Problem: notEmpty}, "inspect fix"},
		"name with no region":  {cloud.Case{Target: subject("ecr Repository", "app", ""), Problem: notEmpty}, "inspect"},
		"masked region":        {cloud.Case{Target: subject("ecr Repository", "app", "eu-****-1"), Problem: notEmpty}, "inspect"},
		"masked name":          {cloud.Case{Target: subject("s3 Bucket", "ass****ets", ""), Problem: notEmpty}, "inspect"},
		"blocker":              {cloud.Case{Target: vpc, Problem: inUse, Blockers: []cloud.Subject{subnet}}, "fix"},
		"suspect":              {cloud.Case{Target: vpc, Problem: inUse, Suspects: []cloud.Subject{subnet}}, "inspect"},
		"managed blocker":      {cloud.Case{Target: vpc, Problem: inUse, Blockers: []cloud.Subject{managed}}, "inspect"},
		"cleared by a service": {cloud.Case{Target: vpc, Problem: &cloud.Problem{Cause: cloud.InUse, ClearsItself: true}, Blockers: []cloud.Subject{subnet}}, "inspect"},
		"policy":               {cloud.Case{Target: subject("dynamodb Table", "orders", "eu-west-1"), Problem: &cloud.Problem{Cause: cloud.Policy, Message: "protected"}, Terraform: true}, ""},
	} {
		var kinds []string
		for _, action := range advise(&c.Case) {
			kinds = append(kinds, string(action.Kind))
		}
		if got := strings.Join(slices.Compact(kinds), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestRecordedTextCannotShapeACommand(t *testing.T) {
	random := rand.New(rand.NewPCG(14, 1))
	pieces := []string{"a", "-", "'", `"`, "$(", "`", ";", " ", "\n", "|", "&", ">", "<0>", "file://", `\`, "*", "[{", "}]"}
	commands := 0
	for range 2000 {
		name := pieces[random.IntN(len(pieces))] + "MARK" + pieces[random.IntN(len(pieces))]
		own := ownFixes[random.IntN(len(ownFixes))]
		blocker := subject("iam RolePolicy", name, name)
		blocker.Details = append(blocker.Details, cloud.Detail{Name: "1", Value: name})
		for _, action := range advise(&cloud.Case{
			Target: subject(own.held, name, name), Problem: &cloud.Problem{Cause: own.cause, Message: own.phrase}, Blockers: []cloud.Subject{blocker},
		}) {
			if !strings.Contains(action.Command, "MARK") {
				continue
			}
			if commands++; name != "aMARKa" && name != "aMARK-" && !strings.Contains(name, "\n") || strings.Contains(action.Command, "\n") || action.Kind == advice.Edit {
				t.Fatalf("%q gave %s", name, action.Command)
			}
		}
	}
	if commands == 0 {
		t.Error("no plain name gave a command")
	}
}

func TestMarksInATemplate(t *testing.T) {
	values := map[string][]string{"two": {"a", "b"}, "unsafe": {"a", "$(b)"}}
	for template, want := range map[string]string{
		"aws x --id <two>":                   "aws x --region eu-west-1 --id a b",
		"x <*two> && y":                      "x a && x b && y",
		"x <*none> && y <?none> && z <?two>": "z a b",
		"x <none>":                           "",
		"x <*unsafe>":                        "",
	} {
		got, ok := fill(template, "eu-west-1", func(name string) []string { return values[name] })
		if ok != (want != "") || ok && got != want {
			t.Errorf("%s: got %q, %v", template, got, ok)
		}
	}
}
