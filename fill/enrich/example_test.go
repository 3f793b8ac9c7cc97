package enrich_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"casebook"
	"casebook/fill/enrich"
	"casebook/llm"
)

func Example() {
	// This stands in for a language model's server.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"choices": [{"message": {"content": %q}, "finish_reason": "stop"}]}`, `{"sleep": {"synonyms": ["insomnia"], "includes": []}}`)
	}))
	defer server.Close()

	client, err := llm.New(llm.Config{URL: server.URL, Model: "small"})
	if err != nil {
		log.Fatal(err)
	}
	form := &casebook.Form{ID: "visit", Items: []casebook.Item{{ID: "sleep", Label: "Bad nights", Type: casebook.YesNo}}}
	if _, err := enrich.Form(context.Background(), client, form, nil); err != nil {
		log.Fatal(err)
	}
	fmt.Println(form.Items[0].Synonyms)
	// Output: [insomnia]
}
