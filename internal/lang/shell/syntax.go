package shell

import "proctor/internal/lang/kit"

var syntax = kit.Syntax{}
