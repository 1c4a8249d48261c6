package golang

import "proctor/internal/lang/kit"

var detection = kit.Detection{}
