package run

import (
	"strings"
	"testing"

	"proctor/e2e/rig"
)

func TestARestoreReturnsIgnoredFilesThatTheReceiptNames(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{rig.Modes[0], rig.Modes[3]} {
		t.Run(mode, func(t *testing.T) {
			p := project(t, "", dabble+`; case $PROCTOR_ATTEMPT in
				1) echo theirs >src/.env; echo theirs >src/own.db;;
				2) git clean -fdxq src;;
				esac`).InMode(mode)
			p.Write(".gitignore", ".env\n*.db\n")
			p.Sh("echo mine >src/.env; chmod 600 src/.env; mkdir src/data; echo mine >src/data/dev.db; ln -s data/dev.db src/link.db")
			o := ends(p, "red", 3, "Mend")
			if want := "removed or replaced src/.env, src/data/dev.db, src/link.db, which"; !strings.Contains(o.Receipt, want) {
				t.Errorf("the receipt lacks %q:\n%s", want, o.Receipt)
			}
			p.Run("run", "--restore", "0").Want(0)
			p.Sh(`test ! -e src/own.db; test -L src/link.db; ls -l src/.env | grep -q '^-rw-------'`)
			if got := p.Read("src/.env") + p.Read("src/link.db"); got != "mine\nmine\n" {
				t.Errorf("at the start: %q", got)
			}
			p.Run("run", "--restore", "1").Want(0, "What they held is kept")
			if got := p.Read("src/.env") + p.Read("src/own.db"); got != "theirs\ntheirs\n" {
				t.Errorf("after attempt 1: %q", got)
			}
		})
	}
}

func TestAFileWithNoCopyDoesNotStopARestore(t *testing.T) {
	p := project(t, "", mend+"; echo theirs >src/lost; echo theirs >src/draft")
	p.Write("src/lost", "lost\n")
	p.Write("src/draft", "mine\n")
	ends(p, "green", 1, "Mend")
	p.Sh(`grep -rlx lost "$PROCTOR_HOME"/projects/*/versions "$PROCTOR_HOME"/projects/*/kept | xargs rm`)
	p.Run("run", "--restore", "0").Want(1, "Restored 2 files", "no good copy is kept of src/lost")
	if got := p.Read("src/answer") + p.Read("src/draft") + p.Read("src/lost"); got != "41\nmine\ntheirs\n" {
		t.Errorf("at the start: %q", got)
	}
}
