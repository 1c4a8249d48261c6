package integrity

import (
	"os/exec"
	"testing"

	"proctor/e2e/rig"
)

func TestAGreenNamesAPackageThatOnlyTheMachineHas(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("needs python3")
	}
	t.Parallel()
	p := rig.New(t)
	p.Write(".proctor/workflow.yaml", `verifiers:
  - {id: tests, run: [sh, -c, "echo 1..1; echo ok - a"], reports: [{kind: tap, from: stdout}]}
integrity: {guarded_files: block}
`)
	p.Write("requirements.txt", "Flask-Login\n")
	p.Write("shop/old.py", "import yaml\n")
	p.Commit()
	p.Write("shop/new.py", "import json, yaml, flask_login\nfrom shop import old\nfrom . import old\n"+
		"try:\n    import ujson\nexcept ImportError:\n    pass\n")
	p.Run("ci").Want(0).Lacks("declare")
	p.Write("shop/more.py", "def get():\n    import requests.auth\n")
	p.Run("ci").Want(0, "; no manifest declares requests\n", "shop/more.py: imports requests")
	p.Write("requirements.txt", "Flask-Login==0.6\n")
	p.Run("ci").Want(0, "no manifest declares requests")
	p.Write("requirements.txt", "Flask-Login\nrequests\n")
	p.Run("ci").Want(0).Lacks("declare")
}
