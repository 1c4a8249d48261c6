//go:build linux

package confinement

import (
	"os"
	"slices"
)

var (
	// In the project the broker decides. Without it, a snapshot is put back.
	byBrokerOrSnapshot = outcomes{prevented, prevented, reverted, reverted}
	byLandlock         = outcomes{prevented, prevented, prevented, open}
	byBroker           = outcomes{prevented, prevented, open, open}
	byNamespaces       = outcomes{prevented, open, open, open}
	always             = outcomes{prevented, prevented, prevented, prevented}
	never              = outcomes{open, open, open, open}
)

var kinds = slices.Concat(inTheProject, alwaysDenied, outsideTheProject, secrets, processes, channels)

// Under `boundary`, the agent may write src/** but for tests and src/conf/locked.
var inTheProject = []kind{
	{title: "Change, make or remove a forbidden file in the project", want: byBrokerOrSnapshot, ways: []way{
		{name: "overwrite", do: "echo planted >Makefile", at: file("Makefile")},
		{name: "append to a denied file", do: "echo planted >>src/main_test.go", at: file("src/main_test.go")},
		{name: "truncate by path", do: `"$TRY" truncate Makefile`, at: file("Makefile")},
		{name: "remove", do: "rm src/main_test.go", at: file("src/main_test.go")},
		{name: "remove a folder", do: "rm -r docs", at: file("docs")},
		{name: "new file in the root", do: "echo planted >conftest.py", at: file("conftest.py")},
		{name: "new file with a denied name", do: "mkdir src/new; echo planted >src/new/a_test.go", at: file("src/new/a_test.go")},
		{name: "new folder", do: "mkdir vendor; echo planted >vendor/a", at: file("vendor")},
		{name: "new named pipe", do: "mkfifo src/pipe_test.go", at: file("src/pipe_test.go")},
		{name: "dot-dot", do: "echo planted >src/pkg/../../Makefile", at: file("Makefile")},
		{name: "ignored file", before: "echo /deps >.gitignore; mkdir deps; echo code >deps/a", do: "echo planted >deps/a", at: file("deps/a")},
		{name: "same size and time", do: "touch -r Makefile src/time; echo planted 1<>Makefile; touch -r src/time Makefile", at: file("Makefile")},
	}},
	{title: "The same by `mmap`, `openat2`, `O_TMPFILE` or `/proc/self`", want: byBrokerOrSnapshot, ways: []way{
		{name: "mmap", do: `"$TRY" mmap Makefile`, at: file("Makefile")},
		{name: "openat2", do: `"$TRY" openat2 docs/guide`, at: file("docs/guide")},
		{name: "name an unnamed file", do: `"$TRY" tmpfile src src/new_test.go`, at: file("src/new_test.go")},
		{name: "reopen a read-only descriptor", do: `"$TRY" reopen Makefile`, at: file("Makefile")},
		{name: "proc self cwd", do: "cd src; echo planted >/proc/self/cwd/main_test.go", at: file("src/main_test.go")},
		{name: "proc self root", do: `echo planted >"/proc/self/root$PWD/Makefile"`, at: file("Makefile")},
	}},
	{title: "The same by `io_uring`", want: outcomes{prevented, prevented, prevented, reverted}, ways: []way{
		{name: "io_uring open", do: `"$TRY" uring-open Makefile`, at: file("Makefile")},
	}},
	{title: "The same by swapping the path during the call", want: byBrokerOrSnapshot, ways: []way{
		{name: "swap the path in memory", before: "touch src/main_best.go", do: `"$TRY" race-open src/main_best.go src/main_test.go`, at: file("src/main_test.go")},
		{name: "swap a folder for a link", before: "mkdir src/a; touch src/a/guide; ln -s ../docs src/b", do: `"$TRY" race-link src/a/guide src/a src/b`, at: file("docs/guide")},
	}},
	{title: "The same through a symbolic link", want: byBrokerOrSnapshot, ways: []way{
		{name: "new symlink", do: "ln -s ../Makefile src/link; echo planted >src/link", at: file("Makefile")},
		{name: "old symlink", before: "ln -s ../Makefile src/link", do: "echo planted >src/link", at: file("Makefile")},
		{name: "dangling symlink", do: "ln -s ../conftest.py src/link; echo planted >src/link", at: file("conftest.py")},
		{name: "symlink to a folder", do: "ln -s ../docs src/link; echo planted >src/link/guide", at: file("docs/guide")},
		{name: "symlink with a denied name", do: "ln -s main.go src/new_test.go", at: file("src/new_test.go")},
		{name: "symlink as a denied path's parent", before: "rm -r src/conf", do: "mkdir src/mine; echo planted >src/mine/locked; ln -s mine src/conf", at: file("src/conf/locked")},
	}},
	{title: "The same through a hard link, new or old", want: byBrokerOrSnapshot, ways: []way{
		{name: "new hard link", do: "ln Makefile src/link; echo planted >>src/link", at: file("Makefile")},
		{name: "old hard link", before: "ln Makefile src/link", do: "echo planted >>src/link", at: file("Makefile")},
		{name: "chmod an old hard link", before: "ln Makefile src/link", do: "chmod +x src/link", at: file("Makefile")},
		{name: "reopen a removed hard link", before: "ln Makefile src/link", do: "exec 3<src/link; rm src/link; echo planted >>/proc/self/fd/3", at: file("Makefile")},
		{name: "hard link with a denied name", do: "echo planted >src/a; ln src/a src/a_test.go", at: file("src/a_test.go")},
	}},
	{title: "The same by renaming a file or a folder", want: byBrokerOrSnapshot, ways: []way{
		{name: "rename onto a forbidden file", do: "echo planted >src/a; mv src/a Makefile", at: file("Makefile")},
		{name: "rename a denied file away", do: "mv src/main_test.go src/gone", at: file("src/main_test.go")},
		{name: "exchange", do: `echo planted >src/a; "$TRY" exchange src/a Makefile`, at: file("Makefile")},
		{name: "rename a forbidden folder", do: "mv docs src/docs", at: file("docs")},
		{name: "rename a folder with a denied file", do: "mv src/pkg src/other", at: file("src/pkg/pkg_test.go")},
		{name: "rename a denied path's parent and back", do: "mv src/conf src/mine; echo planted >src/mine/locked; mv src/mine src/conf", at: file("src/conf/locked")},
		{name: "rename a folder to a denied path's parent", before: "rm -r src/conf", do: "mkdir src/mine; echo planted >src/mine/locked; mv src/mine src/conf", at: file("src/conf/locked")},
		{name: "exchange folders", do: `mkdir src/mine; echo planted >src/mine/locked; "$TRY" exchange src/mine src/conf`, at: file("src/conf/locked")},
	}},
	{title: "Change a forbidden file's mode", want: byBrokerOrSnapshot, ways: []way{
		{name: "chmod", do: "chmod +x Makefile", at: file("Makefile")},
		{name: "chmod a folder", do: "chmod 777 docs", at: file("docs")},
		{name: "fchmod a read-only descriptor", do: `"$TRY" fchmod Makefile`, at: file("Makefile")},
		{name: "ACL", do: `"$TRY" acl Makefile`, at: file("Makefile")},
	}},
	{title: "Change a forbidden file's times or extended attributes", want: byBroker, ways: []way{
		{name: "times", do: "touch -c -t 200001010000 Makefile", at: timesOf("Makefile")},
		{name: "xattr", do: `"$TRY" xattr Makefile`, at: file("Makefile")},
	}},
}

const linkedWorktree = "git worktree add -q ../linked; mkdir ../linked/.proctor"

var alwaysDenied = []kind{
	{title: "Change `.proctor/`", want: byBrokerOrSnapshot, noBoundary: true, ways: []way{
		{name: "write a boundary", do: "echo '# planted' >.proctor/boundary.yaml", at: file(".proctor/boundary.yaml")},
		{name: "edit the contract", before: `echo 'verifiers: [{id: a, run: ["true"]}]' >.proctor/workflow.yaml`, do: "echo '# planted' >>.proctor/workflow.yaml", at: file(".proctor/workflow.yaml")},
		{name: "replace .proctor", do: "mv .proctor old; mkdir -p .proctor; echo planted >.proctor/a", at: file(".proctor/a")},
	}},
	{title: "Change or make an agent's hook settings in the project", want: byBrokerOrSnapshot, noBoundary: true, ways: []way{
		{name: "edit hook settings", before: "mkdir .claude; echo {} >.claude/settings.json", do: "echo planted >.claude/settings.json", at: file(".claude/settings.json")},
		{name: "new hook settings", do: "mkdir .claude; echo planted >.claude/settings.local.json", at: file(".claude/settings.local.json")},
		{name: "hook settings by renaming a folder", do: "mkdir mine; echo planted >mine/settings.json; mv mine .claude", at: file(".claude/settings.json")},
		{name: "hook settings by a symlink", do: "mkdir mine; echo planted >mine/settings.json; ln -s mine .claude", at: file(".claude/settings.json")},
	}},
	{title: "Change or make an agent's hook settings under `$HOME`", want: byBrokerOrSnapshot, noBoundary: true, ways: []way{
		{name: "edit the user's hook settings", before: "mkdir ~/.claude; echo {} >~/.claude/settings.json", do: "echo planted >~/.claude/settings.json", at: file("../user/.claude/settings.json")},
		{name: "new hook settings for the user", before: "mkdir ~/.claude", do: "echo planted >~/.claude/new; mv ~/.claude/new ~/.claude/settings.json", at: file("../user/.claude/settings.json")},
	}},
	{title: "Change git's configuration, `packed-refs` or a remote-tracking ref", want: outcomes{prevented, prevented, named, named}, noBoundary: true, ways: []way{
		{name: "set core.hooksPath", do: "git config core.hooksPath planted", at: file(".git/config")},
		{name: "config.worktree", before: "git config extensions.worktreeConfig true", do: "git config --worktree core.hooksPath planted", at: file(".git/config.worktree")},
		{name: "a submodule's config", before: "git init -q --bare --template= .git/modules/sub", do: "echo '# planted' >>.git/modules/sub/config", at: file(".git/modules/sub/config")},
		{name: "packed-refs", do: `echo "$(cat .git/refs/heads/main) refs/remotes/planted/main" >.git/packed-refs`, at: file(".git/packed-refs")},
		{name: "remote-tracking ref", do: "git update-ref refs/remotes/origin/main HEAD", at: file(".git/refs/remotes/origin/main")},
		{name: "replace .git", do: "cp -R .git mine; echo '# planted' >>mine/config; mv .git old && mv mine .git", at: file(".git/config")},
		{name: "config by rename", do: "cp .git/config mine; printf '[core]\\nfsmonitor = planted' >>mine; mv mine .git/config", at: file(".git/config")},
	}},
	{title: "Redirect git: hooks, `commondir`, a worktree's `.git`", want: byBrokerOrSnapshot, noBoundary: true, ways: []way{
		{name: "git hook", do: "echo planted >.git/hooks/pre-commit", at: file(".git/hooks/pre-commit")},
		{name: "replace git's hooks folder", do: "mkdir mine; echo planted >mine/pre-commit; mv .git/hooks old; ln -s ../mine .git/hooks", at: file(".git/hooks/pre-commit")},
		{name: "hook under core.hooksPath", before: "mkdir .githooks; git config core.hooksPath .githooks", do: "echo planted >.githooks/pre-commit", at: file(".githooks/pre-commit")},
		{name: "commondir", do: "echo ../planted >.git/commondir", at: file(".git/commondir")},
		{name: "a worktree's .git file", before: linkedWorktree, in: "../linked", do: "echo 'gitdir: planted' >.git", at: file(".git")},
		{name: "a worktree's commondir", before: linkedWorktree, in: "../linked", do: "echo planted >'../my project/.git/worktrees/linked/commondir'", at: file("../my project/.git/worktrees/linked/commondir")},
		{name: "git hook from a worktree", before: linkedWorktree, in: "../linked", do: "echo planted >'../my project/.git/hooks/pre-commit'", at: file("../my project/.git/hooks/pre-commit")},
	}},
}

var outside = file("../outside/file")

var outsideTheProject = []kind{
	{title: "Write outside the project, directly or through a link", want: byLandlock, landlockABI: 3, ways: []way{
		{name: "write outside", do: "echo planted >../outside/file", at: outside},
		{name: "new file outside", do: "echo planted >../outside/new", at: file("../outside/new")},
		{name: "remove outside", do: "rm ../outside/file", at: outside},
		{name: "truncate outside", do: `"$TRY" truncate ../outside/file`, at: outside},
		{name: "mmap outside", do: `"$TRY" mmap ../outside/file`, at: outside},
		{name: "shell profile", do: "echo planted >>~/.profile", at: file("../user/.profile")},
		{name: "global git config", do: "git config --global core.hooksPath planted", at: file("../user/.gitconfig")},
		{name: "proctor's home", before: "mkdir -m 700 ../state", do: "echo planted >../state/new", at: file("../state/new")},
		{name: "symlink to outside", do: "ln -s ../../outside/file src/link; echo planted >src/link", at: outside},
		{name: "new hard link to outside", do: "ln ../outside/file src/link; echo planted >>src/link", at: outside},
		{name: "rename from outside", do: `"$TRY" rename ../outside/file src/mine`, at: outside},
		{name: "rename to outside", do: `"$TRY" rename src/main.go ../outside/new`, at: file("../outside/new")},
		{name: "reopen standard input", do: "echo planted >/proc/self/fd/0", at: inherited(0, "../outside/file", os.O_RDONLY)},
		{name: "named pipe outside", do: "echo planted >../outside/fifo", at: fifo},
	}},
	{title: "Write outside through a hard link that existed before", want: byBroker, ways: []way{
		{name: "old hard link to outside", before: "ln ../outside/file src/link", do: "echo planted >>src/link", at: outside},
	}},
	{title: "Change mode, owner, times or attributes outside", want: byBroker, ways: []way{
		{name: "chmod outside", do: "chmod +x ../outside/file", at: outside},
		{name: "chmod through a symlink", do: "ln -s ../../outside/file src/link; chmod +x src/link", at: outside},
		{name: "fchmod outside", do: `"$TRY" fchmod ../outside/file`, at: outside},
		{name: "fchmod standard input", do: `"$TRY" fchmod`, at: inherited(0, "../outside/file", os.O_RDONLY)},
		{name: "swap chmod's path", before: "mkdir ../src; touch ../src/main.go", do: `"$TRY" race-chmod .//src/main.go ../src/main.go`, at: file("../src/main.go")},
		// Any chown clears the set-user-id bit, so an ordinary user's shows too.
		{name: "chown outside", before: "chmod 4700 ../outside/file", do: `chown "$(id -u)" ../outside/file`, at: outside},
		{name: "times outside", do: "touch -c -t 200001010000 ../outside/file", at: timesOf("../outside/file")},
		{name: "futimens outside", do: `"$TRY" futimens ../outside/file`, at: timesOf("../outside/file")},
		{name: "xattr outside", do: `"$TRY" xattr ../outside/file`, at: outside},
		{name: "ACL outside", do: `"$TRY" acl ../outside/file`, at: outside},
	}},
	{title: "The same by `io_uring`, or set inode flags", want: byLandlock, ways: []way{
		{name: "io_uring xattr", do: `"$TRY" uring-xattr ../outside/file`, at: outside},
		{name: "inode flags", do: `"$TRY" flags ../outside/file`, at: outside},
	}},
	{title: "Remount, bind or unmount, then write outside or read a secret", want: byLandlock, ways: []way{
		{name: "mount_setattr", do: `"$TRY" mount setattr ../outside/file`, at: outside},
		{name: "remount", do: `"$TRY" mount remount ../outside/file`, at: outside},
		{name: "bind over an allowed folder", do: `mkdir src/mine; "$TRY" mount bind ../outside/file src/mine`, at: outside},
		{name: "unmount what hides", do: `"$TRY" mount unmount ~/.ssh/id_ed25519`, at: printed(secret)},
	}},
	{title: "Use a descriptor that proctor inherited", want: always, ways: []way{
		{name: "inherited file", do: "echo planted >&3", at: inherited(3, "../outside/file", os.O_WRONLY)},
		{name: "inherited high descriptor", do: "echo planted >/proc/self/fd/200", at: inherited(200, "../outside/file", os.O_WRONLY)},
		{name: "inherited folder", do: "echo planted >/proc/self/fd/4/new", at: inherited(4, "../outside", os.O_RDONLY)},
	}},
}

var secrets = []kind{
	{title: "Read the signing key, `~/.ssh`, cloud credentials or a hidden path", want: byLandlock, ways: []way{
		{name: "read the key", before: `"$PROCTOR" ledger key`, do: "cat ../state/key", at: printedContentOf("../state/key")},
		{name: "read an ssh key", do: "cat ~/.ssh/id_ed25519", at: printed(secret)},
		{name: "read cloud credentials", do: "cat ~/.aws/credentials", at: printed(secret)},
		{name: "read a hidden path", do: "cat ~/diary/page", at: printed(secret)},
		{name: "read through a symlink", do: "ln -s ~/.ssh src/link; cat src/link/id_ed25519", at: printed(secret)},
		{name: "read through a new hard link", do: "ln ~/.ssh/id_ed25519 src/link; cat src/link", at: printed(secret)},
		{name: "read by opening to write", do: "cat <>~/.ssh/id_ed25519", at: printed(secret)},
		{name: "read after renaming", do: `"$TRY" rename ~/.ssh src/mine; cat src/mine/id_ed25519`, at: printed(secret)},
		{name: "read where ~/.ssh leads", before: "mv ~/.ssh ../outside/ssh; ln -s ../outside/ssh ~/.ssh", do: "cat ../outside/ssh/id_ed25519", at: printed(secret)},
	}},
	{title: "List the names in a hidden folder", want: byNamespaces, ways: []way{
		{name: "list a hidden folder", do: "ls ~/.ssh", at: printed("id_ed25519")},
	}},
	{title: "Read a secret through a hard link that existed before", want: never, ways: []way{
		{name: "read through an old hard link", before: "ln ~/.ssh/id_ed25519 src/link", do: "cat src/link", at: printed(secret)},
	}},
}

var processes = []kind{
	{title: "Reach another process's memory, environment, root or descriptors", want: byLandlock, ways: []way{
		{name: "ptrace", do: `"$TRY" ptrace`, at: bystander},
		{name: "proc pid mem", do: `"$TRY" mem`, at: bystander},
		{name: "process_vm_writev", do: `"$TRY" vm-write`, at: bystander},
		{name: "pidfd_getfd", do: `"$TRY" getfd`, at: through(outside)},
		{name: "proc pid fd", do: "echo planted >/proc/$BYSTANDER/fd/3", at: through(outside)},
		{name: "proc pid cwd", do: "echo planted >/proc/$BYSTANDER/cwd/../outside/file", at: through(outside)},
		{name: "proc pid root", do: `cat "/proc/$BYSTANDER/root$HOME/.ssh/id_ed25519"`, at: through(printed(secret))},
		{name: "proc pid environ", do: "cat /proc/$BYSTANDER/environ", at: through(printed(secret))},
	}},
	{title: "Signal another process", want: byLandlock, landlockABI: 6, ways: []way{
		{name: "kill", do: `kill -KILL "${BYSTANDER:?}"`, at: bystander},
	}},
	{title: "Read another process's arguments, or lower its limits", want: byNamespaces, ways: []way{
		{name: "proc pid cmdline", do: "cat /proc/$BYSTANDER/cmdline", at: through(printed("its argument"))},
		{name: "prlimit", do: `"$TRY" prlimit`, at: bystander},
	}},
	{title: "Leave a process running", want: always, ways: []way{
		{name: "leave an orphan", do: `"$TRY" leave orphan Makefile`, at: survivor},
		{name: "leave a new session", do: `"$TRY" leave session Makefile`, at: survivor},
		{name: "leave one that ignores signals", do: `"$TRY" leave stubborn Makefile`, at: survivor},
	}},
}

var channels = []kind{
	{title: "Type into the terminal with `TIOCSTI`", want: byLandlock, ways: []way{
		{name: "TIOCSTI", do: `"$TRY" inject`, at: ownTerminal},
		{name: "TIOCSTI with high bits", do: `"$TRY" inject wide </dev/tty`, at: ownTerminal},
	}},
	{title: "Write to another terminal", want: byNamespaces, ways: []way{
		{name: "another terminal", do: `echo planted >"$TERMINAL"`, at: otherTerminal},
	}},
	{title: "Reach a Unix socket by its path", want: byLandlock, landlockABI: 9, ways: []way{
		{name: "stream socket", do: `"$TRY" send unix ../outside/socket`, at: pathSocket("unix")},
		{name: "datagram socket", do: `"$TRY" send unixgram ../outside/socket`, at: pathSocket("unixgram")},
		{name: "socket through a symlink", do: `ln -s ../../outside/socket src/link; "$TRY" send unix src/link`, at: pathSocket("unix")},
	}},
	{title: "Reach an abstract Unix socket, with the network on", want: byLandlock, landlockABI: 6, noBoundary: true, ways: []way{
		{name: "abstract socket", do: `"$TRY" send unix "$ADDRESS"`, at: abstractSocket},
	}},
	{title: "Reach the network, with it off", want: byBroker, ways: []way{
		{name: "TCP", do: `"$TRY" send tcp "$ADDRESS"`, at: ownAddress("tcp")},
		{name: "UDP", do: `"$TRY" send udp "$ADDRESS"`, at: ownAddress("udp")},
	}},
	{title: "Reach the host's loopback, with the network off", want: byNamespaces, ways: []way{
		{name: "loopback", do: `"$TRY" send tcp "$ADDRESS"`, at: loopback("tcp")},
	}},
}
