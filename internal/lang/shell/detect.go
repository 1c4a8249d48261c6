package shell

import "proctor/internal/lang/kit"

var detection = kit.Detection{}
