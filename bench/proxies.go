//go:build linux

package main

import (
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A recorder is a running proxy.
type recorder struct {
	route
	cmd *exec.Cmd
}

func freeAddress() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().String()
}

func startRecorder(r route, args ...string) *recorder {
	cmd := command(args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	check(cmd.Start())
	for range 300 {
		if conn, err := net.Dial("tcp", r.proxy); err == nil {
			check(conn.Close())
			return &recorder{r, cmd}
		}
		time.Sleep(100 * time.Millisecond)
	}
	log.Panicf("%s does not listen", args[0])
	return nil
}

func startDeletetrace(origin, file string, flags ...string) *recorder {
	_ = os.Remove(inDir(file))
	r := route{origin, freeAddress(), strings.TrimSpace(string(must(command(binary, "ca").Output())))}
	return startRecorder(r, append([]string{binary, "record", "--listen", r.proxy, "--host", "127.0.0.1", "-o", file}, flags...)...)
}

func startMitmdump(origin, file string) *recorder {
	r := route{origin, freeAddress(), inDir("home/.mitmproxy/mitmproxy-ca-cert.pem")}
	host, port, _ := net.SplitHostPort(r.proxy)
	return startRecorder(r, "mitmdump", "-q", "--listen-host", host, "-p", port, "--set", "ssl_verify_upstream_trusted_ca=origin.pem", "-w", file)
}

func (r *recorder) stop() {
	check(r.cmd.Process.Signal(os.Interrupt))
	check(r.cmd.Wait())
}

// cpu reads the process's user and system time, which /proc counts in hundredths of a second.
func (r *recorder) cpu() time.Duration {
	_, stat, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", r.cmd.Process.Pid)))), ") ")
	fields := strings.Fields(stat)
	return time.Duration(must(strconv.Atoi(fields[11]))+must(strconv.Atoi(fields[12]))) * 10 * time.Millisecond
}

const (
	roundLength = 3 * time.Second
	roundMost   = 200_000
)

// compareProxies takes the proxies in turn, each freshly started, so that a busy spell hits them all.
func compareProxies() {
	server := startOrigin()
	defer server.Close()
	origin := server.Listener.Addr().String()
	starts := []func() *recorder{
		func() *recorder { return startMitmdump(origin, "load.flows") },
		func() *recorder { return startDeletetrace(origin, "load.dtrace") },
		func() *recorder { return startDeletetrace(origin, "load.dtrace", "--probe") },
	}
	var rates, cpus, added [3][]float64
	for range *rounds {
		direct := median(route{origin: origin, caFile: inDir("origin.pem")}.load(1, roundMost, time.Second))
		for i, start := range starts {
			r := start()
			added[i] = append(added[i], float64((median(r.load(1, roundMost, time.Second)) - direct).Microseconds()))
			cpu, began := r.cpu(), time.Now()
			served := float64(len(r.load(10, roundMost, roundLength)))
			rates[i], cpus[i] = append(rates[i], served/time.Since(began).Seconds()), append(cpus[i], float64((r.cpu()-cpu).Microseconds())/served)
			r.stop()
		}
	}
	for i, name := range []string{"`record`", "`record --probe`"} {
		line := func(work, unit string, values [3][]float64, ratio, goal string) {
			row(name+": "+work, fmt.Sprintf("%.0f%s", median(values[i+1]), unit), fmt.Sprintf("mitmdump: %.0f%s", median(values[0]), unit), ratio, goal)
		}
		line("requests a second, 10 connections", "", rates, ratio(median(rates[i+1]), median(rates[0])), "10×, aim 15×")
		line("CPU per request", " µs", cpus, ratio(median(cpus[0]), median(cpus[i+1]))+" less", "10×")
		line("latency added, 1 connection", " µs", added, ratio(median(added[0]), median(added[i+1]))+" less", "5×")
	}
}

func compareRecordings() {
	const exchanges = 100_000
	ours, theirs := inDir("same.dtrace"), inDir("same.flows")
	if _, err := os.Stat(theirs); err != nil {
		server := startOrigin()
		defer server.Close()
		origin := server.Listener.Addr().String()
		for _, r := range []*recorder{startDeletetrace(origin, "same.dtrace"), startMitmdump(origin, "same.flows")} {
			if served := len(r.load(10, exchanges, 30*time.Minute)); served != exchanges {
				log.Panicf("only %d requests were served", served)
			}
			r.stop()
		}
	}
	analysis, filtering := race(*rounds, analyze(ours))[0], run("mitmdump", "-nr", theirs, "~m DELETE")
	row("`analyze` on a recording of 100,000 exchanges", analysis.String(), "mitmdump filtering: "+filtering.String(), ratio(filtering.seconds, analysis.seconds)+" faster", "20×")
	row("Size of that recording", fmt.Sprint(megabytes(ours), " MB"), fmt.Sprint("mitmdump: ", megabytes(theirs), " MB"), ratio(float64(megabytes(theirs)), float64(megabytes(ours)))+" smaller", "10×")
}
