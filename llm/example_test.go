package llm_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"casebook/llm"
)

func Example() {
	// This stands in for llama.cpp, Ollama or vLLM.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"choices": [{"message": {"content": "{\"fever\": \"no\"}"}, "finish_reason": "stop"}]}`)
	}))
	defer server.Close()

	client, err := llm.New(llm.Config{URL: server.URL, Model: "small"})
	if err != nil {
		log.Fatal(err)
	}
	request := llm.Request{
		Messages: []llm.Message{llm.User("Has the patient a fever? Note: afebrile.")},
		Schema:   llm.Object(llm.Field{Name: "fever", Schema: llm.String("yes", "no")}),
	}
	err = llm.AskJSON(context.Background(), client, request, func(reply map[string]string) error {
		fmt.Println(reply["fever"])
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: no
}
