package jvm

import "proctor/internal/lang/kit"

var detection = kit.Detection{Stacks: []string{"java"}, Detect: detectMaven}
