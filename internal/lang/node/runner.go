package node

import "proctor/internal/lang/kit"

var runners []kit.Runner
