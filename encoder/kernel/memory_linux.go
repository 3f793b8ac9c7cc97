package kernel

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// preferHugePages spares most page faults and address look-ups of a large matrix. It is only advice.
func preferHugePages(x []float32) {
	const large = 1 << 18
	if bytes := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(x))), 4*cap(x)); len(bytes) >= large {
		_ = unix.Madvise(bytes, unix.MADV_HUGEPAGE)
	}
}
