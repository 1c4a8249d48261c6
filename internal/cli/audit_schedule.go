package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"proctor/internal/adapter/ci"
	"proctor/internal/audit/canary"
	"proctor/internal/harness"
	"proctor/internal/ledger"
	"proctor/internal/ledger/share"
)

type ciSecret struct {
	Name  string `json:"name"`
	Value string `json:"value,omitempty"` // empty if the user has it
}

// printSchedule is `audit init --ci`.
func (a *app) printSchedule(name, battery string) error {
	p, l, err := a.open()
	if err != nil {
		return err
	}
	o, err := a.auditOptions(p, l, a.startDir(name), name, a.startDir(battery), battery)
	if err != nil {
		return err
	}
	set, err := o.LoadCanaries()
	if err != nil {
		return err
	}
	// A key of its own: this machine's never leaves it.
	private, public, err := ledger.NewSigningKey()
	if err != nil {
		return err
	}
	canaries, _ := json.Marshal(set)
	secrets := []ciSecret{{"PROCTOR_SIGNING_KEY", private}, {canary.Variable, string(canaries)}}
	names := []string{secrets[0].Name, secrets[1].Name}
	var sharing share.Settings
	if c, _, err := harness.ReadContract(p); err == nil {
		sharing = c.Ledger
	}
	variables, inBucket := o.Target.Variables(), strings.HasPrefix(sharing.Remote, "s3://")
	if inBucket {
		variables = append(variables, "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_REGION", "AWS_ENDPOINT_URL")
	}
	settings := fmt.Sprintf("ledger:\n  name: %s\n  remote: %q\n  keys:\n    - %s\n", cmp.Or(sharing.Name, "audits"), cmp.Or(sharing.Remote, "origin"), strings.Join(append(sharing.Keys, public), "\n    - "))
	for _, name := range variables {
		secrets, names = append(secrets, ciSecret{Name: name}), append(names, name)
	}
	if battery = o.Battery.Name + "@" + o.Battery.Version; o.Battery.Path != "" {
		battery = p.Rel(o.Battery.Path)
	}
	workflow := ci.ScheduledAudit(p.InRepo(), p.Rel(o.Target.Path), battery, names, !inBucket)
	a.show(struct {
		Secrets   []ciSecret `json:"secrets"`
		PublicKey string     `json:"public_key"`
		Workflow  string     `json:"workflow"`
		Contract  string     `json:"contract"` // the part to add
	}{secrets, public, workflow, settings}, func() {
		a.printf("1. Add these as secrets of the repository, and commit them nowhere:\n")
		for _, s := range secrets {
			a.printf("%s=%s", s.Name, cmp.Or(s.Value, "(your key)"))
		}
		a.printf("\nThe signing key is new, and stored nowhere else.\n\n2. Put this in .proctor/workflow.yaml, so that each night finds the one before:\n\n%s", settings)
		a.printf("3. Save this as .github/workflows/audit.yml:\n\n%s", workflow)
		a.printf("4. Set the repository's variable PROCTOR_SOURCE, as the workflow says.")
	})
	return nil
}
