package harness

func handOverIgnored(Options) error { return nil }

func takeBackIgnored(Options) error { return nil }
