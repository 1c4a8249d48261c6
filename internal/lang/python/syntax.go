package python

import "proctor/internal/lang/kit"

var syntax = kit.Syntax{}
