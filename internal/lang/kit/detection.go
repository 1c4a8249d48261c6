package kit

import "proctor/internal/lang/survey"

// Detection proposes a language's verifiers for `proctor init`.
type Detection struct {
	// Stacks are the names by which `init --stack` chooses it.
	Stacks []string
	// Detect adds the verifiers of each of the language's packages to the survey's plan.
	Detect func(*survey.Survey)
}
