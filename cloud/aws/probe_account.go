package aws

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/trace"
)

// open returns the session for a question, or why the user's credentials must not be used for it.
func (a *access) open(ctx context.Context, q *cloud.Question, send cloud.Sender) (*session, error) {
	var signed awsapi.Scope
	if q.Request != nil {
		signed = signatureOf(q.Request)
	}
	key := a.clientKey(signed.Key)
	s, areClients, err := a.start(ctx, signed.Key)
	if err != nil {
		return nil, err
	}
	accounts, regions := placesOfRun(q, key.account)
	s.client, s.regionAssumed = q.Request, q.FromText
	s.region = cmp.Or(signed.Region, q.Target.API.Region)
	if s.region == "" && len(regions) == 1 {
		s.region = regions[0]
	}
	service := serviceOf(q.Target.Kind)
	isGlobal := service == "iam" || service == "route53"
	regionIsKnown := s.region != "" || isGlobal
	s.region = cmp.Or(s.region, s.config.Region)
	if s.region == "" && (isGlobal || service == "s3") {
		s.region = "us-east-1"
	}
	switch {
	case !awsapi.IsRegion(s.region):
		return nil, errNoRegion
	case q.Request == nil && domainOf(ctx, s.region) != domainOf(ctx, cmp.Or(s.config.Region, "us-east-1")):
		return nil, errPartition
	case !areClients:
		return s, s.checkPlace(ctx, q, send, accounts, regionIsKnown)
	case key.role != "":
		send.Note("the provider and probes acted in AWS account " + accountOfARN.Find(key.role) + ", so a fix needs credentials for that one")
	}
	s.isTheRuns = true
	return s, nil
}

// checkPlace compares where the user's own credentials lead with the accounts that the run shows.
func (s *session) checkPlace(ctx context.Context, q *cloud.Question, send cloud.Sender, accounts []string, regionIsKnown bool) error {
	account, err := s.account(ctx, send)
	if err != nil {
		return err
	}
	if len(accounts) > 0 && !slices.Contains(accounts, account) {
		return cloud.Skip(fmt.Sprintf("your credentials are for AWS account %s, and the run's was %s; set AWS_PROFILE", account, printable.List(accounts)))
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
	inAnyRegion := serviceOf(q.Target.Kind) == "s3"
	if s.isTheRuns || hasUniqueID(&q.Target.Resource) || len(accounts) == 1 && inAnyRegion || len(accounts) < 2 && s.holdsPartOfRun(ctx, q, account, send) {
		return nil
	}
	s.unproven = true
	place := account
	if !regionIsKnown && !inAnyRegion {
		place += "," + s.region
	}
	send.Note("nothing shows that the run was where probes asked; if it was, run analyze --probe --ran-in " + place + " for the fixes")
	return nil
}

func hasUniqueID(r *cloud.Resource) bool {
	return awsapi.IsUniqueID(idOf(r)) || r.Kind == "route53 HostedZone"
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
		if proven || tried == maxWitnesses {
			break
		}
		id := idOf(&r.Resource)
		if found := lookupsFor(witnesses, r.Kind); found != nil && r.Deleted && id != "" {
			tried++
			// Another account's network can be shared with this one.
			owner, _ := s.readUnrecorded(ctx, found[0], id, send)
			proven = owner == account
		}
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
	// The answer names the user, and the note says all that matters of it.
	account, err := s.readUnrecorded(ctx, &lookup{call: callerIdentity, from: "Account"}, "", send)
	if err != nil {
		return "", err
	}
	if !isAccount(account) {
		return "", errNoAccount
	}
	a.account = account
	return account, nil
}

const callerIdentity = "sts GetCallerIdentity"

// readUnrecorded returns the value at a lookup's from, or "" if there is no answer. The exchange stays out of the run.
func (s *session) readUnrecorded(ctx context.Context, l *lookup, id string, send cloud.Sender) (string, error) {
	request, err := s.request(ctx, l, id)
	if err != nil {
		return "", err
	}
	x, err := send.Send(cloud.Probe{Request: request, Keep: func(*trace.Exchange) bool { return false }})
	if err != nil {
		return "", nil //nolint:nilerr // It is noted.
	}
	return awsapi.Recognize(x).Result().Get(l.from), nil
}

func isAccount(text string) bool { return len(text) == 12 && strings.Trim(text, "0123456789") == "" }

var (
	accountOfARN  = lazy.Compile(`:(\d{12}):`)
	accountInText = lazy.Compile(`(?:arn:aws[\w-]*:[\w-]+:([\w-]*):|amazonaws\.com/|registry with id ')(\d{12})\b|arn:aws[\w-]*:[\w-]+:([\w-]+)::`)
)

// placesOfRun returns the accounts and regions in the target's own identifiers, or else in all of the run's. The
// account of the client's key outranks those. Where more than one or none is left, the user's word decides.
func placesOfRun(q *cloud.Question, clientAccount string) (accounts, regions []string) {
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
	accounts, regions = placesIn(own)
	otherAccounts, otherRegions := placesIn(others)
	if clientAccount != "" {
		accounts = []string{clientAccount}
	} else if len(accounts) == 0 {
		accounts = otherAccounts
	}
	if len(regions) == 0 {
		regions = otherRegions
	}
	if said := filter(q.RanIn, isAccount); len(said) == 1 && len(accounts) != 1 {
		accounts = said
	}
	if said := filter(q.RanIn, awsapi.IsRegion); len(said) > 0 && len(regions) != 1 {
		regions = said[:1]
	}
	return accounts, regions
}

func placesIn(texts []string) (accounts, regions []string) {
	for _, text := range texts {
		for _, found := range accountInText().FindAllStringSubmatch(text, 8) {
			accounts, regions = append(accounts, found[2]), append(regions, found[1], found[3])
		}
	}
	return distinct(accounts), distinct(regions)
}

func distinct(texts []string) []string {
	slices.Sort(texts)
	return filter(slices.Compact(texts), func(text string) bool { return text != "" })
}

// filter returns the elements that pass a test, or nil.
func filter[T any](all []T, keep func(T) bool) (kept []T) {
	for _, element := range all {
		if keep(element) {
			kept = append(kept, element)
		}
	}
	return kept
}
