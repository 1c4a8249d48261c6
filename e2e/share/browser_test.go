package share

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

type object = map[string]any

// A browser is one tab of headless Chromium, driven through its debugging pipe.
type browser struct {
	t        testing.TB
	to       *os.File
	from     *bufio.Reader
	session  string
	calls    int
	requests []string
	faults   []string // what the console would show in red
}

func newBrowser(t testing.TB) *browser {
	need(t, "chromium")
	theirIn, to, _ := os.Pipe()
	from, theirOut, _ := os.Pipe()
	dir := must(os.MkdirTemp("", "c"))
	cmd := exec.Command("chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", "--hide-scrollbars", "--remote-debugging-pipe", "--user-data-dir="+dir, "about:blank")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox") // it won't start as root with one
	}
	cmd.Env, cmd.ExtraFiles, cmd.SysProcAttr = []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH")}, []*os.File{theirIn, theirOut}, &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	_, _, _ = theirIn.Close(), theirOut.Close(), from.SetDeadline(time.Now().Add(5*time.Minute))
	t.Cleanup(func() { _, _, _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL), cmd.Wait(), os.RemoveAll(dir) })
	b := &browser{t: t, to: to, from: bufio.NewReader(from)}
	b.session = b.call("Target.attachToTarget", object{"targetId": b.call("Target.createTarget", object{"url": "about:blank"}).TargetID, "flatten": true}).SessionID
	for _, domain := range []string{"Page", "Network", "Log", "Runtime"} {
		b.call(domain+".enable", object{})
	}
	return b
}

type answer struct {
	TargetID, SessionID string
	Data                []byte
	Result              struct{ Value any }
	ExceptionDetails    any
}

func (b *browser) call(method string, params object) answer {
	b.t.Helper()
	b.calls++
	message := object{"id": b.calls, "method": method, "params": params}
	if b.session != "" {
		message["sessionId"] = b.session
	}
	_, _ = b.to.Write(append(must(json.Marshal(message)), 0)) // the read below fails too
	for {
		if id, result := b.next(); id == b.calls {
			return result
		}
	}
}

func (b *browser) next() (int, answer) {
	b.t.Helper()
	var m struct {
		ID     int
		Method string
		Params struct{ Request struct{ URL string } }
		Result answer
		Error  any
	}
	text, err := b.from.ReadString(0)
	if err != nil || json.Unmarshal([]byte(strings.TrimSuffix(text, "\x00")), &m) != nil || m.Error != nil || m.Result.ExceptionDetails != nil {
		b.t.Fatalf("chromium: %v %.1000s", err, text)
	}
	switch m.Method {
	case "Network.requestWillBeSent":
		b.requests = append(b.requests, m.Params.Request.URL)
	case "Log.entryAdded", "Runtime.exceptionThrown":
		b.faults = append(b.faults, text)
	}
	return m.ID, m.Result
}

func (b *browser) open(file string) {
	b.t.Helper()
	b.call("Page.navigate", object{"url": (&url.URL{Scheme: "file", Path: file}).String()})
	b.eval(`new Promise(done => document.readyState == "complete" ? done() : addEventListener("load", () => done()))`)
}

func (b *browser) eval(expression string) string {
	b.t.Helper()
	return fmt.Sprint(b.call("Runtime.evaluate", object{"expression": expression, "returnByValue": true, "awaitPromise": true}).Result.Value)
}

func (b *browser) press(key string, code int, text string) {
	for _, kind := range []string{"keyDown", "keyUp"} {
		b.call("Input.dispatchKeyEvent", object{"type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text})
	}
}

func (b *browser) look(width, height int, media, scheme string) {
	b.call("Emulation.setDeviceMetricsOverride", object{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600})
	b.call("Emulation.setEmulatedMedia", object{"media": media, "features": []object{{"name": "prefers-color-scheme", "value": scheme}}})
}
