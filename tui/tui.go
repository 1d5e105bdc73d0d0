// Package tui shows a verdict in the terminal. It knows nothing of clouds or files. This package draws and
// takes input; state and navigation are in internal/model.
package tui

import (
	"context"
	"sync"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"github.com/deletetrace/deletetrace/tui/internal/model"
)

// A Subject is the run to browse.
type Subject = model.Subject

// Run browses until the user quits or ctx ends. It takes over the screen, which must have been
// initialised, and restores the terminal before it returns.
func Run(ctx context.Context, screen tcell.Screen, subject Subject) error {
	return newSession(screen, subject).run(ctx)
}

// A session joins the model to tview's event loop.
type session struct {
	app     *tview.Application
	browser *model.Browser
	working sync.WaitGroup
	stopped bool
}

// initialised keeps tview from initialising a screen a second time. It would ignore a failure.
type initialised struct{ tcell.Screen }

func (initialised) Init() error { return nil }

func newSession(screen tcell.Screen, subject Subject) *session {
	s := &session{app: tview.NewApplication()}
	s.browser = model.New(subject, model.Host{
		Background: s.background,
		Copy:       func(text string) { screen.SetClipboard([]byte(text)) },
		Quit:       s.stop,
	})
	for glyph, ascii := range asciiGlyphs {
		screen.RegisterRuneFallback(glyph, ascii)
	}
	// With bracketed paste on, pasted text is not taken for commands.
	s.app.SetScreen(initialised{screen}).EnableMouse(true).EnablePaste(true).SetRoot(newWindow(s.browser), true)
	s.app.SetInputCapture(s.screenKey)
	return s
}

func (s *session) stop() {
	s.stopped = true
	s.app.Stop()
}

// screenKey drops the keys that were typed ahead of a quit: redrawing a closed screen would never end.
func (s *session) screenKey(event *tcell.EventKey) *tcell.EventKey {
	if event.Key() == tcell.KeyCtrlC {
		s.stop()
	}
	if s.stopped {
		return nil
	}
	return event
}

func (s *session) run(ctx context.Context) error {
	defer s.working.Wait() // a report that was begun is finished
	defer context.AfterFunc(ctx, func() { s.app.QueueUpdate(s.stop) })()
	ctx, stopFollowing := context.WithCancel(ctx)
	defer stopFollowing()
	go s.follow(ctx, s.browser.Subject)
	return s.app.Run()
}

func (s *session) background(work func() (apply func())) {
	s.working.Add(1)
	go func() {
		apply := work()
		s.working.Done()
		s.app.QueueUpdateDraw(apply)
	}()
}

func (s *session) follow(ctx context.Context, subject Subject) {
	for live := subject.Result.Run.Live; live; {
		result, err := subject.Next(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			s.app.QueueUpdateDraw(func() { s.browser.Stalled = err })
		default:
			run := model.NewRun(result)
			s.app.QueueUpdateDraw(func() { s.browser.Update(run) })
			live = result.Run.Live
		}
	}
}
