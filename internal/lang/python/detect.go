package python

import "proctor/internal/lang/kit"

var detection = kit.Detection{}
