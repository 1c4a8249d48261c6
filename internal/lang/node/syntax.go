package node

import "proctor/internal/lang/kit"

var syntax = kit.Syntax{}
