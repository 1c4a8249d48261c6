package golang

import "proctor/internal/lang/kit"

var syntax = kit.Syntax{}
