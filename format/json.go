package format

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"casebook"
	"casebook/format/source"
)

// exactDigits is the longest whole number that a float64 is sure to hold.
const exactDigits = 15

var (
	decoding = json.JoinOptions(json.MatchCaseInsensitiveNames(true), json.WithUnmarshalers(json.JoinUnmarshalers(
		json.UnmarshalFromFunc(decodeScalar), json.UnmarshalFromFunc(decodeQuotedNumber), json.UnmarshalFromFunc(decodeLongNumber))))
	encoding = json.Deterministic(true)
)

// decodeScalar reads a number or a boolean where text is due, as it is written: ids and codes often lack their quotes.
func decodeScalar(decoder *jsontext.Decoder, s *string) error {
	if kind := decoder.PeekKind(); kind != '0' && kind != 't' && kind != 'f' {
		return errors.ErrUnsupported
	}
	value, err := decoder.ReadValue()
	*s = string(value)
	return err
}

// decodeQuotedNumber is the reverse of decodeScalar.
func decodeQuotedNumber(decoder *jsontext.Decoder, number *float64) error {
	if decoder.PeekKind() != '"' {
		return errors.ErrUnsupported
	}
	token, err := decoder.ReadToken()
	if err != nil {
		return err
	}
	if !jsontext.Value(token.String()).IsValid() { // as NaN and Inf are not
		return strconv.ErrSyntax
	}
	*number, err = strconv.ParseFloat(token.String(), 64)
	return err
}

// decodeLongNumber keeps every digit of a record number in ext.
func decodeLongNumber(decoder *jsontext.Decoder, v *any) error {
	if decoder.PeekKind() != '0' {
		return errors.ErrUnsupported
	}
	value, err := decoder.ReadValue()
	if err != nil {
		return err
	}
	if len(value) > exactDigits && !bytes.ContainsAny(value, ".eE") {
		*v = value.Clone()
		return nil
	}
	return json.Unmarshal(value, v)
}

// explainJSON words a decoding error without quoting the data.
func explainJSON(data []byte, err error) error {
	if encodingErr := source.CheckText(string(data)); encodingErr != nil {
		return encodingErr
	}
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		if wrong.JSONPointer == "" {
			return fmt.Errorf("expected %s", describeType(wrong.GoType))
		}
		return fmt.Errorf("%s must be %s", wrong.JSONPointer[1:], describeType(wrong.GoType))
	}
	if broken, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return fmt.Errorf("the key %q comes twice; keep one", broken.JSONPointer.LastToken())
		}
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return errors.New(`the JSON ends too early; close every quote and bracket, and write a line break inside text as \n`)
		}
		before := data[:min(int(broken.ByteOffset), len(data))]
		column := len(bytes.Runes(before[bytes.LastIndexByte(before, '\n')+1:])) + 1
		return fmt.Errorf(`not valid JSON at column %d; look for a missing or extra comma, a comment, or an unescaped " or \ inside text`, column)
	}
	return err
}

func describeType(t reflect.Type) string {
	for t != nil && t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch {
	case t == nil:
		return "of another type"
	case t.Kind() == reflect.String:
		return "text in quotes"
	case t.Kind() == reflect.Bool:
		return "true or false"
	case t.Kind() == reflect.Int:
		return "a whole number"
	case t.Kind() == reflect.Float64:
		return "a number such as 9.1"
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		return "a list in [ ]"
	}
	return "an object in { }"
}

// lineWriter returns a function that writes a value as one line of JSON.
func lineWriter(w io.Writer) func(value any) error {
	var line bytes.Buffer
	return func(value any) error {
		line.Reset()
		if err := json.MarshalWrite(&line, value, encoding); err != nil {
			return err
		}
		line.WriteByte('\n')
		_, err := w.Write(line.Bytes())
		return err
	}
}

// MarshalReport encodes a value as indented JSON with sorted keys, as the commands print it.
func MarshalReport(value any) ([]byte, error) {
	data, err := json.Marshal(value, encoding, jsontext.WithIndent("  "))
	return append(data, '\n'), err
}

func mergeExt(ext, unknown casebook.Ext) casebook.Ext {
	if ext == nil {
		return unknown
	}
	for key, value := range unknown {
		if _, taken := ext[key]; !taken {
			ext[key] = value
		}
	}
	return ext
}
