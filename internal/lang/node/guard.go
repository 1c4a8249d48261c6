package node

import "proctor/internal/lang/kit"

var guard = kit.Guard{}
