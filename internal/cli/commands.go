package cli

import "github.com/spf13/cobra"

// commands lists the commands, each of which has a file of its own.
func (a *app) commands() []*cobra.Command {
	return []*cobra.Command{
		a.fillCommand(),
		a.scoreCommand(),
		a.compareCommand(),
		a.qualifyCommand(),
		a.nerCommand(),
		a.sampleCommand(),
		a.deidCommand(),
		a.preannotateCommand(),
		a.assignCommand(),
		a.agreeCommand(),
		a.consensusCommand(),
		a.serveCommand(),
		a.projectCommand(),
		a.userCommand(),
		a.convertCommand(),
		a.statsCommand(),
		group("form", "Check, convert and build forms",
			a.formCheckCommand(),
			a.formBuildCommand(),
			a.formReviseCommand(),
			a.formConvertCommand(),
			a.formEnrichCommand(),
		),
	}
}
