package ruby

import "proctor/internal/lang/kit"

var tools = kit.Tools{}
