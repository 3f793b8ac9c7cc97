package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// commonEncodings are those that hospitals' exports tend to have. Any other name is accepted too.
var commonEncodings = []string{"utf-8", "utf-16", "windows-1250", "windows-1251", "windows-1252", "iso-8859-1", "iso-8859-2", "iso-8859-15"}

func completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish|powershell",
		Short: "Print a script with which your shell completes commands, flags and their values",
		Example: `  source <(casebook completion bash)     # in ~/.bashrc; it needs the bash-completion package
  source <(casebook completion zsh)      # in ~/.zshrc, after compinit
  casebook completion fish > ~/.config/fish/completions/casebook.fish
  casebook completion powershell | Out-String | Invoke-Expression     # in $PROFILE`,
		ValidArgs:             []string{"bash", "zsh", "fish", "powershell"},
		Args:                  cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			root, out := cmd.Root(), cmd.OutOrStdout()
			switch args[0] {
			case "bash":
				return root.GenBashCompletionV2(out, true)
			case "zsh":
				return root.GenZshCompletion(out)
			case "fish":
				return root.GenFishCompletion(out, true)
			}
			return root.GenPowerShellCompletionWithDesc(out)
		},
	}
}

// suggest has the shell offer these values for a flag, and no files.
func suggest(cmd *cobra.Command, flag string, values ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

// addCompletions completes each flag that has no choices of its own by what its help calls the value.
func addCompletions(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if _, has := cmd.GetFlagCompletionFunc(flag.Name); has {
			return
		}
		switch value, usage := pflag.UnquoteUsage(flag); {
		case strings.HasSuffix(flag.Name, "encoding"):
			suggest(cmd, flag.Name, commonEncodings...)
		case strings.Contains(value, "FILE"), value == "NOTES", value == "EXPORT":
		case value == "FOLDER", value == "DIR", strings.Contains(usage, "or a folder"):
			_ = cmd.MarkFlagDirname(flag.Name)
		default:
			suggest(cmd, flag.Name)
		}
	})
	if names := operands(cmd); cmd.ValidArgs == nil && (len(names) == 0 || slices.Contains([]string{"NAME", "JOB", "NUMBER"}, names[0]) || cmd.HasSubCommands()) {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
}
