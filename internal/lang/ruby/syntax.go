package ruby

import "proctor/internal/lang/kit"

var syntax = kit.Syntax{}
