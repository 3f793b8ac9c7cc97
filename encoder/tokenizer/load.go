package tokenizer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// step is a normaliser, pre-tokeniser or post-processor, with the fields of all their types.
type step struct {
	Type          string `json:"type"`
	Normalizers   []step `json:"normalizers"`
	PreTokenizers []step `json:"pretokenizers"`
	Processors    []step `json:"processors"`

	CleanText    bool                           `json:"clean_text"`
	Chinese      bool                           `json:"handle_chinese_chars"`
	StripAccents *bool                          `json:"strip_accents"`
	Lowercase    bool                           `json:"lowercase"`
	CharsMap     []byte                         `json:"precompiled_charsmap"`
	StripLeft    bool                           `json:"strip_left"`
	StripRight   bool                           `json:"strip_right"`
	Content      string                         `json:"content"`
	Pattern      struct{ String, Regex string } `json:"pattern"`

	Replacement    string `json:"replacement"`
	AddPrefixSpace *bool  `json:"add_prefix_space"`
	PrependScheme  string `json:"prepend_scheme"`
	Split          *bool  `json:"split"`
	UseRegex       *bool  `json:"use_regex"`

	TrimOffsets bool   `json:"trim_offsets"`
	Start       [2]any `json:"cls"`
	End         [2]any `json:"sep"`
	Single      []struct {
		SpecialToken *struct {
			ID string `json:"id"`
		}
	} `json:"single"`
	SpecialTokens map[string]struct {
		IDs []int32 `json:"ids"`
	} `json:"special_tokens"`
}

// unlessOff reads a setting that is on by default.
func unlessOff(setting *bool) bool { return setting == nil || *setting }

type modelFile struct {
	Type         string           `json:"type"`
	Vocab        jsontext.Value   `json:"vocab"`
	Merges       []jsontext.Value `json:"merges"`
	Unknown      string           `json:"unk_token"`
	UnknownID    *int32           `json:"unk_id"`
	Prefix       string           `json:"continuing_subword_prefix"`
	Suffix       string           `json:"end_of_word_suffix"`
	LongestWord  int              `json:"max_input_chars_per_word"`
	ByteFallback bool             `json:"byte_fallback"`
	IgnoreMerges bool             `json:"ignore_merges"`
}

// Parse reads a tokenizer.json. A part that it does not implement is an error.
func Parse(data []byte) (*Tokenizer, error) {
	var file struct {
		Added         []addedToken `json:"added_tokens"`
		Normalizer    step         `json:"normalizer"`
		PreTokenizer  step         `json:"pre_tokenizer"`
		PostProcessor step         `json:"post_processor"`
		Model         modelFile    `json:"model"`
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, err
	}
	t := &Tokenizer{raw: addedTokens{}, normalized: addedTokens{}}
	var errs [4]error
	t.normalize, errs[0] = newNormalizer(file.Normalizer)
	t.split, errs[1] = newSplitter(file.PreTokenizer)
	t.model, t.size, errs[2] = newModel(file.Model)
	errs[3] = t.readMarks(file.PostProcessor)
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	ids := slices.Concat(t.before, t.after)
	for _, token := range file.Added {
		set := t.raw
		for _, r := range token.Content {
			token.chars = append(token.chars, char{r: r})
		}
		if m, isUnigram := t.model.(*unigram); isUnigram && token.Special {
			delete(m.ids, token.Content) // or text could spell it
		}
		if token.Normalized {
			set, token.chars = t.normalized, t.normalize(token.chars)
		}
		if ids = append(ids, token.ID); len(token.chars) > 0 {
			set.add(token)
		}
	}
	for _, id := range ids {
		if t.size = max(t.size, int(id)+1); id < 0 {
			return nil, errNegativeID
		}
	}
	return t, nil
}

var errNegativeID = errors.New("a token has a negative id")

func unsupported(part, name string) error {
	return fmt.Errorf("the %s %q is not supported", part, name)
}

func (t *Tokenizer) readMarks(s step) error {
	switch s.Type {
	case "":
	case "Sequence":
		for _, inner := range s.Processors {
			if err := t.readMarks(inner); err != nil {
				return err
			}
		}
	case "TemplateProcessing":
		marks := &t.before
		for _, item := range s.Single {
			if item.SpecialToken == nil {
				marks = &t.after
			} else {
				*marks = append(*marks, s.SpecialTokens[item.SpecialToken.ID].IDs...)
			}
		}
	case "RobertaProcessing", "BertProcessing":
		start, _ := s.Start[1].(float64)
		end, _ := s.End[1].(float64)
		t.before, t.after = []int32{int32(start)}, []int32{int32(end)}
		fallthrough
	case "ByteLevel":
		t.trim, t.keepPrefix = s.TrimOffsets, unlessOff(s.AddPrefixSpace)
	default:
		return unsupported("post-processor", s.Type)
	}
	return nil
}

// newModel also returns the size of the vocabulary. Older files do not name their type.
func newModel(f modelFile) (model, int, error) {
	switch {
	case f.ByteFallback || f.IgnoreMerges || f.Suffix != "" || f.Merges != nil && f.Prefix != "":
		return nil, 0, errors.New("byte fallback, ignored merges and word affixes in BPE are not supported")
	case f.Type != "" && !slices.Contains([]string{"Unigram", "BPE", "WordPiece"}, f.Type):
		return nil, 0, unsupported("model", f.Type)
	case f.Vocab.Kind() == '[':
		return newUnigram(f)
	}
	var ids map[string]int32
	if err := json.Unmarshal(f.Vocab, &ids); err != nil {
		return nil, 0, fmt.Errorf("its vocabulary: %w", err)
	}
	size := 0
	for _, id := range ids {
		if size = max(size, int(id)+1); id < 0 {
			return nil, 0, errNegativeID
		}
	}
	if f.Merges != nil {
		b, err := newBPE(ids, f.Merges)
		return b, size, err
	}
	unknown, found := ids[f.Unknown]
	if !found {
		return nil, 0, fmt.Errorf("its vocabulary lacks the unknown token %q", f.Unknown)
	}
	return &wordPiece{ids, f.Prefix, unknown, cmp.Or(f.LongestWord, 100)}, size, nil
}

// FromWordList makes the tokenizer.json of a BERT model that has only a
// vocab.txt and, optionally, a tokenizer_config.json.
func FromWordList(vocab, config []byte) ([]byte, error) {
	var settings struct {
		Lowercase    *bool `json:"do_lower_case"`
		Chinese      *bool `json:"tokenize_chinese_chars"`
		StripAccents *bool `json:"strip_accents"`
	}
	if len(config) > 0 {
		if err := json.Unmarshal(config, &settings); err != nil {
			return nil, err
		}
	}
	ids, id := map[string]int32{}, int32(0)
	for line := range strings.Lines(string(vocab)) {
		ids[strings.TrimRight(line, "\r\n")], id = id, id+1
	}
	var added []addedToken
	for _, name := range []string{"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"} {
		id, found := ids[name]
		if !found {
			return nil, fmt.Errorf("vocab.txt lacks %s", name)
		}
		added = append(added, addedToken{ID: id, Content: name, Special: true})
	}
	type object = map[string]any
	return json.Marshal(object{
		"version": "1.0", "added_tokens": added,
		"normalizer": object{
			"type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": unlessOff(settings.Chinese),
			"strip_accents": settings.StripAccents, "lowercase": unlessOff(settings.Lowercase),
		},
		"pre_tokenizer":  object{"type": "BertPreTokenizer"},
		"post_processor": object{"type": "BertProcessing", "cls": []any{"[CLS]", ids["[CLS]"]}, "sep": []any{"[SEP]", ids["[SEP]"]}},
		"decoder":        object{"type": "WordPiece", "prefix": "##", "cleanup": true},
		"model":          object{"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100, "vocab": ids},
	}, json.Deterministic(true))
}
