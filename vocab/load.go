package vocab

import (
	"fmt"
	"os"
)

// AddFile adds a user's vocabulary file. Encoding is empty for UTF-8.
func (b *Builder) AddFile(path, _ string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("load vocabulary: %w", err)
	}
	return b.AddTSV(path, string(content))
}
