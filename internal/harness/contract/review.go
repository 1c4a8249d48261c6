package contract

// A Review has a model score a document, or the change.
type Review struct {
	File     string     `json:"file,omitempty"`
	Diff     bool       `json:"diff,omitempty"`
	Rubric   string     `json:"rubric"`
	MinScore float64    `json:"min_score"`
	By       *Assistant `json:"assistant,omitempty"` // the contract's, unless it has its own
}

// An Assistant is a model that proctor itself asks.
type Assistant struct {
	BaseURL   string `json:"base_url"`
	Model     string `json:"model"`
	API       string `json:"api,omitempty"`
	APIKeyEnv string `json:"api_key_env,omitempty"`
	TimeoutS  int    `json:"timeout_s,omitempty"`
}

// The metrics of a review.
const (
	ScoreMetric    = "score"
	FindingsMetric = "findings.total"
)
