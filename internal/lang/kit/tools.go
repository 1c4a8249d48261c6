package kit

// Tools says where a language's tools install, build and cache.
type Tools struct{}
