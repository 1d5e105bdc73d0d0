package summary

import (
	"slices"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/show/timeline"
)

// A Node is a resource in the picture of what holds what. Below it hangs what stands in its way.
type Node struct {
	// Verb says how it bears on the node above, such as "held by". It is empty at the top.
	Verb, Title string
	// Note is a few words on where it stands, such as "not destroyed by this run".
	Note string
	// Sequence is its destroy, or nil.
	Sequence *verdict.Sequence
	Below    []*Node
	// More counts the nodes below it that were left out.
	More int
}

// Bounds on the picture, which is there to be taken in at a glance.
const (
	mostTrees = 50
	mostBelow = 8
	deepest   = 6
)

// verbs words the relations that the picture shows.
var verbs = map[verdict.RelationKind]string{verdict.Blocks: "held by", verdict.MayBlock: "perhaps held by", verdict.Owns: "made for"}

// Holds returns a tree for each refused destroy that holds up no other, and how many more there are.
func Holds(result *verdict.Result) (trees []*Node, more int) {
	g := graph{into: map[*verdict.Resource][]verdict.Relation{}, drawn: map[*verdict.Resource]bool{}}
	var held []*verdict.Resource
	isHeld, holds := map[*verdict.Resource]bool{}, map[*verdict.Resource]bool{}
	for _, r := range result.Relations {
		if verbs[r.Kind] == "" {
			continue
		}
		g.into[r.To] = append(g.into[r.To], r)
		if r.Kind == verdict.Owns {
			continue
		}
		if !isHeld[r.To] {
			held = append(held, r.To)
		}
		holds[r.From], isHeld[r.To] = true, true
	}
	// Those that hold others come last, and are then still undrawn only if they hold each other.
	rank := func(r *verdict.Resource) (rank int) {
		if holds[r] {
			rank += 2
		}
		if r.Sequence != nil && r.Sequence.EndedWell() {
			rank++
		}
		return rank
	}
	slices.SortStableFunc(held, func(a, b *verdict.Resource) int { return rank(a) - rank(b) })
	for _, r := range held {
		switch {
		case g.drawn[r]:
		case len(trees) == mostTrees:
			more++
		default:
			trees = append(trees, g.node(r, "", 0))
		}
	}
	return trees, more
}

type graph struct {
	into  map[*verdict.Resource][]verdict.Relation
	drawn map[*verdict.Resource]bool
}

func (g graph) node(r *verdict.Resource, verb string, depth int) *Node {
	n := &Node{Verb: verb, Title: r.Title(), Sequence: r.Sequence}
	switch {
	case r.Sequence != nil:
		n.Title, n.Note = timeline.Title(r.Sequence), timeline.Outcome(r.Sequence)
	case verb != "":
		n.Note = "not deleted in this run"
	}
	if g.drawn[r] && len(g.into[r]) > 0 {
		n.Note += "; see above"
		return n
	}
	g.drawn[r] = true
	certain := slices.ContainsFunc(g.into[r], func(r verdict.Relation) bool { return r.Kind == verdict.Blocks })
	for _, relation := range g.into[r] {
		if certain && relation.Kind == verdict.MayBlock {
			continue
		}
		if len(n.Below) == mostBelow || depth == deepest {
			n.More++
			continue
		}
		verb := verbs[relation.Kind]
		if relation.Kind == verdict.Blocks && r.Sequence != nil && r.Sequence.EndedWell() {
			verb = "was held by"
		}
		n.Below = append(n.Below, g.node(relation.From, verb, depth+1))
	}
	return n
}
