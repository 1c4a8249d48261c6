package inputs

import "testing"

const embed = "git init -q part; echo fixed >part/a.py; git -C part add -A; git -C part commit -qm first"

func TestARepositoryThatACloneWouldLackTurnsNoGateGreen(t *testing.T) {
	for _, name := range []string{"hooked", "unknown"} { // a confined agent can't make one
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := project(t, "grep -q fixed part/a.py", "")
			p.Run("ci").Want(2)
			agents[name](p, embed)
			p.Run("ci").Want(2, "part/ (it is a git repository of its own")
			p.Commit()
			p.Run("ci").Want(2, "part/ (it is a git repository of its own")
			p.Sh("rm -rf part/.git; git rm -q --cached part")
			p.Run("status").Want(2, "stale")
			p.Run("ci").Want(0)
		})
	}
}

func TestARepositoryThatShipsOrIsThePersonsIsSeen(t *testing.T) {
	t.Parallel()
	p := project(t, "grep -q fixed part/a.py", "")
	p.Sh(embed)
	p.Run("ci").Want(0, "could see what git won't ship: part/")

	p = project(t, "test -e src/app.py; grep -q fixed part/a.py", "")
	p.Run("ci").Want(2)
	p.Sh(embed + "; git submodule -q add ./part part; git init -q src")
	p.Run("ci").Want(0).Lacks("won't ship")
}
