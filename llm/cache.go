package llm

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"casebook/internal/output"
)

// cacheVersion is part of every key, so that a new layout never reads an old file.
const cacheVersion = 1

// DefaultCache returns the user's own cache folder for replies.
func DefaultCache() (string, error) {
	folder, err := os.UserCacheDir()
	return filepath.Join(folder, "casebook", "llm"), err
}

// keptReply is a cached reply. Its prompt is kept only as the hash in the file's name.
type keptReply struct {
	Text         string `json:"text"`
	CutOff       bool   `json:"cut_off,omitempty"`
	PromptTokens int    `json:"prompt_tokens"`
	ReplyTokens  int    `json:"reply_tokens"`
}

// cacheEntry is the path of one reply, or empty without a cache.
type cacheEntry string

func (c *Client) cacheEntry(request any) cacheEntry {
	if c.config.Cache == "" {
		return ""
	}
	key, _ := json.Marshal([]any{cacheVersion, cmp.Or(c.server.weights, c.base.String()), c.server.model, request})
	sum := sha256.Sum256(key)
	name := hex.EncodeToString(sum[:])
	return cacheEntry(filepath.Join(c.config.Cache, name[:2], name[2:]+".json"))
}

// load reports whether the entry is there. A damaged one is not, and is written again.
func (e cacheEntry) load(value any) bool {
	if e == "" {
		return false
	}
	data, err := os.ReadFile(string(e))
	return err == nil && json.Unmarshal(data, value) == nil
}

func (e cacheEntry) store(value any) error {
	if e == "" {
		return nil
	}
	data, err := json.Marshal(value)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(string(e)), 0o700)
	}
	if err == nil {
		err = output.WriteFile(string(e), nil, data)
	}
	if err != nil {
		return fmt.Errorf("cannot cache the model's reply (choose a folder with --llm-cache): %w", err)
	}
	return nil
}

func (c *Client) countSaved(prompt, reply int) {
	c.locked(func() {
		c.usage.Cached++
		c.usage.SavedPromptTokens += prompt
		c.usage.SavedReplyTokens += reply
	})
}
