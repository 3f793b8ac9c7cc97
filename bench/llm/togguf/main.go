// Command togguf converts a SmolLM2 checkpoint from Hugging Face to GGUF, so that
// tests and benchmarks can serve it with llama.cpp. llama.cpp's own converter is
// not in its conda package, and needs PyTorch.
//
//	go run ./bench/llm/togguf FOLDER OUT.gguf
package main

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type checkpoint struct {
	Type      string  `json:"model_type"`
	Width     uint32  `json:"hidden_size"`
	Inner     uint32  `json:"intermediate_size"`
	Context   uint32  `json:"max_position_embeddings"`
	Heads     uint32  `json:"num_attention_heads"`
	KeyHeads  uint32  `json:"num_key_value_heads"`
	Layers    uint32  `json:"num_hidden_layers"`
	Epsilon   float32 `json:"rms_norm_eps"`
	RopeTheta float32 `json:"rope_theta"`
	Begin     uint32  `json:"bos_token_id"`
	End       uint32  `json:"eos_token_id"`
	Template  string  `json:"chat_template"`
	Model     struct {
		Vocab  map[string]int `json:"vocab"`
		Merges []string       `json:"merges"`
	} `json:"model"`
	Added []struct {
		ID int `json:"id"`
	} `json:"added_tokens"`
}

type tensor struct {
	Type    string    `json:"dtype"`
	Shape   []uint64  `json:"shape"`
	Offsets [2]uint64 `json:"data_offsets"`
}

var tensorNames = strings.NewReplacer(
	"model.embed_tokens", "token_embd", "model.norm", "output_norm", "lm_head", "output", "model.layers", "blk",
	"input_layernorm", "attn_norm", "post_attention_layernorm", "ffn_norm",
	"self_attn.q_proj", "attn_q", "self_attn.k_proj", "attn_k", "self_attn.v_proj", "attn_v", "self_attn.o_proj", "attn_output",
	"mlp.gate_proj", "ffn_gate", "mlp.up_proj", "ffn_up", "mlp.down_proj", "ffn_down",
)

// Numbers that the GGUF specification assigns.
const (
	valueUint32, valueInt32, valueFloat32, valueString, valueArray uint32 = 4, 5, 6, 8, 9
	tensorF32, tensorBF16                                          uint32 = 0, 30
	tokenNormal, tokenControl                                      int32  = 1, 3
	alignment                                                             = 32
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: togguf FOLDER OUT.gguf")
		os.Exit(2)
	}
	if err := convert(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, "togguf:", err)
		os.Exit(1)
	}
}

func convert(folder, out string) error {
	var c checkpoint
	for _, name := range []string{"config.json", "tokenizer.json", "tokenizer_config.json"} {
		data, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			return err
		}
		if err := json.Unmarshal(data, &c); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	if c.Type != "llama" {
		return errors.New("only SmolLM2 checkpoints can be converted")
	}
	file, err := os.ReadFile(filepath.Join(folder, "model.safetensors"))
	if err != nil {
		return err
	}
	start := 8 + binary.LittleEndian.Uint64(file)
	var tensors map[string]tensor
	if err := json.Unmarshal(file[8:start], &tensors); err != nil {
		return err
	}
	delete(tensors, "__metadata__")

	settings := c.settings()
	head := put([]byte("GGUF"), uint32(3), uint64(len(tensors)), uint64(len(settings)))
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		head = putTyped(put(head, key), settings[key])
	}
	body := make([]byte, 0, len(file)+len(file)/100)
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		t := tensors[name]
		if t.Type != "BF16" {
			return fmt.Errorf("%s is %s, not BF16", name, t.Type)
		}
		data, kind := file[start+t.Offsets[0]:start+t.Offsets[1]], tensorBF16
		switch {
		case len(t.Shape) == 1:
			data, kind = widen(data), tensorF32
		case strings.Contains(name, "q_proj"), strings.Contains(name, "k_proj"):
			data = interleave(data, int(t.Shape[0]), int(c.Width/c.Heads))
		}
		slices.Reverse(t.Shape)
		head = put(head, tensorNames.Replace(name), uint32(len(t.Shape)), t.Shape, kind, uint64(len(body)))
		body = pad(append(body, data...))
	}
	f, err := os.Create(out)
	if err != nil {
		return err
	}
	_, headErr := f.Write(pad(head))
	_, bodyErr := f.Write(body)
	return errors.Join(headErr, bodyErr, f.Close())
}

func (c *checkpoint) settings() map[string]any {
	tokens := make([]string, len(c.Model.Vocab))
	for token, id := range c.Model.Vocab {
		tokens[id] = token
	}
	kinds := slices.Repeat([]int32{tokenNormal}, len(tokens))
	for _, added := range c.Added {
		kinds[added.ID] = tokenControl
	}
	return map[string]any{
		"general.architecture": "llama", "llama.context_length": c.Context, "llama.embedding_length": c.Width,
		"llama.block_count": c.Layers, "llama.feed_forward_length": c.Inner,
		"llama.attention.head_count": c.Heads, "llama.attention.head_count_kv": c.KeyHeads,
		"llama.attention.layer_norm_rms_epsilon": c.Epsilon, "llama.rope.freq_base": c.RopeTheta,
		"tokenizer.ggml.model": "gpt2", "tokenizer.ggml.pre": "smollm", "tokenizer.ggml.tokens": tokens,
		"tokenizer.ggml.token_type": kinds, "tokenizer.ggml.merges": c.Model.Merges,
		"tokenizer.ggml.bos_token_id": c.Begin, "tokenizer.ggml.eos_token_id": c.End, "tokenizer.chat_template": c.Template,
	}
}

// interleave reorders each head's rows: Hugging Face rotates its halves, and llama.cpp neighbouring pairs.
func interleave(data []byte, rows, headRows int) []byte {
	size := len(data) / rows
	out := make([]byte, 0, len(data))
	for row := range rows {
		at := row % headRows
		from := row - at + at/2 + at%2*headRows/2
		out = append(out, data[from*size:(from+1)*size]...)
	}
	return out
}

// widen turns bfloat16 into float32, whose upper half it is.
func widen(data []byte) (out []byte) {
	for half := range slices.Chunk(data, 2) {
		out = append(out, 0, 0, half[0], half[1])
	}
	return out
}

func pad(b []byte) []byte { return append(b, make([]byte, -len(b)&(alignment-1))...) }

func put(b []byte, values ...any) []byte {
	for _, value := range values {
		if s, ok := value.(string); ok {
			b = append(put(b, uint64(len(s))), s...)
		} else {
			b, _ = binary.Append(b, binary.LittleEndian, value) // fails only for types without a fixed size
		}
	}
	return b
}

func putTyped(b []byte, value any) []byte {
	switch v := value.(type) {
	case uint32:
		return put(b, valueUint32, v)
	case float32:
		return put(b, valueFloat32, v)
	case []int32:
		return put(b, valueArray, valueInt32, uint64(len(v)), v)
	case []string:
		b = put(b, valueArray, valueString, uint64(len(v)))
		for _, s := range v {
			b = put(b, s)
		}
		return b
	}
	return put(b, valueString, value)
}
