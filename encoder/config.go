package encoder

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// Config is the part of a model's config.json that decides what it computes.
type Config struct {
	Type             string         `json:"model_type"`
	Vocabulary       int            `json:"vocab_size"`
	Width            int            `json:"hidden_size"`
	Layers           int            `json:"num_hidden_layers"`
	Heads            int            `json:"num_attention_heads"`
	Inner            int            `json:"intermediate_size"`
	Positions        int            `json:"max_position_embeddings"`
	Segments         int            `json:"type_vocab_size"`
	Padding          int            `json:"pad_token_id"`
	Epsilon          float32        `json:"layer_norm_eps"`
	Dropout          float32        `json:"hidden_dropout_prob"`
	AttentionDropout float32        `json:"attention_probs_dropout_prob"`
	Activation       string         `json:"hidden_act"`
	PositionType     string         `json:"position_embedding_type"`
	Decoder          bool           `json:"is_decoder"`
	Architectures    []string       `json:"architectures"`
	Labels           map[int]string `json:"id2label"`
}

// families gives, for each type of model, its name in the classes of transformers and the prefix of its weights.
var families = map[string]struct{ class, prefix string }{
	"bert":        {"Bert", "bert."},
	"roberta":     {"Roberta", "roberta."},
	"xlm-roberta": {"XLMRoberta", "roberta."},
}

const (
	tokenClassifier = "ForTokenClassification"
	// maxLayers is far more than any encoder has.
	maxLayers = 256
)

func parseConfig(data []byte) (Config, error) {
	var head struct {
		Type string `json:"model_type"`
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return Config{}, fmt.Errorf("%s: %w", configFile, err)
	}
	if _, known := families[head.Type]; !known {
		return Config{}, fmt.Errorf("its architecture is %q, and Casebook runs only bert, roberta and xlm-roberta", head.Type)
	}
	// These are the defaults of transformers.
	c := Config{Segments: 2, Epsilon: 1e-12, Dropout: 0.1, AttentionDropout: 0.1, Activation: "gelu"}
	if head.Type != "bert" {
		c.Padding = 1
	}
	if err := json.Unmarshal(data, &c); err != nil {
		return c, fmt.Errorf("%s: %w", configFile, err)
	}
	switch {
	case c.Activation != "gelu":
		return c, fmt.Errorf("its activation is %q, and Casebook runs only gelu", c.Activation)
	case cmp.Or(c.PositionType, "absolute") != "absolute":
		return c, fmt.Errorf("its positions are %q, and Casebook runs only absolute ones", c.PositionType)
	case c.Decoder:
		return c, errors.New("it is a decoder, and Casebook runs only encoders")
	case min(c.Vocabulary, c.Width, c.Layers, c.Heads, c.Inner, c.Segments, c.Padding+1) < 1 || c.MaxLength() < minLength ||
		c.Layers > maxLayers || c.Width%c.Heads != 0 || min(c.Dropout, c.AttentionDropout) < 0 || max(c.Dropout, c.AttentionDropout) >= 1:
		return c, fmt.Errorf("%s has sizes that are missing or impossible", configFile)
	}
	return c, nil
}

// minLength leaves a sequence room for text between its marks.
const minLength = 16

// firstPosition is where RoBERTa starts to count: after the id of its padding.
func (c *Config) firstPosition() int {
	if c.Type == "bert" {
		return 0
	}
	return c.Padding + 1
}

// MaxLength is the most ids that a sequence may have.
func (c *Config) MaxLength() int { return c.Positions - c.firstPosition() }

func (c *Config) classifiesTokens() bool {
	return slices.Contains(c.Architectures, families[c.Type].class+tokenClassifier)
}

// withLabels rewrites a config.json as that of a token classifier in float32, and keeps the rest.
func withLabels(data []byte, c *Config, labels []string) ([]byte, error) {
	var all map[string]any
	if err := json.Unmarshal(data, &all); err != nil {
		return nil, err
	}
	byID, byLabel := map[int]string{}, map[string]int{}
	for id, label := range labels {
		byID[id], byLabel[label] = label, id
	}
	for _, stale := range []string{"_name_or_path", "_num_labels", "num_labels", "torch_dtype", "dtype"} {
		delete(all, stale)
	}
	all["id2label"], all["label2id"], all["architectures"] = byID, byLabel, []string{families[c.Type].class + tokenClassifier}
	return json.MarshalIndent(all, "", "  ")
}
