package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/internal/show/render"
)

// terminalWidth returns 0 if the stream is not a terminal.
func terminalWidth(stream io.Writer) int {
	if file, ok := stream.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil {
			return max(width, 1)
		}
	}
	return 0
}

func textOptions(cmd *cobra.Command) render.Options {
	width := terminalWidth(cmd.OutOrStdout())
	return render.Options{Width: width, Color: width > 0 && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

func printVerdict(cmd *cobra.Command, run render.Run) error {
	run.ReportCommand = reportCommand(run.Source, "")
	return render.Text(cmd.OutOrStdout(), run, textOptions(cmd))
}

// reportCommand is empty unless the source is a file that can be read again.
func reportCommand(source, terraformOutput string) string {
	if info, err := os.Stat(source); err != nil || !info.Mode().IsRegular() || strings.HasPrefix(source, "-") {
		return ""
	}
	if terraformOutput != "" {
		return advice.Command("deletetrace", "report", source, "--terraform-output="+terraformOutput)
	}
	return advice.Command("deletetrace", "report", source)
}

// A progressBar shows on a terminal how far the reading has come, once it has taken long enough to notice.
type progressBar struct {
	out      io.Writer
	mu       sync.Mutex
	nextDraw time.Time
	visible  bool
}

func newProgressBar(cmd *cobra.Command) *progressBar {
	bar := &progressBar{out: io.Discard, nextDraw: time.Now().Add(300 * time.Millisecond)}
	if terminalWidth(cmd.ErrOrStderr()) > 0 {
		bar.out = cmd.ErrOrStderr()
	}
	return bar
}

// set draws the bar. With no total, done counts bytes.
func (b *progressBar) set(done, total int64) {
	const width = 30
	b.mu.Lock()
	defer b.mu.Unlock()
	now := time.Now()
	if now.Before(b.nextDraw) {
		return
	}
	b.nextDraw, b.visible = now.Add(100*time.Millisecond), true
	if total == 0 {
		fmt.Fprintf(b.out, "\rReading %d MB", done>>20)
		return
	}
	filled := int(min(done, total) * width / total)
	fmt.Fprintf(b.out, "\rReading %s%s %3d%%", strings.Repeat("█", filled), strings.Repeat("░", width-filled), min(done, total)*100/total)
}

func (b *progressBar) erase() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.visible {
		b.visible = false
		fmt.Fprint(b.out, "\r\x1b[K")
	}
}
