package llmtest_test

import (
	"fmt"
	"strings"

	"casebook/llm"
	"casebook/llm/llmtest"
)

func Example() {
	// In a test, llmtest.Start(t, answer) serves such a function, and Server.Client connects to it.
	answer := func(call llmtest.Call) llmtest.Reply {
		return llmtest.JSON(map[string]bool{"fever": strings.Contains(call.Question(), "39")})
	}
	fmt.Println(answer(llmtest.Call{Messages: []llm.Message{llm.User("Temperature 39.")}}).Text)
	// Output: {"fever":true}
}
