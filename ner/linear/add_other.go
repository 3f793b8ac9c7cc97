//go:build !amd64

package linear

func addBlocks(row []byRole, blocks []block, features []int32) {
	addBlocksPlainly(row, blocks, features)
}
