package ruby

import "proctor/internal/lang/kit"

var guard = kit.Guard{}
