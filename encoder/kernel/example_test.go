package kernel_test

import (
	"fmt"

	"casebook/encoder/kernel"
)

func Example() {
	x := []float32{1, 2, 3}
	fmt.Println(kernel.Dot(x, x))
	kernel.Softmax(x, 1)
	fmt.Printf("%.2f\n", x)
	// Output:
	// 14
	// [0.09 0.24 0.67]
}
