package rig

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// Modes are the arguments of InMode, strongest first.
var Modes = []string{"full", "landlock", "landlock-unbrokered", "degraded"}

// withheld names the kernel's features that each mode goes without.
var withheld = map[string]string{
	"full":                "",
	"landlock":            "namespaces",
	"landlock-unbrokered": "namespaces,listener",
	"degraded":            "namespaces,landlock",
}

// InMode returns the project with proctor in one of Modes. proctor asks the
// kernel and reads no variable, so the features are really taken away from it.
// The test is skipped if the machine can't give the mode.
func (p *Project) InMode(mode string) *Project {
	p.T.Helper()
	if _, ok := withheld[mode]; !ok {
		p.T.Fatalf("no mode is called %q", mode)
	}
	other := *p
	other.mode = mode
	other.requireMode()
	return &other
}

// Without returns the project on a kernel that lacks some features, as the command `without` names them.
func (p *Project) Without(features string) *Project {
	other := *p
	other.lacks = features
	return &other
}

// Recorded is the name that proctor gives to one of Modes.
func Recorded(mode string) string { return strings.TrimSuffix(mode, "-unbrokered") }

func (p *Project) requireMode() {
	p.T.Helper()
	if p.mode == "" {
		return
	}
	if runtime.GOOS != "linux" {
		p.T.Skipf("mode %s needs Linux", p.mode)
	}
	// A machine may give root a mode that it denies to others.
	key := fmt.Sprint("mode ", p.mode, p.user != nil)
	doctor := p.Command("doctor", "--json")
	got, err := once(key, func() (string, error) { return reportedMode(doctor) })
	p.check(err)
	if got != Recorded(p.mode) {
		p.T.Skipf("this machine can't give mode %s: proctor doctor says %q", p.mode, got)
	}
}

// reportedMode runs doctor in a project of its own, to leave the test's untouched.
func reportedMode(doctor *exec.Cmd) (string, error) {
	dir, err := os.MkdirTemp(binDir, "doctor-")
	if err != nil {
		return "", err
	}
	if user := doctor.SysProcAttr.Credential; user != nil {
		if err := os.Chown(dir, int(user.Uid), int(user.Gid)); err != nil {
			return "", err
		}
	}
	if err := os.MkdirAll(filepath.Join(dir, "project", ".proctor"), 0o755); err != nil {
		return "", err
	}
	doctor.Dir = filepath.Join(dir, "project")
	doctor.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GOCOVERDIR=" + dir}
	out, ended := doctor.Output() // it exits 1 if any check fails
	var report struct {
		Mode string `json:"sandbox_mode"`
	}
	if err := json.Unmarshal(out, &report); err != nil {
		return "", fmt.Errorf("proctor doctor (%w) printed %q: %w", ended, out, err)
	}
	return report.Mode, nil
}

// Program returns any program, not yet started, with the project's folder,
// environment and user. The mode does not apply to it.
func (p *Project) Program(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = p.Dir, p.Env, &syscall.SysProcAttr{Credential: p.user}
	return cmd
}

// Tool returns the path of one of the module's main packages, built once, beside proctor.
func Tool(t testing.TB, pkg string) string {
	t.Helper()
	path, err := once(pkg, func() (string, error) {
		path := filepath.Join(binDir, filepath.Base(pkg))
		if out, err := exec.Command("go", "build", "-o", path, pkg).CombinedOutput(); err != nil {
			return "", fmt.Errorf("%w\n%s", err, out)
		}
		return path, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return path
}

var results sync.Map

// once gives every caller with this key the result of the first one's work.
func once(key string, work func() (string, error)) (string, error) {
	result, _ := results.LoadOrStore(key, sync.OnceValues(work))
	return result.(func() (string, error))()
}
