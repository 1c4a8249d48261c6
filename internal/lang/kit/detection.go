package kit

// Detection proposes a language's verifiers for `proctor init`.
type Detection struct{}
