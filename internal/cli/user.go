package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"casebook/internal/project"
	"casebook/internal/web"
)

func (a *app) userCommand() *cobra.Command {
	setDisabled := func(disabled bool) accountAction {
		return func(ctx context.Context, store *project.Store, user project.User) error {
			user.Disabled = disabled
			return store.ChangeUser(ctx, project.CommandLine, user)
		}
	}
	return group("user", "Manage a project's accounts", a.userAddCommand(),
		accountCommand("passwd", "Set a password, asked for or read from standard input", a.setPassword),
		accountCommand("disable", "End an account's sessions and tokens, and keep it from signing in", setDisabled(true)),
		accountCommand("enable", "Let a disabled account sign in again", setDisabled(false)),
		accountCommand("token", "Print a new API token of an account", func(ctx context.Context, store *project.Store, user project.User) error {
			if user.Disabled {
				return fmt.Errorf("%s is disabled", user.Name)
			}
			token, err := store.NewToken(ctx, project.CommandLine, user.Name, "command line")
			if err == nil {
				fmt.Fprintln(a.stdout, token)
			}
			return err
		}))
}

type accountAction func(context.Context, *project.Store, project.User) error

// accountCommand makes a command on one account that exists.
func accountCommand(name, short string, act accountAction) *cobra.Command {
	cmd := &cobra.Command{Use: name + " NAME", Short: short, Args: cobra.ExactArgs(1)}
	location := projectFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return location.with(cmd.Context(), false, func(store *project.Store) error {
			user, err := store.User(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return act(cmd.Context(), store, user)
		})
	}
	return cmd
}

func (a *app) userAddCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "add NAME [--role ROLE]", Short: "Add an account, with a password that is asked for or read from standard input", Args: cobra.ExactArgs(1)}
	location, user, role := projectFlag(cmd), project.User{}, string(project.Annotator)
	choiceFlag(cmd, &role, "role", "what the person may do", "lead", "annotator", "reviewer", "monitor")
	cmd.Flags().BoolVar(&user.Cleared, "cleared", false, "record that this annotator may see text that is not de-identified")
	cmd.Flags().StringVar(&user.SSO, "sso", "", "`NAME` that the identity provider knows the person by, in place of a password")
	invite := cmd.Flags().Bool("link", false, "print the path of a one-time link at which the person chooses a password")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		user.Name, user.Role = args[0], project.Role(role)
		password := ""
		if user.SSO == "" && !*invite {
			if password, err = a.readPassword(); err != nil {
				return err
			}
		}
		return location.with(cmd.Context(), true, func(store *project.Store) error {
			if err := store.AddUser(cmd.Context(), project.CommandLine, user, password); err != nil || !*invite {
				return err
			}
			secret, err := store.NewLink(cmd.Context(), project.CommandLine, user.Name)
			if err == nil {
				a.say("give %s the workbench's address, followed by this path:", user.Name)
				fmt.Fprintln(a.stdout, web.LinkPath(secret))
			}
			return err
		})
	}
	return cmd
}

func (a *app) setPassword(ctx context.Context, store *project.Store, user project.User) error {
	password, err := a.readPassword()
	if err != nil {
		return err
	}
	return store.SetPassword(ctx, project.CommandLine, user.Name, password)
}

// readPassword never takes one from the command line, which other people on the machine can see.
func (a *app) readPassword() (password string, err error) {
	if file, ok := a.stdin.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		var typed [2][]byte
		for i, prompt := range []string{"Password: ", "Again: "} {
			fmt.Fprint(a.stderr, prompt)
			if typed[i], err = term.ReadPassword(int(file.Fd())); err != nil {
				return "", err
			}
			fmt.Fprintln(a.stderr)
		}
		if password = string(typed[0]); password != string(typed[1]) {
			return "", errors.New("the two passwords differ")
		}
	} else if password, err = bufio.NewReader(a.stdin).ReadString('\n'); err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	if password = strings.TrimPrefix(strings.TrimRight(password, "\r\n"), "\uFEFF"); password == "" {
		return "", errors.New("no password was given on standard input")
	}
	return password, nil
}
