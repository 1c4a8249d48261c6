package contract

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"proctor/internal/harness/consent/sshsig"
)

func (r *rules) integrity(c *Contract) {
	in := &c.Integrity
	const testReport = "a verifier with a test report, such as junit"
	for check, need := range map[string]string{Census: testReport, Replay: testReport, RedGreen: testReport,
		Tripwire: testReport + ", and a runner key", ChangedCoverage: "a verifier with a coverage report"} {
		if in.Mode(check) != Off && !slices.ContainsFunc(c.Verifiers, func(v Verifier) bool { return slices.Contains(in.ChecksOf(&v), check) }) {
			r.add("/integrity/"+check, check+" would check nothing", "add "+need+", or switch it off")
		}
	}
	for key, globs := range map[string][]string{"guard": in.Guard, "test_files": in.TestFiles, "exempt": in.Exempt} {
		for i, glob := range globs {
			if !doublestar.ValidatePattern(glob) || strings.HasPrefix(glob, "!") || path.IsAbs(glob) || strings.HasPrefix(glob, "../") {
				r.add(fmt.Sprint("/integrity/", key, "/", i), fmt.Sprintf("%q is no glob from the root", glob), "write one such as docs/spec/**")
			}
		}
	}
	for i, ratchet := range in.Metrics {
		at := fmt.Sprint("/integrity/metrics/", i)
		r.refer(at+"/verifier", "verifier", ratchet.Verifier, c.VerifierIDs())
		if v := c.Verifier(ratchet.Verifier); v != nil && !v.IsCommand() {
			r.add(at+"/verifier", "an audit or a review can't be run on the baseline", "use fail_on: regression, or min_score")
		} else if v != nil {
			r.refer(at+"/metric", "metric", ratchet.Metric, v.MetricNames())
		}
	}
	for i, line := range c.Approvers {
		if _, err := sshsig.ParseKey(line); err != nil {
			r.add(fmt.Sprint("/approvers/", i), "this is no SSH public key", "paste the line of a .pub file, such as ssh-ed25519 AAAA... alice")
		}
	}
}
