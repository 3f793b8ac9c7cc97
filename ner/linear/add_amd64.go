package linear

// addBlocks adds every block of each feature to its slot of row, four weights
// at a time. It checks no bounds, so blocks that come from a file are validated first.
//
//go:noescape
func addBlocks(row []byRole, blocks []block, features []int32)
