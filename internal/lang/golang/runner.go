package golang

import "proctor/internal/lang/kit"

var runners []kit.Runner
