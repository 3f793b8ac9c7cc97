package safetensors_test

import (
	"bytes"
	"fmt"
	"io"
	"log"

	"casebook/encoder/safetensors"
)

func Example() {
	var file bytes.Buffer
	if err := safetensors.Write(&file, map[string]safetensors.Tensor{"weight": safetensors.View([]float32{1, 2, 3, 4}, 2, 2)}, false); err != nil {
		log.Fatal(err)
	}
	tensors, err := safetensors.Open(io.NewSectionReader(bytes.NewReader(file.Bytes()), 0, int64(file.Len())))
	if err != nil {
		log.Fatal(err)
	}
	row := make([]float32, 2)
	err = tensors["weight"].Read(row, 2)
	fmt.Println(tensors["weight"].Shape, row, err)
	// Output: [2 2] [3 4] <nil>
}
