package node

import "proctor/internal/lang/kit"

var detection = kit.Detection{}
