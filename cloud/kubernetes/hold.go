package kubernetes

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
	"github.com/deletetrace/deletetrace/internal/base/printable"
)

const (
	// routineWait is how long a routine finalizer, or a pod past its grace period, is taken to be merely at work.
	routineWait = 10 * time.Second
	unknownAge  = time.Duration(math.MinInt64)
)

// A markedObject is an object that is marked for deletion, as one answer shows it.
type markedObject struct {
	at     ref
	object *object
	age    time.Duration
	// isAnswer is set for the answer to the DELETE itself.
	isAnswer bool
}

// hold says what keeps the object, or is nil if it only looks as it does in any healthy delete.
func (s markedObject) hold() *cloud.Problem {
	names := s.object.Metadata.Finalizers
	if len(s.object.Status.Conditions) > 0 && s.at.typeName == namespaces {
		return namespaceHold(s.object)
	}
	if len(names) == 0 {
		return nil
	}
	early := s.age < routineWait && (s.age != unknownAge || s.isAnswer)
	if early && !slices.ContainsFunc(names, func(name string) bool { return !isRoutine(name) }) {
		return nil
	}
	problem := heldBy(s.at, names)
	if claim := s.object.Spec.ClaimRef; claim.Name != "" && slices.Contains(names, volumeProtection) {
		problem.Blockers = []cloud.Mention{ref{claims, claim.Namespace, claim.Name}.mention()}
	}
	return problem
}

// overdue reports whether a pod's node has failed to confirm that it stopped.
func (s markedObject) overdue() bool {
	return s.at.typeName == pods && len(s.object.Metadata.Finalizers) == 0 && s.age >= routineWait
}

func heldBy(at ref, names []string) *cloud.Problem {
	problem := &cloud.Problem{Cause: cloud.Finalizer, Finalizers: names, Needs: finalizerNeeds(names, at.typeName), Explanation: explainFinalizers(names)}
	if slices.Contains(names, claimProtection) {
		problem.BlockerKinds = []string{"Pod"}
	}
	return problem
}

func explainFinalizers(names []string) string {
	if len(names) == 1 {
		return "That stays until " + finalizerCalled(names[0]).waits + "."
	}
	var sentences []string
	for _, name := range names[:min(len(names), 3)] {
		sentences = append(sentences, fmt.Sprintf("Finalizer %s stays until %s.", name, finalizerCalled(name).waits))
	}
	return strings.Join(sentences, " ")
}

// remainder is what a terminating namespace's conditions say. They count objects, and name none.
type remainder struct {
	// types are such as "widgets.example.com", and counted such as "2 widgets.example.com".
	types, counted []string
	finalizers     []string
	// apis are such as "metrics.k8s.io/v1beta1".
	apis []string
}

var (
	remainingType      = lazy.Compile(`([\w.-]+?)\.? has (\d+) resource instances`)
	remainingFinalizer = lazy.Compile(`([\w./-]+) in \d+ resource instances`)
	undeletedType      = lazy.Compile(`for gvr: ([\w.-]*)/\w+, Resource=(\w+)`)
	failingAPI         = lazy.Compile(`(?:APIs:|,) ([\w.-]+/v\w+): `)
)

func readRemainder(messages string) (r remainder) {
	const most = 256
	for _, match := range remainingType().FindAllStringSubmatch(messages, most) {
		r.types, r.counted = append(r.types, match[1]), append(r.counted, match[1]+" ("+match[2]+")")
	}
	// Pods that outlive their grace period are reported so.
	for _, match := range undeletedType().FindAllStringSubmatch(messages, most) {
		if name := joinType(match[2], match[1]); !slices.Contains(r.types, name) {
			r.types, r.counted = append(r.types, name), append(r.counted, name)
		}
	}
	for _, match := range remainingFinalizer().FindAllStringSubmatch(messages, most) {
		r.finalizers = append(r.finalizers, match[1])
	}
	for _, match := range failingAPI().FindAllStringSubmatch(messages, most) {
		r.apis = append(r.apis, match[1])
	}
	return r
}

// conditionMessages joins the messages of a namespace's true conditions.
func (o *object) conditionMessages() string {
	var messages []string
	for _, c := range o.Status.Conditions {
		messages = append(messages, c.Message)
	}
	return strings.Join(messages, "; ")
}

// apiServiceOf names the APIService that registers an API such as "metrics.k8s.io/v1beta1".
func apiServiceOf(api string) ref {
	group, version, _ := strings.Cut(api, "/")
	return ref{typeName: apiServices, name: version + "." + group}
}

func namespaceHold(o *object) *cloud.Problem {
	problem := &cloud.Problem{Cause: cloud.Finalizer, Finalizers: o.finalizers(), Code: o.Status.Conditions[0].Type, Message: o.conditionMessages()}
	left := readRemainder(problem.Message)
	var sentences []string
	if len(left.types) > 0 {
		sentences = []string{"That stays until the namespace is empty, and it still holds " + printable.List(left.counted) + "."}
	}
	// The namespace's own finalizer is always the same. Those of its contents are what there is to mend.
	if len(left.types) > 0 && len(left.finalizers) > 0 {
		problem.Finalizers, problem.Needs = left.finalizers, finalizerNeeds(left.finalizers, left.types...)
		sentences = []string{"That is on what remains inside: " + printable.List(left.counted) + ".", strings.Replace(explainFinalizers(left.finalizers), "That", "It", 1)}
	}
	for _, api := range left.apis {
		group, _, _ := strings.Cut(api, "/")
		problem.Blockers, problem.Needs = append(problem.Blockers, apiServiceOf(api).mention()), append(problem.Needs, apiNeeds(group)...)
	}
	if len(left.apis) > 0 {
		sentences = append(sentences, "No namespace can go until every API has confirmed that it holds nothing there, and "+printable.List(left.apis)+" does not answer.")
	}
	for _, c := range o.Status.Conditions {
		if c.Type == "NamespaceDeletionContentFailure" && strings.Contains(c.Message, "webhook") {
			refusal := problemOf(0, "", c.Message)
			sentences, problem.Needs = append(sentences, "Its contents cannot be deleted.", refusal.Explanation), append(problem.Needs, refusal.Needs...)
		}
	}
	if sentences == nil {
		sentences = []string{"That stays until the namespace is empty, and Kubernetes could not empty it: " + printable.Shorten(problem.Message, 300)}
	}
	problem.Explanation = strings.TrimSpace(strings.Join(sentences, " "))
	return problem
}
