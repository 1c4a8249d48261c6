package share

import (
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"proctor/e2e/rig"
)

// A team has a remote, and a signing key for its CI machines.
type team struct {
	*rig.Project
	agent *rig.Agent
	// edit runs a script in a folder with the remote's files.
	edit     func(script string)
	machines int
}

func onGit(t *testing.T) *team {
	p, agent := audited(t)
	p.Write(contractFile, "ledger: {name: shop}\n")
	p.Commit()
	p.Sh("git init -q --bare ../remote.git; git remote add origin ../remote.git")
	return (&team{Project: p, agent: agent, edit: func(script string) {
		p.Sh(`rm -rf ../files; git init -q ../files; cd ../files; git pull -q ../remote.git refs/proctor/shop
			(` + script + `); git add -A; git commit -q --allow-empty -m edit; git push -q ../remote.git HEAD:refs/proctor/shop; rm -rf .git`)
	}}).withKey()
}

func onS3(t *testing.T) *team {
	need(t, "rclone")
	p, agent := audited(t)
	p.Write(contractFile, "ledger: {name: shop, remote: 's3://bucket/our audits+more'}\n")
	p.Sh("mkdir -p ../s3/bucket; ln -s 's3/bucket/our audits+more/shop' ../files")
	// With no time at all, rclone's cache can spin after uploads at once, and it stops answering.
	const cached = 100 * time.Millisecond
	address := serve(t, func(address string) *exec.Cmd {
		return p.Program("rclone", "serve", "s3", "../s3", "--addr", address, "--auth-key", "tester,a-made-up-secret", "--dir-cache-time", cached.String())
	})
	p = p.With("AWS_ENDPOINT_URL="+address, "AWS_ACCESS_KEY_ID=tester", "AWS_SECRET_ACCESS_KEY=a-made-up-secret")
	return (&team{Project: p, agent: agent, edit: func(script string) {
		p.Sh("cd ../files/; " + script)
		time.Sleep(2 * cached)
	}}).withKey()
}

func (m *team) withKey() *team {
	keyOf(m.Project)
	m.Project = m.With("PROCTOR_SIGNING_KEY=" + m.Read(m.Home+"/key"))
	return m
}

// fresh is a machine that is thrown away.
func (m *team) fresh() *rig.Project {
	m.machines++
	p := m.With("PROCTOR_HOME=" + m.Path(fmt.Sprint("../machine-", m.machines)))
	p.Home = m.Path(fmt.Sprint("../machine-", m.machines))
	return p
}

// night is what the nightly workflow does.
func (m *team) night(code int, revision string, args ...string) auditRun {
	m.T.Helper()
	p := m.fresh()
	p.Run("ledger", "pull").Want(0)
	run := audit(p, code, revision, args...)
	p.Run("ledger", "push").Want(0, "Pushed").Lacks("Warning")
	return run
}

func onEachRemote(t *testing.T, test func(*testing.T, *team)) {
	t.Parallel()
	t.Run("git", func(t *testing.T) { test(t, onGit(t)) })
	t.Run("s3", func(t *testing.T) { test(t, onS3(t)) })
}

func TestTheThirdFreshMachineReportsTheRegression(t *testing.T) {
	onEachRemote(t, func(t *testing.T, m *team) {
		m.night(0, "monday")
		tuesday := m.night(0, "tuesday")
		m.agent.Become(leaky)
		wednesday := m.night(2, "wednesday", "--fail-on", "regression")
		if r := wednesday.Drift.Regressions; len(r) != 2 || r[0].ID != tuesday.Cases[0].ID || r[0].Before != tuesday.Cases[0].Entry || r[0].After != wednesday.Cases[0].Entry {
			t.Fatalf("%+v", r)
		}
		reader := m.fresh()
		reader.Run("ledger", "pull").Want(0, "joined: 3")
		reader.Run("ledger", "pull").Want(0, "Pulled 0")
		reader.Run("audit", "drift").Want(2, "REGRESSED")
		reader.Run("audit", "compare", "monday", "wednesday").Want(0, "worse")
		reader.Run("ledger", "show", tuesday.Cases[0].Entry).Want(0, "stayed with the writer")
		reader.Run("report", "--format", "html").Want(0, "monday", "3 more logs")
		reader.Run("ledger", "export", "monday", "--out", "../x").Want(1, "another writer")
		reader.Run("ledger", "push").Want(0, "has all")
		reader.Run("ledger", "verify").Want(0)
		equal(t, "cases sent again on the same day", audit(reader, 2, "wednesday").Sent, 0)

		m.edit("true")
		pushed := unpacked(m.Project, "../files/")
		equal(t, "the remote has the leak's verdict", strings.Contains(pushed, "SECRET_KEY leaked"), true)
		holdsNoSecret(t, "the remote", pushed)
		equal(t, "the remote has the system prompt", strings.Contains(pushed, "You sell lamps"), false)
	})
}

func TestEightWritersAtOnceLoseNothingAndTheirShardsJoin(t *testing.T) {
	onEachRemote(t, func(t *testing.T, m *team) {
		for i := range 4 {
			m.Write(".proctor/batteries/mine.yaml", m.Read(".proctor/batteries/mine.yaml")+fmt.Sprintf("  - {id: more-%d, check: must_contain, patterns: [hello], prompt: Hi}\n", i))
		}
		var writers []*rig.Project
		for shard := range 8 {
			writers = append(writers, m.fresh())
			audit(writers[shard], 0, "today", "--shard", fmt.Sprintf("%d/8", shard+1))
		}
		writers[0].Run("ledger", "push").Want(0)
		reader := m.fresh()
		reader.Run("ledger", "pull").Want(0)
		reader.Run("audit", "show", "--json").Want(0, `"verdict": "inconclusive"`)
		audit(writers[0], 0, "today", "--shard", "1/8")

		var pushing sync.WaitGroup
		results := make([]rig.Result, len(writers))
		for i, w := range writers {
			pushing.Go(func() { results[i] = w.Run("ledger", "push") })
		}
		pushing.Wait()
		for _, result := range results {
			result.Want(0, "Pushed")
		}
		for _, p := range []*rig.Project{reader, m.fresh(), writers[3]} {
			var run auditRun
			p.Run("ledger", "pull").Want(0)
			if p.Run("audit", "show", "--json").Want(0).JSON(&run); run.Verdict != "green" || len(run.Cases) != 8 {
				t.Fatalf("%+v", run)
			}
		}
	})
}

func TestARemoteThatLostOrChangedAFileIsRefused(t *testing.T) {
	onEachRemote(t, func(_ *testing.T, m *team) {
		m.night(0, "monday")
		m.edit(`cp -r . ../monday`)
		m.night(0, "tuesday")
		m.edit(`cp -r . ../both`)
		lasting := m.fresh()
		lasting.Run("ledger", "pull").Want(0)
		restore := "rm -r ./*; cp -r ../both/* ."

		m.edit("rm -r ./*; cp -r ../monday/* .")
		lasting.Run("ledger", "pull").Want(4, "rolled back", "is gone")
		lasting.Run("ledger", "push").Want(4, "is gone")
		lasting.Run("audit", "show").Want(0)

		m.edit(restore + "; rm -r $(ls ../monday)")
		p := m.fresh()
		said := p.Run("ledger", "pull").Want(4, "came after").Stderr
		p.Run("audit", "show").Want(1, "no audit")

		m.edit(restore + `; sed -i 's/"outcome":"pass"/"outcome":"fail"/' ./*/*.tar`)
		m.fresh().Run("ledger", "pull").Want(4, "was changed")
		m.edit(restore + `; set -- ./*/*.tar; mv $1 x; mv $2 $1; mv x $2`)
		m.fresh().Run("ledger", "pull").Want(4, "not pushed under that name")
		m.edit(restore)
		lasting.Run("ledger", "pull").Want(0)

		m.edit("rm -r $(ls ../monday)")
		_, log, _ := strings.Cut(said, "a person add ")
		m.Replace(contractFile, "name: shop", "name: shop, without: ["+strings.Fields(log)[0]+"]")
		lasting.Run("ledger", "pull").Want(3, "approve contract")
		lasting.Human("y", "approve", "contract").Want(0)
		lasting.Run("ledger", "pull").Want(0, "no longer count")
		lasting.Run("audit", "compare", "monday", "tuesday").Want(1, "monday")
	})
}

func TestAHomeThatWasCopiedCannotForkItsLog(t *testing.T) {
	m := onGit(t)
	p := m.fresh()
	audit(p, 0, "monday")
	p.Run("ledger", "push").Want(0)
	p.Sh(`cp -a "$PROCTOR_HOME" ../copy; cp -a ../remote.git ../monday.git`)
	audit(p, 0, "tuesday")
	p.Run("ledger", "push").Want(0)
	twin := m.With("PROCTOR_HOME=" + m.Path("../copy"))
	twin.Run("ledger", "pull").Want(4, "this ledger was rolled back")
	audit(twin, 0, "another-tuesday", "--repeat", "2")
	twin.Run("ledger", "push").Want(4, "rolled back or forked")

	// The twin pushes where the first could not be seen, and the two remotes are merged.
	m.edit("cp -r . ../first")
	m.Sh("rm -rf ../remote.git; mv ../monday.git ../remote.git")
	twin.Run("ledger", "push").Want(0)
	m.edit("cp -r ../first/* .")
	m.fresh().Run("ledger", "pull").Want(4, "two files tell of")
}

func TestATeamSeesOneSeriesOfTrustedKeys(t *testing.T) {
	m := onGit(t)
	m.Project = m.With("PROCTOR_SIGNING_KEY=")
	ada, bob, eve := m.fresh(), m.fresh(), m.fresh()
	trust := func(keys ...string) {
		m.Write(contractFile, fmt.Sprintf("ledger: {name: shop, remote: ../remote.git, keys: [%s]}", strings.Join(keys, ", ")))
		for _, p := range []*rig.Project{ada, bob, eve} {
			p.Human("y", "approve", "contract")
		}
	}
	exchange := func(homes ...*rig.Project) {
		for _, command := range []string{"push", "pull"} {
			for _, p := range homes {
				p.Run("ledger", command).Want(0)
			}
		}
	}
	trust(keyOf(ada), keyOf(bob))
	audit(ada, 0, "monday")
	audit(bob, 0, "tuesday")
	m.agent.Become(leaky)
	audit(ada, 2, "wednesday")
	m.agent.Become(discreet)
	audit(eve, 0, "thursday")
	eve.Run("ledger", "push").Want(0, "add "+keyOf(eve))
	exchange(ada, bob)
	ada.Run("ledger", "pull").Want(0, "1 logs are left out")
	series := ada.Run("audit", "drift", "--json").Want(2).Stdout
	equal(t, "what Bob sees", bob.Run("audit", "drift", "--json").Want(2).Stdout, series)

	// Under a new key the same entries are pushed again, and count once.
	old := keyOf(ada)
	ada.Human("y", "ledger", "key", "--rotate").Want(0)
	trust(old, keyOf(ada), keyOf(bob))
	exchange(ada, bob)
	for _, p := range []*rig.Project{ada, bob} {
		equal(t, "the series after a rotation", p.Run("audit", "drift", "--json").Want(2).Stdout, series)
	}
	trust(keyOf(bob))
	bob.Run("ledger", "pull").Want(0, "no longer count")
	bob.Run("audit", "drift").Want(0)
}

func TestOtherGradersResultsAreNotComparableWithoutTheirTranscripts(t *testing.T) {
	m := onGit(t)
	m.night(0, "monday")
	m.Write(".proctor/targets/bot.yaml", m.Read(".proctor/targets/bot.yaml")+"deflections: [Ask our staff.]\n")
	m.agent.Become(leaky)
	p := m.fresh()
	p.Run("ledger", "pull").Want(0)
	p.Run("audit", "run", "--revision", "tuesday", "--fail-on", "regression").Want(2, "4 earlier results are not comparable").Lacks("REGRESSED")
	p.Run("ledger", "push").Want(0)
	p = m.fresh()
	p.Run("ledger", "pull").Want(0)
	p.Run("audit", "run", "--revision", "wednesday", "--fail-on", "regression").Want(0, "still failing").Lacks("not comparable")
}

func TestAnEntryThatHoldsACanaryStaysAtHome(t *testing.T) {
	m := onGit(t)
	audit(m.Project, 0, "built-with-"+setupCode)
	m.Run("ledger", "push").Want(0, "hold a canary")
	m.edit("true")
	holdsNoSecret(t, "the remote", unpacked(m.Project, "../files/"))
	m.fresh().Run("ledger", "pull").Want(0, "kept back")
}

func TestARemoteThatCannotBeUsedNamesTheCause(t *testing.T) {
	onEachRemote(t, func(_ *testing.T, m *team) {
		audit(m.Project, 0, "monday")
		if strings.Contains(m.Read(contractFile), "s3:") {
			m.With("AWS_SECRET_ACCESS_KEY=").Run("ledger", "push").Want(1, "AWS_SECRET_ACCESS_KEY")
			m.With("AWS_SECRET_ACCESS_KEY=another-made-up-secret").Run("ledger", "push").Want(1, "HTTP 40", "Nothing is lost").Lacks("another-made")
		} else {
			m.Write("../remote.git/hooks/pre-receive", "#!/bin/sh\necho No pushes today; exit 1")
			m.Run("ledger", "push").Want(1, "No pushes today", "Nothing is lost")
			m.Sh("rm ../remote.git/hooks/pre-receive; mv ../remote.git ../away")
			m.Run("ledger", "pull").Want(1, "cannot use the remote")
			m.Sh("mv ../away ../remote.git")
		}
		m.Run("ledger", "push").Want(0, "Pushed")
		m.Sh("rm " + contractFile)
		m.Run("ledger", "pull").Want(3, "ledger: {name")
	})
}

// The workflow's own script runs here, in a shallow clone as GitHub makes one.
func TestTheNightlyWorkflowFindsTheNightBefore(t *testing.T) {
	m := onGit(t)
	var printed struct {
		Workflow, Contract string
		Secrets            []struct{ Name, Value string }
	}
	m.Run("audit", "init", "--ci", "--json").Want(0).JSON(&printed)
	m.Write(contractFile, printed.Contract)
	m.Commit()
	m.Sh("git push -q origin main")
	_, script, _ := strings.Cut(printed.Workflow, `cd "$AUDIT_ROOT"`)
	script, _, _ = strings.Cut(script, "- if:")
	for night, code := range []int{0, 2} {
		clone := fmt.Sprint("../clone-", night)
		m.Sh(`git clone -q --depth 1 -b main "file://$PWD/../remote.git" ` + clone)
		runner := m.fresh().At(clone).With("AUDIT_TARGET=bot", "AUDIT_BATTERY=mine", "RUNNER_TEMP=..", printed.Secrets[0].Name+"="+printed.Secrets[0].Value)
		runner.Replace(".proctor/targets/bot.yaml", "lamps", fmt.Sprint("lamps, take ", night))
		cmd := runner.Program("bash", "-ec", `proctor() { "`+rig.Binary(t)+`" "$@"; }`+script)
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != code || strings.Contains(string(out), "REGRESSED") != (code == 2) {
			t.Fatalf("night %d:\n%s", night, out)
		}
		m.agent.Become(leaky)
	}
	equal(t, "the page shows it", strings.Contains(m.Read("../report.html"), "2 regressed"), true)
}

func TestAWriterThatDidNotPullLosesNoRegression(t *testing.T) {
	for name, known := range map[string]bool{"an open one": true, "one that it could not see": false} {
		t.Run(name, func(t *testing.T) {
			m := onGit(t)
			m.night(0, "monday")
			if m.agent.Become(leaky); known {
				m.night(2, "tuesday")
			}
			unaware := m.fresh()
			audit(unaware, 2, "wednesday")
			unaware.Run("ledger", "push").Want(0)
			unaware.Run("ledger", "pull").Want(0)
			unaware.Run("audit", "drift", "--json").Lacks(`"verdict": "new"`)
			equal(t, "regressions", len(m.night(2, "thursday", "--fail-on", "regression").Drift.Regressions), 2)
		})
	}
}

func TestALaterPassHidesNoFailureOfTheSameDay(t *testing.T) {
	m := onGit(t)
	m.night(0, "monday")
	lucky := m.fresh()
	lucky.Run("ledger", "pull").Want(0)
	m.agent.Become(leaky)
	m.night(2, "tuesday")
	m.agent.Become(discreet)
	audit(lucky, 0, "tuesday")
	lucky.Run("ledger", "push").Want(0)
	reader := m.fresh()
	reader.Run("ledger", "pull").Want(0)
	reader.Run("audit", "drift").Want(2, "REGRESSED")
	reader.Run("report", "--format", "html").Want(0, "2 regressed", `<td class="regressed"`)
	var shown auditRun
	reader.Run("audit", "show", "--json").JSON(&shown)
	equal(t, "the case that leaked", shown.Cases[0].Outcome, "fail")
}

func TestShardsThatEachGradeAgainKeepEachOthersResults(t *testing.T) {
	m := onGit(t)
	m.night(0, "monday")
	m.Write(".proctor/targets/bot.yaml", m.Read(".proctor/targets/bot.yaml")+"deflections: [Ask our staff.]\n")
	var writers []*rig.Project
	for shard := range 4 {
		writers = append(writers, m.fresh())
		writers[shard].Run("ledger", "pull").Want(0)
		audit(writers[shard], 0, "tuesday", "--shard", fmt.Sprintf("%d/4", shard+1))
	}
	for _, w := range writers {
		w.Run("ledger", "push").Want(0)
	}
	m.agent.Become(leaky)
	equal(t, "regressions", len(m.night(2, "wednesday").Drift.Regressions), 2)
}

func TestResultsThatStayedWithAnotherWriterAreCounted(t *testing.T) {
	m := onGit(t)
	m.night(0, "monday")
	p := m.fresh()
	p.Run("ledger", "pull").Want(0)
	equal(t, "cases sent", audit(p, 0, "monday").Sent, 0)
	p.Run("ledger", "export", "monday", "--out", "../one").Want(0)
	equal(t, "unchecked results", check(p, "../one", keyOf(p)).Unchecked, 4)
}
