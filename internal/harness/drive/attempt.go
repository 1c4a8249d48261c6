package drive

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"proctor/internal/cost"
	"proctor/internal/harness"
	"proctor/internal/harness/handoff"
	"proctor/internal/harness/journal"
	"proctor/internal/harness/memory"
	"proctor/internal/harness/sandbox"
	"proctor/internal/ledger"
	"proctor/internal/project/disk"
	"proctor/internal/project/phrase"
)

// The files of an attempt, until it is sealed.
const (
	promptFile = "prompt"
	outputFile = "output.log"
	usageFile  = "usage/usage.jsonl"
)

func (d *driver) file(a *Attempt, name string) string {
	return filepath.Join(disk.Resolve(d.Project.State("runs")), d.ID, fmt.Sprint(a.Attempt), name)
}

func (d *driver) attempt(ctx context.Context) error {
	p, err := d.planFor(d.at.Phase())
	if err != nil {
		return err
	}
	b := Beginning{Attempt: len(d.Attempts) + 1, At: d.place(), Agent: p.id, Client: p.Client}
	if b.Model, b.Why = p.Choose(d.redsFor(b.At.Phase)); d.Project.Repo != nil {
		b.Commit = d.Project.Repo.Resolve("HEAD")
	}
	prompt, err := d.prompt(p)
	if err != nil {
		return err
	} else if b.Prompt, err = d.Ledger.PutLog(strings.NewReader(prompt)); err != nil {
		return err
	} else if b.Before, err = keepTree(d.h, b.Commit); err != nil {
		return err
	}
	if err := d.seal(journal.TypeAttempt, struct {
		heading
		Beginning
	}{d.heading(), b}, b.Prompt, b.Before); err != nil {
		return err
	}
	result, err := d.work(ctx, p, prompt)
	return cmp.Or(d.conclude(result), err)
}

func (d *driver) prompt(p plan) (string, error) {
	status, err := d.h.Status(true)
	if err != nil {
		return "", err
	}
	told, err := handoff.Build(memory.Store{Project: d.Project, Ledger: d.Ledger}, status, nil, handoff.Options{Budget: handoff.DefaultBudget, Recent: 5})
	if err != nil {
		return "", err
	}
	text := "# Task\n" + d.task + "\n"
	if phase := d.at.Phase(); phase != nil {
		text += "\n# Phase\nDo only the part that belongs to phase " + strings.Join(slices.DeleteFunc([]string{phase.ID, phase.Name, phase.Description}, func(s string) bool { return s == "" }), ": ") + "\n"
	}
	if n := len(d.Verdicts); n > 0 && d.Verdicts[n-1].isRed() {
		text += "\n# The last attempt left the gate red\nIts edits are still in the tree.\n" + d.Verdicts[n-1].Failures
	}
	if n := len(d.Verdicts); n > 0 && d.Verdicts[n-1].Idle {
		text += "\n# The last attempt changed nothing\nDo the task, or run `proctor blocked REASON`.\n"
	}
	if a := d.last(); a != nil && len(a.Violations) > 0 {
		text += fmt.Sprintf("\nThe boundary refused the last attempt's writes to %q.\n", a.Violations)
	}
	text += "\n# Rules\n" + handoff.Rules(&p.Agent)
	if d.Branch != "" {
		text += "- Don't use `git stash`: other worktrees share it, so it is refused.\n"
		text += "- A file that git ignores is not committed, even after `git add -f`. If your work needs one, correct .gitignore.\n"
	}
	return text + "- Nobody is there to answer a question. Exit when you are done, and proctor judges the gate.\n\n" + told.Text, nil
}

// work runs the agent. Beside an error there is a result.
func (d *driver) work(ctx context.Context, p plan, prompt string) (Result, error) {
	a, result := d.last(), Result{Outcome: Interrupted, Exit: -1}
	stdin, output, err := d.openStreams(a, prompt)
	if err != nil {
		return result, fmt.Errorf("cannot write to proctor's home: %w; free some space", err)
	}
	defer stdin.Close()
	defer output.Close()
	kill, killNow := context.WithCancel(context.Background())
	o := harness.ExecOptions{Agent: p.id, Dir: d.Project.Root, Starter: sandbox.Ready(true, stdin, output, output), Serve: d.Serve(p.id), Kill: kill, HasTurn: true}
	defer o.Starter.Close()
	o.Attempt, o.NoStash, o.MayRevert = d.sessionName(a), d.Branch != "", d.MayRevert
	o.Command, o.Env = d.command(p, a.Model)
	o.Env = append(slices.Clone(o.Env), "PROCTOR_RUN="+d.ID, fmt.Sprint("PROCTOR_ATTEMPT=", a.Attempt), "PROCTOR_PHASE="+a.At.Phase, "PROCTOR_MODEL="+a.Model, "PATH="+d.pathWithSelf())
	if p.Client == "" {
		o.Env, o.Write = append(o.Env, "PROCTOR_USAGE="+d.file(a, usageFile)), []string{filepath.Dir(d.file(a, usageFile))}
	}
	d.Watcher.Began(a, output.Name())
	killed := make(chan string, 1)
	go func() { killed <- d.watch(ctx, kill, killNow) }()
	record, err := d.h.Exec(o)
	killNow()
	why := <-killed
	if record == nil {
		return result, err
	}
	result.Outcome, result.Exit = cmp.Or(why, finished), record.ChildExit
	if ctx.Err() != nil { // a client may exit 0 on a signal, with its work half done
		result.Outcome = Interrupted
		if errors.Is(context.Cause(ctx), errOutOfTime) {
			result.Outcome = OverBudget
		}
	}
	for _, v := range record.Violations[:min(len(record.Violations), 10)] {
		result.Violations = append(result.Violations, phrase.OneLine(v.Path, 200))
	}
	result.TooLarge = record.TooLarge[:min(len(record.TooLarge), mostNamed)]
	if record.TempKept != "" {
		d.Watcher.Note("What the agent left in its temporary folders is in " + record.TempKept)
	}
	for _, dropped := range record.Dropped {
		d.Watcher.Note("proctor: " + dropped.Describe())
	}
	for _, advice := range d.h.Advice(record) {
		d.Watcher.Note("proctor: " + advice)
	}
	return result, err
}

func (d *driver) openStreams(a *Attempt, prompt string) (stdin, output *os.File, err error) {
	if err = errors.Join(os.MkdirAll(filepath.Dir(d.file(a, usageFile)), 0o700), os.WriteFile(d.file(a, promptFile), []byte(prompt), 0o600)); err != nil {
		return nil, nil, err
	} else if stdin, err = os.Open(d.file(a, promptFile)); err != nil {
		return nil, nil, err
	} else if output, err = os.OpenFile(d.file(a, outputFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
		return nil, nil, errors.Join(err, stdin.Close())
	}
	return stdin, output, nil
}

// pathWithSelf lets the agent find `proctor blocked`.
func (d *driver) pathWithSelf() string {
	self, err := os.Executable()
	if _, missing := exec.LookPath("proctor"); missing == nil || err != nil {
		return d.Getenv("PATH")
	}
	return d.Getenv("PATH") + ":" + filepath.Dir(self)
}

// watch follows the spend until the agent has ended. It says why it killed the agent, if it did.
func (d *driver) watch(ctx, ended context.Context, kill func()) (why string) {
	const pace, grace = 500 * time.Millisecond, 2 * time.Second
	for wait, shown := pace, int64(0); why == ""; {
		select {
		case <-ended.Done():
			return ""
		case <-ctx.Done():
			why = Interrupted
		case <-time.After(wait):
			began := time.Now()
			_, used := d.usage(d.last())
			if wait = max(pace, 10*time.Since(began)); used.Sum().Total() != shown {
				shown = used.Sum().Total()
				d.Watcher.Spent(d.Prices.Of(d.Usage().Plus(used)))
			}
			if d.overBudget(used) != nil {
				why = OverBudget
			}
		}
	}
	select { // it may be about to exit
	case <-ended.Done():
		return ""
	case <-time.After(grace):
		kill()
		return why
	}
}

func (d *driver) usage(a *Attempt) (session string, used cost.Models) {
	used = cost.Models{}
	source := usageFile
	if a.Client != "" {
		source = outputFile
	}
	f, _, err := disk.OpenRegular(d.file(a, source))
	if err != nil {
		return "", used
	}
	defer f.Close()
	if a.Client != "" {
		return d.Options.Client(a.Client).Spent(d.Getenv, f)
	}
	const mostBytes = 64 << 20
	lines := bufio.NewScanner(io.LimitReader(f, mostBytes))
	for lines.Buffer(nil, mostBytes); lines.Scan(); {
		var line struct { // many languages write a count as 1200.0
			Model         string
			Input, Output float64
			CacheRead     float64 `json:"cache_read"`
			CacheWrite    float64 `json:"cache_write"`
			CacheWrite1h  float64 `json:"cache_write_1h"`
		}
		if whole := func(n float64) int64 { return int64(min(max(n, 0), 1<<50)) }; json.Unmarshal(lines.Bytes(), &line) == nil {
			used.Add(cmp.Or(line.Model, a.Model), cost.Tokens{Input: whole(line.Input), Output: whole(line.Output),
				CacheRead: whole(line.CacheRead), CacheWrite: whole(line.CacheWrite), CacheWrite1h: whole(line.CacheWrite1h)})
		}
	}
	return "", used
}

// conclude seals the newest attempt with its patch, output and tokens. After a crash, the next run does.
func (d *driver) conclude(r Result) error {
	a := d.last()
	d.Ledger.Redactor.Refresh() // the agent may have written a .env file
	block, err := harness.BlockedSince(d.h.Options, a.StartedAt)
	if err = cmp.Or(err, d.nameKept(a, &r), d.sealPatch(a, &r)); err != nil {
		return err
	} else if block != nil {
		r.Outcome = Blocked
	} else if r.Outcome == finished && r.Exit != 0 && r.After == a.Before {
		r.Outcome = Fault
	}
	var output io.Reader = strings.NewReader("")
	if f, err := os.Open(d.file(a, outputFile)); err == nil {
		defer f.Close()
		output = f
	}
	if r.Output, err = d.h.Ledger.PutLog(output); err != nil {
		return err
	}
	use := cost.Use{ReportedBy: cost.ByClient, Agent: a.Agent, Phase: a.At.Phase, Worktree: a.At.Worktree, Run: d.ID}
	use.Session, use.Models = d.usage(a)
	use.Session, r.Usage = phrase.OneLine(use.Session, 100), use.Models
	if err := use.SetPrompt(d.Ledger, phrase.OneLine(d.Task, 120)); err != nil {
		return err
	}
	if err := d.append(append(use.Records(), ledger.Record{Type: typeAttempted, Blobs: []ledger.Hash{r.After, r.Patch, r.Output}, Body: struct {
		heading
		Attempt int `json:"attempt"`
		Result
	}{d.heading(), a.Attempt, r}})...); err != nil {
		return err
	}
	_ = disk.RemoveAll(d.file(a, "")) // the ledger has it all
	_ = os.Remove(filepath.Dir(d.file(a, "")))
	d.Watcher.Ended(a)
	d.Watcher.Spent(d.Prices.Of(d.Usage()))
	return nil
}

// sealKilled concludes the attempts that killed runs left open in this tree, before other work is taken for theirs.
// The caller holds the claim, so none is still going. One run can be left to its own driver.
func sealKilled(o Options, h *harness.Harness, but string) error {
	left, _ := fs.Glob(os.DirFS(o.Project.State("runs")), "*/[0-9]*/"+promptFile) // the pattern is sound
	for _, file := range left {
		id, _, _ := strings.Cut(file, "/")
		if id == but {
			continue
		}
		r, err := Find(o.Ledger, id, "")
		if errors.As(err, new(*ledger.CompromisedError)) {
			return err
		} else if err != nil || !r.BeganIn(o.Project) || r.last() == nil || r.last().Outcome != "" {
			continue
		}
		d := &driver{Options: o, Run: r, h: h, began: time.Now().Add(-time.Duration(r.ElapsedMS) * time.Millisecond)}
		d.Watcher.Note(fmt.Sprintf("Sealing attempt %d of run %s, which was killed.", r.last().Attempt, id))
		if err := d.conclude(Result{Outcome: Interrupted, Exit: -1}); err != nil {
			return err
		}
	}
	return nil
}

// lastWords is the end of an attempt's output.
func (d *driver) lastWords(a *Attempt) string {
	var end tail
	if d.Ledger.HasBlob(a.Output) { // it may have been pruned
		_ = d.Ledger.CopyBlob(&end, a.Output) // the pointer below still stands
	}
	return fmt.Sprintf("%q; all is in `proctor ledger show %s`", phrase.OneLine(strings.ToValidUTF8(string(end), ""), 400), a.Output.Short())
}

type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	*t = append(*t, data...)
	*t = (*t)[max(0, len(*t)-300):]
	return len(data), nil
}
