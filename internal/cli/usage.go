package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// usageError is a mistake in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// operands returns the names of a command's arguments, such as FORM and IN..., from its usage line.
func operands(cmd *cobra.Command) []string {
	words := strings.Fields(cmd.Use)[1:]
	if at := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(strings.TrimPrefix(word, "["), "-") }); at >= 0 {
		return words[:at]
	}
	return words
}

// explainArguments replaces cobra's counts of arguments and flags with what is missing or left over.
func explainArguments(cmd *cobra.Command) {
	check := cmd.Args
	if check == nil {
		return
	}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		err, names := check(cmd, args), operands(cmd)
		switch {
		case err == nil:
			return missingFlag(cmd)
		case len(args) < len(names) && names[len(args)][0] != '[':
			return usagef("%s is missing", strings.TrimSuffix(names[len(args)], "..."))
		case len(args) > len(names) && !strings.Contains(strings.Join(names, ""), "..."):
			return usagef("%q is one argument too many; it may need a flag before it or, if a name has spaces, quotes", args[len(names)])
		}
		return err
	}
}

func missingFlag(cmd *cobra.Command) (err error) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if err == nil && !flag.Changed && flag.Annotations[cobra.BashCompOneRequiredFlag] != nil {
			_, usage := pflag.UnquoteUsage(flag)
			err = usagef("--%s is required: %s", flag.Name, usage)
		}
	})
	return err
}

// suggestFlag adds to the error for an unknown flag the one that was probably meant.
func suggestFlag(cmd *cobra.Command, err error) error {
	typed, unknown := strings.CutPrefix(err.Error(), "unknown flag: --")
	if !unknown {
		return err
	}
	// Cobra finds similar names only among commands.
	names := &cobra.Command{SuggestionsMinimumDistance: 2}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names.AddCommand(&cobra.Command{Use: flag.Name, RunE: cmd.RunE}) })
	if similar := names.SuggestionsFor(typed); len(similar) > 0 {
		return fmt.Errorf("%w; did you mean --%s?", err, strings.Join(similar, " or --"))
	}
	return err
}

// unknownCommand names the commands that were probably meant, at any depth.
func unknownCommand(parent *cobra.Command, typed string) error {
	similar := parent.SuggestionsFor(typed)
	walk(parent, func(cmd *cobra.Command) {
		if cmd != parent && cmd.Name() == typed {
			similar = append(similar, strings.TrimPrefix(cmd.CommandPath(), parent.CommandPath()+" "))
		}
	})
	if parent.Flags().Lookup(typed) != nil {
		similar = append(similar, "--"+typed)
	}
	if len(similar) > 0 {
		return usagef("unknown command %q; did you mean %s?", typed, strings.Join(similar, " or "))
	}
	return usagef("unknown command %q", typed)
}

// checkDashes refuses a flag with one dash for two, since "-output x" would
// write a file named utput, and a flag whose dashes a word processor has replaced.
func checkDashes(cmd *cobra.Command, args []string) error {
	for _, arg := range args {
		if arg == "--" {
			break
		}
		rest := strings.TrimLeft(arg, "-–—")
		dashes := strings.TrimSuffix(arg, rest)
		name, _, _ := strings.Cut(rest, "=")
		switch {
		case dashes == "" || dashes == "--":
		case cmd.Flags().Lookup(name) != nil:
			return usagef("write %s%s as --%s, with two plain hyphens", dashes, name, name)
		case dashes != "-" && len(name) == 1 && cmd.Flags().ShorthandLookup(name) != nil:
			return usagef("write %s%s as -%s, with a plain hyphen", dashes, name, name)
		}
	}
	return nil
}

// expandWildcards does for Windows what other systems' shells do. No file's name there has * or ?.
func expandWildcards(args []string) (expanded []string) {
	for _, arg := range args {
		if matches, _ := filepath.Glob(strings.ReplaceAll(arg, "[", "[[]")); strings.ContainsAny(arg, "*?") && len(matches) > 0 {
			expanded = append(expanded, matches...)
		} else {
			expanded = append(expanded, arg)
		}
	}
	return expanded
}
