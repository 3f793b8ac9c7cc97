//go:build unix

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"

	"casebook/format"
	commands "casebook/internal/cli"
)

const notesPerRequest = 100

var (
	paths   = map[string]string{"fill": "/fill", "preannotate": "/preannotate", "project-import": "/documents"}
	address = regexp.MustCompile(`workbench is at (http://\S+)`)
)

// client sends notes to a workbench that runs in this process.
type client struct {
	url, token string
	// opening is a request's body up to its first note.
	opening string
	sent    int
}

func timeHTTP(name string, files []string, size int) (usage, error) {
	c, err := serve()
	if err != nil {
		return usage{}, err
	}
	c.url, c.opening = c.url+"/api/v1"+paths[name], `{"documents":[`
	if len(files) > 1 {
		form, err := format.ReadForm(files[1])
		if err != nil {
			return usage{}, err
		}
		definition, err := json.Marshal(form)
		if err != nil {
			return usage{}, err
		}
		c.opening = `{"form":` + string(definition) + `,"documents":[`
	}
	if err := c.send(files[0], true); err != nil {
		return usage{}, err
	}
	return timed(size, func() error { return c.send(files[0], false) })
}

// serve starts the workbench on a new project, as the command line does. It ends with the process.
func serve() (*client, error) {
	project, err := os.MkdirTemp(".", "project-")
	if err != nil {
		return nil, err
	}
	command := func(out io.Writer, args ...string) bool {
		return commands.Run(append(args, "--project", project), strings.NewReader(deidKey), out, os.Stderr) == 0
	}
	var token strings.Builder
	if !command(io.Discard, "user", "add", "lead", "--role", "lead") || !command(&token, "user", "token", "lead") {
		return nil, errors.New("cannot make an account")
	}
	said, says := io.Pipe()
	go func() {
		command(says, "serve", "--listen", "127.0.0.1:0")
		_ = says.Close() // never fails
	}()
	for lines := bufio.NewScanner(said); lines.Scan(); {
		if found := address.FindStringSubmatch(lines.Text()); found != nil {
			return &client{url: found[1], token: strings.TrimSpace(token.String())}, nil
		}
	}
	return nil, errors.New("the workbench did not start")
}

// send posts the lines of a JSONL file, or only its first, one request after another.
func (c *client) send(path string, onlyFirst bool) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // it was only read
	var batch [][]byte
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if len(line) > 0 {
			// A project would pass over a note whose id it has.
			c.sent++
			batch = append(batch, bytes.Replace(line, []byte(`"id":"`), fmt.Appendf(nil, `"id":"%d`, c.sent), 1))
		}
		last := err != nil || onlyFirst
		if len(batch) == notesPerRequest || last && len(batch) > 0 {
			if err := c.post(batch); err != nil {
				return err
			}
			batch = batch[:0]
		}
		if last {
			return nil
		}
	}
}

func (c *client) post(docs [][]byte) error {
	request, err := http.NewRequest(http.MethodPost, c.url, strings.NewReader(c.opening+string(bytes.Join(docs, []byte(",")))+"]}"))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // it was only read
	answer, err := io.ReadAll(response.Body)
	if err == nil && (response.StatusCode != http.StatusOK || bytes.Contains(answer, []byte(`"error":`)) || bytes.Contains(answer, []byte(`"problems":["`))) {
		err = fmt.Errorf("%s: %.300s", response.Status, answer)
	}
	return err
}
