package ruby

import "proctor/internal/lang/kit"

var detection = kit.Detection{}
