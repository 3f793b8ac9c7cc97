package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// The sections under which help lists the flags that many commands share.
const (
	ownFlags      = "Flags"
	readingFlags  = "Flags for reading notes"
	wordFlags     = "Flags for adding words"
	serverFlags   = "Flags for a language model's server"
	sectionOfFlag = "section"
)

var flagSections = []string{ownFlags, readingFlags, wordFlags, serverFlags}

// section files under a title the flags that are added until done is called.
func section(cmd *cobra.Command, title string) (done func()) {
	earlier := map[*pflag.Flag]bool{}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { earlier[flag] = true })
	return func() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if !earlier[flag] {
				_ = cmd.Flags().SetAnnotation(flag.Name, sectionOfFlag, []string{title})
			}
		})
	}
}

// flagsIn returns a command's flags of one section.
func flagsIn(cmd *cobra.Command, title string) *pflag.FlagSet {
	flags := pflag.NewFlagSet(title, pflag.ContinueOnError)
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		titles := flag.Annotations[sectionOfFlag]
		if flag.Name != "help" && (slices.Contains(titles, title) || titles == nil && title == ownFlags) {
			flags.AddFlag(flag)
		}
	})
	return flags
}

// topic adds commands under a heading of the parent's help.
func topic(parent *cobra.Command, title string, commands ...*cobra.Command) {
	parent.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	parent.AddCommand(commands...)
}

// printUsage writes the part of a command's help that follows its description.
func printUsage(cmd *cobra.Command) error {
	const width = 110
	var text strings.Builder
	fmt.Fprintf(&text, "Usage:\n  %s\n", cmd.UseLine())
	if cmd.HasExample() {
		fmt.Fprintf(&text, "\nExamples:\n%s\n", cmd.Example)
	}
	for _, heading := range append(slices.Clone(cmd.Groups()), &cobra.Group{Title: "Commands"}) {
		title := "\n" + heading.Title + ":\n"
		for _, child := range cmd.Commands() {
			if child.GroupID == heading.ID && child.IsAvailableCommand() {
				fmt.Fprintf(&text, "%s  %-12s %s\n", title, child.Name(), child.Short)
				title = ""
			}
		}
	}
	for _, title := range flagSections {
		if flags := flagsIn(cmd, title); flags.HasAvailableFlags() {
			fmt.Fprintf(&text, "\n%s:\n%s", title, flags.FlagUsagesWrapped(width))
		}
	}
	if cmd.HasAvailableSubCommands() {
		fmt.Fprintf(&text, "\nRun '%s COMMAND --help' for more.\n", cmd.CommandPath())
	}
	_, err := fmt.Fprint(cmd.OutOrStderr(), text.String())
	return err
}
