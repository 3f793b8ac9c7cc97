package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"casebook/format/source"
	"casebook/lang"
)

// checked is a string flag that refuses a wrong value while the command line is parsed.
type checked struct {
	value *string
	check func(string) error
}

func (c checked) String() string { return *c.value }
func (c checked) Type() string   { return "string" }

func (c checked) Set(value string) error {
	*c.value = strings.ToLower(value)
	return c.check(*c.value)
}

// choiceFlag adds a flag that takes one of a few values. Its default is what value holds.
func choiceFlag(cmd *cobra.Command, value *string, name, usage string, choices ...string) {
	list := strings.Join(choices, ", ")
	cmd.Flags().Var(checked{value, func(given string) error {
		if !slices.Contains(choices, given) {
			return fmt.Errorf("use one of %s", list)
		}
		return nil
	}}, name, usage+": "+list)
	suggest(cmd, name, choices...)
}

func encodingFlag(cmd *cobra.Command, value *string) {
	cmd.Flags().Var(checked{value, func(name string) error {
		_, err := source.Charset(name)
		return err
	}}, "encoding", "character encoding of the input, such as windows-1250 (default UTF-8)")
}

// languageFlag adds --lang. It takes any language's code, since many commands need no pack.
func languageFlag(cmd *cobra.Command, value *string, usage string) {
	cmd.Flags().Func("lang", "`CODE` of the "+usage, func(tag string) error {
		if n := len(lang.Code(tag)); tag != "" && (n < 2 || n > 3) {
			return fmt.Errorf("use a language's code, such as %s", strings.Join(lang.BuiltIn().Codes(), ", "))
		}
		*value = tag
		return nil
	})
	suggest(cmd, "lang", lang.BuiltIn().Codes()...)
}

func vocabFlag(cmd *cobra.Command) *[]string {
	return cmd.Flags().StringArray("vocab", nil, "vocabulary `FILE` to add: OBO, UMLS MRCONSO, babelon or a term table (repeatable)")
}

func seedFlag(cmd *cobra.Command) *uint64 {
	return cmd.Flags().Uint64("seed", 1, "seed of every random choice")
}
