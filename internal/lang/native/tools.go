package native

import "proctor/internal/lang/kit"

var tools = kit.Tools{}
