package harness

func handOverTests(Options) error { return nil }

func takeBackTests(Options) error { return nil }
