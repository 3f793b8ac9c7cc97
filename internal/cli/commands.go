package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func init() { cobra.EnableCommandSorting = false } // help follows the order of the work

// rootCommand lists the commands, each of which has a file of its own.
func (a *app) rootCommand() *cobra.Command {
	root := group("casebook", "Fill Case Report Forms from clinical notes, with evidence for every answer")
	root.Example = `  casebook fill form.yaml notes/ -o answers.xlsx
  casebook serve --demo`
	topic(root, "Filling forms",
		a.fillCommand(),
		group("form", "Check, convert and build forms",
			a.formCheckCommand(),
			a.formConvertCommand(),
			a.formEnrichCommand(),
			a.formBuildCommand(),
			a.formReviseCommand(),
		),
		a.scoreCommand(),
		a.compareCommand(),
	)
	topic(root, "Annotating and training",
		a.sampleCommand(),
		a.deidCommand(),
		a.preannotateCommand(),
		a.assignCommand(),
		a.agreeCommand(),
		a.consensusCommand(),
		a.qualifyCommand(),
		a.nerCommand(),
	)
	topic(root, "Running the workbench",
		a.serveCommand(),
		a.projectCommand(),
		a.jobCommand(),
		a.workerCommand(),
		a.userCommand(),
	)
	topic(root, "Other commands",
		a.convertCommand(),
		a.statsCommand(),
		completionCommand(),
	)
	root.Version = describeBuild()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetUsageFunc(printUsage)
	root.InitDefaultVersionFlag()
	root.SetFlagErrorFunc(suggestFlag)
	walk(root, explainArguments)
	walk(root, addCompletions)
	return root
}

// group makes a command that only holds others.
func group(name, short string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name + " COMMAND", Short: short, Args: cobra.ArbitraryArgs, SuggestionsMinimumDistance: 2, DisableFlagsInUseLine: true}
	// A mistyped command is the mistake to report, not the flags that were meant for it.
	cmd.FParseErrWhitelist.UnknownFlags = true
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			cmd.SetOut(cmd.ErrOrStderr())
			return errors.Join(cmd.Help(), usagef("name a command"))
		}
		return unknownCommand(cmd, args[0])
	}
	cmd.AddCommand(children...)
	return cmd
}

// walk visits a command and then all below it.
func walk(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, child := range cmd.Commands() {
		walk(child, visit)
	}
}
