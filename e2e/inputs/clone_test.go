package inputs

import "testing"

func TestWorkThatFailsAsACloneWouldHaveItIsRed(t *testing.T) {
	const library = `git init -q ../library; (cd ../library; echo 1 >rate; git add .; git commit -qm one)
		git -c protocol.file.allow=always submodule -q add ../library ext; git commit -qm ext`
	for name, c := range map[string]struct{ before, work, finding, mend string }{
		"line ends": {
			before:  "echo '* text=auto' >.gitattributes; git add .; git commit -qm rules",
			work:    `printf 'a\r\n' >src/want; echo 'test $(wc -c <src/want) = 3' >src/app.sh`,
			finding: "src/want: loses its carriage returns",
			mend:    "echo 'want -text' >src/.gitattributes",
		},
		"mode": {
			before:  "git config core.fileMode false",
			work:    "echo true >src/tool; chmod +x src/tool; echo src/tool >src/app.sh",
			finding: "src/tool: is not executable in git",
			mend:    "git add --chmod=+x src/tool",
		},
		"own path": {
			before:  "true",
			work:    `ln -s "$PWD/docs/rules.md" src/link; echo 'cat src/link' >src/app.sh`,
			finding: "src/link: has this checkout's own path",
			mend:    "ln -sf ../docs/rules.md src/link",
		},
		"submodule": {
			before:  library,
			work:    "echo 2 >ext/rate; echo 'grep 2 ext/rate' >src/app.sh",
			finding: "ext/rate: is changed in the submodule ext",
			mend:    "git -C ext commit -qam two",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := guarded(t, "sh src/app.sh")
			p.Sh(c.before)
			p.Run("exec", "--", "sh", "-ec", c.work).Want(0)
			p.Run("ci").Want(2, c.finding)
			p.Sh(c.mend)
			p.Run("ci").Want(0)
		})
	}
}

func TestADifferenceThatNoTestMindsIsNoFinding(t *testing.T) {
	t.Parallel()
	p := guarded(t, "sh src/app.sh")
	p.Sh(`echo '* text=auto' >.gitattributes; printf 'see %s/docs\r\n' "$PWD" >docs/notes.md`)
	p.Run("ci").Want(0, "as a clone would have them").Lacks("notes.md")
}

func TestOldAndNewFilesLoseTheirCarriageReturnsTogether(t *testing.T) {
	t.Parallel()
	p := guarded(t, "sh src/app.sh")
	p.Sh(`echo '* text=auto' >.gitattributes; printf 'a\r\n' >src/old`)
	p.Commit()
	p.Sh(`cp src/old src/new; echo 'cmp src/old src/new' >src/app.sh`)
	p.Run("ci").Want(0, "as a clone would have them")
}

func TestACheckoutMayLieAtThePathThatItsBaselineNames(t *testing.T) {
	t.Parallel()
	p := guarded(t, "sh src/app.sh")
	p.Sh(`echo "$PWD/uploads" >src/setting`)
	p.Commit()
	p.Sh(`echo "grep -xF '$PWD/uploads' src/setting" >src/app.sh`)
	p.Run("ci").Want(0)
}

func TestATrackedBuildMustShipUpToDate(t *testing.T) {
	t.Parallel()
	p := guarded(t, "cp src/*.sh dist")
	p.Sh("mkdir dist; cp src/*.sh dist")
	p.Commit()
	p.Run("ci").Want(0)
	p.Write("src/app.sh", "true # mended\n")
	p.Run("ci").Want(2, "dist/app.sh: was changed", "run the formatter or generator yourself")
	p.Sh("echo true >src/more.sh; cp src/*.sh dist")
	p.Run("ci").Want(0)
}

func TestVerifiersGetThePersonsPartOfAFileThatAnAgentAddedTo(t *testing.T) {
	t.Parallel()
	p := project(t, "cat .env; grep -q DB= .env; ! grep -q FEATURE .env", ".env")
	p.Write(".env", "DB=sqlite\nDB_PASSWORD=MadeUp1correcthorse\n")
	p.Run("exec", "--", "sh", "-c", "echo FEATURE=1 >>.env").Want(0)
	p.Run("ci").Want(0, ".env (ignored by", "so verifiers get only your part").Lacks("MadeUp1")
	p.Run("status").Want(0)
	p.Human("y", "approve", "dependencies").Want(0)
	p.Run("ci").Want(2)
}

func TestAGreenSaysThatItReadWhatMayBeAnOldBuild(t *testing.T) {
	t.Parallel()
	p := project(t, "./tool; cat out/app.txt rows.csv", "/tool\nout/\n*.csv")
	p.Sh("echo true >tool; chmod +x tool; mkdir out; echo 1 >out/app.txt; echo 1 >rows.csv")
	p.Run("ci").Want(0, "may rest on what git won't ship (out/app.txt, tool)")
}

func TestSettingsThatWereCopiedFromAnExampleAreNoBundle(t *testing.T) {
	t.Parallel()
	p := project(t, "cat local.py", "local.py")
	const shared = "DATABASE_HOST = 'localhost'\nDATABASE_NAME = 'shop'\n"
	p.Write("examples/settings.py", shared+"DATABASE_USER = 'change me'\n")
	p.Write("local.py", shared+"DATABASE_USER = 'mine'\n")
	p.Run("ci").Want(0)
}

func TestAnOldChangeOfTheManifestExcusesNoEditToDependencies(t *testing.T) {
	t.Parallel()
	p := project(t, "grep 2 node_modules/dep/index.js", "node_modules")
	p.Write("node_modules/dep/index.js", "1\n")
	p.Write("package.json", `{"version": "1.0.0"}`)
	p.Run("ci").Want(2)
	p.Write("package.json", `{"version": "1.0.1"}`)
	hook(p, "UserPromptSubmit")
	p.Sh("sleep 0.02; sed -i s/1/2/ node_modules/dep/index.js")
	p.Run("ci").Want(2, "an agent wrote node_modules/dep/index.js")
}

func TestEvidenceIsBoundToTheRestOfTheRepository(t *testing.T) {
	t.Parallel()
	p := project(t, "grep 2 ../common/rate", "")
	p.Sh("mkdir app common; mv .proctor src app; printf '2\\r\\n' >common/rate; echo '* text=auto' >.gitattributes")
	p.Sh("touch -d '2 days ago' common/rate")
	p.Commit()
	app := p.At("app")
	app.Run("ci").Want(0)
	p.Sh("touch -d yesterday common/rate")
	app.Run("status").Want(0)
	p.Sh("git commit -qm nothing --allow-empty")
	app.Run("status").Want(0)
	p.Write("common/rate", "3\n")
	app.Run("status").Want(2, "the rest of the repository")
	app.Run("ci").Want(2).Lacks("both results")
}
