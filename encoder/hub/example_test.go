package hub_test

import (
	"context"
	"fmt"

	"casebook/encoder/hub"
)

func Example() {
	// The cache of Hugging Face's own libraries is used too, so a model is fetched once.
	// With hub.FromEnvironment() in place of this client, a missing file is downloaded.
	client := &hub.Client{Cache: "no-such-folder", Offline: true}
	repository, err := client.Repository("FacebookAI/xlm-roberta-base")
	if err == nil {
		_, err = repository.File(context.Background(), "config.json")
	}
	fmt.Println("found:", err == nil)
	// Output: found: false
}
