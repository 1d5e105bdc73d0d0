package redact

import (
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/internal/base/address"
	"github.com/deletetrace/deletetrace/internal/redact/words"
)

// LearnRun notes the names in a run's facts, so that its exchanges' messages can show them.
func (s *StandIns) LearnRun(run Run) {
	for _, event := range run.Trace().Terraform {
		resourceType := address.Type(event.Address)
		s.types[resourceType] = true
		s.terraformID(event.ID)
		if event.Error == "" {
			continue
		}
		if failure, ok := all.ReadError(cloud.ErrorText{Text: event.Error, Type: resourceType, ID: event.ID}); ok {
			s.learnCall(failure.Call)
		}
		s.message(event.Error)
	}
}

// learnCall notes the names that analysis reads in a message, and the words that it takes for the cloud's.
func (s *StandIns) learnCall(call cloud.Call) {
	known := call.API.Cloud != all.Fallback().Name
	isTerm := func(text string) bool {
		return !has(text, delimiter) && longestNumber(text) <= 8 && (words.Term(text) || known && consistsOf(text, letter) && has(text[1:], upper))
	}
	learnCode := func(text string) {
		if isTerm(text) {
			s.learnCode(text)
		}
	}
	if known {
		for term := range strings.FieldsSeq(call.Operation + " " + call.API.Service + " " + call.API.Region) {
			if isTerm(term) {
				s.learnTerms(term)
			}
		}
	}
	if isRequestID(call.RequestID) {
		s.learnTerms(call.RequestID)
	}
	for _, e := range call.Events {
		if e.Action == cloud.Listed {
			continue
		}
		learnCode(e.Word)
		for _, id := range e.Resource.IDs {
			s.identifier(id)
		}
		s.learnUnknown(e.Resource.Name)
		for _, detail := range e.Resource.Details {
			s.learnUnknown(detail.Value)
		}
		if e.Problem == nil {
			continue
		}
		learnCode(e.Problem.Code)
		for _, blocker := range e.Problem.Blockers {
			s.learnUnknown(blocker.Name)
		}
		for _, finalizer := range e.Problem.Finalizers {
			s.identifier(finalizer)
		}
	}
}

// learnUnknown takes the unknown tokens for names, in a text that can also hold words of our own.
func (s *StandIns) learnUnknown(text string) {
	for word := range strings.FieldsSeq(text) {
		if !s.isHarmless(word) {
			s.identifier(word)
		}
	}
}
