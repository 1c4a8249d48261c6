package verify

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/measure"
	"proctor/internal/lang"
	"proctor/internal/lang/kit"
	"proctor/internal/lang/launch"
	"proctor/internal/project/disk"
	"proctor/internal/text"
)

// runnerFolders are inside ${OUT}, which the command may read and write in every sandbox mode.
func (j *job) runnerFolders() kit.Folders {
	out := j.outDir(j.verifier.ID)
	return kit.Folders{Reports: filepath.Join(out, ".runner-reports"), Helpers: filepath.Join(out, ".runner-helpers")}
}

// testProcess is the verifier's command, adjusted so that its test runner writes
// the report that is wanted, and runs as a trial needs it to.
func (j *job) testProcess() (program, error) {
	v := j.verifier
	if !v.NamesTests() {
		return j.process(v.Run, v.Cwd, runStep, v.Network.Any()), nil
	}
	runner, folders := v.TestRunner(), j.runnerFolders()
	c := v.Command()
	c.Argv, c.Env = j.expandAll(v.Run), j.environment(v.Network.Any())
	request := launch.Request{
		Runner: runner, Launchers: lang.Launchers(), Read: j.readBeside, Others: j.otherSteps(), Offline: !v.Network.Any(),
	}
	if runner == nil {
		request.Candidates = lang.Runners()
	} else if runner.Prepare != nil {
		c = runner.Prepare(c, folders)
	}
	if slices.ContainsFunc(v.Reports, contract.Report.FromRunner) {
		c = runner.Reporter.Ask(c, folders) // the contract's rules see to it that there is one
		request.ReportDir = folders.Reports
	}
	request.Command = c
	if err := makeFolders(folders, c.Helpers); err != nil {
		return program{}, fmt.Errorf("no room for the verifiers' output: %w; free some space", err)
	}
	p := j.program(launch.Adjust(request).Argv, c.Env, v.Cwd, runStep)
	p.joinsStreams = slices.ContainsFunc(v.AllReports(), func(r contract.Report) bool {
		return r.FromStdout() && measure.SpansBothStreams(r.Kind)
	})
	return p, nil
}

func makeFolders(folders kit.Folders, helpers map[string]string) error {
	for _, dir := range []string{folders.Reports, folders.Helpers} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	for name, content := range helpers {
		if err := os.WriteFile(filepath.Join(folders.Helpers, name), []byte(content), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// otherSteps keeps a linter from rejecting the files that a trial lays in. The
// baseline runs whole, since its verdict and metrics are compared with the tree's.
func (j *job) otherSteps() launch.Others {
	if j.Trial == nil {
		return launch.Keep
	}
	switch j.Trial.Name {
	case contract.Tripwire:
		return launch.Tolerate
	case contract.Replay, contract.RedGreen, contract.HeldOut:
		return launch.OnlyBuilds
	}
	return launch.Keep
}

// readBeside returns a file as the command will find it, or "" if it can't be read.
func (j *job) readBeside(file string) string {
	const longest = 16 << 20
	path := j.onDisk(filepath.Join(j.Project.Abs(j.verifier.Cwd), file))
	if !j.mayRead(path) {
		return ""
	}
	f, _, err := disk.OpenRegular(disk.Resolve(path))
	if err != nil {
		return ""
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(f, longest))
	return text.Decode(data)
}

// runnerReports returns the files that the test runner wrote when proctor asked it to.
func (j *job) runnerReports() ([]string, *evidence.Problem) {
	dir := j.runnerFolders().Reports
	entries, _ := os.ReadDir(dir) // if the command removed it, there are none
	var files []string
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	if len(files) == 0 {
		return nil, &evidence.Problem{
			Reason: evidence.ReportMissing,
			Message: j.verifier.TestRunner().Name + " wrote no report, or the command does not start it " +
				"in a way that proctor can follow; if the project now tests in another way, run `proctor init` again",
		}
	}
	return files, nil
}
