package aws

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
	"github.com/deletetrace/deletetrace/cloud/errtext"
	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/trace"
)

// open returns the session for a question, or why the user's credentials must not be used for it.
func (a *access) open(ctx context.Context, q *cloud.Question, send cloud.Sender) (*session, error) {
	var signed awsapi.Scope
	if q.Request != nil {
		signed = signatureOf(q.Request)
	}
	s, areClients, err := a.start(ctx, signed.Key)
	if err != nil {
		return nil, err
	}
	accounts, regions := placesOfRun(q)
	if _, account := a.ofClient(signed.Key); account != "" {
		accounts = []string{account}
	}
	if said := slices.DeleteFunc(slices.Clone(q.RanIn), func(place string) bool { return !accountAlone().MatchString(place) }); len(said) == 1 && len(accounts) != 1 {
		accounts = said
	}
	if i := slices.IndexFunc(q.RanIn, awsapi.IsRegion); i >= 0 && len(regions) != 1 {
		regions = q.RanIn[i : i+1]
	}
	s.client, s.region = q.Request, cmp.Or(signed.Region, q.Target.API.Region)
	s.regionAssumed = q.FromText
	if s.region == "" && len(regions) == 1 {
		s.region = regions[0]
	}
	service, _, _ := strings.Cut(q.Target.Kind, " ")
	isGlobal := service == "iam" || service == "route53"
	regionIsKnown := s.region != "" || isGlobal
	if s.region = cmp.Or(s.region, s.config.Region); s.region == "" && (isGlobal || service == "s3") {
		s.region = "us-east-1"
	}
	switch {
	case !awsapi.IsRegion(s.region):
		return nil, errNoRegion
	case q.Request == nil && s.partition(ctx, s.region) != s.partition(ctx, cmp.Or(s.config.Region, "us-east-1")):
		return nil, errPartition
	case areClients:
		if role := a.roleOf(signed.Key); role != "" {
			send.Note("the provider and probes acted in AWS account " + errtext.Find(accountOfARN, role) + ", so a fix needs credentials for that one")
		}
		s.isTheRuns = true
		return s, nil
	}

	account, err := s.account(ctx, send)
	if err != nil {
		return nil, err
	} else if accounts != nil && !slices.Contains(accounts, account) {
		return nil, cloud.Skip(fmt.Sprintf("your credentials are for AWS account %s, and the run's was %s; set AWS_PROFILE", account, printable.List(accounts)))
	}
	note := "probes asked AWS account " + account
	if q.FromFile {
		note += "; their answers are of now, not of the time of the run"
	}
	send.Note(note)
	if !regionIsKnown {
		send.Note("the run does not show its region, so probes asked " + s.region + "; set AWS_REGION if it was another")
	}
	s.isTheRuns = len(accounts) == 1 && regionIsKnown
	// What is found under a unique id is the run's own. A bucket's name is unique in all regions.
	if s.isTheRuns || hasUniqueID(&q.Target.Resource) || len(accounts) == 1 && service == "s3" || len(accounts) < 2 && s.holdsPartOfRun(ctx, q, account, send) {
		return s, nil
	}
	s.unproven = true
	place := account
	if !regionIsKnown && service != "s3" {
		place += "," + s.region
	}
	send.Note("nothing shows that the run was where probes asked; if it was, run analyze --probe --ran-in " + place + " for the fixes")
	return s, nil
}

func hasUniqueID(r *cloud.Resource) bool {
	return awsapi.IsUniqueID(idOf(r)) || r.Kind == "route53 HostedZone"
}

// witnesses find a resource by an id that no other account or region has.
var witnesses = map[string]struct{ call, by, set string }{
	"ec2 Vpc":           {"ec2 DescribeVpcs", "vpc-id", "vpcSet"},
	"ec2 Subnet":        {"ec2 DescribeSubnets", "subnet-id", "subnetSet"},
	"ec2 SecurityGroup": {"ec2 DescribeSecurityGroups", "group-id", "securityGroupInfo"},
	"ec2 RouteTable":    {"ec2 DescribeRouteTables", "route-table-id", "routeTableSet"},
	anInterface:         {"ec2 DescribeNetworkInterfaces", "network-interface-id", "networkInterfaceSet"},
}

// maxWitnesses bounds the ids that are tried, since most of a run's are gone.
const maxWitnesses = 5

// holdsPartOfRun reports whether the account owns, in the session's region, something that the run tried to delete.
func (s *session) holdsPartOfRun(ctx context.Context, q *cloud.Question, account string, send cloud.Sender) bool {
	s.access.loading.Lock()
	defer s.access.loading.Unlock()
	if proven, asked := s.access.proven[s.region]; asked {
		return proven
	}
	proven, tried := false, 0
	for _, r := range slices.Backward(q.Resources) { // What failed comes late.
		w, known := witnesses[r.Kind]
		id := idOf(&r.Resource)
		if !known || !r.Deleted || id == "" || proven || tried == maxWitnesses {
			continue
		}
		tried++
		request, err := s.request(ctx, w.call, w.by, id)
		if err != nil {
			break
		}
		if x, err := send.Send(cloud.Probe{Request: request, Keep: func(*trace.Exchange) bool { return false }}); err == nil {
			// Another account's network can be shared with this one.
			proven = awsapi.Recognize(x).Result().Get(w.set+"/ownerId") == account
		}
	}
	if s.access.proven == nil {
		s.access.proven = map[string]bool{}
	}
	s.access.proven[s.region] = proven
	return proven
}

// account asks whose the user's own credentials are, once for the run.
func (s *session) account(ctx context.Context, send cloud.Sender) (string, error) {
	a := s.access
	a.loading.Lock()
	defer a.loading.Unlock()
	if a.account != "" {
		return a.account, nil
	}
	request, err := s.request(ctx, "sts GetCallerIdentity", "", "")
	if err != nil {
		return "", err
	}
	// The answer names the user, and the note says all that matters of it.
	if x, err := send.Send(cloud.Probe{Request: request, Keep: func(*trace.Exchange) bool { return false }}); err == nil {
		a.account = errtext.Find(accountAlone, awsapi.Recognize(x).Result().Get("Account"))
	}
	if a.account == "" {
		return "", errNoAccount
	}
	return a.account, nil
}

var (
	accountAlone  = errtext.Pattern(`^(\d{12})$`)
	accountOfARN  = errtext.Pattern(`:(\d{12}):`)
	accountInText = errtext.Pattern(`(?:arn:aws[\w-]*:[\w-]+:([\w-]*):|amazonaws\.com/|registry with id ')(\d{12})\b|arn:aws[\w-]*:[\w-]+:([\w-]+)::`)
)

// placesOfRun returns the accounts and regions in the target's own identifiers, or else in all of the run's.
func placesOfRun(q *cloud.Question) (accounts, regions []string) {
	own := slices.Concat([]string{q.Target.Name}, q.Target.IDs, q.Target.Aliases)
	var others []string
	for _, e := range q.Run.Terraform {
		if e.Address == q.Target.Address && e.Address != "" {
			own = append(own, e.ID, e.FullID)
		}
		others = append(others, e.ID, e.FullID, e.Error)
	}
	for _, r := range q.Resources {
		if r.Deleted {
			others = append(others, r.IDs...)
		}
	}
	find := func(texts []string) (accounts, regions []string) {
		for _, text := range texts {
			for _, found := range accountInText().FindAllStringSubmatch(text, 8) {
				accounts, regions = append(accounts, found[2]), append(regions, found[1], found[3])
			}
		}
		return distinct(accounts), distinct(regions)
	}
	accounts, regions = find(own)
	otherAccounts, otherRegions := find(others)
	if accounts == nil {
		accounts = otherAccounts
	}
	if regions == nil {
		regions = otherRegions
	}
	return accounts, regions
}

func distinct(texts []string) []string {
	slices.Sort(texts)
	if texts = slices.DeleteFunc(slices.Compact(texts), func(text string) bool { return text == "" }); len(texts) == 0 {
		return nil
	}
	return texts
}
